/* test_adaptive.c - What adaptive is for. Each test names its rule in src/policy/adaptive.c. */
#include "rig.h"

#include "policy/policy.h"
#include "support/rng.h"

enum { FRAMES = 400, HOT = FRAMES / 2, COLD = 4000 };

/* A pool that has been full for a while, with the first HOT pages in use. */
static struct rig open_warm(void)
{
	lfb_pool_options options = { .policy = "adaptive",
				     .partitions = 1,
				     .no_background_threads = true,
				     .prefer_clean = true };
	struct rig rig = rig_open_with(options, FRAMES);

	rig_scan(&rig, COLD / 2, 2 * FRAMES);
	for (int round = 0; round < 6; round++)
		rig_scan(&rig, 0, HOT);
	assert_int_equal(rig_scan(&rig, 0, HOT), 0);
	return rig;
}

static void is_the_default_and_has_no_hit_hook(void **state)
{
	(void)state;
	assert_string_equal(lfb_policies[0]->name, "adaptive");
	assert_null(lfb_policies[0]->hit);
}

static void a1_a_scan_spares_the_hot_pages(void **state)
{
	struct rig rig = open_warm();

	(void)state;
	rig_scan(&rig, COLD, 10 * FRAMES);
	assert_in_range(rig_scan(&rig, 0, HOT), 0, HOT / 20);
	rig_close(&rig);
}

static void a1_so_does_a_scan_whose_dirty_pages_are_spared(void **state)
{
	struct rig rig = open_warm();
	lfb_page page;

	(void)state;
	for (uint64_t page_no = COLD; page_no < COLD + 10 * FRAMES; page_no++) {
		assert_int_equal(lfb_pin(rig.worker, rig.file, page_no, LFB_EXCLUSIVE, &page), 0);
		lfb_mark_dirty(rig.worker, &page, 0);
		lfb_unpin(rig.worker, &page);
	}
	assert_in_range(rig_scan(&rig, 0, HOT), 0, HOT / 20);
	rig_close(&rig);
}

static void a2_so_does_a_scan_that_pins_each_page_thrice(void **state)
{
	struct rig rig = open_warm();

	(void)state;
	for (uint64_t page_no = COLD; page_no < COLD + 10 * FRAMES; page_no++)
		rig_scan(&rig, page_no, 3);
	assert_in_range(rig_scan(&rig, 0, HOT), 0, HOT / 20);
	rig_close(&rig);
}

static void a3_a_loop_takes_over_and_keeps_most_of_the_pool(void **state)
{
	struct rig rig = open_warm();

	(void)state;
	for (int round = 0; round < 15; round++)
		rig_scan(&rig, COLD, 2 * FRAMES);
	assert_in_range(rig_scan(&rig, COLD, 2 * FRAMES), FRAMES, FRAMES * 13 / 10);
	rig_close(&rig);
}

/* Each page is used again 50 pages later and then never, which the first target of 16 misses. */
static void a4_probation_grows_to_fit(void **state)
{
	struct rig rig = open_warm();
	uint64_t second_misses = 0;

	(void)state;
	for (uint64_t page_no = COLD; page_no < COLD + 10 * FRAMES; page_no++) {
		rig_misses(&rig, page_no + 50);
		second_misses += rig_misses(&rig, page_no);
	}
	assert_in_range(second_misses, 50, FRAMES);
	rig_close(&rig);
}

static void a5_the_first_pages_stay_until_others_earn_their_place(void **state)
{
	struct rig rig = rig_open("adaptive", FRAMES);

	(void)state;
	rig_scan(&rig, 0, 10 * FRAMES);
	/* The trial ends at once, so only probation's room is lost: the last of those pages. */
	uint64_t early = rig_scan(&rig, 0, FRAMES * 15 / 16);
	uint64_t later = rig_scan(&rig, FRAMES * 15 / 16, FRAMES / 16);

	assert_in_range(early, 0, FRAMES / 40);
	assert_in_range(early + later, 0, FRAMES / 16);
	rig_close(&rig);
}

/* The misses of five passes over the @nth set of @size pages. */
static uint64_t use_set(const struct rig *rig, uint64_t nth, uint64_t size)
{
	uint64_t misses = 0;

	for (int pass = 0; pass < 5; pass++)
		misses += rig_scan(rig, nth * size, size);
	return misses;
}

