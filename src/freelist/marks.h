/* marks.h - A freelist's water marks, and how they follow the workload. */
#ifndef LFB_FREELIST_MARKS_H
#define LFB_FREELIST_MARKS_H

#include "lfbuf.h"
#include "sys/base.h"

/* All relaxed: a stale mark costs a little speed and nothing else. */
struct lfb_marks {
	/* Written by the reclaimer, and by a resize. */
	alignas(CACHE_LINE) _Atomic uint32_t low, high;
	/* What the low mark should be, to last while the reclaimer wakes. */
	_Atomic uint32_t reserve;
	/* These follow the partition's size. */
	_Atomic uint32_t floor, ceiling; /* Bounds on the high mark; equal if it is fixed. */
	_Atomic uint32_t ample;		 /* As far as it rises unless the list runs dry. */
	_Atomic uint32_t most_if_clean;
	uint32_t most; /* The ceiling at the pool's greatest size. */

	/* What workers have met since the marks were last judged. */
	alignas(CACHE_LINE) _Atomic uint32_t touched;
	_Atomic bool ran_dry;
	uint64_t judged_at; /* The reclaimer's own. */
};

/* What a worker would pay for a victim of its own: a sweep, a write, or a write that sleeps. */
enum lfb_victim_cost { VICTIMS_CLEAN, VICTIMS_DIRTY, VICTIMS_SLEEP };

/* For a partition at its greatest size. */
void lfb_marks_init(struct lfb_marks *marks, const lfb_pool_options *options, uint32_t frame_count,
		    unsigned partitions);
/* Starts them afresh, for a partition that now has @frame_count. */
void lfb_marks_fit(struct lfb_marks *marks, const lfb_pool_options *options, uint32_t frame_count,
		   unsigned partitions);
/* @popped is how many entries have ever left the freelist. */
void lfb_marks_adapt(struct lfb_marks *marks, uint64_t popped, enum lfb_victim_cost cost);

#endif
