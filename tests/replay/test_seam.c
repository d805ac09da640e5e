/* test_seam.c - What lfbuf_policy.h asks of every policy, a new one included. */
#include "rig.h"

#include <errno.h>

#include "kit/team.h"
#include "policy/policy.h"

enum { FRAMES = 64, THREADS = 4 };

static lfb_stats stats_of(const struct rig *rig)
{
	lfb_stats stats;

	lfb_pool_stats(rig->pool, &stats);
	return stats;
}

/* More than eight steps a frame would mean that the pool's last resort did the policy's work. */
static void the_one_unpinned_frame_is_found(void **state)
{
	(void)state;
	for (const struct lfb_policy *const *policy = lfb_policies; *policy; policy++) {
		struct rig rig = rig_open((*policy)->name, FRAMES);
		lfb_page pins[FRAMES - 1];

		for (uint64_t i = 0; i < COUNT_OF(pins); i++)
			assert_int_equal(lfb_pin(rig.worker, rig.file, i, LFB_SHARED, &pins[i]), 0);
		for (uint64_t i = 0; i < 100; i++) {
			uint64_t swept = stats_of(&rig).frames_swept;

			for (uint64_t hits = 0; hits <= i % 8; hits++)
				assert_int_equal(rig_misses(&rig, FRAMES + i % 3), hits == 0);
			assert_in_range(stats_of(&rig).frames_swept - swept, 0, 8 * FRAMES);
		}
		for (uint64_t i = 0; i < COUNT_OF(pins); i++)
			lfb_unpin(rig.worker, &pins[i]);
		rig_close(&rig);
	}
}

/* Hits, views, writes, rings and drops, at random. */
static void churn(struct team *team, void *arg)
{
	const struct rig *rig = arg;
	static _Atomic uint64_t streams;
	struct rng rng = { test_seed() << 32 | streams++ };
	lfb_worker *worker;

	(void)team;
	REQUIRE(lfb_worker_open(rig->pool, &worker) == 0);
	for (int step = 0; step < 4000; step++) {
		uint64_t page_no = rng_below(&rng, 1 + rng_below(&rng, 4 * FRAMES));
		unsigned flags = rng_one_in(&rng, 10) ? LFB_PIN_BULK_READ : 0;
		lfb_view view;
		lfb_page page;

		if (rng_one_in(&rng, 50)) {
			int result = lfb_file_discard(worker, rig->file, page_no, 8);

			REQUIRE(result == 0 || result == -EBUSY);
		} else if (rng_one_in(&rng, 4)) {
			REQUIRE(lfb_view_begin(worker, rig->file, page_no, &view) == 0);
		} else {
			REQUIRE(lfb_pin_with(worker, rig->file, page_no, LFB_EXCLUSIVE, flags,
					     &page) == 0);
			if (rng_one_in(&rng, 3))
				lfb_mark_dirty(worker, &page, 0);
			lfb_unpin(worker, &page);
		}
	}
	lfb_worker_close(worker);
}

/* P1 and P2: however its nominees stayed and its pages went, a policy loses no frame. */
static void no_frame_is_lost_to_churn(void **state)
{
	(void)state;
	for (const struct lfb_policy *const *policy = lfb_policies; *policy; policy++) {
		lfb_pool_options options = { .policy = (*policy)->name,
					     .partitions = 2,
					     .prefer_clean = true };
		struct rig rig = rig_open_with(options, FRAMES);
		struct team *team = team_start("churn", THREADS, churn, &rig, 0);
		struct rng rng = { test_seed() };
		lfb_resident_page page;

		REQUIRE(team);
		team_join(team);

		/* A drifting set of new pages, too large for the pool, must displace all the old.
		 */
		for (uint64_t step = 0; step < 200 * FRAMES; step++)
			rig_misses(&rig, 4 * FRAMES + step / 50 + rng_below(&rng, 3 * FRAMES / 2));
		for (size_t cursor = 0; lfb_next_resident(rig.pool, &cursor, &page);)
			if (page.page_no < 4 * FRAMES)
				fail_msg("%s never evicts page %ju", (*policy)->name,
					 (uintmax_t)page.page_no);
		rig_close(&rig);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_one_unpinned_frame_is_found),
		cmocka_unit_test(no_frame_is_lost_to_churn),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
