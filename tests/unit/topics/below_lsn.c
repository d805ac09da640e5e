/* below_lsn.c - Checkpoints that only move the recovery LSN. */
#include "spare_rig.h"

static int checkpoint_below(lfb_worker *worker, uint64_t lsn)
{
	return lfb_checkpoint_with(worker, &(lfb_checkpoint_options){ .below_lsn = lsn });
}

static int checkpointing_below(struct job *job)
{
	return checkpoint_below(job->worker, job->lsn);
}

TEST(it_writes_the_pages_first_changed_below_it_and_no_others)
{
	rig_open(.logged = true);
	for (uint64_t page_no = 0; page_no < 10; page_no++)
		log_page(page_no, 10 + page_no);
	log_page(0, 50);
	write_page(20, WAL_START);
	assert_ok(checkpoint_below(rig.worker, 15));
	assert_int_equal(stats().writes_by_checkpoint, 5);
	assert_int_equal(stored_version(0), 50);
	assert_true(is_dirty(5) && is_dirty(20));
	assert_int_equal(lfb_recovery_lsn(rig.pool), 15);
}

TEST(it_syncs_only_the_files_that_hold_the_log_back)
{
	rig_open(.logged = true);
	disk_add_file(rig.disk, "second", rig.page_size, DATA_FILE_NO, 10);
	lfb_file *second = open_file("second", 0);

	assert_ok(lfb_checkpoint(rig.worker));
	log_page(3, 10);
	evict_everything();
	rig.file = second;
	log_page(3, 20);
	evict_everything();
	uint64_t syncs = disk_calls(rig.disk, DISK_SYNC);

	assert_ok(checkpoint_below(rig.worker, 10));
	assert_int_equal(disk_calls(rig.disk, DISK_SYNC), syncs);
	assert_ok(checkpoint_below(rig.worker, 20));
	assert_int_equal(disk_calls(rig.disk, DISK_SYNC), syncs + 1);
	assert_int_equal(lfb_recovery_lsn(rig.pool), 20);
}

TEST(it_waits_for_a_change_whose_lsn_is_still_to_come)
{
	rig_open(.logged = true);
	lfb_page page = pin(3, LFB_EXCLUSIVE);

	assert_ok(lfb_mark_dirty(rig.worker, &page, 0));
	struct job *job = job_start(checkpointing_below, .lsn = 20);

	job_await_blocked(job);
	assert_ok(lfb_mark_dirty(rig.worker, &page, 10));
	unpin(&page);
	assert_ok(job_finish(job));
	assert_int_equal(lfb_recovery_lsn(rig.pool), 0);
}

TEST(it_reports_a_loss_whatever_the_lsn)
{
	rig_open(.logged = true);
	log_page(3, 30);
	disk_fail(rig.disk, DISK_SYNC, 1, 1, -EIO);
	assert_error(checkpoint_below(rig.worker, 40), -EIO);
	assert_error(checkpoint_below(rig.worker, 10), -EIO);
	assert_ok(lfb_file_abandon(rig.worker, rig.file));
}

/* A redo skips what such a page has already, and the log is then cut. */
TEST(it_syncs_what_a_killed_process_left_to_the_kernel)
{
	rig_open(.logged = true, .crashable = true, .pool.no_double_write = true);
	log_page(3, 10);
	stop_short();
	rig.file = open_file(DATA_PATH, 0);
	assert_ok(checkpoint_below(rig.worker, 11));

	struct disk *remains = disk_crash(rig.disk, NULL);

	assert_int_equal(version_seen_by_another(remains, DATA_PATH, 0, 3), 10);
	disk_destroy(remains);
}

TEST(without_threads_it_syncs_a_file_whose_spare_has_filled)
{
	rig_open(.logged = true, .pages = 300, .pool.page_size = 32768);
	assert_ok(lfb_checkpoint(rig.worker));
	write_range(0, rig.pages, WAL_START);
	uint64_t syncs = disk_calls(rig.disk, DISK_SYNC);

	assert_ok(checkpoint_below(rig.worker, 10));
	assert_int_equal(disk_calls(rig.disk, DISK_SYNC), syncs + 1);
}
