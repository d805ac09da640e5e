/* build.h - One of the two programs, and what it has measured. Each call exits on a failure. */
#ifndef BENCH_COMPARE_BUILD_H
#define BENCH_COMPARE_BUILD_H

#include "kit/report.h"

struct build {
	const char *program;
	report *rounds; /* An array with the rows of each. */
};

/* Runs the program once, and keeps its rows. */
void build_run_round(struct build *build, char **arguments);

/* Checks that the latest round of @build did the same work as the first of @model. */
void build_check_work(const struct build *build, const struct build *model);

size_t build_row_count(const struct build *build);

/* A row of the first round. */
struct json_t *build_row(const struct build *build, size_t row);

/* Fills @rates with a row's rate in each round. */
void build_rates(const struct build *build, size_t row, double *rates);

#endif
