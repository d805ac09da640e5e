/*
 * main_clock.c - The clock over one partition's frames that are not on probation.
 *
 * A hit may not write the time, so the hand writes it for each page that it finds FRESH.
 * That is later than the truth, which favours the page already here. The hand moves one frame
 * at a time, and not in batches, because a challenge must leave it on the loser.
 */
#include "policy/adaptive/main_clock.h"

#include "policy/adaptive/probation.h"

/* The most that one challenge looks at. */
#define CHALLENGE_PAGES 4U
#define CHALLENGE_FRAMES 16U
#define PREFETCH_FRAMES 8U

enum verdict { ON_PROBATION, STAYS, IS_VICTIM };

static enum verdict age(struct lfb_ranking *ranking, const struct queues *queues, uint32_t frame_no,
			uint64_t *seen)
{
	struct adaptive *self = ranking->state;
	struct lfb_frame *frame = &ranking->frames.headers[frame_no];
	struct note *note = &self->notes[frame_no];
	uint64_t state = *seen = load_relaxed(&frame->state);
	unsigned rank = state_rank(state);

	if (state_phase(state) == PHASE_EMPTY)
		return IS_VICTIM;
	if (rank & PROBATION && lfb_probation_is_live(queues, load_relaxed(&note->ticket)))
		return ON_PROBATION;
	if (!state_idle(state))
		return STAYS;
	/* It has yet to line up, if it ever does. From now on its hits count. */
	if (rank == (YOUNG | UNUSED)) {
		set_rank(frame, state, PROBATION | UNUSED);
		return STAYS;
	}
	if (state_usage(state) == 0)
		return IS_VICTIM;
	if (rank & PROBATION)
		lfb_probation_promote(ranking, frame_no, state);
	else if (set_rank(frame, state, state_usage(state) - 1) && rank & FRESH)
		store_relaxed(&note->used_at, load_relaxed(&queues->now));
	return STAYS;
}

uint32_t lfb_main_clock_step(struct lfb_ranking *ranking, struct queues *queues, uint64_t *seen)
{
	uint32_t frame_no = lfb_hand_advance(queues->hand, 1);

	if (frame_no + PREFETCH_FRAMES < ranking->frames.count)
		__builtin_prefetch(&ranking->frames.headers[frame_no + PREFETCH_FRAMES], 1);
	return age(ranking, queues, frame_no, seen) == IS_VICTIM ? frame_no : LFB_NO_FRAME;
}

/* A3. */
bool lfb_main_clock_challenge(struct lfb_ranking *ranking, struct queues *queues, uint32_t ticks)
{
	const struct adaptive *self = ranking->state;
	uint64_t start = load_relaxed(&queues->hand->position);
	uint32_t frame_no = lfb_hand_frame(queues->hand, start), frames = 0;
	enum verdict verdict = STAYS;
	bool won = false;

	for (unsigned pages = 0;
	     verdict != IS_VICTIM && pages < CHALLENGE_PAGES && frames < CHALLENGE_FRAMES;
	     frames++) {
		uint32_t used_at = load_relaxed(&self->notes[frame_no].used_at);
		uint64_t seen;

		verdict = age(ranking, queues, frame_no, &seen);
		pages += verdict != ON_PROBATION;
		won = verdict == IS_VICTIM && load_relaxed(&queues->now) - used_at > ticks;
		frame_no = lfb_hand_after(queues->hand, frame_no);
	}
	if (frames > won)
		cas_relaxed(&queues->hand->position, &start, start + frames - won);
	return won;
}
