/* freelist.c - A freelist over bare frames. */
#include "freelist/freelist.h"

#include "frames.h"
#include "kit/team.h"

enum { HIGH_MARK = 64, THREADS = 4 };

static struct lfb_freelist list;

static void open_list(void)
{
	list = (struct lfb_freelist){ .partition = 1 };
	lfb_marks_init(&list.marks, &(lfb_pool_options){ .high_mark = HIGH_MARK }, FRAMES, 1);
	assert_int_equal(lfb_queue_open(&list.queue, list.marks.most), 0);
	for (uint32_t frame_no = 0; frame_no < FRAMES; frame_no++)
		lfb_freelist_push(&list, counts, &frame_no, 1);
}

static void entries_leave_in_order_a_few_at_a_time(UNUSED_STATE)
{
	struct lfb_popped popped;
	uint32_t next = 0;

	open_list();
	lfb_freelist_pop(&list, counts, 1, &popped);
	assert_int_equal(popped.count, 1);
	while (popped.count) {
		assert_false(list.marks.ran_dry);
		assert_in_range(popped.count, 1, HIGH_MARK / 16);
		while (popped.next < popped.count)
			assert_int_equal(popped.frames[popped.next++], next++);
		lfb_freelist_pop(&list, counts, FRAMES, &popped);
	}
	assert_int_equal(next, HIGH_MARK); /* The rest did not fit. */
	assert_true(list.marks.ran_dry);
	lfb_queue_close(&list.queue);
}

/* L2 */
static void an_offer_stands_until_the_page_is_used(UNUSED_STATE)
{
	struct lfb_frame *frame = fill(0, 0, 0);
	uint64_t seen = frame->state;

	frame->state += STATE_PIN;
	assert_false(lfb_freelist_offer(frame, seen));
	frame->state -= STATE_PIN;
	assert_false(state_still_offered(frame->state));
	assert_true(lfb_freelist_offer(frame, seen));
	assert_true(state_still_offered(frame->state));
	assert_false(state_still_offered(frame->state + STATE_PIN));
	assert_false(state_still_offered(frame->state | STATE_DIRTY));
}

static void pop_and_push_back(struct team *team __attribute__((unused)),
			      void *arg __attribute__((unused)))
{
	struct lfb_counters own[PARTITIONS] = { 0 };
	struct lfb_popped popped;

	for (int round = 0; round < 20000; round++) {
		lfb_freelist_pop(&list, own, FRAMES, &popped);
		lfb_freelist_push(&list, own, popped.frames, popped.count);
	}
}

static void threads_lose_and_double_no_entry(UNUSED_STATE)
{
	struct lfb_popped popped;
	uint64_t seen = 0;

	open_list();
	team_join(team_start("racer", THREADS, pop_and_push_back, NULL, 0));
	assert_int_equal(lfb_queue_depth(&list.queue), HIGH_MARK);
	while (lfb_freelist_pop(&list, counts, 1, &popped), popped.count)
		seen ^= UINT64_C(1) << popped.frames[0];
	assert_int_equal(seen, UINT64_MAX);
	lfb_queue_close(&list.queue);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		LAYER_TEST(entries_leave_in_order_a_few_at_a_time),
		LAYER_TEST(an_offer_stands_until_the_page_is_used),
		LAYER_TEST(threads_lose_and_double_no_entry),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
