/*
 * latch.h - What a pin holds, and how it lets go.
 *
 * A "hold" is what the pin added to the state word, so one subtraction ends it.
 */
#ifndef LFB_FRAME_LATCH_H
#define LFB_FRAME_LATCH_H

#include "frame/wait.h"
#include "sys/pause.h"

static inline uint64_t lfb_latch_hold(lfb_latch latch)
{
	static const uint64_t holds[] = {
		[LFB_UNLATCHED] = STATE_PIN,
		[LFB_SHARED] = STATE_PIN + STATE_SHARER,
		[LFB_EXCLUSIVE] = STATE_PIN + STATE_EXCLUSIVE,
	};
	return holds[latch];
}

/* The bits that must be clear for @latch to be taken at once. */
static inline uint64_t lfb_latch_bars(lfb_latch latch)
{
	static const uint64_t bars[] = {
		[LFB_UNLATCHED] = 0,
		[LFB_SHARED] = STATE_BARS_SHARED,
		[LFB_EXCLUSIVE] = STATE_BARS_EXCLUSIVE,
	};
	return bars[latch];
}

/* For a release that saw SLEEPERS. Wakes them, unless they must still wait without @given_up. */
void lfb_latch_wake(struct lfb_frame *frame, uint64_t given_up);

/* Subtracts @given_up from the word, ending the exclusive latch. */
static inline void lfb_latch_leave_exclusive(struct lfb_frame *frame, uint64_t given_up)
{
	/* Release pairs with the CAS of the next latch, write-back or eviction, and with views. */
	uint64_t before = atomic_fetch_sub_explicit(&frame->state, given_up, memory_order_release);

	assert((before & STATE_EXCLUSIVE) && "a page was unpinned twice");
	LFB_PAUSE(LATCH_RELEASED);
	lfb_frame_wake(frame, before);
}

/* For a holder without the exclusive latch. */
static inline void lfb_latch_leave(struct lfb_frame *frame, uint64_t given_up)
{
	assert(state_pins(load_relaxed(&frame->state)) > 0);
	/* Release pairs with the CAS of the next latch, write-back or eviction. */
	uint64_t before = atomic_fetch_sub_explicit(&frame->state, given_up, memory_order_release);

	LFB_PAUSE(LATCH_RELEASED);
	if (unlikely(before & STATE_SLEEPERS))
		lfb_latch_wake(frame, given_up);
}

/* Ends a hold under which the page was not changed, so views of it stay valid. */
static inline void lfb_latch_give_up(struct lfb_frame *frame, uint64_t hold)
{
	if (hold & STATE_EXCLUSIVE)
		lfb_latch_leave_exclusive(frame, hold);
	else
		lfb_latch_leave(frame, hold);
}

/* Goes from the hold @from to the weaker @to, which is 0 to unpin. */
static inline void lfb_latch_release(struct lfb_frame *frame, uint64_t from, uint64_t to)
{
	if (likely(!(from & STATE_EXCLUSIVE))) {
		lfb_latch_leave(frame, from - to);
		return;
	}
	lfb_frame_bump_version(frame); /* V1 */
	LFB_PAUSE(LATCH_BUMPED_VERSION);
	lfb_latch_leave_exclusive(frame, from - to);
}

/* These take a frame that the caller pins, in its word. Unless @wait, they give -EAGAIN rather than
 * wait. */

/* Unlatched to @latch. May give -EOVERFLOW. */
int lfb_latch_acquire(const struct lfb_frames *frames, struct lfb_counters *counts,
		      struct lfb_frame *frame, lfb_latch latch, bool wait);
/* Shared to exclusive. May give -EDEADLK. */
int lfb_latch_upgrade(const struct lfb_frames *frames, struct lfb_counters *counts,
		      struct lfb_frame *frame, bool wait);
/* Unlatched to exclusive, as the only pin. May give -EDEADLK. */
int lfb_latch_cleanup(const struct lfb_frames *frames, struct lfb_counters *counts,
		      struct lfb_frame *frame);

#endif
