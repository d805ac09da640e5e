/*
 * wait.c - A frame's event, which is signalled only if someone may be asleep.
 *
 *   sleeper                               waker
 *   1. read wakeups                       a. change the word, and see SLEEPERS
 *   2. CAS SLEEPERS into the same word    b. raise wakeups, and wake all
 *   3. sleep if wakeups is unchanged      c. clear SLEEPERS, if the word is quiet
 *
 * A sleeper's word is never quiet, so its bit stays until the step that ends its wait. That step
 * comes after 2, so b comes after 1, and the sleeper is woken or never sleeps. Step a needs only to
 * be a read-modify-write; 1, 2 and b are sequentially consistent.
 *
 * So a sleeper depends on no waker but the one that ends its wait. If that one freezes before b,
 * the bit is still set, and the next to unpin or evict the quiet page signals in its place, unless
 * an earlier waker was then between b and c.
 */
#include "frame/wait.h"

#include <ck_pr.h>

#include "frame/contention.h"
#include "sys/pause.h"

bool lfb_frame_stalls(const struct lfb_frame *frame, uint64_t *state, uint64_t watched)
{
	uint64_t seen = *state;

	for (int spin = 0; spin < LFB_SPINS; spin++) {
		ck_pr_stall();
		*state = load_acquire(&frame->state);
		if ((*state ^ seen) & (watched | STATE_GENERATION))
			return false;
	}
	return true;
}

uint64_t lfb_frame_wait_unless(struct lfb_counters *counts, struct lfb_frame *frame, uint64_t seen,
			       uint64_t watched, const _Atomic uint32_t *unless)
{
	struct lfb_counters *here = lfb_counts_of(counts, frame);
	bool for_latch = state_resident(seen) && !(seen & watched & STATE_WRITING);
	uint64_t state = seen;

	assert(!state_quiet(seen));
	LFB_TIME(for_latch ? &here->latch_wait_ns : &here->io_wait_ns);
	if (!lfb_frame_stalls(frame, &state, watched))
		return state;
	watched |= STATE_GENERATION;

	uint32_t wakeups = lfb_event_read(&frame->wakeups);
	LFB_PAUSE(WAIT_READ_WAKEUPS);
	if (unless && atomic_load(unless))
		return state;
	while (!cas(&frame->state, &state, state | STATE_SLEEPERS))
		if ((state ^ seen) & watched)
			return state;
	LFB_PAUSE(WAIT_ANNOUNCED_SLEEP);
	if (for_latch)
		lfb_count_latch_wait(here, lfb_probe_tag(frame));
	else
		lfb_count_io_wait(here, lfb_probe_tag(frame));
	lfb_event_wait(&frame->wakeups, wakeups);
	return load_acquire(&frame->state);
}

void lfb_frame_wake_and_tidy(struct lfb_frame *frame)
{
	LFB_PAUSE(WAKE_SAW_SLEEPERS);
	lfb_frame_rouse(frame);
	LFB_PAUSE(WAKE_SIGNALLED);

	/* Relaxed, as it hands nothing on. If it loses, the next release sees the bit and tries. */
	uint64_t state = load_relaxed(&frame->state);

	if (state_quiet(state) && (state & STATE_SLEEPERS))
		cas_relaxed(&frame->state, &state, state & ~STATE_SLEEPERS);
}
