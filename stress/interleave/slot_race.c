/*
 * slot_race.c - One page, whose bias is granted and taken back as often as can be.
 *
 * A writer that waits bars new pins and offers, and so hides a scan that is early or stale. Here
 * none waits: they only try, or discard the page. Mixed scenarios seldom have two such meet.
 */
#include "interleave/slot_race.h"

#include "interleave/scheduler.h"
#include "support/require.h"
#include "workload/steps.h"

#define RACERS 4
#define STEPS 16
#define USES_TO_HEAT 8

/* One thread runs at a time, so these need not be atomic. */
static struct world world;
static unsigned readers, writers;
static uint64_t discards_begun, latest_discard_done;
static uint64_t discard_odds;

static struct spot the_page(void)
{
	return (struct spot){ &world.models[FILE_CONSTANT], world.files[FILE_CONSTANT], 0 };
}

static void share(struct actor *actor, bool slowly)
{
	lfb_page page;

	actor->worker->hit.pins_until_offer = 0;
	REQUIRE(checked_pin(actor, the_page(), LFB_SHARED, 0, &page));
	uint64_t earlier_discards = discards_begun;

	if (writers)
		DIE("a reader and a writer hold one page");
	readers++;
	if (slowly)
		scheduler_nap();
	readers--;
	if (latest_discard_done > earlier_discards)
		DIE("a pinned page was discarded");
	REQUIRE(lfb_unpin(actor->worker, &page) == 0);
}

static void try_to_latch(struct actor *actor)
{
	lfb_page page;

	if (!checked_pin(actor, the_page(), LFB_EXCLUSIVE, LFB_PIN_TRY, &page))
		return;
	if (readers)
		DIE("a reader and a writer hold one page");
	writers++;
	scheduler_linger();
	writers--;
	REQUIRE(lfb_unpin(actor->worker, &page) == 0);
}

static void discard(struct actor *actor)
{
	uint64_t number = ++discards_begun;

	if (succeeded(actor, lfb_file_discard(actor->worker, the_page().file, 0, 1), -EBUSY) &&
	    number > latest_discard_done)
		latest_discard_done = number;
}

static void *race(void *arg)
{
	struct actor *actor = arg;

	for (unsigned step = 0; step < STEPS; step++)
		if (!rng_one_in(&actor->rng, 3))
			share(actor, rng_one_in(&actor->rng, 4));
		else if (rng_one_in(&actor->rng, discard_odds))
			discard(actor);
		else
			try_to_latch(actor);
	return NULL;
}

void slot_race(const char *policy, struct rng *rng)
{
	struct actor actors[RACERS];
	pthread_t threads[RACERS];

	discard_odds = UINT64_C(2) << rng_below(rng, 6);
	world_open(&world, &(struct plan){ .policy = policy,
					   .frames = 16,
					   .partitions = 1,
					   .main_pages = 1,
					   .no_reclaimers = true });
	for (unsigned i = 0; i < RACERS; i++)
		actor_open(&actors[i], &world, rng_next(rng));
	for (unsigned use = 0; use < USES_TO_HEAT; use++)
		share(&actors[0], false);
	for (unsigned i = 0; i < RACERS; i++)
		threads[i] = scheduler_spawn("racer", race, &actors[i]);
	for (unsigned i = 0; i < RACERS; i++) {
		pthread_join(threads[i], NULL);
		actor_close(&actors[i]);
	}
	world_close(&world);
}
