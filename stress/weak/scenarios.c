/* scenarios.c - The seed also decides how warm the page is, and how often each role is played. */
#include "weak/scenarios.h"

#include <assert.h>

#include "kit/memory.h"
#include "weak/roles.h"

enum { MAX_ROLES = 3, PINS_TO_SATURATE = 8 };

enum setting {
	ROOMY,	   /* The page is resident. */
	ABSENT,	   /* It is not. */
	CRAMPED,   /* It is, and all but one or two frames are pinned. */
	RECLAIMED, /* The pool is full, and has a reclaimer. */
};

static const struct scenario {
	const char *name;
	unsigned stride;
	enum setting setting;
	role *roles[MAX_ROLES];
} scenarios[] = {
	{ "read-write", 1, ROOMY, { reader, writer } },
	{ "turns", 4, ROOMY, { reader, writer, writer } },
	{ "upgrade", 4, ROOMY, { upgrader, upgrader, reader } },
	{ "relatch", 4, ROOMY, { downgrader, late_latcher, reader } },
	{ "cleanup", 4, ROOMY, { cleaner, holder, reader } },
	{ "load", 4, ABSENT, { reader, writer, viewer } },
	{ "prefetch", 16, ABSENT, { prefetcher, writer } },
	{ "evict", 8, CRAMPED, { reader, writer, evictor } },
	{ "checkpoint", 16, ROOMY, { checkpointer, writer } },
	{ "truncate", 4, ROOMY, { truncator, reader } },
	{ "truncate-load", 4, ABSENT, { truncator, reader } },
	{ "view", 2, ROOMY, { viewer, writer } },
	{ "view-load", 1, ABSENT, { viewer, writer } },
	{ "view-relatch", 4, ROOMY, { viewer, late_latcher } },
	{ "view-evict", 1, CRAMPED, { viewer, evictor } },
	{ "view-reload", 4, CRAMPED, { viewer, writer, evictor } },
	{ "view-pin", 2, ROOMY, { view_pinner, writer } },
	{ "view-pin-evict", 4, CRAMPED, { view_pinner, evictor } },
	{ "desert", 32, ROOMY, { deserter, deserted_checkpointer } },
	{ "reclaim", 32, RECLAIMED, { evictor, writer } },
};

static_assert(COUNT_OF(scenarios) <= 32, "a site has a bit for each");

struct player {
	role *role;
	lfb_worker *worker;
	struct thread *thread;
};

static void play(void *arg)
{
	const struct player *player = arg;

	for (uint64_t times = 1 + rng_below(&chance, 2); times; times--)
		player->role(player->worker);
}

static void warm_up(void)
{
	uint64_t pins = rng_one_in(&chance, 3) ? 1 : PINS_TO_SATURATE;

	if (rng_one_in(&chance, 2))
		writer(stage.host);
	while (pins--)
		reader(stage.host);
}

static void run(void *arg)
{
	const struct scenario *scenario = arg;
	struct player players[MAX_ROLES];
	lfb_page others[FRAMES];
	size_t count = 0, held = 0;

	roles_reset();
	stage_open(scenario->setting == RECLAIMED);
	for (; count < MAX_ROLES && scenario->roles[count]; count++) {
		players[count].role = scenario->roles[count];
		EXPECT(!lfb_worker_open(stage.pool, &players[count].worker), "no worker opens");
	}
	if (scenario->setting != ABSENT)
		warm_up();
	if (scenario->setting >= CRAMPED)
		for (size_t most = FRAMES - 1 - rng_one_in(&chance, 4); held < most; held++)
			succeeds(
				stage.host,
				lfb_pin(stage.host, stage.file, held, LFB_UNLATCHED, &others[held]),
				0);
	while (scenario->setting == RECLAIMED && held)
		lfb_unpin(stage.host, &others[--held]);

	for (size_t i = 0; i < count; i++)
		players[i].thread = thread_start(play, &players[i]);
	for (size_t i = 0; i < count; i++)
		thread_join(players[i].thread);

	while (held)
		lfb_unpin(stage.host, &others[--held]);
	writer(stage.host); /* It would hang on a flag or a count that was left behind. */
	stage_close();
}

const char *scenario_name(size_t scenario)
{
	return scenario < COUNT_OF(scenarios) ? scenarios[scenario].name : NULL;
}

unsigned scenario_stride(size_t scenario)
{
	return scenarios[scenario].stride;
}

const char *scenario_run(size_t scenario, uint64_t seed)
{
	sites_visitor = UINT32_C(1) << scenario;
	return threads_run(seed, run, (void *)&scenarios[scenario]);
}
