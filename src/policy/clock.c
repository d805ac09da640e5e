/*
 * clock.c - PostgreSQL's clock sweep.
 *
 * A page's usage count starts at 1, each hit raises it up to 5, and each pass of
 * the hand lowers it. The hand nominates an idle page at 0.
 */
#include "policy/policy.h"
#include "sys/pause.h"

static uint32_t nominate(struct lfb_ranking *ranking, struct lfb_sweep *sweep, uint64_t *seen)
{
	uint32_t frame_no = lfb_sweep_step(sweep);
	struct lfb_frame *frame = &ranking->frames.headers[frame_no];
	uint64_t state = *seen = load_relaxed(&frame->state);

	if (state_phase(state) == PHASE_EMPTY)
		return frame_no;
	if (!state_idle(state))
		return LFB_NO_FRAME;
	if (state_rank(state) == 0)
		return frame_no;

	/* Relaxed, and not retried: whoever beat us was using the page. */
	LFB_PAUSE(POLICY_READ_RANK);
	cas_relaxed(&frame->state, &state, state_with_rank(state, state_rank(state) - 1));
	return LFB_NO_FRAME;
}

const struct lfb_policy lfb_clock_policy = {
	.name = "clock",
	.first_rank = 1,
	.rank_after_hit = { 1, 2, 3, 4, 5, 5 },
	.nominate = nominate,
};
