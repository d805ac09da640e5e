/*
 * pacing.c - A paced checkpoint can be watched, hurried and cancelled, and its waits end.
 */
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>

#include "job.h"
#include "support/wrap.h"
#include "sys/thread.h"

/* At a page a second, these outlast the test's patience. */
#define MANY_PAGES (2 * PATIENCE_S)

static int checkpointing_with(struct job *job)
{
	return lfb_checkpoint_with(job->worker, job->arg);
}

static struct job *start_slowly(lfb_checkpoint_options *options)
{
	uint64_t writes = disk_calls(rig.disk, DISK_WRITE);

	options->pages_per_sec = 1;
	write_range(0, MANY_PAGES, 2);
	struct job *job = job_start(checkpointing_with, .arg = options);

	AWAIT(disk_calls(rig.disk, DISK_WRITE) > writes);
	return job;
}

static bool cancel_when_told(void *flag, uint64_t done, uint64_t listed)
{
	assert_in_range(done, 0, listed);
	return !*(atomic_bool *)flag;
}

TEST(an_unpaced_checkpoint_hurries_a_paced_one)
{
	rig_open(.frames = 256);
	lfb_file *other = open_file("other", LFB_CREATE);
	struct job *paced = start_slowly(&(lfb_checkpoint_options){ 0 });

	assert_ok(lfb_checkpoint_with(rig.worker, &(lfb_checkpoint_options){ .file = other }));
	assert_ok(lfb_file_close(rig.worker, other));
	assert_false(paced->done);
	assert_ok(lfb_checkpoint(rig.worker));
	assert_stored(0, MANY_PAGES, 2);
	AWAIT(paced->done);
	assert_ok(job_finish(paced));
	assert_int_equal(stats().writes_by_checkpoint, MANY_PAGES);
}

/* The paced one is left with pages of its own, which only its haste can write in time. */
TEST(a_hurried_checkpoint_keeps_no_pace_for_the_rest_of_its_pages)
{
	for (int alone = 0; alone < 2; alone++) {
		rig_open(.frames = 256);
		lfb_file *file = alone ? rig.file : NULL;
		struct job *paced = start_slowly(&(lfb_checkpoint_options){ .file = file });
		lfb_page first = pin(0, LFB_EXCLUSIVE);
		atomic_bool at_once = true;

		/* This one stops at the latch, with nothing else written. */
		assert_ok(lfb_mark_dirty(rig.worker, &first, 0));
		lfb_checkpoint_options unpaced = { file, .progress = cancel_when_told,
						   .arg = &at_once };
		struct job *hurrier = job_start(checkpointing_with, .arg = &unpaced);

		AWAIT(paced->done);
		assert_stored(1, MANY_PAGES - 1, 2);
		unpin(&first);
		assert_error(job_finish(hurrier), -ECANCELED);
		assert_ok(job_finish(paced));
	}
}

TEST(a_cancelled_checkpoint_stops_syncs_nothing_and_loses_nothing)
{
	atomic_bool cancel = false;

	rig_open(.frames = 256, .logged = true);
	assert_ok(wal_flush(&rig.wal, 2));
	log_page(MANY_PAGES, 2);
	struct job *paced = start_slowly(
		&(lfb_checkpoint_options){ .progress = cancel_when_told, .arg = &cancel });

	cancel = true;
	AWAIT(paced->done);
	assert_contains(lfb_last_error(paced->worker), "cancelled");
	assert_error(job_finish(paced), -ECANCELED);
	assert_int_equal(disk_calls(rig.disk, DISK_SYNC), 0);
	assert_true(is_dirty(MANY_PAGES - 1));
	assert_int_equal(lfb_recovery_lsn(rig.pool), 2);
	assert_ok(lfb_checkpoint(rig.worker));
	assert_stored(0, MANY_PAGES + 1, 2);
}

struct reports {
	uint64_t count, done;
};

