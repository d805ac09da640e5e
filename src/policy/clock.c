/*
 * clock.c - PostgreSQL's clock sweep.
 *
 * A page's usage count starts at 1, each hit raises it up to 5, and each pass of
 * the hand lowers it. The hand nominates an idle page at 0.
 */
#include "lfbuf_policy.h"

static uint32_t nominate(struct lfb_ranking *ranking, struct lfb_sweep *sweep, uint64_t *seen)
{
	uint32_t frame_no = lfb_sweep_step(sweep);
	uint64_t word = *seen = lfb_ranking_word(ranking, frame_no);

	if (lfb_word_empty(word))
		return frame_no;
	if (!lfb_word_idle(word))
		return LFB_NO_FRAME;
	if (lfb_word_rank(word) == 0)
		return frame_no;

	lfb_ranking_set_rank(ranking, frame_no, word, lfb_word_rank(word) - 1);
	return LFB_NO_FRAME;
}

const struct lfb_policy lfb_clock_policy = {
	.version = LFB_POLICY_VERSION,
	.name = "clock",
	.first_rank = 1,
	.rank_after_hit = { 1, 2, 3, 4, 5, 5 },
	.nominate = nominate,
};
