/* trial.h - One measurement, from an empty cache to the audit of its file. */
#ifndef BENCH_RUN_TRIAL_H
#define BENCH_RUN_TRIAL_H

#include "engines/engine.h"
#include "run/host.h"
#include "run/series.h"

enum { P50, P99, P999, LONGEST, SERVICE_P50, SERVICE_P99, LATENCY_FIGURES };

struct measurement {
	struct tally tally;
	struct pool_counters pool;
	double ops_per_sec;
	uint64_t elapsed_ns, cpu_ns, background_cpu_ns;
	uint64_t latency_ns[LATENCY_FIGURES];
	uint64_t backlog;
	double fairness, least_share, most_share;
	struct series series;
	void *host_result; /* From end_measuring(), or NULL. */
};

/*
 * @shared is the file that trials have in common; the first to need a scratch
 * file creates it. @title is for the progress line. False after a stop.
 */
bool trial_run(const struct host *host, const struct config *config, struct data_file *shared,
	       const char *title, struct measurement *out);

#endif
