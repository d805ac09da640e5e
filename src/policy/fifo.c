/*
 * fifo.c - First in, first out: a yardstick, and the least that a policy can be.
 *
 * Frames are filled in order and each victim's frame takes the newest page, so the
 * hand meets pages in order of arrival. Pins and drops disturb that a little.
 */
#include "lfbuf_policy.h"

static uint32_t nominate(struct lfb_ranking *ranking, struct lfb_sweep *sweep, uint64_t *seen)
{
	uint32_t frame_no = lfb_sweep_step(sweep);

	*seen = lfb_ranking_word(ranking, frame_no);
	return lfb_word_empty(*seen) || lfb_word_idle(*seen) ? frame_no : LFB_NO_FRAME;
}

const struct lfb_policy lfb_fifo_policy = {
	.version = LFB_POLICY_VERSION,
	.name = "fifo",
	.first_rank = 1,
	.rank_after_hit = { 1, 1 },
	.nominate = nominate,
};
