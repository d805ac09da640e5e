/*
 * failures_disk.c - Faults that other buffer pools shipped: disks and files.
 *
 * Each test stands for a kind of fault from a public report, and names where it was
 * seen. failures_frames.c has the rest of the seventeen.
 */
#include <unistd.h>

#include "job.h"
#include "trace.h"

/* PostgreSQL */
TEST(case_01_a_failed_sync_stays_failed)
{
	rig_open(.crashable = true, .logged = true);
	log_page(3, 20);
	read_page(4); /* No page can be loaded after the failure. */
	disk_fail(rig.disk, DISK_SYNC, 1, 1, -EIO);
	for (uint64_t lsn = 30; lsn < 33; lsn++) {
		assert_error(lfb_checkpoint(rig.worker), -EIO);
		assert_blames("sync");
		assert_error(lfb_checkpoint_with(rig.worker,
						 &(lfb_checkpoint_options){ .file = rig.file }),
			     -EIO);
		assert_int_equal(lfb_recovery_lsn(rig.pool), 20);
		log_page(4, lsn);
	}
	assert_error(lfb_file_close(rig.worker, rig.file), -EIO);
	assert_error(lfb_pool_close(rig.pool), -EIO);

	assert_ok(lfb_file_abandon(rig.worker, rig.file));
	assert_int_equal(lfb_recovery_lsn(rig.pool), 0);
	rig.file = open_file(DATA_PATH, 0);
	log_page(3, 40);
	assert_ok(lfb_checkpoint(rig.worker));
}

/* DuckDB */
TEST(case_02_half_a_write_then_a_full_disk)
{
	rig_open(.pages = 10);
	write_page(3, 2);
	disk_fill_up(rig.disk);
	assert_error(lfb_checkpoint(rig.worker), -ENOSPC);
	assert_int_equal(stored_version(3), PAGE_DAMAGED);
	assert_true(is_dirty(3));
	assert_int_equal(read_page(3), 2);
	disk_heal(rig.disk);
	assert_ok(lfb_checkpoint(rig.worker));
	assert_int_equal(stored_version(3), 2);
}

static int reading_a_bad_page(struct job *job)
{
	assert_error(reading(job), -EIO);
	assert_contains(lfb_last_error(job->worker), "page 3");
	return 0;
}

/* Kuzu */
TEST(case_06_a_failed_read_that_eight_threads_want)
{
	struct job *jobs[8];
	struct gate *read;
	lfb_page pages[16];

	rig_open(.frames = 16);
	disk_fail(rig.disk, DISK_READ, 1, DISK_FOR_GOOD, -EIO);
	read = disk_hold(rig.disk, DISK_READ, DISK_BEFORE);
	for (size_t i = 0; i < COUNT_OF(jobs); i++)
		jobs[i] = job_start(reading_a_bad_page, .page_no = 3);
	gate_await(read);
	AWAIT(stats().io_waits >= COUNT_OF(jobs) - 1);
	gate_open(read);
	for (size_t i = 0; i < COUNT_OF(jobs); i++)
		assert_ok(job_finish(jobs[i]));

	disk_heal(rig.disk);
	assert_int_equal(read_page(3), 1);
	pin_range(pages, 0, 16);
	unpin_all(pages, 16);
}

/* PostgreSQL */
TEST(case_09_a_refused_truncate_brings_back_no_old_data)
{
	struct job *truncate, *reader;
	struct gate *resize;

	rig_open(.pages = 20);
	write_range(10, 10, 2);
	disk_fail(rig.disk, DISK_RESIZE, 1, 1, -EPERM);
	resize = disk_hold(rig.disk, DISK_RESIZE, DISK_BEFORE);
	truncate = job_start(truncating, .page_no = 5);
	gate_await(resize);
	reader = job_start(reading, .page_no = 15, .version = 2);
	AWAIT(reader->done || job_is_asleep(reader));
	gate_open(resize);
	assert_error(job_finish(truncate), -EPERM);
	assert_ok(job_finish(reader));

	assert_int_equal(lfb_file_pages(rig.file), 20);
	assert_ok(lfb_checkpoint(rig.worker));
	assert_stored(10, 10, 2);
}

/* PostgreSQL */
TEST(case_10_a_truncate_cannot_lengthen)
{
	rig_open(.real_files = true, .pages = 100);
	assert_error(lfb_file_truncate(rig.worker, rig.file, 200), -EINVAL);
	assert_blames("200");
	assert_error(lfb_file_truncate(rig.worker, rig.file, UINT64_MAX), -EINVAL);
	assert_int_equal(lfb_file_pages(rig.file), 100);
	assert_int_equal(pagefile_bytes(rig.fd), 100 * rig.page_size);
}

static int extending(struct job *job)
{
	return lfb_file_extend(job->worker, rig.file, 2, job->arg);
}

