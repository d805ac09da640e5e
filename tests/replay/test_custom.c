/* test_custom.c - What the pool promises a policy from outside, and how little it trusts one. */
#include "rig.h"

#include <errno.h>
#include <lfbuf_policy.h>
#include <stdatomic.h>
#include <string.h>

#include "kit/team.h"

enum { FRAMES = 32, PAGES = 4 * FRAMES, THREADS = 4, STEPS = 1500 };

static uint32_t in_turn(struct lfb_ranking *ranking, struct lfb_sweep *sweep, uint64_t *seen)
{
	uint32_t frame_no = lfb_sweep_step(sweep);

	*seen = lfb_ranking_word(ranking, frame_no);
	return frame_no;
}

static const struct lfb_policy plain = {
	.version = LFB_POLICY_VERSION,
	.name = "plain",
	.first_rank = 1,
	.rank_after_hit = { 1, 1 },
	.nominate = in_turn,
};

static struct rig open_alone(const struct lfb_policy *policy, void *arg, bool prefer_clean)
{
	lfb_pool_options options = { .custom_policy = policy,
				     .policy_arg = arg,
				     .partitions = 1,
				     .prefer_clean = prefer_clean,
				     .no_background_threads = true };

	return rig_open_with(options, FRAMES);
}

static void change(const struct rig *rig, uint64_t page_no, uint64_t lsn)
{
	lfb_page page;

	REQUIRE(lfb_pin(rig->worker, rig->file, page_no, LFB_EXCLUSIVE, &page) == 0);
	lfb_mark_dirty(rig->worker, &page, lsn);
	lfb_unpin(rig->worker, &page);
}

/* ---- Refusals ---- */

static void assert_refused(const struct lfb_policy *policy, const char *name, int error,
			   const char *reason)
{
	char text[256] = "";
	lfb_pool_options options = { .size_bytes = 1 << 20,
				     .policy = name,
				     .custom_policy = policy,
				     .error = text,
				     .error_size = sizeof(text) };
	lfb_pool *pool;

	assert_int_equal(lfb_pool_open(&options, &pool), error);
	if (!strstr(text, reason))
		fail_msg("'%s' lacks '%s'", text, reason);
}

#define REFUSED_WITH(edit, reason)                                                                 \
	do {                                                                                       \
		struct lfb_policy bad = plain;                                                     \
		(edit);                                                                            \
		assert_refused(&bad, NULL, -EINVAL, reason);                                       \
	} while (0)

static void a_bad_policy_is_refused_with_the_reason(void **state)
{
	(void)state;
	assert_refused(&plain, "clock", -EINVAL, "not both");
	REFUSED_WITH(bad.version = 0, "has version 0");
	REFUSED_WITH(bad.version--, "this library needs");
	REFUSED_WITH(bad.version++, "this library needs");
	REFUSED_WITH(bad.name = NULL, "needs a name");
	REFUSED_WITH(bad.nominate = NULL, "nominate()");
	REFUSED_WITH(bad.first_rank = 0, "first_rank 0");
	REFUSED_WITH(bad.first_rank = 2, "rank_after_hit[2] is 0");
	REFUSED_WITH(bad.prefetched_rank = 3, "rank_after_hit[3] is 0");
	REFUSED_WITH(bad.rank_after_hit[0] = 0, "rank_after_hit[0] is 0");
	REFUSED_WITH(bad.rank_after_hit[9] = 4, "rank_after_hit[4] is 0");
	REFUSED_WITH((bad.rank_after_hit[1] = 2, bad.rank_after_hit[2] = 1), "circle");
}

static bool closed;

static int open_badly(struct lfb_ranking *ranking)
{
	ranking->state = &closed;
	return -EDOM;
}

static void note_close(struct lfb_ranking *ranking)
{
	*(bool *)ranking->state = true;
}

static void an_open_that_fails_is_reported_and_closed(void **state)
{
	struct lfb_policy policy = plain;

	(void)state;
	policy.open = open_badly;
	policy.close = note_close;
	assert_refused(&policy, NULL, -EDOM, "cannot open policy 'plain'");
	assert_true(closed);
}

/* ---- What it is told ---- */

struct diary {
	struct lfb_ranking *ranking;
	uint32_t frame_no, dirtied, written, by_checkpoint, last_fruitless;
	uint64_t page_written;
};