static void a9_a_first_set_that_takes_the_whole_pool_moves_at_no_cost(void **state)
{
	enum { SET = FRAMES * 98 / 100 };
	struct rig rig = rig_open("adaptive", FRAMES);

	(void)state;
	use_set(&rig, 0, SET);
	assert_in_range(use_set(&rig, 1, SET), SET, SET * 11 / 10);
	rig_close(&rig);
}

/* Were each page taken to be reused, the trial would pass, and the scan would run as in a clock. */
static void a9_a_scan_that_pins_each_page_thrice_is_no_such_set(void **state)
{
	struct rig rig = rig_open("adaptive", FRAMES);

	(void)state;
	use_set(&rig, 0, HOT);
	for (uint64_t page_no = COLD; page_no < COLD + 10 * FRAMES; page_no++)
		for (int pin = 0; pin < 3; pin++)
			rig_misses(&rig, page_no);
	assert_in_range(rig_scan(&rig, 0, HOT), 0, HOT / 20);
	rig_close(&rig);
}

/* A pool that may grow, with the first HOT pages in use. */
static struct rig open_with_room(void)
{
	lfb_pool_options options = { .partitions = 1,
				     .no_background_threads = true,
				     .max_size_bytes = (size_t)2 * FRAMES * RIG_PAGE_SIZE };
	struct rig rig = rig_open_with(options, FRAMES);

	use_set(&rig, 0, HOT);
	return rig;
}

static void resize(const struct rig *rig, size_t frames)
{
	assert_int_equal(lfb_pool_resize(rig->worker, frames * RIG_PAGE_SIZE), 0);
}

static void a9_a_resize_does_not_pass_the_trial(void **state)
{
	struct rig rig = open_with_room();

	(void)state;
	rig_scan(&rig, COLD, FRAMES - HOT);
	resize(&rig, FRAMES + 4);
	rig_scan(&rig, 2 * (uint64_t)COLD, 10 * FRAMES);
	assert_in_range(rig_scan(&rig, 0, HOT), 0, HOT / 20);
	rig_close(&rig);
}

static void a9_nor_does_it_fail_the_trial(void **state)
{
	enum { SET = FRAMES * 90 / 100 };
	struct rig rig = open_with_room();

	(void)state;
	use_set(&rig, 0, FRAMES);
	resize(&rig, FRAMES + 1);
	for (uint64_t first = 0; first < FRAMES / 10; first++)
		rig_scan(&rig, first, FRAMES);
	assert_in_range(use_set(&rig, 2, SET), SET, SET * 5 / 4);
	rig_close(&rig);
}

static void a8_resizes_do_not_prolong_a_debt(void **state)
{
	struct rig rig = open_with_room();
	uint64_t misses = 0;

	(void)state;
	use_set(&rig, 0, FRAMES);
	for (uint64_t round = 0; round < 10; round++) {
		resize(&rig, FRAMES + round % 2);
		rig_scan(&rig, COLD + round * 3 * FRAMES, 3 * FRAMES);
		misses = rig_scan(&rig, 0, HOT / 8);
		rig_scan(&rig, FRAMES + round * FRAMES / 10, FRAMES / 10); /* Takes them past A2. */
		misses += use_set(&rig, 0, HOT / 8);
	}
	assert_in_range(misses, 0, 2);
	rig_close(&rig);
}

static void a7_after_one_move_a_new_set_is_read_only_once(void **state)
{
	enum { SET = FRAMES * 90 / 100 };
	struct rig rig = rig_open("adaptive", FRAMES);

	(void)state;
	use_set(&rig, 0, SET);
	assert_in_range(use_set(&rig, 1, SET), SET, SET * 5 / 2);
	for (uint64_t nth = 2; nth < 10; nth++)
		assert_in_range(use_set(&rig, nth, SET), SET, SET * 5 / 4);
	rig_close(&rig);
}