static bool check_report(void *arg, uint64_t done, uint64_t listed)
{
	struct reports *reports = arg;

	assert_int_equal(listed, 1000);
	assert_in_range(done, reports->done, listed);
	assert_int_equal(done, stats().writes_by_checkpoint);
	/* No page is held. */
	assert_ok(try_read(rig.worker, done - 1, LFB_PIN_TRY, NULL));
	*reports = (struct reports){ reports->count + 1, done };
	return true;
}

TEST(progress_rises_to_the_pages_that_were_dirty)
{
	struct reports reports = { 0 };
	lfb_checkpoint_options options = { .progress = check_report, .arg = &reports };

	rig_open(.frames = 1024);
	write_range(0, 1000, 2);
	assert_ok(job_finish(job_start(checkpointing_with, .arg = &options)));
	assert_int_equal(reports.done, 1000);
	assert_in_range(reports.count, 1000 / 64, 1000);
}

/* ---- What the kernel holds ---- */

static struct hoard {
	uint64_t pushed_at, most;
} hoard;

static void note_push(void)
{
	uint64_t written = stats().writes_by_checkpoint;

	hoard.most =
		written - hoard.pushed_at > hoard.most ? written - hoard.pushed_at : hoard.most;
	hoard.pushed_at = written;
}

WRAP(sync_file_range);

int wrap_sync_file_range(int descriptor, off64_t offset, off64_t count, unsigned flags)
{
	assert_int_equal(flags, SYNC_FILE_RANGE_WRITE); /* A wait would swallow an error. */
	note_push();
	return real_sync_file_range(descriptor, offset, count, flags);
}

static int note_syncs(void *arg, const struct disk_call *call)
{
	(void)arg;
	if (call->op == DISK_SYNC)
		note_push();
	return 0;
}

TEST(a_paced_checkpoint_leaves_the_kernel_at_most_a_seconds_worth)
{
	for (int real = 0; real < 2; real++) {
		rig_open(.frames = 2048, .real_files = real);
		if (!real)
			disk_set_hook(rig.disk, note_syncs, NULL);
		hoard = (struct hoard){ 0 };
		write_range(0, 1100, 2);
		assert_ok(lfb_checkpoint_with(
			rig.worker,
			&(lfb_checkpoint_options){ .pages_per_sec = 1000, .write_only = real }));
		note_push();
		assert_in_range(hoard.most, 1, 1000);
	}
}

TEST(a_sync_that_fails_on_the_way_fails_the_checkpoint)
{
	rig_open(.frames = 512);
	write_range(0, 400, 2);
	disk_fail(rig.disk, DISK_SYNC, 1, 1, -ENOSPC);
	assert_error(
		lfb_checkpoint_with(rig.worker, &(lfb_checkpoint_options){ .pages_per_sec = 1000 }),
		-ENOSPC);
	assert_blames("sync");
	assert_ok(lfb_file_abandon(rig.worker, rig.file));
}

/* ---- Signals ---- */

static void ignore(int signal_no)
{
	(void)signal_no;
}

/* An interrupted sleep is told that what is left includes this slack. */
static int napping_and_pacing(struct job *job)
{
	assert_ok(prctl(PR_SET_TIMERSLACK, NS_PER_SEC / 10));
	lfb_sleep(NS_PER_SEC / 100);
	return lfb_checkpoint_with(job->worker, &(lfb_checkpoint_options){ .pages_per_sec = 1000 });
}

TEST(a_storm_of_signals_prolongs_no_wait)
{
	struct sigaction before;

	rig_open(.frames = 256);
	write_range(0, 100, 2);
	assert_ok(sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = ignore }, &before));
	struct job *job = job_start(napping_and_pacing);

	AWAIT((pthread_kill(job->thread, SIGUSR1), job->done));
	assert_ok(job_finish(job));
	assert_ok(sigaction(SIGUSR1, &before, NULL));
	assert_stored(0, 100, 2);
}
