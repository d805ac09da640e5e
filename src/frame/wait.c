/*
 * wait.c - A frame's event, which is signalled only if someone may be asleep.
 *
 *   sleeper                               waker
 *   1. read wakeups                       a. change the word, and see SLEEPERS
 *   2. CAS SLEEPERS into the same word    b. clear SLEEPERS
 *   3. sleep if wakeups is unchanged      c. raise wakeups, and wake all
 *
 * If 2 comes before b, then 1 came before c, and the sleeper is woken or never
 * sleeps. If it comes after, the bit stays for the next waker. Step a needs only to
 * be a read-modify-write; the others are sequentially consistent.
 */
#include "frame/wait.h"

#include <ck_pr.h>

#include "sys/pause.h"
#include "sys/probe.h"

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
	uint64_t state = seen;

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

	if (state_resident(seen) && !(seen & watched & STATE_WRITING))
		LFB_COUNT(counts, frame, latch_waits);
	else
		LFB_COUNT(counts, frame, io_waits);
	LFB_PROBE(wait, load_relaxed(&frame->file_id), load_relaxed(&frame->page_no));
	lfb_event_wait(&frame->wakeups, wakeups);
	return load_acquire(&frame->state);
}

void lfb_frame_wake(struct lfb_frame *frame, uint64_t before)
{
	uint64_t state = atomic_load(&frame->state);

	/* A later page's sleepers keep their bit: we might freeze before waking them. */
	while (state_same_life(state, before) && (state & STATE_SLEEPERS) &&
	       !cas(&frame->state, &state, state & ~STATE_SLEEPERS))
		;
	LFB_PAUSE(WAKE_CLEARED_SLEEPERS);
	lfb_frame_rouse(frame);
}