static void a8_once_the_set_has_settled_a_scan_spares_it_again(void **state)
{
	struct rig rig = rig_open("adaptive", FRAMES);

	(void)state;
	for (uint64_t nth = 6; nth > 0; nth--)
		use_set(&rig, nth, HOT);
	for (uint64_t round = 0; round < 3; round++) {
		use_set(&rig, 0, HOT);
		rig_scan(&rig, COLD + round * 10 * FRAMES, 10 * FRAMES);
	}
	assert_in_range(rig_scan(&rig, 0, HOT), 0, HOT / 20);
	rig_close(&rig);
}

static void write_page(const struct rig *rig, uint64_t page_no, uint64_t lsn)
{
	lfb_page page;

	assert_int_equal(lfb_pin(rig->worker, rig->file, page_no, LFB_EXCLUSIVE, &page), 0);
	lfb_mark_dirty(rig->worker, &page, lsn);
	lfb_unpin(rig->worker, &page);
}

/* All pages are as likely to be used, and the odd ones are always written. There is no log. */
static uint64_t writes_under(const char *policy)
{
	struct rig rig = rig_open(policy, FRAMES);

	for (uint64_t i = 0; i < 100 * (uint64_t)FRAMES; i++) {
		uint64_t page_no =
			(lfb_tag_hash((struct lfb_tag){ 1, i * i }) >> 32) % (FRAMES * 3 / 2);

		if (page_no % 2)
			write_page(&rig, page_no, 0);
		else
			rig_misses(&rig, page_no);
	}
	uint64_t writes = disk_calls(rig.disk, DISK_WRITE);
	rig_close(&rig);
	return writes;
}

static void a10_pages_that_are_written_often_stay_longer(void **state)
{
	(void)state;
	assert_in_range(writes_under("adaptive"), 1, writes_under("clock") * 85 / 100);
}

struct log {
	lfb_pool *pool;
	uint64_t end, flushes;
};

static int flush_whole_log(void *arg, uint64_t lsn)
{
	struct log *log = arg;

	(void)lsn;
	log->flushes++;
	lfb_log_durable(log->pool, log->end);
	return 0;
}

/* Writes ten pools of new pages, in a pool with @hot pages in use. Returns those pages' misses. */
static uint64_t load_in_bulk(struct log *log, uint64_t hot)
{
	lfb_pool_options options = { .partitions = 1,
				     .no_background_threads = true,
				     .flush_log = flush_whole_log,
				     .hook_arg = log };
	struct rig rig = rig_open_with(options, FRAMES);

	log->pool = rig.pool;
	rig_scan(&rig, 0, hot + FRAMES / 20); /* The extra pages take the last hot ones past A2. */
	use_set(&rig, 0, hot);
	for (uint64_t page_no = COLD; page_no < COLD + 10 * FRAMES; page_no++)
		write_page(&rig, page_no, ++log->end);
	uint64_t misses = rig_scan(&rig, 0, hot);
	rig_close(&rig);
	return misses;
}

/* Probation's first length would take a flush for every 16 pages. */
static void a11_one_flush_of_the_log_serves_many_pages(void **state)
{
	struct log log = { 0 };

	(void)state;
	assert_int_equal(load_in_bulk(&log, FRAMES / 4), 0);
	assert_in_range(log.flushes, 1, 40);
}

static void a11_but_waiting_for_it_displaces_no_hot_page(void **state)
{
	struct log log = { 0 };

	(void)state;
	assert_in_range(load_in_bulk(&log, FRAMES * 9 / 10), 0, FRAMES / 40);
}

/* Each set keeps the newer half of the last. Out of step, a move takes twice the misses. */
static void a7_a_nearly_full_loop_that_overlaps_is_followed_in_step(void **state)
{
	enum { SET = FRAMES * 98 / 100, MOVES = 12 };
	struct rig rig = open_warm();
	uint64_t misses = 0;

	(void)state;
	for (uint64_t move = 0; move < 2 * (uint64_t)MOVES; move++) {
		if (move == MOVES)
			misses = 0;
		for (int pass = 0; pass < 8; pass++)
			misses += rig_scan(&rig, COLD + move * (SET / 2), SET);
	}
	assert_in_range(misses, MOVES * (SET / 2), MOVES * (SET / 2) * 13 / 10);
	rig_close(&rig);
}