static void note_dirtied(struct lfb_ranking *ranking, uint32_t frame_no)
{
	struct diary *diary = ranking->arg;

	diary->ranking = ranking;
	diary->frame_no = frame_no;
	diary->dirtied++;
}

static void note_written(struct lfb_ranking *ranking, uint32_t frame_no, bool by_checkpoint)
{
	struct diary *diary = ranking->arg;

	diary->page_written = lfb_ranking_tag(ranking, frame_no).page_no;
	diary->written++;
	diary->by_checkpoint += by_checkpoint;
}

static void it_hears_of_changes_and_writes_and_sees_the_log(void **state)
{
	struct lfb_policy policy = plain;
	struct diary diary = { 0 };

	(void)state;
	policy.dirtied = note_dirtied;
	policy.written = note_written;
	struct rig rig = open_alone(&policy, &diary, false);

	change(&rig, 7, 10);
	change(&rig, 7, 20);
	assert_int_equal(diary.dirtied, 1);
	assert_true(lfb_word_dirty(lfb_ranking_word(diary.ranking, diary.frame_no)));
	assert_false(lfb_ranking_forces_log(diary.ranking, diary.frame_no)); /* There is none. */
	lfb_log_durable(rig.pool, 19);
	assert_true(lfb_ranking_forces_log(diary.ranking, diary.frame_no));
	assert_int_equal(lfb_checkpoint(rig.worker), -EAGAIN);
	assert_int_equal(diary.written, 0);
	lfb_log_durable(rig.pool, 20);
	assert_false(lfb_ranking_forces_log(diary.ranking, diary.frame_no));

	assert_int_equal(lfb_checkpoint(rig.worker), 0);
	assert_true(diary.written == 1 && diary.by_checkpoint == 1 && diary.page_written == 7);
	assert_false(lfb_word_dirty(lfb_ranking_word(diary.ranking, diary.frame_no)));
	change(&rig, 7, 0);
	rig_scan(&rig, 100, 2 * FRAMES);
	assert_true(diary.dirtied == 2 && diary.written == 2 && diary.by_checkpoint == 1);
	rig_close(&rig);
}

static uint32_t note_fruitless(struct lfb_ranking *ranking, struct lfb_sweep *sweep, uint64_t *seen)
{
	((struct diary *)ranking->arg)->last_fruitless = sweep->fruitless;
	return in_turn(ranking, sweep, seen);
}

static void a_search_is_fruitless_until_a_nominee_is_accepted(void **state)
{
	struct lfb_policy policy = plain;
	struct diary diary = { 0 };

	(void)state;
	policy.nominate = note_fruitless;
	struct rig rig = open_alone(&policy, &diary, true);

	for (uint64_t page_no = 0; page_no < 5; page_no++)
		change(&rig, page_no, 0);
	rig_scan(&rig, 5, FRAMES - 4);
	assert_int_equal(diary.last_fruitless, 5);
	rig_misses(&rig, 100);
	assert_int_equal(diary.last_fruitless, 0);
	rig_close(&rig);
}

/* ---- P5 ---- */

enum folly { NEVER, NO_FRAME, ANY_FRAME, NO_WORD, ANY_WORD, ONE_BIT_OFF, ANY_RANK, FOLLIES };

static uint32_t nominate_wildly(struct lfb_ranking *ranking, struct lfb_sweep *sweep,
				uint64_t *seen)
{
	enum folly folly = *(enum folly *)ranking->arg;
	struct lfb_tag step = { test_seed(), lfb_hand_position(sweep->hand) };
	uint64_t lot = lfb_tag_hash(step);
	uint32_t frame_no = (uint32_t)(lot >> 40) % ranking->frame_count;

	lfb_hand_advance(sweep->hand, 1);
	if (folly == NO_WORD)
		return frame_no;
	if (folly == ANY_RANK)
		lfb_ranking_set_rank(ranking, frame_no, lfb_ranking_word(ranking, frame_no),
				     (unsigned)lot);
	*seen = lfb_ranking_word(ranking, frame_no);
	if (folly == ANY_WORD)
		*seen = lot;
	if (folly == ONE_BIT_OFF)
		*seen ^= UINT64_C(1) << lot % 64;
	if (folly == NO_FRAME)
		return lot % 2 ? ranking->frame_count + frame_no : UINT32_MAX - frame_no;
	return folly == NEVER ? LFB_NO_FRAME : frame_no;
}

