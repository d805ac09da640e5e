/*
 * reclaimers.c - Background threads, freelists and water marks.
 */
#include <signal.h>
#include <unistd.h>

#include "freelist/marks.h"
#include "job.h"

#define MARKS .pool = { .low_mark = 8, .high_mark = 16 }

/* Gives the reclaimer the time that a spare core would. */
static void await_stock(void)
{
	AWAIT(stats().freelist_depth >= stats().low_mark);
}

/* Reads the first pages of the file, just enough of them to put the reclaimer to work. */
static uint64_t overfill(void)
{
	read_range(0, rig.frames + 1);
	await_stock();
	return rig.frames + 1;
}

TEST_EACH_POLICY(when_the_data_fits_nothing_is_evicted_and_no_reclaimer_wakes)
{
	for (unsigned partitions = 1; partitions <= 4; partitions += 3) {
		rig_open(.frames = 256, .pages = 256, .reclaimers = true,
			 .pool.partitions = partitions);
		for (uint64_t version = 2; version < 5; version++)
			write_range(0, 256, version);
		assert_int_equal(stats().misses, 256);
		assert_int_equal(stats().evictions, 0);
		assert_int_equal(stats().reclaimer_wakes, 0);
		assert_int_equal(stats().buffers_backend_clocksweep, 0);
		assert_int_equal(stats().buffers_touched_freelist, 0);
		assert_int_equal(disk_calls(rig.disk, DISK_WRITE), 0);
	}
}

TEST_EACH_POLICY(a_reclaimer_that_keeps_up_serves_the_evictions)
{
	lfb_stats before;

	rig_open(.frames = 256, .reclaimers = true, MARKS);
	overfill();
	before = stats();
	for (uint64_t page_no = 300; page_no < 800; page_no++) {
		read_page(page_no);
		await_stock();
		assert_true(stats().freelist_depth <= 16);
	}
	assert_int_equal(stats().freelist_allocs - before.freelist_allocs, 500);
	assert_int_equal(stats().buffers_backend_clocksweep, before.buffers_backend_clocksweep);
	assert_true(stats().reclaimer_cpu_ns > 0);
	assert_int_equal(stats().low_mark, 8);
	assert_int_equal(stats().high_mark, 16);
}

TEST_EACH_POLICY(a_reclaimer_cleans_victims_ahead_of_need)
{
	lfb_stats before;

	rig_open(.frames = 256, .reclaimers = true, .logged = true, MARKS);
	overfill();
	before = stats();
	for (uint64_t page_no = 300; page_no < 1000; page_no++) {
		log_page(page_no, wal_append(&rig.wal));
		await_stock();
	}
	assert_int_equal(stats().writes_by_worker, before.writes_by_worker);
	assert_true(stats().writes_by_reclaimer >= 700 - 256);
}

TEST_EACH_POLICY(a_queued_page_can_still_be_hit_and_then_stays)
{
	uint64_t loaded, misses;

	rig_open(.frames = 256, .reclaimers = true, MARKS);
	loaded = overfill();
	misses = stats().misses;
	for (uint64_t page_no = 0; page_no < loaded; page_no++)
		if (is_resident(page_no))
			read_page(page_no);
	assert_int_equal(stats().misses, misses);
	assert_int_equal(stats().evictions, 1);
	read_range(300, 16);
	assert_true(stats().buffers_touched_freelist > 0);
}

TEST(a_lone_high_mark_sets_the_low_one)
{
	lfb_stats part;

	rig_open(.frames = 64, .reclaimers = true, .pool = { .partitions = 2, .high_mark = 16 });
	assert_ok(lfb_partition_stats(rig.pool, 1, &part));
	assert_int_equal(part.low_mark, 8);
	assert_int_equal(part.high_mark, 16);
}

TEST(a_reclaimers_write_error_reaches_the_caller)
{
	rig_open(.frames = 64, .reclaimers = true, MARKS);
	disk_fail(rig.disk, DISK_WRITE, 1, DISK_FOR_GOOD, -EIO);
	read_range(0, 2); /* Clean victims, so that this thread writes nothing. */
	write_range(2, 62, 2);
	read_page(100);
	AWAIT(lfb_write_error(rig.worker) == -EIO);
	assert_blames(strerror(EIO));
	assert_error(lfb_checkpoint(rig.worker), -EIO);

	disk_heal(rig.disk);
	assert_ok(lfb_checkpoint(rig.worker));
	assert_ok(lfb_write_error(rig.worker));
	assert_stored(2, 62, 2);
}

TEST(reclaimers_take_none_of_the_hosts_signals)
{
	sigset_t signals, old;
	int received;

	rig_open(.reclaimers = true, .pool.partitions = 2);
	sigemptyset(&signals);
	sigaddset(&signals, SIGUSR1);
	assert_ok(pthread_sigmask(SIG_BLOCK, &signals, &old));
	assert_ok(kill(getpid(), SIGUSR1)); /* Fatal if another thread accepts it. */
	assert_ok(sigwait(&signals, &received));
	assert_ok(pthread_sigmask(SIG_SETMASK, &old, NULL));
}

/* With the option left at 0, as on a machine with several nodes. */
TEST(the_partitions_share_one_budget_for_long_freelists)
{
	struct lfb_marks alone = { 0 }, one_of_four = { 0 };

	lfb_marks_init(&alone, &(lfb_pool_options){ 0 }, 1 << 16, 1);
	lfb_marks_init(&one_of_four, &(lfb_pool_options){ 0 }, 1 << 16, 4);
	assert_int_equal(4 * one_of_four.ample, alone.ample);
}

static uint32_t high_mark_after_droughts(struct lfb_marks *marks, enum lfb_victim_cost cost)
{
	for (int i = 0; i < 100; i++) {
		marks->ran_dry = true;
		lfb_marks_adapt(marks, marks->judged_at + 10000, cost);
	}
	return marks->high;
}

TEST(only_dirty_victims_earn_a_long_freelist)
{
	struct lfb_marks marks = { 0 };

	lfb_marks_init(&marks, &(lfb_pool_options){ 0 }, 24000, 1);
	assert_int_equal(high_mark_after_droughts(&marks, VICTIMS_CLEAN), 1000);
	assert_int_equal(high_mark_after_droughts(&marks, VICTIMS_DIRTY), 6000);
	assert_int_equal(high_mark_after_droughts(&marks, VICTIMS_CLEAN), 1000);
}

/* Without reclaimers, a pass misses 24% of the loop. */
TEST(a_freelist_takes_no_room_from_a_loop)
{
	enum { FRAMES = 4096, LOOP = FRAMES * 5 / 4 };
	uint64_t before = 0;

	rig_open(.frames = FRAMES, .pages = LOOP, .reclaimers = true);
	for (int pass = 0; pass < 4; pass++) {
		before = stats().misses;
		for (uint64_t first = 0; first < LOOP; first += 16) {
			read_range(first, 16);
			AWAIT(!stats().evictions || stats().freelist_depth >= stats().low_mark);
		}
	}
	assert_in_range(stats().misses - before, LOOP / 5, LOOP * 255 / 1000);
}