/* A few phases, each a loop, a sawtooth or random reads over a run of pages, some beside a scan. */
static uint64_t misses_in_phases(const char *policy, uint64_t seed, uint32_t frames)
{
	struct rig rig = rig_open(policy, frames);
	struct rng rng = { seed };
	uint64_t first = 0, scanned = RIG_FILE_PAGES / 3, misses = 0;
	uint64_t size = frames - rng_below(&rng, frames / 2) * rng_below(&rng, 2) - 1;
	uint64_t stride = size * (1 + rng_below(&rng, 4)) / 4, passes = 2 + rng_below(&rng, 5);
	uint64_t order = rng_below(&rng, 3), scan_every = 4 + rng_below(&rng, 2) * size;

	for (int phase = 0; phase < 30; phase++, first += stride) {
		for (uint64_t i = 0; i < passes * size; i++) {
			uint64_t at = order == 0 ? rng_below(&rng, size) : i % size;

			misses += rig_misses(
				&rig, first + (order == 1 && i / size % 2 ? size - 1 - at : at));
			if (i % scan_every == scan_every - 1)
				misses += rig_misses(&rig, scanned++);
		}
	}
	rig_close(&rig);
	return misses;
}

static void a8_whatever_moves_it_misses_little_more_than_the_clock(void **state)
{
	(void)state;
	for (uint64_t seed = test_seed(); seed < test_seed() + 40; seed++) {
		uint32_t frames = 50 + (uint32_t)(seed % 40) * 3;
		uint64_t clock = misses_in_phases("clock", seed, frames);

		assert_in_range(misses_in_phases("adaptive", seed, frames), 1,
				clock + clock / 50 + UINT64_C(2) * frames);
	}
}

/* The pool is in debt throughout. Its sweeps are long, and some pages must wait for seats (A6). */
static void a7_without_credit_it_misses_as_the_clock_does(void **state)
{
	enum { LARGE = 1500, SET = LARGE - 1 };
	uint64_t misses[2] = { 0 };

	(void)state;
	for (int i = 0; i < 2; i++) {
		struct rig rig = rig_open(i ? "adaptive" : "clock", LARGE);

		for (uint64_t move = 0; move < 8; move++)
			for (int pass = 0; pass < 6; pass++)
				misses[i] += rig_scan(&rig, move * (SET / 2), SET);
		rig_close(&rig);
	}
	assert_in_range(misses[1], misses[0] * 99 / 100, misses[0] * 101 / 100);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(is_the_default_and_has_no_hit_hook),
		cmocka_unit_test(a1_a_scan_spares_the_hot_pages),
		cmocka_unit_test(a1_so_does_a_scan_whose_dirty_pages_are_spared),
		cmocka_unit_test(a2_so_does_a_scan_that_pins_each_page_thrice),
		cmocka_unit_test(a3_a_loop_takes_over_and_keeps_most_of_the_pool),
		cmocka_unit_test(a4_probation_grows_to_fit),
		cmocka_unit_test(a5_the_first_pages_stay_until_others_earn_their_place),
		cmocka_unit_test(a9_a_first_set_that_takes_the_whole_pool_moves_at_no_cost),
		cmocka_unit_test(a9_a_scan_that_pins_each_page_thrice_is_no_such_set),
		cmocka_unit_test(a9_a_resize_does_not_pass_the_trial),
		cmocka_unit_test(a9_nor_does_it_fail_the_trial),
		cmocka_unit_test(a8_resizes_do_not_prolong_a_debt),
		cmocka_unit_test(a7_after_one_move_a_new_set_is_read_only_once),
		cmocka_unit_test(a8_once_the_set_has_settled_a_scan_spares_it_again),
		cmocka_unit_test(a10_pages_that_are_written_often_stay_longer),
		cmocka_unit_test(a11_one_flush_of_the_log_serves_many_pages),
		cmocka_unit_test(a11_but_waiting_for_it_displaces_no_hot_page),
		cmocka_unit_test(a8_whatever_moves_it_misses_little_more_than_the_clock),
		cmocka_unit_test(a7_without_credit_it_misses_as_the_clock_does),
		cmocka_unit_test(a7_a_nearly_full_loop_that_overlaps_is_followed_in_step),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
