/*
 * eviction.c - Which pages go, and what becomes of dirty ones, with no reclaimer.
 */
#include "job.h"
#include "trace.h"

TEST_EACH_POLICY(dirty_victims_are_written_and_clean_ones_are_not)
{
	rig_open(.frames = 32);
	read_range(0, rig.pages);
	assert_int_equal(stats().evictions, rig.pages - 32);
	assert_int_equal(disk_calls(rig.disk, DISK_WRITE), 0);
	write_range(0, rig.pages, 2);
	evict_everything();
	assert_stored(0, rig.pages, 2);
	assert_int_equal(stats().writes_by_worker, rig.pages);
	assert_int_equal(disk_calls(rig.disk, DISK_SYNC), 0);
}

TEST(clock_caps_usage_at_five_and_spares_used_pages)
{
	rig_open(.frames = 16, .pool.policy = "clock");
	read_range(0, 16);
	assert_int_equal(residence(0).usage, 1);
	for (unsigned uses = 2; uses < 9; uses++) {
		read_page(0);
		assert_int_equal(residence(0).usage, uses < 5 ? uses : 5);
	}
	read_page(2);
	read_range(16, 2);
	assert_true(is_resident(0) && is_resident(2) && is_resident(4));
	assert_false(is_resident(1) || is_resident(3));
}

static uint64_t misses_of_a_skewed_run(void)
{
	struct rng rng = { 7 };

	for (int i = 0; i < 5000; i++)
		read_page(rng_below(&rng, rng_below(&rng, rig.pages) + 1));
	return stats().misses;
}

TEST_EACH_POLICY(one_thread_with_no_reclaimer_is_deterministic)
{
	uint64_t misses;

	rig_open(.frames = 64);
	misses = misses_of_a_skewed_run();
	rig_open(.frames = 64);
	assert_int_equal(misses_of_a_skewed_run(), misses);
}

TEST_EACH_POLICY(every_partition_takes_its_share_of_evictions)
{
	rig_open(.frames = 256, .pages = 4096, .pool.partitions = 4);
	read_range(0, rig.pages);
	for (unsigned i = 0; i < 4; i++) {
		lfb_stats part;

		assert_ok(lfb_partition_stats(rig.pool, i, &part));
		assert_in_range(part.evictions, stats().evictions / 8, stats().evictions / 2);
	}
}

TEST_EACH_POLICY(a_page_that_cannot_be_written_is_passed_over)
{
	rig_open(.frames = 16);
	spoil_page(DISK_WRITE, 3, -EIO);
	write_range(0, rig.pages, 2);
	assert_true(is_dirty(3));
	assert_int_equal(read_page(3), 2);
	unspoil();
	evict_everything();
	assert_stored(0, rig.pages, 2);
}

TEST_EACH_POLICY(a_write_error_surfaces_when_no_other_frame_can_be_had)
{
	lfb_page pages[15];

	rig_open(.frames = 16, .pool.partitions = 2);
	write_page(20, 2);
	spoil_page(DISK_WRITE, 20, -EDQUOT);
	pin_range(pages, 0, 15);
	assert_error(try_read(rig.worker, 30, 0, NULL), -EDQUOT);
	assert_blames(strerror(EDQUOT));
	assert_error(lfb_write_error(rig.worker), -EDQUOT);
	assert_blames("page 20");
	assert_true(stats().write_errors > 0);

	unspoil();
	read_page(30);
	assert_int_equal(stored_version(20), 2);
	assert_ok(lfb_write_error(rig.worker));
	unpin_all(pages, 15);
}

TEST_EACH_POLICY(a_full_disk_under_a_dirty_pool_loses_nothing)
{
	rig_open(.frames = 32, .reclaimers = true);
	disk_fail(rig.disk, DISK_WRITE, 1, DISK_FOR_GOOD, -ENOSPC);
	write_range(0, 32, 2);
	assert_error(try_read(rig.worker, 40, 0, NULL), -ENOSPC);
	for (uint64_t page_no = 0; page_no < 32; page_no++)
		assert_int_equal(read_page(page_no), 2);
	disk_heal(rig.disk);
	evict_everything();
	assert_stored(0, 32, 2);
}

