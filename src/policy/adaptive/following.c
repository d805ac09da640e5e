/* following.c - How a new page enters the clock while the policy follows (A8). */
#include "policy/adaptive/following.h"

#include "policy/adaptive/probation.h"

/* In a small clock, one page in so many is young. */
#define YOUNG_SHARE 40U
/* So many older pages must have hits for a young one's to stand. */
#define WITNESSES 4U

uint32_t lfb_following_age(const struct adaptive *self, struct queues *queues,
			   struct lfb_departure departure, uint32_t unused_for)
{
	if (unused_for >= load_relaxed(&self->pool_ticks) * 3 / 4)
		return 0;
	add_relaxed(&queues->quick_returns, 1);
	return unused_for + (departure.from == FROM_FOLLOWING ? departure.mark : 0);
}

static bool was_hit(uint64_t word)
{
	return lfb_word_idle(word) && !(lfb_word_rank(word) & PROBATION) &&
	       lfb_word_usage(word) > 1;
}

/*
 * A2, while a clock fills. Its frames fill in order, so the page that comes of age lies just
 * behind. If those that came of age before it have hits too, the whole pool may be in use, and its
 * hits stand.
 */
static void forget_young_hits(struct lfb_ranking *ranking, const struct queues *queues,
			      uint32_t newest)
{
	uint32_t young = min_u32(YOUNGEST_PAGES, lfb_hand_frames(queues->hand) / YOUNG_SHARE + 1);
	uint32_t before = newest - queues->hand->first_frame, frame_no = newest - young;

	if (before < young)
		return;

	uint64_t word = lfb_ranking_word(ranking, frame_no);

	/* Where drops supply the frames, it may be a page of any age. */
	if (!was_hit(word) || age_ticks(ranking->state, queues, frame_no) > 2 * SURVEY_TICKS)
		return;
	for (uint32_t back = 2 * young; back <= (1 + WITNESSES) * young; back += young) {
		if (back > before || !was_hit(lfb_ranking_word(ranking, newest - back))) {
			lfb_ranking_set_rank(ranking, frame_no, word, 1);
			return;
		}
	}
}

void lfb_following_admit(struct lfb_ranking *ranking, uint32_t frame_no, uint64_t seen,
			 uint32_t age)
{
	struct adaptive *self = ranking->state;
	const struct queues *queues = queues_of(ranking, frame_no);
	uint32_t now = load_relaxed(&queues->now);

	store_relaxed(&self->notes[frame_no].used_at, now);
	set_birth(self, frame_no, now - age);
	lfb_ranking_set_rank(ranking, frame_no, seen, 1);
	if (unlikely(!load_relaxed(&self->evicting)))
		forget_young_hits(ranking, queues, frame_no);
}
