/* cast.c - Workers to freeze, and witnesses that must not notice. */
#include "freeze/cast.h"

#include "freeze/freezer.h"
#include "harness/jitter.h"
#include "harness/watchdog.h"
#include "kit/team.h"
#include "pool/pool.h"
#include "support/require.h"
#include "sys/thread.h"
#include "workload/steps.h"

#define FRAMES 32
#define NAP_NS 100000
#define JITTER_ODDS 32
#define ASYNC_ODDS 16

static void work(struct player *self)
{
	freezer_set_role(ROLE_WORKER);
	jitter_rng.state = rng_next(&self->actor.rng);
	while (!load_relaxed(&self->cast->stopping))
		if (freezer_holds_one()) {
			lfb_sleep(NAP_NS); /* Nothing is left to tidy up after the frozen one. */
		} else {
			actor_step(&self->actor);
			add_relaxed(&self->cast->steps, 1);
		}
}

struct progress {
	uint64_t hits, misses, evictions;
};

static struct progress progress_of(const lfb_worker *worker)
{
	struct progress sum = { .hits = lfb_bias_worker_hits(worker->frames, &worker->hit) };

	for (unsigned i = 0; i < worker->pool->residence.frames.partition_count; i++) {
		sum.hits += load_relaxed(&worker->residence.counts[i].hits);
		sum.misses += load_relaxed(&worker->residence.counts[i].misses);
		sum.evictions += load_relaxed(&worker->residence.counts[i].evictions);
	}
	return sum;
}

/* Updates only try, since a writer rightly waits for a frozen write-back. Reads never may. */
static void visit_every_page(struct actor *actor, bool may_delegate)
{
	struct spot spot = { &actor->world->models[FILE_APART], actor->world->files[FILE_APART],
			     0 };

	for (; spot.page_no < spot.model->most_pages; spot.page_no++) {
		REQUIRE(may_delegate && rng_one_in(&actor->rng, ASYNC_ODDS)
				? step_async_read(actor, spot)
				: step_read(actor, spot));
		if (rng_one_in(&actor->rng, 8))
			step_try_update(actor, spot);
		else
			step_view(actor, spot);
	}
}

static void witness(struct player *self)
{
	store_release(&self->locks, locks_of_caller()); /* Pairs with is_blocked(). */
	while (!load_relaxed(&self->cast->stopping)) {
		uint64_t lap = atomic_load(&self->cast->lap_wanted);
		struct progress before = progress_of(self->actor.worker);

		/* The first makes no asynchronous pin, so it meets any mutex itself. */
		visit_every_page(&self->actor, self != self->cast->players);
		struct progress after = progress_of(self->actor.worker);
		if (after.hits > before.hits && after.misses > before.misses &&
		    after.evictions > before.evictions)
			atomic_store(&self->lap_served, lap);
		if (atomic_load(&self->lap_served) == atomic_load(&self->cast->lap_wanted))
			lfb_sleep(NAP_NS);
	}
}

static void play(struct team *team, void *arg)
{
	struct player *self = arg;

	(void)team;
	if (self < self->cast->players + WITNESSES)
		witness(self);
	else
		work(self);
}

static void linger(void)
{
	freezer_jitter(JITTER_ODDS);
}

void cast_start(struct cast *cast, const char *policy, const struct design *design,
		unsigned workers, uint64_t seed)
{
	struct rng rng = { seed };
	struct plan plan = {
		.overtaking = true,
		.policy = policy,
		.design = design,
		.frames = FRAMES,
		.more_frames = FRAMES / 2,
		.main_pages = FRAMES,
		.apart_pages = 2 * FRAMES,
		.chore_odds = 8,
		.linger = linger,
	};

	plan.partitions = rng_one_in(&rng, 2) ? 1 : 4;
	plan.hooked = rng_one_in(&rng, 2);
	plan.gathers = rng_one_in(&rng, 2);
	*cast = (struct cast){ .player_count = WITNESSES + workers };
	world_open(&cast->world, &plan);
	for (size_t i = 0; i < cast->player_count; i++) {
		struct player *player = &cast->players[i];

		player->cast = cast;
		actor_open(&player->actor, &cast->world, rng_next(&rng));
		if (i < WITNESSES) /* This one call is not lock-free. */
			REQUIRE(lfb_worker_eventfd(player->actor.worker, &(int){ 0 }) == 0);
	}
	cast->team = team_start("player", WITNESSES + workers, play, cast->players,
				sizeof(struct player));
	REQUIRE(cast->team);
}

void cast_stop(struct cast *cast)
{
	store_relaxed(&cast->stopping, true);
	team_join(cast->team);
	for (size_t i = 0; i < cast->player_count; i++)
		actor_close(&cast->players[i].actor);
	world_close(&cast->world);
}

/* The lap is read last: a witness may have served it, and then have gone on to the mutex. */
static bool is_blocked(struct player *witness, uint64_t lap, const struct locks *frozen)
{
	const struct locks *own = load_acquire(&witness->locks); /* Pairs with witness(). */

	return frozen && own && locks_block(frozen, own) &&
	       atomic_load(&witness->lap_served) != lap;
}

bool cast_witnesses_go_on(struct cast *cast, uint64_t patience_ns, const struct locks *frozen)
{
	uint64_t lap = atomic_fetch_add(&cast->lap_wanted, 1) + 1;
	uint64_t start_ns = lfb_clock_ns();

	for (size_t i = 0; i < WITNESSES; i++)
		while (atomic_load(&cast->players[i].lap_served) != lap) {
			if (lfb_clock_ns() - start_ns > patience_ns ||
			    is_blocked(&cast->players[i], lap, frozen))
				return false;
			watchdog_feed();
			lfb_sleep(NAP_NS);
		}
	return true;
}
