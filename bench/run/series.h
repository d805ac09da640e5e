/* series.h - A run's counts so far, sampled at an interval while it is measured. */
#ifndef BENCH_RUN_SERIES_H
#define BENCH_RUN_SERIES_H

#include "engines/engine.h"

enum { SERIES_MAX_SAMPLES = 100000 };

/* Times and counts are from the start of the phase. */
struct sample {
	uint64_t time_ns;
	struct tally tally;
	lfb_stats stats;
};

struct series {
	struct sample *at; /* For the owner to free. */
	size_t count, room;
};

void series_add(struct series *series, const struct sample *sample);

/* Ends it with the phase's totals, so that its intervals add up to those. */
void series_end(struct series *series, const struct sample *totals);

/* What happened between sample @index and the one before; time_ns is how long that was. */
struct sample series_interval(const struct series *series, size_t index);

#endif
