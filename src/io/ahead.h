/*
 * ahead.h - The pool's one budget for pages that are read ahead and not yet used.
 *
 * Streams have equal dues of an eighth of the frames. One that is idle cannot give back what it
 * was granted when they were fewer, so grants may add up to a quarter. Relaxed: it guards no data.
 */
#ifndef LFB_IO_AHEAD_H
#define LFB_IO_AHEAD_H

#include "sys/base.h"

/* Written only when a stream comes or goes, and as the others then adjust. */
struct lfb_ahead_budget {
	alignas(CACHE_LINE) _Atomic uint32_t streams;
	_Atomic uint32_t granted;
};

/* Moves a stream's @grant toward its due or @wanted, but not below what it has @in_use. */
static inline uint32_t lfb_ahead_adjust(struct lfb_ahead_budget *budget, uint32_t frame_count,
					uint32_t *grant, uint32_t wanted, uint32_t in_use)
{
	uint32_t due = min_u32(wanted, frame_count / 8 / load_relaxed(&budget->streams));
	uint32_t next = min_u32(*grant, max_u32(due, in_use));

	if (next < *grant) {
		add_relaxed(&budget->granted, next - *grant);
	} else if (next < due) {
		uint32_t all = load_relaxed(&budget->granted);
		uint32_t more = min_u32(due - next, max_u32(frame_count / 4, all) - all);

		if (more && cas_relaxed(&budget->granted, &all, all + more))
			next += more;
	}
	*grant = next;
	return min_u32(next, due);
}

#endif
