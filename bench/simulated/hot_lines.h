/* hot_lines.h - The cache lines that cores waited longest for, and where in the source. */
#ifndef BENCH_SIMULATED_HOT_LINES_H
#define BENCH_SIMULATED_HOT_LINES_H

#include <lfbuf.h>

enum { HOT_LINES = 10, HOT_SOURCES = 4, HOT_TEXT = 160 };

/* A share is of all cores' time. */
struct hot_source {
	char name[HOT_TEXT];
	double share;
	uint64_t transfers;
};

struct hot_line {
	char name[HOT_TEXT];
	double share;
	struct hot_source sources[HOT_SOURCES];
};

/* Both lists go from the hottest, and unused places have a share of 0. */
struct hot_lines {
	double share; /* Of all contended lines, listed or not. */
	struct hot_line lines[HOT_LINES];
};

/* Ends what sim_waits_start() began, @core_ns of all cores' time ago. For the caller to free. */
struct hot_lines *hot_lines_take(const lfb_pool *pool, const lfb_file *file, double core_ns);

#endif
