/* plan.h - The runs that a command line asks for. */
#ifndef BENCH_RUN_PLAN_H
#define BENCH_RUN_PLAN_H

#include "run/options.h"
#include "run/trial.h"
#include "workloads/data.h"

struct run {
	struct settings settings;
	size_t point; /* In the grid of the options. */
	unsigned traits;
	const struct run *baseline; /* The same run on one thread, or NULL. */
	struct measurement *rounds;
	unsigned round_count;
	const struct measurement *median; /* By throughput; plan_find_medians() finds it. */
};

struct plan {
	const struct host *host;
	struct options options;
	struct settings common;
	enum report_format format;
	struct data_file data;
	struct run *runs;
	size_t run_count;
	size_t hidden_count; /* Baselines that follow the runs, and are not printed. */
};

/* Exits if the command line, or the file that it names, will not do. */
void plan_from_arguments(struct plan *plan, const struct host *host, int argc, char **argv);

/* Sets the host's options to their values in @run. */
void plan_select(const struct plan *plan, const struct run *run);

/* Once the rounds are over. */
void plan_find_medians(struct plan *plan);

/* Fills @values with the rate of each finished round, and returns it. */
const double *run_throughputs(const struct run *run, double *values);

void plan_free(struct plan *plan);

/* True if @other does the same work as @run, with a rival engine or design. */
bool run_has_rival(const struct plan *plan, const struct run *run, const struct run *other);

/* True if the option has several values. */
bool plan_compares(const struct plan *plan, const char *option);

#endif
