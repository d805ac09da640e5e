/* causes.h - What a pool's threads lost time to: each cause's count and time, and their ranking. */
#ifndef BENCH_RUN_CAUSES_H
#define BENCH_RUN_CAUSES_H

#include <lfbuf.h>

#include "kit/report.h"

/* Adds two fields for each cause, then contention_ns and top_cause. Without @stats all are null. */
void causes_report(report *rows, const lfb_stats *stats);

/* The costliest few, as "latch 1.20s (340k), io 15.0ms (12)", for the caller to free. Or NULL. */
char *causes_ranking(const lfb_stats *stats);

#endif
