/* wait.h - Sleeping until a frame's word changes. */
#ifndef LFB_FRAME_WAIT_H
#define LFB_FRAME_WAIT_H

#include "frame/frame.h"

/* A few microseconds: most latches are released by then, unless their holder is off the CPU. */
#define LFB_SPINS 128

/*
 * Spins, and says whether the @watched bits and the generation stayed as in @state.
 * Leaves there the word as last read, with acquire ordering.
 */
bool lfb_frame_stalls(const struct lfb_frame *frame, uint64_t *state, uint64_t watched);

/*
 * Spins, then sleeps, while the @watched bits and the generation are as in @seen.
 * Those bits must keep the word from being quiet.
 * Whoever makes @unless other than 0 and then rouses the frame ends the wait too.
 * May return early. Returns the word as last read, with acquire ordering.
 */
uint64_t lfb_frame_wait_unless(struct lfb_counters *counts, struct lfb_frame *frame, uint64_t seen,
			       uint64_t watched, const _Atomic uint32_t *unless);

static inline uint64_t lfb_frame_wait(struct lfb_counters *counts, struct lfb_frame *frame,
				      uint64_t seen, uint64_t watched)
{
	return lfb_frame_wait_unless(counts, frame, seen, watched, NULL);
}

/* Wakes the sleepers, and then clears SLEEPERS if no one can be waiting. Safe in any phase. */
void lfb_frame_wake_and_tidy(struct lfb_frame *frame);

/* For whoever replaced @before by a word that may end a wait. */
static inline void lfb_frame_wake(struct lfb_frame *frame, uint64_t before)
{
	if (unlikely(before & STATE_SLEEPERS))
		lfb_frame_wake_and_tidy(frame);
}

/* Wakes the sleepers, and leaves SLEEPERS as it is. */
static inline void lfb_frame_rouse(struct lfb_frame *frame)
{
	lfb_event_signal(&frame->wakeups, LFB_EVERYONE);
}

#endif
