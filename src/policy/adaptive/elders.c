/*
 * elders.c - Of the pages that a clock cannot tell apart, the one that came first.
 *
 * In a pool that is nearly all in use, a search takes every count to 0, and the hand's place
 * alone picks the victims. While the set moves, the right ones are the oldest. A clock that
 * filled in order has those under its hand. One that did not evicts pages that are still in use,
 * which return in the wrong order again, and so it stays out of step.
 *
 * Pages that came together tend to lie together. So a search looks just past its last find, and
 * at a few frames at random in case there is an older run. The hand waits meanwhile: were it to
 * move on, it would age the new pages before their second use.
 */
#include "policy/adaptive/elders.h"

#define NEAR_FRAMES 8U
#define RANDOM_FRAMES 8U

static bool is_victim(uint64_t word)
{
	return lfb_word_idle(word) && lfb_word_rank(word) == 0;
}

/* Age is a weak reason, and not worth a flush of the log. */
static bool may_offer(const struct lfb_ranking *ranking, uint32_t frame_no)
{
	const struct adaptive *self = ranking->state;

	return !(load_relaxed(&self->notes[frame_no].birth) & OFFERED) &&
	       !lfb_ranking_forces_log(ranking, frame_no);
}

uint32_t lfb_elders_find(struct lfb_ranking *ranking, const struct queues *queues,
			 struct lfb_sweep *sweep, uint64_t *seen)
{
	struct adaptive *self = ranking->state;
	const struct lfb_hand *hand = sweep->hand;
	uint32_t victim = lfb_hand_frame(hand, lfb_hand_position(hand)), elder = LFB_NO_FRAME;
	uint32_t pool_ticks = load_relaxed(&self->pool_ticks);
	uint32_t settled = pool_ticks * 5 / 2; /* A page that is older is no part of what moves. */
	uint32_t victim_age = age_ticks(self, queues, victim), start = sweep->next;
	uint32_t to_beat = victim_age + pool_ticks / 8; /* A near thing goes to the hand. */

	if (!is_victim(lfb_ranking_word(ranking, victim)) || to_beat >= settled)
		return LFB_NO_FRAME;
	/* One that was never used again is a better victim than any that was. */
	if (victim_age <= idle_ticks(self, queues, victim) + SURVEY_TICKS)
		return LFB_NO_FRAME;

	for (uint32_t i = 0; i < NEAR_FRAMES + RANDOM_FRAMES; i++) {
		struct lfb_tag lot = { victim + i, start };
		uint32_t frame_no =
			lfb_hand_frame(hand, i < NEAR_FRAMES ? start + i : lfb_tag_hash(lot) >> 32);
		uint64_t word = lfb_ranking_word(ranking, frame_no);
		uint32_t age = age_ticks(self, queues, frame_no);

		if (is_victim(word) && age > to_beat && age < settled &&
		    may_offer(ranking, frame_no)) {
			to_beat = age;
			elder = frame_no;
			*seen = word;
		}
	}
	if (elder == LFB_NO_FRAME) {
		sweep->next = start + NEAR_FRAMES;
		return LFB_NO_FRAME;
	}
	store_relaxed(&self->notes[elder].birth, load_relaxed(&self->notes[elder].birth) | OFFERED);
	sweep->next = elder - hand->first_frame + 1;
	return elder;
}
