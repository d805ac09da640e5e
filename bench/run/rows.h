/* rows.h - A run as a row of fields; docs/benchmark.md defines each. */
#ifndef BENCH_RUN_ROWS_H
#define BENCH_RUN_ROWS_H

#include "kit/report.h"
#include "run/plan.h"

/* The rows of all runs that have a finished round, or of their intervals with --series. */
report *rows_of(const struct plan *plan);
/* For a table: each run's fairness, and its costliest causes as the text "ranking". */
report *rows_of_rankings(const struct plan *plan);
/* For a report of another shape: the fields that say which run a row is of. */
void rows_add_settings(report *rows, const struct plan *plan, const struct run *run);

#endif
