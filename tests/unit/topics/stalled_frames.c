/*
 * stalled_frames.c - A call that is stuck keeps only the frames that it is using.
 */
#include "stall_rig.h"

static void fill_the_pool(bool dirty)
{
	for (uint64_t page_no = 0; page_no < STALL_FRAMES; page_no++)
		if (dirty)
			table_write(rig.worker, &stuck, page_no, 0);
		else
			table_read(rig.worker, &stuck, page_no);
}

static const char *describe(bool reclaimers)
{
	return reclaimers ? "with reclaimers" : "without reclaimers";
}

/* ---- A file that fills the pool is being dropped ---- */

static void drop_slowly(enum stall_call call, enum disk_moment moment, bool dirty, int error)
{
	for (int reclaimers = 0; reclaimers <= 1; reclaimers++) {
		struct job *job;

		stall_rig_open(call, reclaimers);
		fill_the_pool(dirty);
		stall_begin(call, STUCK_PATH, .moment = moment);
		job = job_start(call == STALL_SHRINK ? truncating_stuck : removing_stuck);
		AWAIT(stall_has_caught());
		require_service(describe(reclaimers));
		stall_end(error);
		assert_error(job_finish(job), error);
		stall_rig_close();
	}
}

TEST(others_get_frames_while_a_clean_pool_is_truncated)
{
	drop_slowly(STALL_SHRINK, DISK_BEFORE, false, 0);
}

TEST(others_get_frames_while_a_dirty_pool_is_truncated)
{
	drop_slowly(STALL_SHRINK, DISK_BEFORE, true, 0);
}

TEST(no_eviction_makes_a_file_grow_back_before_its_truncate_returns)
{
	drop_slowly(STALL_SHRINK, DISK_AFTER, true, 0);
}

TEST(a_truncate_that_fails_after_giving_up_frames_loses_no_change)
{
	drop_slowly(STALL_SHRINK, DISK_BEFORE, false, -EIO);
	drop_slowly(STALL_SHRINK, DISK_BEFORE, true, -EIO);
}

TEST(others_get_frames_while_a_clean_pool_is_removed)
{
	drop_slowly(STALL_REMOVE, DISK_BEFORE, false, 0);
}

TEST(others_get_frames_while_a_dirty_pool_is_removed)
{
	drop_slowly(STALL_REMOVE, DISK_BEFORE, true, 0);
	drop_slowly(STALL_REMOVE, DISK_AFTER, true, 0);
}

TEST(a_removal_that_fails_after_giving_up_frames_loses_no_change)
{
	drop_slowly(STALL_REMOVE, DISK_BEFORE, false, -EIO);
	drop_slowly(STALL_REMOVE, DISK_BEFORE, true, -EIO);
}

/* ---- A second call waits behind a write ---- */

/* Through a file of its own, since no call on the stuck one may overlap its last close. */
static int evicting_one_page(struct job *job)
{
	lfb_page page;
	int error = lfb_pin(job->worker, job->arg, 0, LFB_SHARED, &page);

	return error ? error : lfb_unpin(job->worker, &page);
}

static void queue_behind_a_write(int (*second_call)(struct job *job))
{
	for (int reclaimers = 0; reclaimers <= 1; reclaimers++) {
		struct job *first, *second;
		lfb_file *other;

		stall_rig_open(STALL_WRITE, reclaimers);
		disk_add_file(rig.disk, "other.db", rig.page_size, 0, 1);
		other = open_file("other.db", 0);
		fill_the_pool(true);
		stall_begin(STALL_WRITE, STUCK_PATH, .for_good = false);
		first = job_start(evicting_one_page, .arg = other);
		AWAIT(stall_has_caught());
		second = job_start(second_call);
		job_await_blocked(second);
		require_service(describe(reclaimers));
		assert_false(second->done);
		stall_end(0);
		assert_ok(job_finish(first));
		assert_ok(job_finish(second));
		stall_rig_close();
	}
}

TEST(others_get_frames_while_a_close_waits_for_a_write)
{
	queue_behind_a_write(closing_stuck);
}

TEST(others_get_frames_while_a_truncate_waits_for_a_write)
{
	queue_behind_a_write(truncating_stuck);
}

TEST(others_get_frames_while_a_removal_waits_for_a_write)
{
	queue_behind_a_write(removing_stuck);
}

/* ---- A checkpoint is part of the way through ---- */

/* No two of the pages are neighbours, so each has a write of its own. */
static void change_pages_behind_a_checkpoint(enum stall_call hook)
{
	enum { DIRTY = 8, WRITTEN = 3 };
	struct job *job;
	lfb_page page;

	stall_rig_open(hook, false);
	table_write(rig.worker, &bystanders[0], 0, 0);
	for (uint64_t i = 0; i < DIRTY; i++)
		table_write(rig.worker, &stuck, 2 * i, 0);
	stall_begin(STALL_WRITE, STUCK_PATH, .skip = WRITTEN);
	job = job_start(checkpointing);
	AWAIT(stall_has_caught());

	table_write(rig.worker, &bystanders[0], 0, LFB_PIN_TRY);
	for (uint64_t i = 0; i < WRITTEN; i++)
		table_write(rig.worker, &stuck, 2 * i, LFB_PIN_TRY);
	assert_error(lfb_pin_with(rig.worker, stuck.file, 2 * WRITTEN, LFB_EXCLUSIVE, LFB_PIN_TRY,
				  &page),
		     -EAGAIN);
	stall_end(0);
	assert_ok(job_finish(job));
	assert_int_not_equal(lfb_recovery_lsn(rig.pool), 0);
	stall_rig_close();
}

TEST(a_page_is_free_as_soon_as_its_own_write_returns)
{
	change_pages_behind_a_checkpoint(STALL_WRITE);
}

TEST(and_so_is_a_page_that_was_stamped)
{
	change_pages_behind_a_checkpoint(STALL_STAMP_PAGE);
}
