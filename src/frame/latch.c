/*
 * latch.c - Waiting for a latch.
 *
 * A waiter pins the page first, so the frame cannot change under it. Each CAS that
 * takes a latch pairs with the releases in latch.h.
 *
 * A newcomer spins, and may pass others that spin. If that takes long, it joins the frame's line.
 * The first in line raises OWED, which no newcomer passes, so everyone gets a turn. It does so only
 * once it is running: a latch that was kept for a thread still waking would form a convoy.
 * An upgrade and a cleanup stand in no line, since those in it may be waiting for them.
 */
#include "frame/latch.h"

#include "frame/bias.h"
#include "frame/contention.h"
#include "frame/turns.h"
#include "frame/wait.h"

/*
 * How often a newcomer may see the latch change hands before it joins the line. A writer's lost CAS
 * counts too: many that only retry keep each other from a free latch. Sharers do better to retry.
 */
#define CHANCES 16
/* The limit on a sleep for a slot (B4). It doubles. */
#define FIRST_LIMIT_NS UINT64_C(1000000)

/* One way of reaching a latch. */
struct approach {
	uint64_t watched, wanted; /* It may go when these bits of the word equal those. */
	uint64_t gained;	  /* What its CAS then adds. */
	uint64_t announcement;	  /* The flags that it shows while it waits. */
	bool only_one;		  /* Two such waiters would wait for each other. */
};

enum patience { TRIES, SPINS, SLEEPS };

static bool stalls(struct lfb_counters *counts, const struct lfb_frame *frame, uint64_t seen,
		   uint64_t watched)
{
	LFB_TIME(&lfb_counts_of(counts, frame)->latch_wait_ns);

	return lfb_frame_stalls(frame, &seen, watched);
}

/* Gives -EAGAIN when its patience ends. */
static int take(const struct lfb_frames *frames, struct lfb_counters *counts,
		struct lfb_frame *frame, const struct approach *how, enum patience patience)
{
	uint64_t state = load_relaxed(&frame->state), limit_ns = FIRST_LIMIT_NS;
	uint64_t watched = how->watched | how->announcement;
	bool announced = false;

	for (unsigned chances = CHANCES;;) {
		uint64_t in_the_way = (state & how->watched) ^ how->wanted;

		if (!in_the_way) {
			if (how->gained == STATE_SHARER &&
			    lfb_bias_overflows(frames, frame, state, STATE_SHARER))
				return -EOVERFLOW;
			/* Other writers behind a cleared flag raise it again. */
			if (cas(&frame->state, &state, (state + how->gained) & ~how->announcement))
				break;
			lfb_count_pin_retry(lfb_counts_of(counts, frame), frame);
			if (patience == SPINS && how->gained != STATE_SHARER && !chances--)
				return -EAGAIN;
		} else if (patience != TRIES && how->only_one && !announced &&
			   (state & how->announcement)) {
			return -EDEADLK;
		} else if (patience != TRIES && (~state & how->announcement)) {
			if (cas(&frame->state, &state, state | how->announcement)) {
				state |= how->announcement;
				announced = true;
				LFB_PAUSE(LATCH_ANNOUNCED_WAIT);
			}
		} else if (!(in_the_way & ~STATE_BIAS)) {
			_Atomic uint64_t *spin_ns = &lfb_counts_of(counts, frame)->latch_wait_ns;

			if (!lfb_bias_drain(frames, frame, patience == TRIES ? NULL : spin_ns)) {
				if (patience != SLEEPS)
					return -EAGAIN;
				lfb_bias_wait(frames, counts, frame, limit_ns);
				limit_ns *= limit_ns < NS_PER_SEC ? 2 : 1;
			}
			state = load_relaxed(&frame->state);
		} else if (patience == SLEEPS) {
			lfb_frame_wait(counts, frame, state, watched);
			state = load_relaxed(&frame->state); /* Anew, after the clock was read. */
		} else if (patience == TRIES || !chances-- ||
			   stalls(counts, frame, state, watched)) {
			return -EAGAIN;
		} else {
			state = load_relaxed(&frame->state); /* Likewise. */
		}
	}
	lfb_frame_begin_change();
	return 0;
}

int lfb_latch_acquire(const struct lfb_frames *frames, struct lfb_counters *counts,
		      struct lfb_frame *frame, lfb_latch latch, bool wait)
{
	static const struct approach newcomer[] = {
		[LFB_SHARED] = { STATE_BARS_SHARED, .gained = STATE_SHARER },
		[LFB_EXCLUSIVE] = { STATE_BARS_EXCLUSIVE, .gained = STATE_EXCLUSIVE,
				    .announcement = STATE_WRITER_WAITING },
	};
	static const struct approach first_in_line[] = {
		[LFB_SHARED] = { STATE_EXCLUSIVE | STATE_UPGRADING, .gained = STATE_SHARER,
				 .announcement = STATE_OWED },
		[LFB_EXCLUSIVE] = { STATE_BARS_EXCLUSIVE & ~STATE_OWED, .gained = STATE_EXCLUSIVE,
				    .announcement = STATE_OWED | STATE_WRITER_WAITING },
	};

	assert(latch != LFB_UNLATCHED);
	int error = take(frames, counts, frame, &newcomer[latch], wait ? SPINS : TRIES);
	if (error != -EAGAIN || !wait)
		return error;

	lfb_turn_wait(frames, counts, frame);
	error = take(frames, counts, frame, &first_in_line[latch], SLEEPS);
	if (error)
		atomic_fetch_and(&frame->state, ~STATE_OWED); /* No sleeper waits for that. */
	lfb_turn_pass(frames, frame);
	return error;
}

int lfb_latch_upgrade(const struct lfb_frames *frames, struct lfb_counters *counts,
		      struct lfb_frame *frame, bool wait)
{
	static const struct approach upgrade = {
		.watched = STATE_BARS_EXCLUSIVE & ~STATE_OWED,
		.wanted = STATE_SHARER,
		.gained = STATE_EXCLUSIVE - STATE_SHARER,
		.announcement = STATE_UPGRADING,
		.only_one = true,
	};

	return take(frames, counts, frame, &upgrade, wait ? SLEEPS : TRIES);
}

int lfb_latch_cleanup(const struct lfb_frames *frames, struct lfb_counters *counts,
		      struct lfb_frame *frame)
{
	static const struct approach cleanup = {
		.watched = STATE_PINS | STATE_WRITING | STATE_BIAS,
		.wanted = STATE_PIN,
		.gained = STATE_EXCLUSIVE,
		.announcement = STATE_CLEANUP,
		.only_one = true,
	};

	return take(frames, counts, frame, &cleanup, SLEEPS);
}

/*
 * Only a would-be writer waits for sharers or pins, and its flag keeps SLEEPERS set, so any
 * holder that came since will see it in turn. On a quiet word the bit is left over, perhaps from
 * a frozen waker, and would send every unpin here.
 */
void lfb_latch_wake(struct lfb_frame *frame, uint64_t given_up)
{
	/* Relaxed: it is no older than the release, and the event orders the handshake. */
	uint64_t state = load_relaxed(&frame->state);
	unsigned sharers_allowed = state & STATE_UPGRADING ? 1 : 0;
	bool sharers_left = state_sharers(given_up) && state_sharers(state) <= sharers_allowed;
	bool pins_left = (state & STATE_CLEANUP) && state_pins(state) == 1;

	if (sharers_left || pins_left || state_quiet(state))
		lfb_frame_wake_and_tidy(frame);
}
