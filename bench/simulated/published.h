/* published.h - What others measured on large machines. */
#ifndef BENCH_SIMULATED_PUBLISHED_H
#define BENCH_SIMULATED_PUBLISHED_H

#include <stdbool.h>

#include "simulated/loops.h"

struct published_point {
	unsigned threads, nodes, stripes;
	double rate; /* Millions of operations a second, of all threads together. */
	bool fitted; /* The profile, or the loop's own work, was chosen to meet it. */
};

/* Lists end with an empty entry. */
struct published_series {
	const char *name, *source;
	const char *profile; /* That of its processor's maker. */
	loop_turn *turn;
	double work_ns;
	struct published_point points[8];
};

extern const struct published_series published[];

#endif
