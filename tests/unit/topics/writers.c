/*
 * writers.c - The threads that join a reclaimer when each write sleeps.
 */
#include <string.h>

#include "job.h"
#include "pool/pool.h"
#include "reclaim/reclaimer.h"
#include "sys/thread.h"

#define FRAMES 256
#define PAGES 1024
#define WRITE_NS 2000000
/* Consecutive visits this far apart reach every page, and never a neighbour. */
#define SCATTERED 77

static struct {
	pthread_t caller;
	atomic_bool slow, held, failing;
	atomic_uint in_flight, longest_run;
	uint64_t visits, versions[PAGES];
} load;

/* The disk: the pool's own threads may find it slow, stalled or broken. */
static int delay_write(void *arg, const struct disk_call *call)
{
	wal_guard(arg, call);
	if (call->op != DISK_WRITE || pthread_equal(pthread_self(), load.caller))
		return 0;
	load.in_flight++;
	if ((unsigned)call->part_count > load.longest_run)
		load.longest_run = (unsigned)call->part_count;
	while (load.slow) {
		lfb_sleep(WRITE_NS);
		if (!load.held)
			break;
	}
	load.in_flight--;
	return load.failing ? -EIO : 0;
}

static struct lfb_reclaimer *freelist(void)
{
	return rig.pool->reclaim.state;
}

static void open_with(bool slow_disk, unsigned max_writers, bool twice)
{
	rig_open(.frames = FRAMES, .pages = PAGES, .reclaimers = true, .logged = true,
		 .pool = { .low_mark = 16,
			   .high_mark = 32,
			   .max_writers = max_writers,
			   .no_double_write = !twice },
		 .minds_spares = twice);
	memset(&load, 0, sizeof(load));
	load.caller = pthread_self();
	load.slow = slow_disk;
	disk_set_hook(rig.disk, delay_write, &rig.wal);
}

static void open_on(bool slow_disk, unsigned max_writers)
{
	open_with(slow_disk, max_writers, false);
}

static void update_next(uint64_t stride)
{
	uint64_t page_no = load.visits++ * stride % PAGES;

	load.versions[page_no] = wal_append(&rig.wal);
	log_page(page_no, load.versions[page_no]);
}

/* Never outruns the background, so that it does all the writing. */
static void update_gently(uint64_t stride, unsigned count)
{
	while (count--) {
		update_next(stride);
		AWAIT(!stats().evictions || stats().freelist_depth >= stats().low_mark);
	}
}

static void update_until_writers_are_needed(void)
{
	AWAIT((update_next(SCATTERED), lfb_writers_needed(&freelist()->writers)));
}

static void assert_nothing_lost(void)
{
	load.slow = false;
	assert_ok(lfb_checkpoint(rig.worker));
	for (uint64_t page_no = 0; page_no < PAGES; page_no++)
		if (load.versions[page_no])
			assert_int_equal(stored_version(page_no), load.versions[page_no]);
}

/* A page that is being written would keep an update waiting. */
static void try_update_next(void)
{
	uint64_t page_no = load.visits++ * SCATTERED % PAGES;
	uint64_t lsn = wal_append(&rig.wal);

	if (try_write(rig.worker, page_no, LFB_PIN_TRY, lsn, lsn) == 0)
		load.versions[page_no] = lsn;
}

TEST_EACH_POLICY(writers_overlap_slow_writes_and_no_miss_waits_for_them)
{
	open_on(true, 7);
	/* Or the reclaimer would stall too, in a write that forces the log. */
	assert_ok(wal_flush(&rig.wal, UINT64_MAX));
	lfb_log_durable(rig.pool, UINT64_MAX);
	AWAIT((update_next(SCATTERED), freelist()->writers.count == 7));
	load.held = true;
	AWAIT((try_update_next(), load.in_flight >= 2));

	uint64_t misses = stats().misses;
	AWAIT((try_update_next(), stats().misses > misses + PAGES));
	assert_nothing_lost();
	assert_int_equal(freelist()->writers.count, 7);
}

TEST(max_writers_of_1_starts_no_thread)
{
	open_on(true, 1);
	update_gently(SCATTERED, 2 * FRAMES);
	assert_true(stats().writes_by_reclaimer >= FRAMES - 1);
	assert_int_equal(freelist()->writers.count, 0);
	assert_nothing_lost();
}

TEST(too_many_writers_are_refused)
{
	char error[100];
	lfb_pool_options options = { .size_bytes = 1 << 20,
				     .error = error,
				     .error_size = sizeof(error),
				     .max_writers = 257 };
	lfb_pool *pool;

	assert_error(lfb_pool_open(&options, &pool), -EINVAL);
	assert_contains(error, "max_writers 257");
}

TEST(writes_that_do_not_sleep_need_no_writers)
{
	open_on(false, 0);
	update_gently(SCATTERED, 2 * FRAMES);
	assert_true(stats().writes_by_reclaimer >= FRAMES - 1);
	assert_int_equal(freelist()->writers.count, 0);
}

TEST(writers_stand_down_when_the_disk_recovers)
{
	open_on(true, 0);
	update_until_writers_are_needed();
	load.slow = false;
	AWAIT((update_next(SCATTERED), !lfb_writers_needed(&freelist()->writers)));
	assert_nothing_lost();
}

TEST(one_flush_of_the_log_serves_many_writers)
{
	open_on(true, 0);
	update_until_writers_are_needed();

	lfb_stats before = stats();
	update_gently(SCATTERED, FRAMES);
	assert_true((stats().log_flushes - before.log_flushes) * 4 <
		    stats().writes_by_reclaimer - before.writes_by_reclaimer);
	assert_nothing_lost();
}

TEST(pages_that_are_written_twice_share_syncs)
{
	open_with(true, 0, true);
	update_until_writers_are_needed();

	uint64_t syncs = disk_calls(rig.disk, DISK_SYNC), writes = stats().writes_by_reclaimer;

	update_gently(SCATTERED, FRAMES);
	assert_true((disk_calls(rig.disk, DISK_SYNC) - syncs) * 3 <
		    stats().writes_by_reclaimer - writes);
	assert_nothing_lost();
}

/* What was learned from buffered writes must not keep direct ones from io_uring. */
TEST(another_kind_of_file_is_judged_afresh)
{
	open_on(true, 0);
	update_until_writers_are_needed();
	assert_false(freelist()->writers.for_direct);
	assert_ok(lfb_file_close(rig.worker, rig.file));
	rig.file = open_file(DATA_PATH, LFB_DIRECT);
	AWAIT((update_next(SCATTERED), freelist()->writers.for_direct));
	assert_nothing_lost();
}

TEST(neighbours_are_still_written_together)
{
	open_on(true, 0);
	update_until_writers_are_needed();
	assert_true(load.longest_run < 8);
	AWAIT((update_next(1), load.longest_run >= 8));
	assert_nothing_lost();
}

TEST(a_page_that_a_writer_cannot_write_stays_dirty)
{
	open_on(true, 0);
	update_until_writers_are_needed();
	load.failing = true;
	AWAIT((update_next(SCATTERED), lfb_write_error(rig.worker) == -EIO));
	load.failing = false;
	assert_nothing_lost();
	assert_ok(lfb_write_error(rig.worker));
}
