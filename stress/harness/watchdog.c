/* watchdog.c - A thread that counts its own naps, so that a suspended machine is no hang. */
#include "harness/watchdog.h"

#include <stdio.h>

#include "support/invariants.h"
#include "support/require.h"
#include "sys/base.h"
#include "sys/thread.h"

#define NAP_NS (NS_PER_SEC / 20)

static pthread_t thread;
static uint64_t most_naps;
static _Atomic uint64_t naps_unfed;
static atomic_bool stopping;
static lfb_pool *_Atomic watched;

static void *watch(void *unused)
{
	while (!atomic_load(&stopping)) {
		lfb_sleep(NAP_NS);
		if (add_relaxed(&naps_unfed, 1) > most_naps)
			watchdog_bark("hang: no progress for too long");
	}
	return unused;
}

void watchdog_start(uint64_t patience_ns)
{
	most_naps = patience_ns / NAP_NS;
	REQUIRE(pthread_create(&thread, NULL, watch, NULL) == 0);
}

void watchdog_stop(void)
{
	atomic_store(&stopping, true);
	pthread_join(thread, NULL);
}

void watchdog_feed(void)
{
	store_relaxed(&naps_unfed, 0);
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
