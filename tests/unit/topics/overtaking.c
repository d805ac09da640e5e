/*
 * overtaking.c - A pin that finds its page's loader stalled.
 */
#include <unistd.h>

#include "job.h"

#define PAGE 3

static struct job *stalled_loader(uint64_t version)
{
	return job_start(reading, PAGE, version, STOP_AT(LOAD_READ_RETURNED));
}

/* The loader has stopped, and another pin with @flags must sleep until it goes on. */
static void expect_wait_for(struct job *loader, unsigned flags)
{
	struct job *waiter = job_start(reading, PAGE, 1, .flags = flags);

	AWAIT(waiter->done || stats().io_waits);
	assert_false(waiter->done);
	assert_ok(job_finish(loader));
	assert_ok(job_finish(waiter));
}

TEST_EACH_POLICY(a_stalled_load_is_overtaken_and_its_stale_data_is_not_served)
{
	rig_open(.real_files = true);
	struct job *loader = stalled_loader(2);

	write_page(PAGE, 2);
	assert_ok(lfb_checkpoint(rig.worker));
	assert_ok(lfb_file_discard(rig.worker, rig.file, PAGE, 1));
	assert_ok(job_finish(loader));
	assert_int_equal(stats().io_waits, 0);
}

TEST(a_view_overtakes_too)
{
	lfb_view view;

	rig_open(.real_files = true);
	struct job *loader = stalled_loader(1);

	assert_ok(lfb_view_begin(rig.worker, rig.file, PAGE, &view));
	assert_ok(job_finish(loader));
	assert_int_equal(version_of(view.data, PAGE), 1);
	assert_true(lfb_view_valid(&view));
	assert_int_equal(stats().misses, 1);
}

TEST(an_overtaken_read_reports_no_error_of_its_own)
{
	rig_open(.real_files = true);
	assert_ok(ftruncate(rig.fd, PAGE * (off_t)rig.page_size));
	struct job *loader = stalled_loader(1);

	assert_error(try_read(rig.worker, PAGE, 0, NULL), -EIO);
	assert_ok(lfb_file_truncate(rig.worker, rig.file, PAGE));
	assert_int_equal(job_finish(loader), -ERANGE);
}

TEST(a_file_is_not_closed_under_an_overtaken_loader)
{
	rig_open(.real_files = true);
	struct job *loader = job_start(reading, PAGE, 1, STOP_AT(LOAD_INSERTED));

	read_page(PAGE);
	assert_error(lfb_file_close(rig.worker, rig.file), -EBUSY);
	assert_blames("being pinned");
	assert_error(lfb_file_abandon(rig.worker, rig.file), -EBUSY);
	gate_open(&loader->gate);
	AWAIT(loader->done); /* Its worker stays open, and must no longer name the file. */
	assert_ok(lfb_file_close(rig.worker, rig.file));
	assert_ok(job_finish(loader));
}

TEST(a_sleeper_neither_foils_an_overtaker_nor_sleeps_on)
{
	rig_open(.real_files = true);
	struct job *loader = stalled_loader(1);
	struct job *overtaker = job_start(reading, PAGE, 1, STOP_AT(EVICT_CHOSE_VICTIM));
	struct job *sleeper = job_start(reading, PAGE, 1, .flags = LFB_PIN_BULK_READ);

	AWAIT(stats().io_waits);
	assert_ok(job_finish(overtaker));
	assert_ok(job_finish(sleeper));
	assert_ok(job_finish(loader));
}

static int count_verified(void *arg, const lfb_file *file, uint64_t page_no, const void *data)
{
	(void)file, (void)page_no, (void)data;
	++*(atomic_int *)arg;
	return 0;
}

TEST(an_overtaken_read_is_not_verified)
{
	static atomic_int verified;

	rig_open(.real_files = true, .pool.verify_page = count_verified,
		 .pool.hook_arg = &verified);
	struct job *loader = stalled_loader(1);

	read_page(PAGE);
	assert_ok(job_finish(loader));
	assert_int_equal(verified, 1);
}

TEST(a_load_is_not_overtaken_once_it_is_kept)
{
	rig_open(.real_files = true);
	expect_wait_for(job_start(reading, PAGE, 1, STOP_AT(LOAD_READ)), 0);
}

TEST(an_overtaker_is_not_overtaken)
{
	rig_open(.real_files = true);
	struct job *first = stalled_loader(1);

	expect_wait_for(stalled_loader(1), 0);
	assert_ok(job_finish(first));
}

TEST(a_read_from_the_hosts_own_storage_is_not_repeated)
{
	rig_open(.real_files = false);
	expect_wait_for(stalled_loader(1), 0);
}

