/*
 * internal_queue.c - The lock-free queue behind the freelists, and their water marks.
 */
#include "freelist/marks.h"
#include "freelist/queue.h"
#include "job.h"

static struct lfb_counters uncounted;

static struct lfb_queue queue;

static bool push(uint32_t value)
{
	return lfb_queue_push(&queue, &value, 1, &uncounted);
}

static void expect_pop(uint32_t expected)
{
	uint32_t value;

	assert_int_equal(lfb_queue_pop(&queue, &value, 1, &uncounted), 1);
	assert_int_equal(value, expected);
}

static void expect_empty_and_close(void)
{
	assert_int_equal(lfb_queue_pop(&queue, &(uint32_t){ 0 }, 1, &uncounted), 0);
	assert_int_equal(lfb_queue_depth(&queue), 0);
	lfb_queue_close(&queue);
}

/* Random batches against two counters. The values pass through all-ones and zero. */
static void check_against_counters(uint32_t capacity)
{
	uint32_t next_in = UINT32_MAX - 100, next_out = next_in, values[12];
	struct rng rng = { test_seed() };
	struct lfb_counters counts = { 0 };

	for (int step = 0; step < 2000 || next_in != next_out; step++) {
		uint32_t count = (uint32_t)rng_below(&rng, COUNT_OF(values) + 1);
		uint32_t depth = next_in - next_out, moved;

		assert_int_equal(lfb_queue_depth(&queue), depth);
		if (step < 2000 && rng_one_in(&rng, 2)) {
			for (uint32_t i = 0; i < count; i++)
				values[i] = next_in + i;
			moved = lfb_queue_push(&queue, values, count, &counts);
			assert_int_equal(moved, min_u32(count, capacity - depth));
			next_in += moved;
		} else {
			moved = lfb_queue_pop(&queue, values, count, &counts);
			assert_int_equal(moved, min_u32(count, depth));
			for (uint32_t i = 0; i < moved; i++)
				assert_int_equal(values[i], next_out++);
		}
	}
	assert_int_equal(counts.freelist_retries + counts.freelist_retry_ns, 0);
	expect_empty_and_close();
}

TEST(it_is_a_bounded_fifo)
{
	for (uint32_t capacity = 1; capacity <= 32; capacity *= 2) {
		assert_ok(lfb_queue_open(&queue, capacity - capacity / 4));
		check_against_counters(capacity);
	}
}

TEST(laps_and_positions_may_wrap)
{
	static const uint64_t starts[] = { UINT64_C(8) << 31, UINT64_C(8) << 32, 0 };

	for (size_t i = 0; i < COUNT_OF(starts); i++) {
		uint64_t start = starts[i] - 5 * 8;

		assert_ok(lfb_queue_open(&queue, 8));
		queue.head = queue.tail = start;
		for (size_t cell = 0; cell < 8; cell++)
			queue.cells[cell] = start / 8 << 32; /* As the lap before left them. */
		check_against_counters(8);
	}
}

static int pushing(struct job *job)
{
	return push((uint32_t)job->version);
}

static int popping(struct job *job)
{
	expect_pop((uint32_t)job->version);
	return 0;
}

static void run_laps(void)
{
	for (uint32_t value = 100; value < 120; value++) {
		assert_true(push(value));
		expect_pop(value);
	}
}

TEST(a_stopped_thread_holds_up_no_one_and_spoils_nothing)
{
	struct job *early, *late, *consumer;

	rig_open(.pages = 1);
	assert_ok(lfb_queue_open(&queue, 4));
	early = job_start(pushing, .version = 1, STOP_AT(QUEUE_FOUND_CELL));
	late = job_start(pushing, .version = 2, STOP_AT(QUEUE_FILLED_CELL));
	consumer = job_start(popping, .version = 1, STOP_AT(QUEUE_READ_CELLS));
	expect_pop(2);
	run_laps();
	assert_true(job_finish(late));
	assert_true(job_finish(early));
	assert_ok(job_finish(consumer));
	run_laps();
	expect_empty_and_close();
}

#define PRODUCERS 4
#define VALUES_EACH 10000

