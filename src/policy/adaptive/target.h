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

/* Its room comes out of a full clock, so it starts at 1%, or at a batch of writes if that fits. */
#define FIRST_PAGES 16

struct lfb_target {
	_Atomic int64_t length;
	_Atomic int64_t least, most, step;
};

static inline uint32_t lfb_target_pages(const struct lfb_target *target)
{
	return (uint32_t)(load_relaxed(&target->length) / TARGET_PAGE);
}

static inline void lfb_target_move(struct lfb_target *target, int64_t by)
{
	int64_t old = load_relaxed(&target->length), length = old + by;
	int64_t least = load_relaxed(&target->least), most = load_relaxed(&target->most);

	length = length < least ? least : length;
	length = length > most ? most : length;
	if (length != old)
		store_relaxed(&target->length, length);
}

/* The next fit is as a new pool's. */
static inline void lfb_target_forget(struct lfb_target *target)
{
	store_relaxed(&target->most, 0);
}

/* For a new pool, or a new size. It keeps its share of the pool. */
static inline void lfb_target_fit(struct lfb_target *target, uint32_t frames, unsigned partitions)
{
	int64_t whole = frames / partitions * TARGET_PAGE, most = whole / 10 * 9;
	int64_t old = load_relaxed(&target->length), old_most = load_relaxed(&target->most);
	int64_t first =
		whole / 20 < FIRST_PAGES * TARGET_PAGE ? whole / 20 : FIRST_PAGES * TARGET_PAGE;
	int64_t length =
		old_most ? (int64_t)((double)old / (double)old_most * (double)most) : first;

	/* With fewer than two pages, none would be old enough to be hit. */
	store_relaxed(&target->least,
		      whole / 100 > 2 * TARGET_PAGE ? whole / 100 : 2 * TARGET_PAGE);
	store_relaxed(&target->most, most);
	/* About eight pages of the pool, unless that would jolt a small one. */
	store_relaxed(&target->step, min_u32(frames, 1024) * TARGET_PAGE / 128 / partitions);
	lfb_target_move(target, length - old);
}

#endif
