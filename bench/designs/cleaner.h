/*
 * cleaner.h - PostgreSQL's background writer, after BgBufferSync().
 *
 * It scans ahead of the hand, lowering no usage count, and writes dirty reusable
 * pages one at a time until it expects enough clean ones for the next round.
 *
 * The stock settings, 100 pages every 200 ms, would do nothing at a benchmark's
 * rates. So it has the least bgwriter_delay allowed and no bgwriter_lru_maxpages.
 */
#ifndef BENCH_DESIGNS_CLEANER_H
#define BENCH_DESIGNS_CLEANER_H

#include "reclaim/reclaim.h"

#define CLEANER_DELAY_NS 10000000
#define CLEANER_FIRST_DENSITY 10.0

struct cleaner {
	void (*found)(struct lfb_reclaim_worker *worker, uint32_t frame_no);
	/* Counted like the hand, over all laps. */
	uint64_t position;
	/* As of the last round. */
	uint64_t hand, allocs;
	/* Moving averages. */
	double allocs_per_round, frames_per_alloc;
};

void cleaner_round(struct lfb_reclaim_worker *worker);

#endif
