/*
 * scenario.c - A few threads, a few pages, and fewer frames.
 *
 * The smallest pool is too roomy for races to be likely, so most of its frames are
 * pinned as ballast, and its table is narrowed until the pages share chains.
 */
#include "interleave/scenario.h"

#include "harness/watchdog.h"
#include "interleave/ageing.h"
#include "interleave/scheduler.h"
#include "reclaim/reclaimer.h"
#include "support/invariants.h"
#include "support/require.h"
#include "workload/steps.h"

#define FRAMES 16
#define MOST_ACTOR_STEPS 24
#define TEASES 8
#define FOCUS_ODDS 8
#define HOT_ODDS 4
#define HOT_PAGES 2
#define USES_TO_HEAT 10

struct scenario {
	struct world world;
	unsigned actor_count, ballast_count;
	struct actor actors[MOST_ACTORS];
	lfb_page ballast[FRAMES];
};

/* Left to chance, these chores meet at the right moment in one schedule of many thousands. */
static void focus(struct plan *plan, struct rng *rng)
{
	plan->chore_odds = 2;
	plan->write_odds = 0;
	plan->favoured_steps =
		rng_one_in(rng, 2)
			? step_bit("update") | step_bit("checkpoint") | step_bit("inspect")
			: step_bit("read") | step_bit("truncate") | step_bit("extend");
}

static struct plan make_plan(const struct scenario *scenario, const char *policy, struct rng *rng)
{
	struct plan plan = {
		.policy = policy,
		.frames = FRAMES,
		.medium = MEDIUM_CRASHABLE,
		.apart_pages = scenario->ballast_count,
		.may_run_out = scenario->actor_count * ACTOR_MOST_PINS + FRAMES / 4 >=
			       FRAMES - scenario->ballast_count,
		.linger = scheduler_linger,
	};

	plan.main_pages = 1 + rng_below(rng, 8);
	plan.partitions = 1U << rng_below(rng, 3);
	plan.no_reclaimers = rng_one_in(rng, 4);
	plan.prefer_clean = rng_one_in(rng, 4);
	plan.hooked = !rng_one_in(rng, 4);
	plan.chore_odds = 2U << rng_below(rng, 3);
	plan.favoured_steps = rng_next(rng);
	plan.favoured_steps &= rng_next(rng);
	plan.overtaking = rng_one_in(rng, 2);
	plan.gathers = rng_one_in(rng, 2);
	if (rng_one_in(rng, HOT_ODDS)) {
		plan.main_pages = 1 + rng_below(rng, HOT_PAGES);
		plan.write_odds = 2U << rng_below(rng, 2);
	}
	plan.more_frames = rng_one_in(rng, 4) ? 1 + (uint32_t)rng_below(rng, 8) : 0;
	if (rng_one_in(rng, FOCUS_ODDS))
		focus(&plan, rng);
	return plan;
}

static void crowd_pool(struct scenario *scenario, struct rng *rng)
{
	struct world *world = &scenario->world;
	struct lfb_table *table = &world->pool->residence.table;

	/* Either way each array is mapped and unmapped as one small page. */
	table->bucket_count = 1U << rng_below(rng, 5);
	table->hint_mask >>= rng_below(rng, 6);
	/* Filters of two bits or fewer, as in the largest pools, let walks meet strangers. */
	if (!rng_one_in(rng, 4))
		table->frame_bits = LINK_TARGET_BITS - (uint32_t)rng_below(rng, 3);
	for (unsigned i = 0; i < scenario->ballast_count; i++)
		REQUIRE(lfb_pin(world->worker, world->files[FILE_APART], i, LFB_UNLATCHED,
				&scenario->ballast[i]) == 0);
}

/* No one waits for the background, so a wake-up that it missed would cause no deadlock. */
static void require_demands_met(const struct world *world)
{
	const struct lfb_reclaimer *lists = world_reclaimers(world);

	for (unsigned i = 0; lists && i < world->pool->residence.frames.partition_count; i++) {
		if (atomic_load(&lists[i].demand))
			DIE("reclaimer %u sleeps through a request", i);
		if (lfb_queue_depth(&lists[i].writers.backlog))
			DIE("partition %u's writers sleep through a backlog", i);
	}
}

