/* results.h - What the runs found: their rows, their table and their plot. */
#ifndef BENCH_RUN_RESULTS_H
#define BENCH_RUN_RESULTS_H

#include "run/plan.h"

/* Prints every run that has a finished round. False if the plot failed. */
bool results_print(struct plan *plan);
/* Fills in at most OPTIONS_MAX + 1 columns, for the settings. Returns the place after them. */
struct report_column *results_setting_columns(const struct plan *plan, struct report_column *next);

#endif
