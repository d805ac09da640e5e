/* async_steps.c - Asynchronous pins: collected by the eventfd alone, or never. */
#include "support/async.h"
#include "sys/thread.h"
#include "workload/steps.h"

#define MOST_AT_ONCE 3
#define NAP_NS 20000

/* It naps, since a scheduler of ours cannot see a wait in the kernel. A lost signal is a hang. */
static void await_eventfd(const struct actor *actor)
{
	while (!async_has_fired(actor->worker, 0))
		lfb_sleep(NAP_NS);
}

static int ask(struct actor *actor, struct spot spot, lfb_latch latch)
{
	lfb_page page;
	int result =
		lfb_pin_with(actor->worker, spot.file, spot.page_no, latch, LFB_PIN_ASYNC, &page);

	if (!got_page(actor, spot, result, -EINPROGRESS))
		return result;
	REQUIRE(spot.page_no < lfb_file_pages(spot.file));
	checked_read(actor, spot, &page);
	if (latch == LFB_EXCLUSIVE)
		checked_write(actor, spot, &page);
	lfb_unpin(actor->worker, &page);
	return 0;
}

/* Some pages from @spot on, all at once. Returns whether it got the first. */
static bool collect(struct actor *actor, struct spot spot, lfb_latch latch)
{
	uint64_t count = 1 + rng_below(&actor->rng, MOST_AT_ONCE);
	int results[MOST_AT_ONCE] = { -EINPROGRESS, -EINPROGRESS, -EINPROGRESS };

	for (;;) {
		struct spot each = spot;
		bool waits = false;

		for (uint64_t i = 0; i < count; i++) {
			each.page_no = (spot.page_no + i) % spot.model->most_pages;
			if (results[i] == -EINPROGRESS)
				results[i] = ask(actor, each, latch);
			waits |= results[i] == -EINPROGRESS;
		}
		if (!waits)
			return results[0] == 0;
		await_eventfd(actor);
	}
}

bool step_async_read(struct actor *actor, struct spot spot)
{
	return collect(actor, spot, LFB_SHARED);
}

bool step_async_update(struct actor *actor, struct spot spot)
{
	return collect(actor, spot, LFB_EXCLUSIVE);
}

/* Its errand outlives the step, and so meets the close or the truncation that comes next. */
bool step_async_abandon(struct actor *actor, struct spot spot)
{
	int result = ask(actor, spot, LFB_SHARED);

	return !result || result == -EINPROGRESS;
}