/*
 * Only a last call shows that it was missed, and other schedules seldom have one race with a
 * writer's falling asleep. These name a pinned frame, so they do nothing else.
 */
static void tease_writers(struct scenario *scenario, struct lfb_writers *writers)
{
	lfb_pool *pool = scenario->world.pool;
	const struct lfb_frame *pinned = scenario->ballast[0].private_frame;
	uint32_t frame_no = (uint32_t)(pinned - pool->residence.frames.headers);
	static struct lfb_counters counts[LFB_MAX_PARTITIONS];

	for (unsigned i = 0; i < TEASES; i++) {
		lfb_writers_call(writers, counts, &frame_no, 1);
		scheduler_nap();
		lfb_writers_call(writers, counts, &frame_no, 1);
		scheduler_settle();
		require_demands_met(&scenario->world);
	}
}

/* Few schedules are long enough for a reclaimer to start its own, and then to call them. */
static void start_writers(struct scenario *scenario, struct rng *rng)
{
	lfb_pool *pool = scenario->world.pool;
	struct lfb_reclaimer *list = world_reclaimers(&scenario->world);

	if (!list || !list->writers.most)
		return;
	list->writers.most = 1 + (uint32_t)rng_below(rng, list->writers.most);
	lfb_writers_hire(&pool->reclaim, &list->writers);
	list->writers.needed = true;
	if (rng_one_in(rng, 2))
		tease_writers(scenario, &list->writers);
}

/* No schedule is long enough for pages to earn a bias, or to earn it again once it is taken back.
 */
static void forgive_scans(struct actor *actor)
{
	actor->worker->hit.pins_until_offer = 0;
}

static void heat_pages(struct world *world)
{
	struct actor actor;

	actor_open(&actor, world, 0);
	for (int role = FILE_CONSTANT; role >= FILE_MAIN; role--)
		for (unsigned use = 0; use < HOT_PAGES * USES_TO_HEAT; use++) {
			struct spot spot = { &world->models[role], world->files[role],
					     use / USES_TO_HEAT };

			forgive_scans(&actor);
			if (spot.page_no < lfb_file_pages(spot.file))
				step_read(&actor, spot);
		}
	actor_close(&actor);
}

static void *act(void *arg)
{
	struct actor *actor = arg;

	for (uint64_t left = 1 + rng_below(&actor->rng, MOST_ACTOR_STEPS); left > 0; left--) {
		if (actor->world->plan.write_odds)
			forgive_scans(actor);
		actor_step(actor);
	}
	return NULL;
}

static void play(struct scenario *scenario, struct rng *rng, struct tally *tally)
{
	pthread_t threads[MOST_ACTORS];
	unsigned count = scenario->actor_count;

	for (unsigned i = 0; i < count; i++)
		actor_open(&scenario->actors[i], &scenario->world, rng_next(rng));
	for (unsigned i = 0; i < count; i++)
		threads[i] = scheduler_spawn("actor", act, &scenario->actors[i]);
	for (unsigned i = 0; i < count; i++) {
		pthread_join(threads[i], NULL);
		tally_add(tally, &scenario->actors[i].tally);
		actor_close(&scenario->actors[i]);
	}
}

static void finish(struct scenario *scenario)
{
	struct world *world = &scenario->world;

	for (unsigned i = 0; i < scenario->ballast_count; i++)
		lfb_unpin(world->worker, &scenario->ballast[i]);
	scheduler_settle();
	require_demands_met(world);
	const char *problem = broken_invariant(world->pool);
	if (problem)
		watchdog_bark(problem);
	world_close(world);
}

void scenario_run(const char *policy, unsigned actors, struct rng *rng, struct tally *tally)
{
	struct scenario scenario;

	scenario.actor_count = actors;
	scenario.ballast_count = FRAMES - 2 - (unsigned)rng_below(rng, 9);

	struct plan plan = make_plan(&scenario, policy, rng);
	world_open(&scenario.world, &plan);
	if (rng_one_in(rng, 2))
		age_world(&scenario.world, rng);
	crowd_pool(&scenario, rng);
	if (rng_one_in(rng, 2))
		start_writers(&scenario, rng);
	if (plan.write_odds)
		heat_pages(&scenario.world);
	play(&scenario, rng, tally);
	finish(&scenario);
}