TEST(a_dropped_pages_error_is_forgotten)
{
	rig_open(.pages = 10);
	write_page(3, 2);
	spoil_page(DISK_WRITE, 3, -EIO);
	assert_error(lfb_checkpoint(rig.worker), -EIO);
	assert_error(lfb_write_error(rig.worker), -EIO);
	assert_ok(lfb_file_discard(rig.worker, rig.file, 3, 1));
	write_range(4, 6, 2); /* One of them takes its frame. */
	assert_ok(lfb_write_error(rig.worker));
}

TEST_EACH_POLICY(the_last_frame_is_awaited_while_the_pool_writes_it)
{
	struct job *checkpoint, *reader;
	struct gate *write;
	lfb_page pages[15];

	rig_open(.frames = 16);
	write_page(20, 2);
	pin_range(pages, 0, 15);
	write = disk_hold(rig.disk, DISK_WRITE, DISK_BEFORE);
	checkpoint = job_start(checkpointing);
	gate_await(write);
	reader = job_start(reading, .page_no = 30, .version = 1);
	AWAIT(reader->done || stats().frame_waits > 0);
	assert_false(reader->done);
	gate_open(write);
	assert_ok(job_finish(reader));
	assert_ok(job_finish(checkpoint));
	unpin_all(pages, 15);
}

TEST_EACH_POLICY(a_page_that_another_loaded_into_the_last_frame_is_shared)
{
	struct job *reader;
	lfb_page pages[16];

	rig_open(.frames = 16);
	pin_range(pages, 0, 15);
	reader = job_start(reading, .page_no = 30, .version = 1, STOP_AT(EVICT_CHOSE_VICTIM));
	pages[15] = pin(30, LFB_SHARED);
	assert_ok(job_finish(reader));
	unpin_all(pages, 16);
}

/* Thread 0 hops between two pages, and thread 1 misses. Neither holds two pins. */
static int hopping_or_missing(struct job *job)
{
	atomic_bool *done = job->arg;

	for (uint64_t i = 0; job->page_no == 0 && !*done; i++)
		assert_ok(try_read(job->worker, 100 + i % 2, 0, NULL));
	for (uint64_t i = 0; job->page_no == 1 && i < 200; i++)
		assert_ok(try_read(job->worker, 102 + i % 50, 0, NULL));
	*done = true;
	return 0;
}

TEST_EACH_POLICY(two_frames_are_enough_for_two_threads)
{
	atomic_bool done = false;
	lfb_page pages[62];

	rig_open(.frames = 64);
	pin_range(pages, 0, 62);
	run_jobs(2, hopping_or_missing, &done);
	unpin_all(pages, 62);
}

/* A third of the requests are logged writes. */
static lfb_stats run_mixed_load(bool prefer_clean)
{
	struct rng rng = { 11 };

	rig_open(.frames = 256, .logged = true, .pool.prefer_clean = prefer_clean);
	for (int i = 0; i < 60000; i++) {
		uint64_t page_no = rng_below(&rng, rng_below(&rng, rig.pages) + 1);

		if (page_no % 3 == 0)
			log_page(page_no, wal_append(&rig.wal));
		else
			read_page(page_no);
	}
	return stats();
}

TEST(prefer_clean_saves_writes_for_few_more_misses)
{
	lfb_stats plain = run_mixed_load(false), sparing = run_mixed_load(true);

	assert_in_range(sparing.writes_by_worker, 1, plain.writes_by_worker - 1);
	assert_in_range(sparing.misses, 1, plain.misses + plain.misses / 20);
}

TEST(prefer_clean_takes_clean_then_flushed_then_unflushed_pages)
{
	lfb_page pages[13], taken[2];

	rig_open(.frames = 16, .logged = true, .pool = { .policy = "clock", .prefer_clean = true });
	log_page(0, 30);
	log_page(1, 20);
	read_page(2);
	pin_range(pages, 3, 13);
	assert_ok(wal_flush(&rig.wal, 20));
	lfb_log_durable(rig.pool, 20);

	taken[0] = pin(20, LFB_SHARED);
	assert_true(is_resident(0) && is_resident(1));
	taken[1] = pin(21, LFB_SHARED);
	assert_true(is_resident(0));
	assert_int_equal(stats().log_flushes, 0);
	read_page(22);
	assert_int_equal(stored_version(0), 30);
	unpin_all(taken, 2);
	unpin_all(pages, 13);
}