TEST(a_direct_read_is_not_repeated)
{
	need_direct_io();
	rig_open(.real_files = true, .open_flags = LFB_DIRECT, .pool.page_size = 4096);
	expect_wait_for(stalled_loader(1), 0);
}

TEST(a_pin_with_flags_does_not_overtake)
{
	rig_open(.real_files = true);
	struct job *loader = stalled_loader(1);

	assert_error(try_read(rig.worker, PAGE, LFB_PIN_TRY, NULL), -EAGAIN);
	assert_error(try_read(rig.worker, PAGE, LFB_PIN_RESIDENT, NULL), -ENOENT);
	expect_wait_for(loader, LFB_PIN_BULK_READ);
}

TEST(a_pin_that_must_not_wait_is_not_overtaken)
{
	rig_open(.real_files = true);
	expect_wait_for(
		job_start(reading, PAGE, 1, .flags = LFB_PIN_TRY, STOP_AT(LOAD_READ_RETURNED)), 0);
}

TEST(a_load_into_the_last_frame_is_not_overtaken)
{
	lfb_page pages[15];

	rig_open(.real_files = true, .frames = 16);
	pin_range(pages, 10, 15);
	expect_wait_for(stalled_loader(1), 0);
	unpin_all(pages, 15);
}

TEST(a_miss_waits_for_an_overtaken_frame_longer_than_for_a_streams)
{
	lfb_page pages[15];

	rig_open(.real_files = true, .frames = 16);
	pin_range(pages, 10, 14);
	struct job *loader = stalled_loader(1);
	pages[14] = pin(PAGE, LFB_SHARED);
	struct job *miss = job_start(reading, 40, 1);

	/* A stream's frame is given up after 1,000 passes. */
	AWAIT(miss->done || stats().frame_waits > 1100);
	assert_ok(job_finish(loader));
	assert_ok(job_finish(miss));
	unpin_all(pages, 15);
}

TEST(a_refused_close_keeps_changes_and_spares_other_files)
{
	rig_open(.real_files = true);
	lfb_file *other = open_file("other.db", LFB_CREATE);
	struct job *loader = stalled_loader(2);

	write_page(PAGE, 2);
	assert_ok(lfb_file_close(rig.worker, other));
	assert_error(lfb_file_close(rig.worker, rig.file), -EBUSY);
	assert_int_equal(read_page(PAGE), 2);
	assert_ok(job_finish(loader));
}

TEST(a_failed_pin_no_longer_names_its_file)
{
	rig_open(.real_files = true);
	assert_ok(ftruncate(rig.fd, PAGE * (off_t)rig.page_size));
	assert_error(try_read(rig.worker, PAGE, 0, NULL), -EIO);
	assert_ok(lfb_file_close(rig.worker, rig.file));
}

TEST(a_file_is_not_closed_under_a_retry)
{
	rig_open(.real_files = true);
	struct job *loader = stalled_loader(1);
	struct gate retry;

	gate_init(&retry);
	read_page(PAGE);
	stop_anyone_at(LFB_PAUSE_TABLE_FOUND_FRAME, &retry);
	gate_open(&loader->gate);
	gate_await(&retry);
	assert_error(lfb_file_close(rig.worker, rig.file), -EBUSY);
	gate_open(&retry);
	assert_ok(job_finish(loader));
}

TEST(a_late_cancel_spares_a_kept_load)
{
	rig_open(.real_files = true);
	struct job *loader = stalled_loader(1);
	struct job *overtaker = job_start(reading, PAGE, 1, STOP_AT(EVICT_CHOSE_VICTIM));
	struct gate kept;

	gate_init(&kept);
	stop_anyone_at(LFB_PAUSE_LOAD_READ, &kept);
	gate_open(&loader->gate);
	gate_await(&kept);
	gate_open(&overtaker->gate);
	AWAIT(overtaker->done || stats().io_waits);
	assert_false(overtaker->done);
	gate_open(&kept);
	assert_ok(job_finish(loader));
	assert_ok(job_finish(overtaker));
}

TEST(a_frozen_overtaker_keeps_no_sleeper_asleep)
{
	rig_open(.real_files = true);
	struct job *loader = stalled_loader(1);
	struct job *sleeper = job_start(reading, PAGE, 1, .flags = LFB_PIN_BULK_READ);

	AWAIT(stats().io_waits);
	struct job *overtaker = job_start(reading, PAGE, 1, STOP_AT(LOAD_OVERTOOK));
	assert_ok(job_finish(loader));
	assert_ok(job_finish(sleeper));
	assert_ok(job_finish(overtaker));
}
