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
#define CHALLENGE_PAGES 8U
#define CHALLENGE_FRAMES 16U
#define USUAL_CHALLENGE_FRAMES 2U
#define PREFETCH_FRAMES 16U
/* What a clean page's count is worth at most. */
#define MAX_CLEAN_COUNT 4U

enum verdict { ON_PROBATION, STAYS, IS_VICTIM };

static unsigned count_after_a_lap(uint64_t word)
{
	unsigned count = lfb_word_usage(word);

	if (!lfb_word_dirty(word))
		return min_u32(count, MAX_CLEAN_COUNT) - 1;
	return min_u32(count + !!(own_rank(word) & FRESH), MAX_COUNT) - 1; /* A10 */
}

static enum verdict age(struct lfb_ranking *ranking, const struct queues *queues, uint32_t frame_no,
			unsigned may, uint64_t *seen)
{
	struct adaptive *self = ranking->state;
	struct note *note = &self->notes[frame_no];
	uint64_t word = *seen = lfb_ranking_word(ranking, frame_no);
	unsigned rank = own_rank(word);

	if (lfb_word_empty(word))
		return IS_VICTIM;
	if (rank & PROBATION && lfb_probation_is_live(queues, load_relaxed(&note->ticket)))
		return ON_PROBATION;
	if (!lfb_word_idle(word))
		return STAYS;
	/* It has yet to line up, if it ever does. From now on its hits count. */
	if (rank == (YOUNG | UNUSED)) {
		set_own_rank(ranking, frame_no, word, PROBATION | UNUSED);
		return STAYS;
	}
	if (lfb_word_usage(word) == 0)
		return may & MAY_WAIT_FOR_LOG && waits_for_log(ranking, queues, frame_no)
			       ? STAYS
			       : IS_VICTIM;
	if (!(may & MAY_AGE))
		return STAYS;
	if (rank & PROBATION)
		lfb_probation_promote(ranking, frame_no, word);
	else if (set_own_rank(ranking, frame_no, word, count_after_a_lap(word)) && rank & FRESH)
		store_relaxed(&note->used_at, load_relaxed(&queues->now));
	return STAYS;
}

uint32_t lfb_main_clock_step(struct lfb_ranking *ranking, struct queues *queues,
			     struct lfb_sweep *sweep, unsigned may, uint64_t *seen)
{
	uint32_t stride = stride_of(sweep);
	/* If another thread claims frames meanwhile, the hand is past this, and stays. */
	uint64_t end = stride > 1 ? lfb_hand_position(queues->hand) + stride : 0;
	uint32_t frame_no = lfb_hand_advance(queues->hand, stride);

	for (uint32_t left = stride - 1;; left--, sweep->fruitless++) {
		if (frame_no + PREFETCH_FRAMES < ranking->frame_count)
			lfb_ranking_prefetch(ranking, frame_no + PREFETCH_FRAMES);
		if (age(ranking, queues, frame_no, may, seen) == IS_VICTIM) {
			if (left)
				lfb_hand_move(queues->hand, end, end - left);
			return frame_no;
		}
		if (!left)
			return LFB_NO_FRAME;
		frame_no = lfb_hand_after(queues->hand, frame_no);
	}
}

void lfb_main_clock_prefetch(const struct lfb_ranking *ranking, const struct queues *queues,
			     uint32_t challenges)
{
	uint32_t frame_no = lfb_hand_frame(queues->hand, lfb_hand_position(queues->hand));

	for (uint32_t i = 0; i < challenges * USUAL_CHALLENGE_FRAMES; i++) {
		lfb_ranking_prefetch(ranking, frame_no);
		prefetch_note(ranking->state, frame_no);
		frame_no = lfb_hand_after(queues->hand, frame_no);
	}
}

/* A3. */
bool lfb_main_clock_challenge(struct lfb_ranking *ranking, struct queues *queues, uint32_t ticks)
{
	const struct adaptive *self = ranking->state;
	uint64_t start = lfb_hand_position(queues->hand);
	uint32_t frame_no = lfb_hand_frame(queues->hand, start), frames = 0;
	enum verdict verdict = STAYS;
	bool won = false;

	for (unsigned pages = 0;
	     verdict != IS_VICTIM && pages < CHALLENGE_PAGES && frames < CHALLENGE_FRAMES;
	     frames++) {
		uint64_t seen;

		verdict = age(ranking, queues, frame_no, MAY_AGE | MAY_WAIT_FOR_LOG, &seen);
		pages += verdict != ON_PROBATION;
		won = verdict == IS_VICTIM && idle_ticks(self, queues, frame_no) > ticks;
		frame_no = lfb_hand_after(queues->hand, frame_no);
	}
	if (frames > won)
		lfb_hand_move(queues->hand, start, start + frames - won);
	return won;
}
