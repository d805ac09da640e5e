/* drawing.h - What --plot draws: which figures, against which option. */
#ifndef BENCH_RUN_DRAWING_H
#define BENCH_RUN_DRAWING_H

#include "run/plan.h"

/* @rows are from rows_of(). False if it failed, and has said why. */
bool drawing_write(const struct plan *plan, const report *rows);

#endif