static atomic_uchar times_popped[PRODUCERS * VALUES_EACH];

static int exchanging(struct job *job)
{
	uint32_t next = (uint32_t)job->page_no * VALUES_EACH, end = next + VALUES_EACH;
	uint32_t least[PRODUCERS] = { 0 }, popped;
	struct lfb_counters counts = { 0 };

	do {
		uint32_t values[3] = { next, next + 1, next + 2 };

		next += lfb_queue_push(&queue, values, min_u32(3, end - next), &counts);
		popped = lfb_queue_pop(&queue, values, 2, &counts);
		for (uint32_t i = 0; i < popped; i++) {
			assert_true(values[i] >= least[values[i] / VALUES_EACH]);
			least[values[i] / VALUES_EACH] = values[i] + 1;
			add_relaxed(&times_popped[values[i]], 1);
		}
	} while (next < end || popped > 0);
	return 0;
}

TEST(each_value_comes_out_once_and_in_its_producers_order)
{
	rig_open(.pages = 1);
	assert_ok(lfb_queue_open(&queue, 8));
	run_jobs(PRODUCERS, exchanging, NULL);
	for (size_t value = 0; value < COUNT_OF(times_popped); value++)
		assert_int_equal(times_popped[value], 1);
	expect_empty_and_close();
}

/* The high mark after a long time of the same two symptoms. */
static uint32_t settled_mark(uint32_t fixed_mark, bool ran_dry, uint32_t touched_percent,
			     enum lfb_victim_cost cost)
{
	struct lfb_marks marks = { 0 };

	lfb_marks_init(&marks, &(lfb_pool_options){ .high_mark = fixed_mark }, 4096, 1);
	if (!fixed_mark)
		marks.high = 64; /* With room to move both ways. */
	for (uint64_t round = 1; round < 100; round++) {
		marks.ran_dry = ran_dry;
		marks.touched = 100 * touched_percent;
		lfb_marks_adapt(&marks, round * 10000, cost);
		assert_in_range(marks.low, 1, marks.high);
		assert_in_range(marks.high, 1, 4096 / 2);
	}
	return marks.high;
}

TEST(empty_pops_raise_the_marks_and_touched_entries_lower_them)
{
	uint32_t calm = settled_mark(0, false, 2, VICTIMS_CLEAN);

	assert_true(settled_mark(0, true, 2, VICTIMS_CLEAN) > calm);
	assert_true(settled_mark(0, false, 0, VICTIMS_CLEAN) > calm);
	assert_true(settled_mark(0, false, 20, VICTIMS_CLEAN) < calm);
	assert_true(settled_mark(0, true, 20, VICTIMS_CLEAN) < calm);
	assert_int_equal(settled_mark(50, true, 0, VICTIMS_CLEAN), 50);
	assert_int_equal(settled_mark(50, false, 20, VICTIMS_CLEAN), 50);
}

TEST(touches_leave_a_list_long_enough_to_pay_for_a_wake)
{
	/* It hovers about 1/64 of the partition, unless its entries are nearly all wasted. */
	assert_in_range(settled_mark(0, false, 20, VICTIMS_CLEAN), 48, 80);
	assert_int_equal(settled_mark(0, false, 90, VICTIMS_CLEAN), 16);
	/* Dirty victims are worth a longer one, unless their writes sleep. */
	assert_in_range(settled_mark(0, true, 20, VICTIMS_DIRTY), 80, 120);
	assert_int_equal(settled_mark(0, false, 20, VICTIMS_SLEEP), 16);
}

TEST(when_writes_sleep_a_dry_list_outweighs_some_touches)
{
	uint32_t calm = settled_mark(0, false, 2, VICTIMS_SLEEP);

	assert_true(settled_mark(0, true, 8, VICTIMS_CLEAN) < calm);
	assert_true(settled_mark(0, true, 8, VICTIMS_SLEEP) > calm);
	assert_true(settled_mark(0, false, 8, VICTIMS_SLEEP) < calm);
	assert_true(settled_mark(0, true, 20, VICTIMS_SLEEP) < calm);
}