struct counting {
	struct rig rig;
	_Atomic uint64_t streams, counts[PAGES];
};

/* Each page holds how often it was changed. */
static void count_up(struct team *team, void *arg)
{
	struct counting *all = arg;
	struct rng rng = { test_seed() << 32 | all->streams++ };
	lfb_worker *worker;

	(void)team;
	REQUIRE(lfb_worker_open(all->rig.pool, &worker) == 0);
	for (int step = 0; step < STEPS; step++) {
		uint64_t page_no = 1 + rng_below(&rng, PAGES - 1);
		lfb_page page;

		REQUIRE(lfb_pin(worker, all->rig.file, page_no, LFB_EXCLUSIVE, &page) == 0);
		REQUIRE(*(uint64_t *)page.data == all->counts[page_no]);
		if (rng_one_in(&rng, 2)) {
			*(uint64_t *)page.data = ++all->counts[page_no];
			lfb_mark_dirty(worker, &page, 0);
		}
		lfb_unpin(worker, &page);
	}
	lfb_worker_close(worker);
}

static void no_folly_costs_a_change_or_a_pinned_page(void **state)
{
	struct lfb_policy policy = plain;

	(void)state;
	policy.nominate = nominate_wildly;
	for (unsigned run = 0; run < 2 * FOLLIES; run++) {
		enum folly folly = run / 2;
		lfb_pool_options options = { .custom_policy = &policy,
					     .policy_arg = &folly,
					     .partitions = 2,
					     .no_background_threads = run % 2 };
		struct counting all = { .rig = rig_open_with(options, FRAMES) };
		lfb_page held;

		REQUIRE(lfb_pin(all.rig.worker, all.rig.file, 0, LFB_EXCLUSIVE, &held) == 0);
		*(uint64_t *)held.data = UINT64_MAX;

		struct team *team = team_start("count", THREADS, count_up, &all, 0);

		REQUIRE(team);
		team_join(team);
		assert_true(*(uint64_t *)held.data == UINT64_MAX);
		assert_int_equal(lfb_unpin(all.rig.worker, &held), 0);
		rig_close(&all.rig);
	}
}

static void count_revisits(struct lfb_ranking *ranking, unsigned partition, const uint32_t *frames,
			   uint32_t count)
{
	(void)partition;
	(void)frames;
	*(uint32_t *)ranking->arg += count;
}

static void only_hits_on_low_ranks_are_revisits(void **state)
{
	struct lfb_policy policy = plain;
	uint32_t revisits = 0;
	lfb_page page, refused;
	lfb_view view;

	(void)state;
	policy.rank_after_hit[1] = 2;
	policy.rank_after_hit[2] = policy.rank_after_hit[200] = 200;
	policy.revisits_below = 3;
	policy.revisited = count_revisits;

	struct rig rig = open_alone(&policy, &revisits, false);

	for (int use = 0; use < 1000; use++) {
		rig_misses(&rig, 0);
		assert_int_equal(lfb_view_begin(rig.worker, rig.file, 1, &view), 0);
	}
	assert_int_equal(revisits, 4);

	/* A pin that is refused its latch has raised the rank all the same. */
	assert_int_equal(lfb_pin(rig.worker, rig.file, 2, LFB_EXCLUSIVE, &page), 0);
	assert_int_equal(lfb_pin_with(rig.worker, rig.file, 2, LFB_SHARED, LFB_PIN_TRY, &refused),
			 -EAGAIN);
	assert_int_equal(revisits, 5);
	lfb_unpin(rig.worker, &page);
	rig_close(&rig);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_bad_policy_is_refused_with_the_reason),
		cmocka_unit_test(only_hits_on_low_ranks_are_revisits),
		cmocka_unit_test(an_open_that_fails_is_reported_and_closed),
		cmocka_unit_test(it_hears_of_changes_and_writes_and_sees_the_log),
		cmocka_unit_test(a_search_is_fruitless_until_a_nominee_is_accepted),
		cmocka_unit_test(no_folly_costs_a_change_or_a_pinned_page),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
