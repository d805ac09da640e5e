/*
 * relay_steps.c - Pins that one thread takes and another ends.
 *
 * An actor posts a detached pin and then takes whichever is there, waiting for nothing in between.
 * So there is always one to take, and no latch is left with no one to release it.
 */
#include "support/require.h"
#include "workload/steps.h"

enum stage { FREE, IN_HAND, POSTED };

/* Acquire pairs with the release in put_down(): that is all the ordering that a host must give. */
static bool pick_up(struct parcel *parcel, int stage)
{
	return atomic_compare_exchange_strong_explicit(&parcel->stage, &stage, IN_HAND,
						       memory_order_acquire, memory_order_relaxed);
}

static void put_down(struct parcel *parcel, int stage)
{
	store_release(&parcel->stage, stage);
}

static struct parcel *some_parcel(struct actor *actor)
{
	return &actor->world->parcels[rng_below(&actor->rng, COUNT_OF(actor->world->parcels))];
}

/* Changes a detached pin for the one that it gets back, which may be the same. */
static void exchange(struct actor *actor, struct spot *spot, lfb_latch *latch, lfb_page *page)
{
	struct world *world = actor->world;
	struct parcel *parcel = some_parcel(actor);

	/* Other files may be closed as soon as this step returns. */
	if (spot->model->number >= STANDING_FILES || !pick_up(parcel, FREE))
		return;
	parcel->role = (enum file_role)spot->model->number;
	parcel->page_no = spot->page_no;
	parcel->latch = *latch;
	parcel->page = *page;
	put_down(parcel, POSTED);
	world_linger(world);

	do
		parcel = some_parcel(actor);
	while (!pick_up(parcel, POSTED));
	*spot = (struct spot){ &world->models[parcel->role], world->files[parcel->role],
			       parcel->page_no };
	*latch = parcel->latch;
	*page = parcel->page;
	put_down(parcel, FREE);
}

static bool relay(struct actor *actor, struct spot spot, lfb_latch latch)
{
	lfb_page page;

	if (!checked_pin(actor, spot, latch, 0, &page))
		return false;
	succeeded(actor, lfb_detach(actor->worker, &page), 0);
	REQUIRE(lfb_worker_pins(actor->worker) == 0);
	exchange(actor, &spot, &latch, &page);
	succeeded(actor, lfb_attach(actor->worker, &page), 0);
	REQUIRE(lfb_worker_pins(actor->worker) == 1);

	if (latch == LFB_UNLATCHED)
		succeeded(actor, lfb_relatch(actor->worker, &page, LFB_SHARED), 0);
	checked_read(actor, spot, &page);
	if (latch == LFB_EXCLUSIVE)
		checked_write(actor, spot, &page);
	return succeeded(actor, lfb_unpin(actor->worker, &page), 0);
}

bool step_relay_read(struct actor *actor, struct spot spot)
{
	return relay(actor, spot, rng_one_in(&actor->rng, 4) ? LFB_UNLATCHED : LFB_SHARED);
}

bool step_relay_update(struct actor *actor, struct spot spot)
{
	return relay(actor, spot, LFB_EXCLUSIVE);
}
