/* frame.c - One header's word, latch and version, and the dirty set, with no pool round them. */
#include <sched.h>

#include "frame/dirty.h"
#include "frame/latch.h"
#include "frames.h"
#include "kit/team.h"

enum { THREADS = 4, ROUNDS = 5000 };

static void partitions_cover_the_frames_once(UNUSED_STATE)
{
	struct lfb_frames odd;

	assert_int_equal(lfb_frames_open(&odd, 512, 23, 23, 4), 0);
	assert_int_equal(lfb_partition_size(&odd, 3), 8);
	for (uint32_t frame_no = 0; frame_no < odd.count; frame_no++) {
		unsigned partition = lfb_partition_of(&odd, frame_no);

		assert_in_range(frame_no - lfb_partition_start(&odd, partition), 0,
				lfb_partition_size(&odd, partition) - 1);
	}
	lfb_frames_close(&odd);
}

static void a_claim_starts_a_new_life_even_at_the_wrap(UNUSED_STATE)
{
	uint64_t last = STATE_GENERATION | STATE_RESIDENT | STATE_RANK | STATE_QUEUED;

	assert_false(state_same_life(last, state_claimed(last)));
	assert_int_equal(state_claimed(last), state_with_phase(0, PHASE_CLAIMED));
}

static void latches_exclude_as_their_names_say(UNUSED_STATE)
{
	struct lfb_frame *frame = fill(0, 0, 2 * STATE_PIN);

	assert_int_equal(lfb_latch_acquire(&frames, counts, frame, LFB_SHARED, false), 0);
	assert_int_equal(lfb_latch_acquire(&frames, counts, frame, LFB_EXCLUSIVE, false), -EAGAIN);
	assert_int_equal(lfb_latch_acquire(&frames, counts, frame, LFB_SHARED, false), 0);
	assert_int_equal(lfb_latch_upgrade(&frames, counts, frame, false), -EAGAIN);
	lfb_latch_release(frame, lfb_latch_hold(LFB_SHARED), STATE_PIN);
	assert_int_equal(frame->version, 0);

	assert_int_equal(lfb_latch_upgrade(&frames, counts, frame, false), 0);
	assert_false(state_readable(frame->state));
	assert_int_equal(lfb_latch_acquire(&frames, counts, frame, LFB_SHARED, false), -EAGAIN);
	lfb_latch_release(frame, lfb_latch_hold(LFB_EXCLUSIVE), 0);
	assert_int_equal(frame->version, 1);

	frame->state |= STATE_WRITING;
	assert_int_equal(lfb_latch_acquire(&frames, counts, frame, LFB_EXCLUSIVE, false), -EAGAIN);
	lfb_frame_end_io(frame, 0);
	assert_int_equal(lfb_latch_cleanup(&frames, counts, frame), 0);
}

static void add_under_the_latch(struct team *team __attribute__((unused)),
				void *arg __attribute__((unused)))
{
	struct lfb_counters own[PARTITIONS] = { 0 };
	volatile unsigned *total = lfb_frame_data(&frames, 0);

	for (unsigned round = 0; round < ROUNDS; round++) {
		lfb_latch_acquire(&frames, own, frames.headers, LFB_EXCLUSIVE, true);
		unsigned before = *total;

		if (round % 512 == 0)
			sched_yield(); /* So that others go to sleep. */
		*total = before + 1;
		lfb_latch_release(frames.headers, lfb_latch_hold(LFB_EXCLUSIVE), STATE_PIN);
	}
}

static void writers_take_turns_and_all_are_woken(UNUSED_STATE)
{
	struct lfb_frame *frame = fill(0, 0, THREADS * STATE_PIN);

	team_join(team_start("racer", THREADS, add_under_the_latch, NULL, 0));
	assert_int_equal(*(unsigned *)lfb_frame_data(&frames, 0), THREADS * ROUNDS);
	assert_int_equal(frame->version, THREADS * ROUNDS);
	assert_int_equal(frame->state & STATE_BARS_SHARED, 0);
}

static int one_past(void *arg, uint32_t frame_no)
{
	(void)arg;
	return (int)frame_no + 1;
}

static void the_dirty_set_keeps_lsns_and_resumes_a_scan(UNUSED_STATE)
{
	struct lfb_dirty_set set = { 0 };
	struct lfb_frame *frame = fill(70, 0, STATE_EXCLUSIVE);

	assert_int_equal(lfb_dirty_open(&set, &frames), 0);
	lfb_dirty_mark(&set, fill(3, 1, STATE_EXCLUSIVE), 0);
	for (uint64_t i = 0; i < 4; i++)
		lfb_dirty_mark(&set, frame, (uint64_t[]){ 20, 0, 30, 10 }[i]);
	assert_int_equal(frame->first_lsn, 10);
	assert_int_equal(frame->last_lsn, 30);
	for (uint32_t first = 0; first < FRAMES; first++)
		assert_int_equal(lfb_dirty_scan(&set, first, one_past, NULL), first <= 3    ? 4
									      : first <= 70 ? 71
											    : 0);
	lfb_dirty_forget(&set, 70);
	assert_int_equal(lfb_dirty_scan(&set, 4, one_past, NULL), 0);
	lfb_dirty_close(&set);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		LAYER_TEST(partitions_cover_the_frames_once),
		LAYER_TEST(a_claim_starts_a_new_life_even_at_the_wrap),
		LAYER_TEST(latches_exclude_as_their_names_say),
		LAYER_TEST(writers_take_turns_and_all_are_woken),
		LAYER_TEST(the_dirty_set_keeps_lsns_and_resumes_a_scan),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
