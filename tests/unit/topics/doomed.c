/*
 * doomed.c - A log or a disk that is down is tried a few times, not once for every page.
 */
#include "rig.h"

#define FRAMES 8192
#define FEW_DOZEN 48
#define FAILING_PINS 20
#define HEALTHY_PATH "healthy.db"
#define HEALTHY_FILE_NO 2
#define HEALTHY_PAGES 1000

enum cause { NONE, LOG, DISK };

static _Atomic enum cause cause;
static _Atomic uint64_t attempts_by_all;
static _Thread_local uint64_t own_attempts;

static int attempt(enum cause kind)
{
	if (cause != kind)
		return 0;
	own_attempts++;
	attempts_by_all++;
	return -EIO;
}

static int flush_log(void *arg, uint64_t lsn)
{
	(void)arg, (void)lsn;
	return attempt(LOG);
}

static int watch_disk(void *arg, const struct disk_call *call)
{
	(void)arg;
	return call->op == DISK_WRITE && strstr(call->path, DATA_PATH) ? attempt(DISK) : 0;
}

static void open_with(enum cause trouble, bool reclaimers)
{
	rig_open(.frames = FRAMES, .pages = FRAMES + FAILING_PINS, .reclaimers = reclaimers,
		 .pool = { .page_size = 512, .flush_log = flush_log });
	disk_set_hook(rig.disk, watch_disk, NULL);
	attempts_by_all = 0;
	cause = trouble;
}

/* Each page gets a higher LSN than the one before. */
static int change_with_few_attempts(uint64_t page_no, unsigned flags)
{
	int error;

	own_attempts = 0;
	error = try_write(rig.worker, page_no, flags, 2, page_no + 1);
	assert_in_range(own_attempts, 0, FEW_DOZEN);
	return error;
}

static void dirty_pages(uint64_t count, unsigned flags)
{
	for (uint64_t page_no = 0; page_no < count; page_no++)
		assert_ok(change_with_few_attempts(page_no, flags));
}

static void require_recovery(uint64_t dirtied)
{
	cause = NONE;
	assert_ok(lfb_checkpoint(rig.worker));
	assert_ok(lfb_write_error(rig.worker));
	assert_stored(0, dirtied, 2);
}

/* ---- The whole pool is unwritable ---- */

static void pin_in_vain(enum cause trouble, unsigned flags)
{
	for (int reclaimers = 0; reclaimers <= 1; reclaimers++) {
		open_with(trouble, reclaimers);
		dirty_pages(FRAMES, flags);
		attempts_by_all = 0;
		for (uint64_t i = 0; i < FAILING_PINS; i++) {
			assert_error(change_with_few_attempts(FRAMES + i, flags), -EIO);
			assert_blames(trouble == LOG ? "log" : "write");
		}
		/* The pool's own threads may try as often again. */
		assert_in_range(attempts_by_all, 1, 2 * FEW_DOZEN * FAILING_PINS);

		cause = NONE;
		assert_ok(change_with_few_attempts(FRAMES, flags));
		require_recovery(FRAMES + 1);
	}
}

TEST(a_pin_tries_a_failing_log_a_few_dozen_times_and_works_as_soon_as_that_does)
{
	pin_in_vain(LOG, 0);
}

TEST(a_pin_tries_a_failing_disk_a_few_dozen_times_and_works_as_soon_as_that_does)
{
	pin_in_vain(DISK, 0);
}

TEST(a_bulk_write_tries_a_failing_log_a_few_dozen_times)
{
	pin_in_vain(LOG, LFB_PIN_BULK_WRITE);
}

TEST(a_bulk_write_tries_a_failing_disk_a_few_dozen_times)
{
	pin_in_vain(DISK, LFB_PIN_BULK_WRITE);
}

TEST(a_checkpoint_tries_a_failing_log_once_a_batch)
{
	open_with(LOG, false);
	dirty_pages(FRAMES, 0);
	assert_error(lfb_checkpoint(rig.worker), -EIO);
	assert_in_range(attempts_by_all, 1, FRAMES / 64);
	assert_int_equal(disk_calls(rig.disk, DISK_WRITE), 0);
	assert_int_equal(lfb_recovery_lsn(rig.pool), 1);
	require_recovery(FRAMES);
}

TEST(a_checkpoint_tries_a_disk_that_is_down_once_a_batch)
{
	open_with(DISK, false);
	dirty_pages(FRAMES, 0);
	assert_error(lfb_checkpoint(rig.worker), -EIO);
	assert_in_range(attempts_by_all, 1, FEW_DOZEN + FRAMES / 64);
	require_recovery(FRAMES);
}

TEST(a_close_tries_a_failing_log_once_a_batch)
{
	open_with(LOG, false);
	dirty_pages(FRAMES, 0);
	assert_error(lfb_file_close(rig.worker, rig.file), -EIO);
	assert_in_range(attempts_by_all, 1, FRAMES / 64);
	require_recovery(FRAMES);
}

