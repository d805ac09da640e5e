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
	const struct measurement *median; /* By throughput; rows_of() finds it. */
};

struct plan {
	struct options options;
	struct settings common;
	enum report_format format;
	struct data_file data;
	struct run *runs;
	size_t run_count;
};

/* Exits if the command line, or the file that it names, will not do. */
void plan_from_arguments(struct plan *plan, int argc, char **argv);

void plan_free(struct plan *plan);

/* True if @other does the same work as @run, with a rival engine or design. */
bool run_has_rival(const struct plan *plan, const struct run *run, const struct run *other);

/* True if the option has several values. */
bool plan_compares(const struct plan *plan, const char *option);

#endif
