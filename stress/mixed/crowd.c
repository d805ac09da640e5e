/* crowd.c - Starting the threads together, watching them, and adding up what they did. */
#include "mixed/crowd.h"

#include "harness/jitter.h"
#include "harness/watchdog.h"
#include "kit/team.h"
#include "mixed/stage.h"
#include "pool/pool.h"
#include "support/require.h"
#include "sys/memory.h"
#include "sys/thread.h"

#define LOOK_EVERY_NS (NS_PER_SEC / 200)

struct crowd {
	struct team *team;
	atomic_bool stopping;
	unsigned size;
	struct member {
		struct actor actor;
		struct crowd *crowd;
		_Atomic uint64_t operations;
	} members[];
};

static void act(struct team *team, void *arg)
{
	struct member *self = arg;

	jitter_rng.state = rng_next(&self->actor.rng);
	team_meet(team);
	do {
		actor_step(&self->actor);
		lfb_counter_add(&self->operations, 1);
	} while (!load_relaxed(&self->crowd->stopping));
	watchdog_feed();
}

static struct crowd *gather(struct world *world, unsigned size, struct rng *seeds)
{
	struct crowd *crowd = lfb_alloc(sizeof(*crowd) + size * sizeof(struct member));

	REQUIRE(crowd);
	crowd->size = size;
	for (struct member *member = crowd->members; member < crowd->members + size; member++) {
		member->crowd = crowd;
		actor_open(&member->actor, world, rng_next(seeds));
		watchdog_feed();
	}
	crowd->team = team_start("actor", size, act, crowd->members, sizeof(struct member));
	REQUIRE(crowd->team);
	return crowd;
}

static uint64_t operations_so_far(const struct crowd *crowd)
{
	uint64_t sum = 0;

	for (unsigned i = 0; i < crowd->size; i++)
		sum += load_relaxed(&crowd->members[i].operations);
	return sum;
}

/* One stuck thread shows when the rest have stopped, and the watchdog goes hungry. */
static uint64_t let_run(struct crowd *crowd, struct length length)
{
	uint64_t start_ns = team_clock_ns(), done = 0;

	team_meet(crowd->team);
	while (done < length.operations || team_clock_ns() - start_ns < length.duration_ns) {
		uint64_t before = done;

		team_sleep(LOOK_EVERY_NS / stage.slowdown);
		done = operations_so_far(crowd);
		if (done > before)
			watchdog_feed();
	}
	store_relaxed(&crowd->stopping, true);
	team_join(crowd->team);
	return team_clock_ns() - start_ns;
}

static void disperse(struct crowd *crowd, struct outcome *outcome)
{
	double sum = (double)outcome->operations, squares = 0;

	for (unsigned i = 0; i < crowd->size; i++) {
		struct actor *actor = &crowd->members[i].actor;
		double operations = (double)load_relaxed(&crowd->members[i].operations);

		squares += operations * operations;
		outcome->used_io_uring |= actor->worker->io.uring != NULL;
		tally_add(&outcome->tally, &actor->tally);
		actor_close(actor);
		watchdog_feed();
	}
	outcome->fairness = sum * sum / (crowd->size * squares);
	lfb_free(crowd);
}

struct outcome crowd_run(struct world *world, unsigned threads, struct length length, uint64_t seed)
{
	struct crowd *crowd = gather(world, threads, &(struct rng){ seed });
	struct outcome outcome = { .duration_ns = let_run(crowd, length) };

	outcome.operations = operations_so_far(crowd);
	disperse(crowd, &outcome);
	lfb_pool_stats(world->pool, &outcome.stats);
	return outcome;
}
