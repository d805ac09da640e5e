/* actor.c - Choosing the next step and its page. */
#include "workload/actor.h"

#include <string.h>

#include "support/require.h"
#include "workload/steps.h"

#define HOT_PAGES 4
/* With write_odds: two of each file's first six pages are hot, and the pair moves along. */
#define WARM_PAGES 6
#define HOT_MOVE_ODDS 4096
#define COLD_ODDS 8
#define FAVOURED_WEIGHT 100
#define TRIES_THAT_MUST_SUCCEED 1000

enum family { READS = 1, WRITES = 2, CHORES = 4 };

static const struct step {
	const char *name;
	bool (*take)(struct actor *actor, struct spot spot);
	enum family family;
	unsigned weight; /* Among the reads and writes, or among the chores. */
} steps[] = {
#define STEP(name, family, weight)                                                                 \
	{                                                                                          \
#name, step_##name, family, weight                                                 \
	}
	STEP(read, READS, 30),	      STEP(view, READS, 24),	     STEP(update, WRITES, 14),
	STEP(try_read, READS, 5),     STEP(relatch, READS, 5),	     STEP(pin_view, READS, 4),
	STEP(update_view, WRITES, 3), STEP(upgrade, WRITES, 4),	     STEP(update_two, WRITES, 3),
	STEP(try_update, WRITES, 2),  STEP(clean_up, WRITES, 2),     STEP(overwrite, WRITES, 1),
	STEP(ring_read, READS, 2),    STEP(ring_write, WRITES, 1),   STEP(scan, CHORES, 5),
	STEP(prefetch, CHORES, 1),    STEP(checkpoint, CHORES, 3),   STEP(inspect, CHORES, 2),
	STEP(extend, CHORES, 4),      STEP(truncate, CHORES, 3),     STEP(discard, CHORES, 2),
	STEP(visit, CHORES, 3),	      STEP(pass_through, CHORES, 1), STEP(renew_worker, CHORES, 1),
	STEP(async_read, READS, 1),   STEP(async_update, WRITES, 1), STEP(async_abandon, READS, 1),
	STEP(relay_read, READS, 3),   STEP(relay_update, WRITES, 1), STEP(resize, CHORES, 2),
#undef STEP
};

static_assert(COUNT_OF(steps) <= MOST_STEP_KINDS, "a tally has room for every kind of step");

uint64_t step_bit(const char *name)
{
	for (size_t kind = 0; kind < COUNT_OF(steps); kind++)
		if (strcmp(steps[kind].name, name) == 0)
			return UINT64_C(1) << kind;
	DIE("there is no step '%s'", name);
}

void actor_open(struct actor *actor, struct world *world, uint64_t seed)
{
	*actor = (struct actor){ .world = world, .rng = { seed } };
	REQUIRE(lfb_worker_open(world->pool, &actor->worker) == 0);
}

void actor_close(struct actor *actor)
{
	REQUIRE(lfb_worker_pins(actor->worker) == 0);
	lfb_worker_close(actor->worker);
}

static unsigned weight_of(const struct actor *actor, size_t kind, unsigned families)
{
	const struct plan *plan = &actor->world->plan;
	/* Where writes and chores are few, each kind must get its turn. */
	bool favoured = (plan->favoured_steps >> kind & 1) ||
			(plan->write_odds && steps[kind].family != READS);

	if (!(steps[kind].family & families))
		return 0;
	return favoured ? FAVOURED_WEIGHT : steps[kind].weight;
}

static size_t choose_step(struct actor *actor, unsigned families)
{
	unsigned total = 0;

	for (size_t kind = 0; kind < COUNT_OF(steps); kind++)
		total += weight_of(actor, kind, families);
	int64_t left = (int64_t)rng_below(&actor->rng, total);
	size_t kind = 0;
	while ((left -= weight_of(actor, kind, families)) >= 0)
		kind++;
	return kind;
}

/* A few pages to fight over, a quarter to hit, and the rest to miss. */
static uint64_t choose_page(struct rng *rng, uint64_t pages)
{
	uint64_t lot = rng_below(rng, 16);

	if (pages <= 4 * HOT_PAGES || lot < 2)
		return rng_below(rng, pages);
	return rng_below(rng, lot < 4 ? HOT_PAGES : pages / 4);
}

/* The cold pages push out those that were hot a while ago. */
static uint64_t choose_hot_page(struct actor *actor, uint64_t pages)
{
	_Atomic uint64_t *moves = &actor->world->hot_moves;

	if (rng_one_in(&actor->rng, HOT_MOVE_ODDS))
		add_relaxed(moves, 1);
	if (rng_one_in(&actor->rng, COLD_ODDS))
		return rng_below(&actor->rng, pages);
	return (load_relaxed(moves) + rng_below(&actor->rng, 2)) % WARM_PAGES % pages;
}

static void take_step(struct actor *actor, struct model_file *model, lfb_file *file,
		      unsigned families)
{
	size_t kind = choose_step(actor, families);
	struct spot spot = { model, file,
			     actor->world->plan.write_odds
				     ? choose_hot_page(actor, model->most_pages)
				     : choose_page(&actor->rng, model->most_pages) };

	actor->tally.tried[kind]++;
	actor->tally.done[kind] += steps[kind].take(actor, spot);
}

void actor_step_in(struct actor *actor, struct model_file *model, lfb_file *file, bool may_write)
{
	unsigned odds = actor->world->plan.write_odds, families = READS | WRITES;

	if (odds)
		families = rng_one_in(&actor->rng, odds) ? WRITES : READS;
	take_step(actor, model, file, may_write ? families : READS);
}

void actor_step(struct actor *actor)
{
	struct world *world = actor->world;
	uint64_t lot = rng_below(&actor->rng, 8);
	enum file_role role = lot < 2 ? FILE_ELASTIC : lot < 3 ? FILE_CONSTANT : FILE_MAIN;

	if (rng_one_in(&actor->rng, world->plan.chore_odds))
		take_step(actor, &world->models[role], world->files[role], CHORES);
	else
		actor_step_in(actor, &world->models[role], world->files[role],
			      role != FILE_CONSTANT);
}

void tally_add(struct tally *sum, const struct tally *part)
{
	for (size_t kind = 0; kind < COUNT_OF(steps); kind++) {
		sum->tried[kind] += part->tried[kind];
		sum->done[kind] += part->done[kind];
	}
}

void tally_check(const struct tally *tally)
{
	for (size_t kind = 0; kind < COUNT_OF(steps); kind++)
		if (tally->tried[kind] >= TRIES_THAT_MUST_SUCCEED && !tally->done[kind])
			DIE("no step of the kind '%s' ever succeeded", steps[kind].name);
}
