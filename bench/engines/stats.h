/* stats.h - The difference between two readings of a pool's counters. */
#ifndef BENCH_ENGINES_STATS_H
#define BENCH_ENGINES_STATS_H

#include <lfbuf.h>

/* Turns counts into their growth. The levels stay as they are. */
void stats_subtract(lfb_stats *stats, const lfb_stats *earlier);

#endif
