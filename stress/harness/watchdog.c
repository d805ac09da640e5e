/* watchdog.c - A thread that counts its own naps, so that a suspended machine is no hang. */
#include "harness/watchdog.h"

#include <stdio.h>

#include "kit/team.h"
#include "support/invariants.h"
#include "support/require.h"
#include "sys/base.h"

#define MOST_NAPS 1000

static struct team *dog;
static uint64_t nap_ns;
static _Atomic int64_t naps_unfed;
static lfb_pool *_Atomic watched;

static void watch(struct team *team, void *unused)
{
	(void)unused;
	while (team_wait_until(team, team_clock_ns() + nap_ns))
		if (add_relaxed(&naps_unfed, 1) > MOST_NAPS)
			watchdog_bark("hang: no progress for too long");
}

void watchdog_start(uint64_t patience_ns)
{
	nap_ns = patience_ns / MOST_NAPS;
	watchdog_feed();
	dog = team_start("watchdog", 1, watch, NULL, 0);
	REQUIRE(dog);
}

void watchdog_stop(void)
{
	team_join(dog);
}

void watchdog_feed(void)
{
	store_relaxed(&naps_unfed, 0);
}

void watchdog_excuse(void)
{
	store_relaxed(&naps_unfed, INT64_MIN);
}

void watchdog_watch(lfb_pool *pool)
{
	atomic_store(&watched, pool);
	watchdog_feed();
}

void watchdog_bark(const char *complaint)
{
	lfb_pool *pool = atomic_load(&watched);

	if (pool)
		dump_pool(pool, stderr);
	DIE("%s", complaint);
}
