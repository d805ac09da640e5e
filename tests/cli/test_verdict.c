/* test_verdict.c - The error rate and the power of "lfb-bench compare", on seeded noise. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "compare/verdict.h"
#include "kit/random.h"

enum { ROUNDS = 100, TRIALS = 10000 };

/* Far from normal or independent: its speed jumps and stays, and some runs stall. */
struct machine {
	struct rng random;
	double speed;
	double second_run; /* What going second does to a rate. */
};

static double measure(struct machine *machine)
{
	if (rng_one_in(&machine->random, 10))
		machine->speed = 0.5 + rng_real(&machine->random);

	double rate = machine->speed * (0.9 + 0.2 * rng_real(&machine->random));

	return rng_one_in(&machine->random, 10) ? rate * (0.1 + rng_real(&machine->random)) : rate;
}

static struct verdict compare(struct machine *machine, double true_ratio, double confidence)
{
	double rates[2][ROUNDS];

	for (int round = 0; round < ROUNDS; round++) {
		uint64_t first = rng_below(&machine->random, 2);

		rates[first][round] = measure(machine);
		rates[!first][round] = measure(machine) * machine->second_run;
		rates[1][round] *= true_ratio;
	}
	return verdict_of(rates[0], rates[1], ROUNDS, confidence);
}

static unsigned false_alarms(struct machine machine, double error_rate, size_t rows)
{
	unsigned alarms = 0;

	for (int trial = 0; trial < TRIALS; trial++) {
		bool any = false;

		for (size_t row = 0; row < rows; row++)
			any |= compare(&machine, 1, confidence_for(error_rate, rows)).different;
		alarms += any;
	}
	return alarms;
}

/* The lower limits show that the test is not needlessly timid. */
static void equal_builds_differ_no_more_often_than_stated(void **state)
{
	(void)state;
	assert_in_range(false_alarms((struct machine){ { 1 }, 1, 1 }, 0.01, 1), TRIALS / 400,
			TRIALS / 100);
	assert_in_range(false_alarms((struct machine){ { 2 }, 1, 1 }, 0.05, 5), TRIALS / 50,
			TRIALS / 20);
}

static void an_advantage_in_going_second_is_no_difference(void **state)
{
	(void)state;
	assert_in_range(false_alarms((struct machine){ { 3 }, 1, 2 }, 0.05, 1), TRIALS / 50,
			TRIALS / 20);
}

static void a_tenth_slower_is_found_and_lies_in_the_interval(void **state)
{
	struct machine machine = { { 4 }, 1, 1 };
	unsigned found = 0, covered = 0;

	(void)state;
	for (int trial = 0; trial < TRIALS; trial++) {
		struct verdict verdict = compare(&machine, 0.9, 0.99);

		found += verdict.different && verdict.ratio < 1;
		covered += verdict.bounds.low <= 0.9 && 0.9 <= verdict.bounds.high;
	}
	assert_in_range(found, TRIALS * 99 / 100, TRIALS);
	assert_in_range(covered, TRIALS * 99 / 100, TRIALS);
}

static void too_few_rounds_or_a_tie_prove_nothing(void **state)
{
	const double ones[] = { 1, 1, 1, 1, 1, 1, 1, 1 }, twos[] = { 2, 2, 2, 2, 2, 2, 2, 2 };

	(void)state;
	assert_int_equal(rounds_needed(0.99), 8);
	assert_true(verdict_of(ones, twos, 8, 0.99).different);
	assert_false(verdict_of(ones, twos, 7, 0.99).different);
	assert_false(verdict_of(twos, twos, 8, 0.99).different);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(equal_builds_differ_no_more_often_than_stated),
		cmocka_unit_test(an_advantage_in_going_second_is_no_difference),
		cmocka_unit_test(a_tenth_slower_is_found_and_lies_in_the_interval),
		cmocka_unit_test(too_few_rounds_or_a_tie_prove_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
