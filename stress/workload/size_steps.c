/* size_steps.c - Resizing the pool under everything else. */
#include "support/require.h"
#include "workload/steps.h"

/* It never goes below the plan's size, so a pin's answers are as fair as without it. */
bool step_resize(struct actor *actor, struct spot spot)
{
	const struct world *world = actor->world;
	size_t frames = world->plan.frames + rng_below(&actor->rng, world->plan.more_frames + 1);

	(void)spot;
	return succeeded(actor, lfb_pool_resize(actor->worker, frames * world->page_size),
			 world->plan.may_run_out ? -EBUSY : 0);
}
