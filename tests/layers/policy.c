/* policy.c - One policy, named on the command line, over bare frames. */
#include "policy/policy.h"

#include <string.h>

#include "frames.h"

enum { SIZE = FRAMES / PARTITIONS };

static const struct lfb_policy *policy;
static struct lfb_ranking ranking;
static struct lfb_sweep sweep;
static uint64_t pages;
static bool never_lined_up;

static void admit(uint32_t frame_no)
{
	fill(frame_no, pages++, state_with_rank(0, policy->first_rank));
	if (policy->admitted)
		policy->admitted(&ranking, frame_no, false);
	if (policy->line_up && !never_lined_up)
		policy->line_up(&ranking, &frame_no, 1);
}

static void use(uint32_t frame_no)
{
	uint64_t before = frames.headers[frame_no].state;

	frames.headers[frame_no].state = lfb_state_used(&ranking, before);
	if (policy->revisited && state_rank(before) < policy->revisits_below)
		policy->revisited(&ranking, 0, &frame_no, 1);
	if (policy->hit)
		policy->hit(&ranking, frame_no);
}

/* It must be idle, of the sweep's partition, and found in eight steps a frame. */
static uint32_t nominee(void)
{
	for (unsigned steps = 0; steps < 8 * SIZE; steps++) {
		uint64_t seen;
		uint32_t frame_no = policy->nominate(&ranking, &sweep, &seen);

		sweep.fruitless = frame_no == LFB_NO_FRAME ? sweep.fruitless + 1 : 0;
		if (frame_no == LFB_NO_FRAME)
			continue;
		assert_int_equal(lfb_partition_of(&frames, frame_no), 1);
		assert_true(state_idle(seen));
		return frame_no;
	}
	fail_msg("%s finds no victim", policy->name);
	return 0;
}

static uint32_t replace_one(void)
{
	uint32_t frame_no = nominee();

	if (policy->left)
		policy->left(&ranking, frame_no, frames.headers[frame_no].state, true);
	admit(frame_no);
	return frame_no;
}

static int open_full(void **state)
{
	if (open_frames(state) || lfb_ranking_open(&ranking, policy, NULL, &frames))
		return -1;
	sweep = (struct lfb_sweep){ &ranking.hands[1], .batch = 1 };
	for (uint32_t frame_no = 0; frame_no < FRAMES; frame_no++)
		admit(frame_no);
	return 0;
}

static int close_full(void **state)
{
	lfb_ranking_close(&ranking);
	return close_frames(state);
}

static void the_one_idle_frame_is_found(UNUSED_STATE)
{
	for (uint32_t frame_no = 0; frame_no < FRAMES; frame_no++)
		frames.headers[frame_no].state += frame_no == SIZE + 7 ? 0 : STATE_PIN;
	for (unsigned round = 0; round < 20; round++) {
		for (unsigned hits = 0; hits < round % 7; hits++)
			use(SIZE + 7);
		assert_int_equal(replace_one(), SIZE + 7);
	}
}

/* P1 */
static void a_nominee_that_stays_comes_round_again(UNUSED_STATE)
{
	uint32_t first = nominee();
	unsigned others = 0;

	while (nominee() != first)
		assert_true(++others < 2 * SIZE);
}

static void a_page_in_steady_use_stays_unless_uses_do_not_count(UNUSED_STATE)
{
	bool evicted = false;

	for (unsigned round = 0; round < 10 * SIZE; round++) {
		use(SIZE + 7);
		evicted |= replace_one() == SIZE + 7;
	}
	assert_int_equal(evicted, strcmp(policy->name, "fifo") == 0);
}

/* As when its worker goes idle, or is frozen. */
static void a_page_that_never_lines_up_stays_while_used_and_then_goes(UNUSED_STATE)
{
	never_lined_up = true;
	uint32_t stray = replace_one();
	unsigned others = 0;

	never_lined_up = false;
	for (unsigned round = 0; policy->line_up && round < 10 * SIZE; round++) {
		for (uint32_t frame_no = SIZE; frame_no < 2 * SIZE; frame_no++)
			if (frame_no == stray || frame_no % 4 == round % 4)
				use(frame_no);
		assert_int_not_equal(replace_one(), stray);
	}
	while (nominee() != stray)
		assert_true(++others < 8 * SIZE);
}

/* P1. A reclaimer with a long list takes a batch, and may sleep or freeze with the rest of it. */
static void what_a_sweep_took_and_never_nominated_comes_round_again(UNUSED_STATE)
{
	nominee();
	for (uint32_t frame_no = SIZE; frame_no < 2 * SIZE; frame_no++) {
		if (policy->left)
			policy->left(&ranking, frame_no, frames.headers[frame_no].state, false);
		admit(frame_no);
	}
	sweep = (struct lfb_sweep){ &ranking.hands[1], .batch = 16, .queued = 1000 };
	nominee();
	assert_true(sweep.left > 0 || !policy->line_up);
	sweep = (struct lfb_sweep){ &ranking.hands[1], .batch = 1 };
	for (unsigned found = 0; found < SIZE; found++)
		frames.headers[nominee()].state += STATE_PIN;
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(the_one_idle_frame_is_found, open_full, close_full),
		cmocka_unit_test_setup_teardown(
			a_page_that_never_lines_up_stays_while_used_and_then_goes, open_full,
			close_full),
		cmocka_unit_test_setup_teardown(
			what_a_sweep_took_and_never_nominated_comes_round_again, open_full,
			close_full),
		cmocka_unit_test_setup_teardown(a_nominee_that_stays_comes_round_again, open_full,
						close_full),
		cmocka_unit_test_setup_teardown(a_page_in_steady_use_stays_unless_uses_do_not_count,
						open_full, close_full),
	};

	policy = argc == 2 ? lfb_policy_named(argv[1]) : NULL;
	return policy ? cmocka_run_group_tests(tests, NULL, NULL) : 2;
}
