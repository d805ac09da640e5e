/* plan.h - The runs that a command line asks for. */
#ifndef BENCH_RUN_PLAN_H
#define BENCH_RUN_PLAN_H

#include "run/options.h"
#include "run/trial.h"
#include "workloads/data.h"

struct run {
	struct config config;
	uint8_t position[AXES]; /* Which value of each axis it has. */
	struct measurement *rounds;
	unsigned round_count;
};

struct plan {
	struct options options;
	struct data_file data;
	struct run *runs;
	size_t run_count;
};

/* Exits if the command line, or the file that it names, will not do. */
void plan_from_arguments(struct plan *plan, int argc, char **argv);

void plan_free(struct plan *plan);

/* True if @other does the same work as @run, with a rival engine or design. */
bool run_has_rival(const struct run *run, const struct run *other);

#endif
