/* trial.h - One measurement, from an empty cache to the audit of its file. */
#ifndef BENCH_RUN_TRIAL_H
#define BENCH_RUN_TRIAL_H

#include "engines/engine.h"
#include "run/host.h"

enum { P50, P99, P999, PERCENTILES };

struct measurement {
	struct tally tally;
	struct pool_counters pool;
	double ops_per_sec;
	uint64_t elapsed_ns, cpu_ns, background_cpu_ns;
	uint64_t latency_ns[PERCENTILES];
	void *host_result; /* From end_measuring(), or NULL. */
};

/*
 * @shared is the file that trials have in common; the first to need a scratch
 * file creates it. @title is for the progress line. False after a stop.
 */
bool trial_run(const struct host *host, const struct config *config, struct data_file *shared,
	       const char *title, struct measurement *out);

#endif
