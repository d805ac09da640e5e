/*
 * full_pool.c - When every page is pinned, a design's search must end.
 *
 * A pin in a slot does not show in its frame's word. So that page looks like a victim every time,
 * and can never be claimed.
 */
#include <stdio.h>

#include "harness/flags.h"
#include "harness/watchdog.h"
#include "support/require.h"
#include "workload/steps.h"

#define FRAMES 16
#define MOST_USES 100000

static void pin_in_slot(lfb_worker *worker, lfb_file *file, uint64_t page_no, lfb_page *page)
{
	/* A policy that sees every hit has no pins in slots. */
	bool has_slots = !worker->pool->residence.ranking.policy->hit;

	for (int uses = 0;; uses++) {
		REQUIRE(uses < MOST_USES && lfb_pin(worker, file, page_no, LFB_SHARED, page) == 0);
		if (!has_slots || lfb_private_in_slot(&worker->hit, page))
			return;
		REQUIRE(lfb_unpin(worker, page) == 0);
	}
}

static void run(const char *policy, bool no_reclaimers)
{
	lfb_page pages[FRAMES], extra;
	struct world world;

	world_open(&world, &(struct plan){ .policy = policy,
					   .frames = FRAMES,
					   .partitions = 1,
					   .main_pages = FRAMES + 1,
					   .no_reclaimers = no_reclaimers });
	lfb_file *file = world.files[FILE_MAIN];

	pin_in_slot(world.worker, file, 0, &pages[0]);
	for (uint64_t i = 1; i < FRAMES; i++)
		REQUIRE(lfb_pin(world.worker, file, i, LFB_UNLATCHED, &pages[i]) == 0);
	REQUIRE(lfb_pin(world.worker, file, FRAMES, LFB_SHARED, &extra) == -ENOBUFS);

	REQUIRE(lfb_unpin(world.worker, &pages[0]) == 0);
	REQUIRE(lfb_pin(world.worker, file, FRAMES, LFB_SHARED, &pages[0]) == 0);
	for (uint64_t i = 0; i < FRAMES; i++)
		REQUIRE(lfb_unpin(world.worker, &pages[i]) == 0);
	world_close(&world);
}

int main(int argc, char **argv)
{
	flags_parse(argc, argv, "Pins every page, and then asks for another.", NULL);
	flags_threads(1, 1, 1);
	watchdog_start(flags.patience_ns);
	for (uint64_t turn = 0; flags_go_on(turn, 1, 2 * flags.policy_count); turn++)
		run(flags_policy(turn / 2), turn % 2);
	watchdog_stop();
	printf("a miss in a pool that is all pinned fails, and succeeds after an unpin\n");
	return 0;
}
