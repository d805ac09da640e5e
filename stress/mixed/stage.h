/* stage.h - Where the mixed stress runs. A program links real_cores.c or virtual_cores.c. */
#ifndef STRESS_MIXED_STAGE_H
#define STRESS_MIXED_STAGE_H

#include "workload/world.h"

/* Smaller pools are run for races rather than for speed. */
#define ROOMY_FRAMES 256

struct choices {
	size_t count;
	unsigned values[4];
};

extern const struct stage {
	const char *purpose;
	unsigned most_threads;
	struct choices media;
	/* Lengths of time are divided by this, so that they take about as long on any stage. */
	uint64_t slowdown;
} stage;

/* Before a run's world opens. Settles where its threads linger. */
void stage_begin(struct plan *plan, unsigned threads, uint64_t seed);
/* Returns a digest of the order in which the threads ran, or 0 if that is not known. */
uint64_t stage_end(void);

#endif
