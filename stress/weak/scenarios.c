/* scenarios.c - The seed also decides how warm the page is, and how often each role is played. */
#include "weak/scenarios.h"

#include <assert.h>

#include "kit/memory.h"
#include "weak/roles.h"

enum { MAX_ROLES = 3, PINS_TO_BIAS = 8 };

enum setting {
	ROOMY,	   /* The page is resident. */
	DRAINING,  /* It is, and a writer has found a slot in its way. */
	ABSENT,	   /* It is not. */
	CRAMPED,   /* It is, and all but one or two frames are pinned. */
	DISPLACED, /* Likewise, but its hint leads to the hot stranger that took its frame. */
	RECLAIMED, /* The pool is full, and has a reclaimer. */
};

static const struct scenario {
	const char *name;
	unsigned stride;
	enum setting setting;
	role *roles[MAX_ROLES];
	const char *stops; /* Sites before which to switch, for a fault that chance seldom finds. */
} scenarios[] = {
	{ "read-write", 2, ROOMY, { reader, writer } },
	{ "turns", 8, ROOMY, { reader, writer, writer } },
	{ "turns-read", 16, ROOMY, { reader, reader, writer } },
	{ "rebias",
	  2,
	  DRAINING,
	  { rebiaser, prober },
	  "grant cas *, lfb_bias_drain add *, lfb_bias_drain cas *" },
	{ "newcomer", 32, ROOMY, { newcomer, newcomer, writer } },
	{ "upgrade", 8, ROOMY, { upgrader, upgrader, reader } },
	{ "relatch", 4, ROOMY, { downgrader, late_latcher, reader } },
	{ "unlatch", 8, ROOMY, { holder, writer } },
	{ "cleanup", 8, ROOMY, { cleaner, holder, reader } },
	{ "load", 8, ABSENT, { reader, writer, viewer } },
	{ "prefetch", 32, ABSENT, { prefetcher, writer } },
	{ "evict", 16, CRAMPED, { reader, writer, evictor } },
	{ "stranger", 4, DISPLACED, { reader, writer }, "lfb_private_has load page_no" },
	{ "stranger-evict", 16, DISPLACED, { reader, writer, evictor } },
	{ "checkpoint", 16, ROOMY, { checkpointer, writer } },
	{ "truncate", 8, ROOMY, { truncator, reader } },
	{ "truncate-load", 8, ABSENT, { truncator, reader } },
	{ "view", 2, ROOMY, { viewer, writer } },
	{ "view-load", 4, ABSENT, { viewer, writer } },
	{ "view-relatch", 8, ROOMY, { viewer, late_latcher } },
	{ "view-evict", 8, CRAMPED, { viewer, evictor } },
	{ "view-reload", 8, CRAMPED, { viewer, writer, evictor } },
	{ "view-pin", 4, ROOMY, { view_pinner, writer } },
	{ "view-pin-evict", 8, CRAMPED, { view_pinner, evictor } },
	{ "desert", 64, ROOMY, { deserter, deserted_checkpointer } },
	{ "reclaim", 64, RECLAIMED, { evictor, writer } },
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

	for (uint64_t times = 1 + rng_below(&chance, 2); times; times--) {
		player->role(player->worker);
		thread_dawdle();
	}
}

/* It leaves the page clean or dirty; and cool, or hot and then biased, draining or plain. */
static void warm_up(bool draining)
{
	uint64_t pins = !draining && rng_one_in(&chance, 4) ? 1 : PINS_TO_BIAS;

	if (rng_one_in(&chance, 2))
		writer(stage.host);
	while (pins--)
		reader(stage.host);
	if (draining || rng_one_in(&chance, 4))
		rebiaser(stage.host);
	else if (rng_one_in(&chance, 3))
		writer(stage.host);
}

static void run(void *arg)
{
	const struct scenario *scenario = arg;
	struct player players[MAX_ROLES];
	lfb_page others[FRAMES];
	size_t count = 0, held = 0;

	if (scenario->stops && !rng_one_in(&chance, 3))
		threads_switch_only_at_stops();
	roles_reset();
	stage_open(scenario->setting == RECLAIMED);
	for (; count < MAX_ROLES && scenario->roles[count]; count++) {
		players[count].role = scenario->roles[count];
		EXPECT(!lfb_worker_open(stage.pool, &players[count].worker), "no worker opens");
	}
	if (scenario->setting == DISPLACED)
		reader(stage.host);
	else if (scenario->setting != ABSENT)
		warm_up(scenario->setting == DRAINING);
	if (scenario->setting >= CRAMPED)
		for (size_t most = FRAMES - 1 - rng_one_in(&chance, 4); held < most; held++)
			succeeds(
				stage.host,
				lfb_pin(stage.host, stage.file, held, LFB_UNLATCHED, &others[held]),
				0);
	for (int pins = 0; scenario->setting == DISPLACED && pins < PINS_TO_BIAS; pins++)
		read_stranger(stage.host, FRAMES);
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

void scenarios_prepare(void)
{
	for (size_t i = 0; i < COUNT_OF(scenarios); i++) {
		if (!scenarios[i].stops)
			continue;
		sites_must_fit(scenarios[i].stops);
		for (struct site **site = sites; *site; site++)
			(*site)->stop_in |= (uint32_t)site_matches(*site, scenarios[i].stops) << i;
	}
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
	sites_scenario = UINT32_C(1) << scenario;
	return threads_run(seed, run, (void *)&scenarios[scenario]);
}
