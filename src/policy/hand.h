/* hand.h - A partition's clock hand, and one thread's sweep with it. */
#ifndef LFB_POLICY_HAND_H
#define LFB_POLICY_HAND_H

#include "frame/frame.h"

struct lfb_hand {
	alignas(CACHE_LINE) uint32_t first_frame, frame_count;
	unsigned partition;

	/* Both are counted over all laps, and relaxed: they guard nothing. */
	alignas(CACHE_LINE) _Atomic uint64_t position;
	_Atomic uint64_t evictions; /* Those that workers have set out to make here. */
};

struct lfb_sweep {
	struct lfb_hand *hand;
	uint32_t next, left; /* What remains of its last batch, of frames or of tickets. */
	uint32_t batch;	     /* How many it takes at a time. */
	uint32_t passed_over;
	uint32_t fruitless; /* Steps since its last nominee, for a policy that bounds them. */
	uint32_t queued; /* How many earlier nominees wait in the freelist, if its thread knows. */
};

static inline uint32_t lfb_hand_frame(const struct lfb_hand *hand, uint64_t position)
{
	return hand->first_frame + (uint32_t)(position % hand->frame_count);
}

static inline uint32_t lfb_hand_after(const struct lfb_hand *hand, uint32_t frame_no)
{
	return frame_no + 1 - hand->first_frame < hand->frame_count ? frame_no + 1
								    : hand->first_frame;
}

/* Moves the hand over @frames, and returns the first of them. */
static inline uint32_t lfb_hand_advance(struct lfb_hand *hand, uint32_t frames)
{
	return lfb_hand_frame(hand, add_relaxed(&hand->position, frames));
}

/* The next frame under the hand. A frozen thread's batch is just skipped for a lap. */
static inline uint32_t lfb_sweep_step(struct lfb_sweep *sweep)
{
	if (sweep->left == 0) {
		sweep->next = lfb_hand_advance(sweep->hand, sweep->batch);
		sweep->left = sweep->batch;
	}
	uint32_t frame_no = sweep->next;
	sweep->left--;
	sweep->next = lfb_hand_after(sweep->hand, frame_no);
	return frame_no;
}

/* True one time in eight: for frames that are probably not worth trying, but may be by now. */
static inline bool lfb_sweep_tries_anyway(struct lfb_sweep *sweep)
{
	return ++sweep->passed_over % 8 == 0;
}

#endif
