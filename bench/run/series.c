/* series.c - A growing list of samples, and their differences. */
#include "run/series.h"

#include <stdlib.h>
#include <sys/param.h>

#include "engines/stats.h"
#include "kit/memory.h"

void series_add(struct series *series, const struct sample *sample)
{
	if (series->count == series->room) {
		series->room = 2 * series->room + 1;
		series->at = must(reallocarray(series->at, series->room, sizeof(*sample)));
	}
	series->at[series->count++] = *sample;
}

void series_end(struct series *series, const struct sample *totals)
{
	/* The sampler may have woken after the last operation. */
	while (series->count && series->at[series->count - 1].time_ns >= totals->time_ns)
		series->count--;
	series_add(series, totals);
}

struct sample series_interval(const struct series *series, size_t index)
{
	struct sample interval = series->at[index];

	if (index > 0) {
		const struct sample *before = &series->at[index - 1];

		interval.time_ns -= before->time_ns;
		interval.tally.requests -= before->tally.requests;
		/* Berkeley DB counts without locking, so its count can step back. */
		interval.tally.misses -= MIN(before->tally.misses, interval.tally.misses);
		stats_subtract(&interval.stats, &before->stats);
	}
	return interval;
}