/* ---- One frame in a hundred is left ---- */

static void visit_healthy(lfb_file *file, uint64_t page_no, uint64_t version, bool change)
{
	lfb_page page;

	own_attempts = 0;
	assert_ok(lfb_pin(rig.worker, file, page_no, LFB_EXCLUSIVE, &page));
	assert_in_range(own_attempts, 0, FEW_DOZEN);
	assert_int_equal(page_version(page.data, rig.page_size, HEALTHY_FILE_NO, page_no), version);
	if (change) {
		page_fill(page.data, rig.page_size, HEALTHY_FILE_NO, page_no, version + 1);
		assert_ok(lfb_mark_dirty(rig.worker, &page, 0));
	}
	unpin(&page);
}

static void miss_beside_doomed_pages(enum cause trouble, bool change)
{
	enum { DOOMED = FRAMES * 99 / 100 };

	for (int reclaimers = 0; reclaimers <= 1; reclaimers++) {
		lfb_file *healthy;

		open_with(trouble, reclaimers);
		disk_add_file(rig.disk, HEALTHY_PATH, rig.page_size, HEALTHY_FILE_NO,
			      HEALTHY_PAGES);
		healthy = open_file(HEALTHY_PATH, 0);
		dirty_pages(DOOMED, 0);
		for (uint64_t page_no = 0; page_no < HEALTHY_PAGES; page_no++)
			visit_healthy(healthy, page_no, 1, change);
		assert_in_range(attempts_by_all, 0, FEW_DOZEN * HEALTHY_PAGES);

		require_recovery(DOOMED);
		for (uint64_t page_no = 0; page_no < HEALTHY_PAGES; page_no++)
			visit_healthy(healthy, page_no, 1 + change, false);
	}
}

TEST(a_healthy_file_is_read_beside_an_unwritable_one)
{
	miss_beside_doomed_pages(DISK, false);
}

TEST(a_healthy_file_is_changed_beside_an_unwritable_one)
{
	miss_beside_doomed_pages(DISK, true);
}

TEST(an_unlogged_file_is_read_while_the_log_is_down)
{
	miss_beside_doomed_pages(LOG, false);
}

TEST(an_unlogged_file_is_changed_while_the_log_is_down)
{
	miss_beside_doomed_pages(LOG, true);
}

static lfb_file *add_file(const char *path, uint64_t pages)
{
	disk_add_file(rig.disk, path, rig.page_size, HEALTHY_FILE_NO, pages);
	return open_file(path, 0);
}

TEST(two_failing_files_do_not_hide_a_third_that_can_be_written)
{
	open_with(DISK, false);
	lfb_file *second = add_file("second-" DATA_PATH, FRAMES);
	lfb_file *healthy = add_file(HEALTHY_PATH, HEALTHY_PAGES);
	lfb_file *wanted = add_file("wanted.db", 1);

	for (uint64_t page_no = 0; page_no < FRAMES / 2 - 4; page_no++) {
		assert_ok(change_with_few_attempts(page_no, 0));
		visit_healthy(second, page_no, 1, true);
	}
	for (uint64_t page_no = 0; page_no < 8; page_no++)
		visit_healthy(healthy, page_no, 1, true);
	visit_healthy(wanted, 0, 1, false);
	require_recovery(FRAMES / 2 - 4);
}

TEST(errors_of_a_log_that_has_healed_do_not_hide_a_file_that_can_be_written)
{
	open_with(LOG, false);
	lfb_file *healthy = add_file(HEALTHY_PATH, HEALTHY_PAGES);
	lfb_page page;

	dirty_pages(FRAMES - 1, 0);
	assert_ok(lfb_pin(rig.worker, healthy, 0, LFB_EXCLUSIVE, &page));
	assert_ok(lfb_mark_dirty(rig.worker, &page, FRAMES));
	unpin(&page);
	assert_error(lfb_checkpoint(rig.worker), -EIO);
	cause = DISK;
	visit_healthy(healthy, 1, 1, false);
	require_recovery(FRAMES - 1);
}

TEST(a_stream_does_not_try_a_failing_file_for_each_page_that_it_reads_ahead)
{
	lfb_stream *stream;
	lfb_page page;

	open_with(DISK, false);
	lfb_file *healthy = add_file(HEALTHY_PATH, 2 * HEALTHY_PAGES);

	for (uint64_t page_no = 0; page_no < FRAMES; page_no++)
		if (page_no % 10)
			assert_ok(change_with_few_attempts(page_no, 0));
		else
			visit_healthy(healthy, page_no / 10, 1, false);
	assert_ok(lfb_stream_open(
		rig.worker, healthy,
		&(lfb_stream_options){ HEALTHY_PAGES, .page_count = HEALTHY_PAGES }, &stream));
	own_attempts = 0;
	assert_ok(lfb_stream_next(stream, &page, NULL));
	assert_in_range(own_attempts, 0, FEW_DOZEN);
	unpin(&page);
	lfb_stream_close(stream);
	cause = NONE;
}