/* sled */
TEST(case_11_a_stalled_extender_leaves_a_gap_of_zeros)
{
	uint64_t stalled_first, other_first;
	struct job *stalled, *other;
	struct disk *remains;
	struct gate *resize;

	rig_open(.pages = 10, .crashable = true);
	resize = disk_hold(rig.disk, DISK_RESIZE, DISK_BEFORE);
	stalled = job_start(extending, .arg = &stalled_first);
	gate_await(resize);
	other = job_start(extending, .arg = &other_first);
	AWAIT(other->done || job_is_asleep(other));
	assert_true(lfb_file_pages(rig.file) * rig.page_size <= pagefile_bytes(rig.fd));
	gate_open(resize);
	assert_ok(job_finish(stalled));
	assert_ok(job_finish(other));
	assert_int_equal(stalled_first, 10);
	assert_int_equal(other_first, 12);

	write_range(12, 2, 2); /* The first extender never gets to write. */
	assert_ok(lfb_checkpoint(rig.worker));
	remains = disk_crash(rig.disk, NULL);
	rig.fd = disk_fd(remains, DATA_PATH);
	assert_stored(10, 2, 0);
	assert_stored(12, 2, 2);
	disk_destroy(remains);
}

static int replacing_the_file(struct job *job)
{
	assert_ok(lfb_file_remove(job->worker, DATA_PATH));
	assert_ok(lfb_file_close(job->worker, rig.file));
	disk_add_file(rig.disk, DATA_PATH, rig.page_size, DATA_FILE_NO, rig.pages);
	return 0;
}

static int crowding_out(struct job *job)
{
	lfb_page page;

	assert_ok(lfb_pin(job->worker, job->arg, 15, LFB_SHARED, &page));
	lfb_unpin(job->worker, &page);
	return 0;
}

/* YugabyteDB */
TEST(case_13_an_inode_is_reused_with_a_write_in_flight)
{
	struct job *evictor, *replacer;
	struct gate *write;
	lfb_page pages[15];
	lfb_file *other;

	rig_open(.frames = 16);
	disk_add_file(rig.disk, "other", rig.page_size, 2, 16);
	other = open_file("other", 0);
	write_page(3, 2);
	for (size_t i = 0; i < 15; i++)
		assert_ok(lfb_pin(rig.worker, other, i, LFB_UNLATCHED, &pages[i]));
	write = disk_hold(rig.disk, DISK_WRITE, DISK_BEFORE);
	evictor = job_start(crowding_out, .arg = other);
	gate_await(write);
	replacer = job_start(replacing_the_file);
	job_await_blocked(replacer);
	gate_open(write);
	assert_ok(job_finish(replacer));
	assert_ok(job_finish(evictor));
	unpin_all(pages, 15);

	rig.file = open_file(DATA_PATH, 0);
	rig.fd = disk_fd(rig.disk, DATA_PATH);
	assert_int_equal(read_page(3), 1);
	assert_ok(lfb_checkpoint(rig.worker));
	assert_stored(0, rig.pages, 1);
}

/* The error of reading @page_no ahead, which must be that of pinning it. */
static int read_both_ways(uint64_t page_no, uint64_t *sectors)
{
	uint64_t pages[] = { page_no - 1, page_no };
	int errors[2];

	for (size_t ahead = 0; ahead < 2; ahead++) {
		lfb_page page;

		assert_ok(lfb_file_discard(rig.worker, rig.file, 0, UINT64_MAX));
		errors[ahead] = lfb_prefetch(rig.worker, rig.file, pages, 2 * ahead);
		if (!errors[ahead])
			errors[ahead] = lfb_pin(rig.worker, rig.file, page_no, LFB_SHARED, &page);
		if (errors[ahead])
			continue;
		for (size_t i = 0; i < 2; i++)
			assert_int_equal(page_sector_version(page.data, i, DATA_FILE_NO, page_no),
					 sectors[i]);
		unpin(&page);
	}
	assert_int_equal(errors[0], errors[1]);
	return errors[0];
}

/* Turso */
TEST(case_16_a_file_that_ends_or_is_cut_inside_a_page)
{
	for (int no_io_uring = 0; no_io_uring < 2; no_io_uring++) {
		rig_open(.real_files = true, .pages = 10, .pool.no_io_uring = no_io_uring);
		assert_ok(ftruncate(rig.fd, (off_t)(5 * rig.page_size + SECTOR_SIZE)));
		assert_error(read_both_ways(5, (uint64_t[]){ 1, 1 }), -EIO);
		assert_blames("page 5");
		assert_ok(read_both_ways(4, (uint64_t[]){ 1, 1 }));

		assert_ok(lfb_file_close(rig.worker, rig.file));
		rig.file = open_file(DATA_PATH, 0);
		assert_ok(read_both_ways(5, (uint64_t[]){ 1, 0 }));
		assert_ok(ftruncate(rig.fd, (off_t)(5 * rig.page_size + 1)));
		assert_error(read_both_ways(5, (uint64_t[]){ 1, 0 }), -EIO);
	}
}
