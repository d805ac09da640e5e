/*
 * latch.c - Waiting for a latch.
 *
 * A waiter pins the page first, so the frame cannot change under it. Each CAS that
 * takes a latch pairs with the releases in latch.h.
 */
#include "frame/latch.h"

#include "frame/wait.h"

/* One way of reaching the exclusive latch. */
struct approach {
	uint64_t watched, wanted; /* It may go when these bits of the word equal those. */
	uint64_t traded;	  /* What it gives up in the same CAS. */
	uint64_t announcement;	  /* The flag that it shows while it waits. */
	bool only_one;		  /* Two such waiters would wait for each other. */
};

static int take_exclusive(struct lfb_counters *counts, struct lfb_frame *frame,
			  const struct approach *how, bool wait)
{
	uint64_t state = load_relaxed(&frame->state);
	uint64_t announced = 0;

	for (;;) {
		if ((state & how->watched) == how->wanted) {
			/* Other writers behind a cleared flag raise it again when they wake. */
			if (cas(&frame->state, &state,
				((state - how->traded) & ~announced) | STATE_EXCLUSIVE))
				break;
		} else if (!wait) {
			return -EAGAIN;
		} else if (how->only_one && !announced && (state & how->announcement)) {
			return -EDEADLK;
		} else if (cas(&frame->state, &state, state | how->announcement)) {
			announced = how->announcement;
			LFB_PAUSE(LATCH_ANNOUNCED_WAIT);
			state = lfb_frame_wait(counts, frame, state | announced,
					       how->watched | announced);
			continue;
		}
		LFB_COUNT(counts, frame, cas_retries);
	}
	lfb_frame_begin_change();
	return 0;
}

static int take_shared(struct lfb_counters *counts, struct lfb_frame *frame, bool wait)
{
	uint64_t state = load_relaxed(&frame->state);

	for (;;) {
		if ((state & STATE_SHARERS) == STATE_SHARERS)
			return -EOVERFLOW;
		if (state & STATE_BARS_SHARED) {
			if (!wait)
				return -EAGAIN;
			state = lfb_frame_wait(counts, frame, state, STATE_BARS_SHARED);
		} else if (cas(&frame->state, &state, state + STATE_SHARER)) {
			return 0;
		} else {
			LFB_COUNT(counts, frame, cas_retries);
		}
	}
}

int lfb_latch_acquire(struct lfb_counters *counts, struct lfb_frame *frame, lfb_latch latch,
		      bool wait)
{
	static const struct approach plain = {
		.watched = STATE_BARS_EXCLUSIVE,
		.announcement = STATE_WRITER_WAITING,
	};

	assert(latch != LFB_UNLATCHED);
	return latch == LFB_SHARED ? take_shared(counts, frame, wait)
				   : take_exclusive(counts, frame, &plain, wait);
}

int lfb_latch_upgrade(struct lfb_counters *counts, struct lfb_frame *frame, bool wait)
{
	static const struct approach upgrade = {
		.watched = STATE_BARS_EXCLUSIVE,
		.wanted = STATE_SHARER,
		.traded = STATE_SHARER,
		.announcement = STATE_UPGRADING,
		.only_one = true,
	};

	return take_exclusive(counts, frame, &upgrade, wait);
}

int lfb_latch_cleanup(struct lfb_counters *counts, struct lfb_frame *frame)
{
	static const struct approach cleanup = {
		.watched = STATE_PINS | STATE_WRITING,
		.wanted = STATE_PIN,
		.announcement = STATE_CLEANUP,
		.only_one = true,
	};

	return take_exclusive(counts, frame, &cleanup, true);
}

void lfb_latch_leave_exclusive(struct lfb_frame *frame, uint64_t given_up)
{
	/* Release pairs with the CAS of the next latch, write-back or eviction, and with views. */
	uint64_t before = atomic_fetch_sub_explicit(&frame->state, given_up, memory_order_release);

	assert((before & STATE_EXCLUSIVE) && "a page was unpinned twice");
	LFB_PAUSE(LATCH_RELEASED);
	if (before & STATE_SLEEPERS)
		lfb_frame_wake(frame, before);
}

/*
 * Only a would-be writer waits for sharers or pins, and its own release will clear
 * SLEEPERS. So the bit stays, and any holder that came since will see it in turn.
 */
void lfb_latch_wake(struct lfb_frame *frame, uint64_t given_up)
{
	uint64_t state = atomic_load(&frame->state);
	unsigned sharers_allowed = state & STATE_UPGRADING ? 1 : 0;
	bool sharers_left = state_sharers(given_up) && state_sharers(state) <= sharers_allowed;
	bool pins_left = (state & STATE_CLEANUP) && state_pins(state) == 1;

	if (sharers_left || pins_left)
		lfb_frame_rouse(frame);
}
