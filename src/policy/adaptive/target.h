/*
 * target.h - How long each partition's probation should be: 1% to 90% of its frames.
 *
 * It is only advice, so accesses are relaxed, and of two moves at once one is lost.
 */
#ifndef LFB_POLICY_ADAPTIVE_TARGET_H
#define LFB_POLICY_ADAPTIVE_TARGET_H

#include "sys/base.h"

/* Lengths are kept in fractions of a page. */
#define TARGET_PAGE INT64_C(1024)

struct lfb_target {
	_Atomic int64_t length;
	int64_t least, most, step;
};

static inline uint32_t lfb_target_pages(const struct lfb_target *target)
{
	return (uint32_t)(load_relaxed(&target->length) / TARGET_PAGE);
}

static inline void lfb_target_move(struct lfb_target *target, int64_t by)
{
	int64_t old = load_relaxed(&target->length), length = old + by;

	length = length < target->least ? target->least : length;
	length = length > target->most ? target->most : length;
	if (length != old)
		store_relaxed(&target->length, length);
}

static inline void lfb_target_init(struct lfb_target *target, uint32_t frames, unsigned partitions)
{
	int64_t whole = frames / partitions * TARGET_PAGE;

	/* With fewer than two pages, none would be old enough to be hit. */
	target->least = whole / 100 > 2 * TARGET_PAGE ? whole / 100 : 2 * TARGET_PAGE;
	target->most = whole / 10 * 9;
	/* Eight pages of the pool, unless that would jolt a small one. */
	target->step = min_u32(frames, 1024) * TARGET_PAGE / 128 / partitions;
	lfb_target_move(target, whole / 20);
}

#endif
