/* test_kit.c - What the programs rely on in the kit, and their own tests cannot provoke. */
#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "kit/memory.h"
#include "kit/rounds.h"
#include "kit/team.h"

typedef int thread_maker(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
thread_maker real_create __asm__("__real_pthread_create");
thread_maker scarce_create __asm__("__wrap_pthread_create");

static int threads_left = INT32_MAX;

int scarce_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
		  void *arg)
{
	return threads_left-- > 0 ? real_create(thread, attributes, run, arg) : EAGAIN;
}

static void count_and_linger(struct team *team, void *count)
{
	++*(atomic_uint *)count;
	team_meet(team);
	if (!team_wait_until(team, UINT64_MAX / 2))
		++*(atomic_uint *)count;
}

static void members_meet_and_wake_at_the_join(void **state)
{
	atomic_uint counts[3] = { 0 };
	struct team *team = team_start("test", 3, count_and_linger, counts, sizeof(*counts));

	(void)state;
	assert_non_null(team);
	team_meet(team);
	for (int i = 0; i < 3; i++)
		assert_int_equal(counts[i], 1);
	team_join(team);
	for (int i = 0; i < 3; i++)
		assert_int_equal(counts[i], 2);
}

static void a_team_that_cannot_all_start_runs_nothing(void **state)
{
	atomic_uint count = 0;

	(void)state;
	threads_left = 2;
	assert_null(team_start("test", 3, count_and_linger, &count, 0));
	assert_int_equal(errno, EAGAIN);
	assert_int_equal(count, 0);
	threads_left = INT32_MAX;
}

static void a_higher_sweep_varies_faster(void **state)
{
	static unsigned fast, slow, middle;
	static const struct option_spec table[] = {
		{ "fast", "N,..", "", OPTION_COUNT, OPTION_IN(fast), .preset = "1,2", .max = 9,
		  .sweep = 2, .needs = 1 },
		{ "slow", "N,..", "", OPTION_COUNT, OPTION_IN(slow), .preset = "9", .max = 9,
		  .sweep = 1 },
		{ "middle", "N,..", "", OPTION_COUNT, OPTION_IN(middle), .preset = "5,6", .max = 9,
		  .sweep = 1 },
		{ 0 },
	};
	static const unsigned expected[] = { 351, 352, 361, 362, 451, 452, 461, 462 };
	char *argv[] = { (char[]){ "test" }, (char[]){ "--slow=3,4" }, NULL };
	struct options options = { 0 };

	(void)state;
	options_add(&options, table, NULL);
	options_parse(&options, 2, argv);
	assert_int_equal(options.points, 8);
	for (size_t point = 0; point < 8; point++) {
		options_select(&options, point);
		assert_int_equal(100 * slow + 10 * middle + fast, expected[point]);
		assert_false(options_repeats(&options, point, 1));
		assert_int_equal(options_repeats(&options, point, 0), fast == 2);
	}
}

static void the_median_is_the_lesser_of_the_middle_two(void **state)
{
	(void)state;
	assert_int_equal(median_index((double[]){ 7 }, 1), 0);
	assert_int_equal(median_index((double[]){ 9, 1, 5 }, 3), 2);
	assert_int_equal(median_index((double[]){ 9, 5, 1, 3 }, 4), 3);
	assert_int_equal(median_index((double[]){ 1, 9, 4, 4, 4 }, 5), 3);
}

/* The ranks are those of the sign test's tables. */
static void bounds_of_the_median_have_the_confidence_that_they_state(void **state)
{
	static const struct {
		size_t count, rank;
		double confidence;
	} cases[] = { { 2, 1, 0.5 },
		      { 5, 1, 0.9375 },
		      { 6, 1, 0.96875 },
		      { 9, 2, 0.96094 },
		      { 20, 6, 0.95861 },
		      { 100, 40, 0.96480 },
		      { ROUNDS_MAX, 469, 0.95371 } };
	static double values[ROUNDS_MAX];

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		size_t count = cases[i].count;

		for (size_t j = 0; j < count; j++)
			values[j] = (double)(j * 7 % count + 1);

		struct median_bounds bounds = median_bounds(values, count, 0.95);

		assert_int_equal(bounds.low, cases[i].rank);
		assert_int_equal(bounds.high, count + 1 - cases[i].rank);
		assert_true(fabs(bounds.confidence - cases[i].confidence) < 1e-5);
	}
	assert_true(isnan(median_bounds(values, 1, 0.95).low));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(members_meet_and_wake_at_the_join),
		cmocka_unit_test(a_team_that_cannot_all_start_runs_nothing),
		cmocka_unit_test(a_higher_sweep_varies_faster),
		cmocka_unit_test(the_median_is_the_lesser_of_the_middle_two),
		cmocka_unit_test(bounds_of_the_median_have_the_confidence_that_they_state),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
