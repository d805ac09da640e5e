/*
 * log.c - The log rule and the recovery LSN.
 *
 * With .logged, the disk itself aborts if a page is written ahead of its log.
 */
#include "job.h"
#include "trace.h"

static uint64_t recovery_lsn(void)
{
	return lfb_recovery_lsn(rig.pool);
}

TEST_EACH_POLICY(every_kind_of_write_follows_the_log)
{
	rig_open(.reclaimers = true, .logged = true);
	for (unsigned flags = 0; flags <= LFB_PIN_BULK_WRITE; flags += LFB_PIN_BULK_WRITE)
		for (uint64_t page_no = 0; page_no < rig.pages; page_no++) {
			uint64_t lsn = wal_append(&rig.wal);

			assert_ok(try_write(rig.worker, page_no, flags, lsn, lsn));
		}
	assert_ok(lfb_checkpoint(rig.worker));
	log_page(0, 1000);
	assert_ok(lfb_file_close(rig.worker, rig.file));
	assert_int_equal(wal_durable_lsn(&rig.wal), 1000);
	assert_int_equal(stats().log_flushes, rig.wal.flushes);
}

TEST(the_highest_lsn_is_flushed_and_the_lowest_is_at_risk)
{
	static const uint64_t lsns[] = { 30, 0, 50, 20, 40, 0 };

	rig_open(.logged = true);
	for (size_t i = 0; i < COUNT_OF(lsns); i++)
		assert_ok(try_write(rig.worker, 3, 0, 50, lsns[i]));
	assert_int_equal(recovery_lsn(), 20);
	assert_ok(lfb_checkpoint(rig.worker));
	assert_int_equal(wal_durable_lsn(&rig.wal), 50);
	assert_int_equal(recovery_lsn(), 0);
}

TEST(the_largest_lsn_is_an_lsn_like_any_other)
{
	rig_open(.logged = true);
	assert_ok(try_write(rig.worker, 3, 0, 2, UINT64_MAX));
	assert_int_equal(recovery_lsn(), UINT64_MAX);
	assert_ok(lfb_checkpoint(rig.worker));
	assert_int_equal(wal_durable_lsn(&rig.wal), UINT64_MAX);
}

TEST(unlogged_changes_need_no_log)
{
	rig_open(.logged = true);
	write_range(0, rig.pages, WAL_START);
	assert_int_equal(recovery_lsn(), 0);
	assert_ok(lfb_checkpoint(rig.worker));
	assert_int_equal(rig.wal.flushes, 0);
}

TEST(a_frame_forgets_its_last_pages_lsn)
{
	rig_open(.logged = true);
	rig.wal.error = -EIO;
	for (uint64_t page_no = 0; page_no < rig.frames; page_no++)
		log_page(page_no, 100);
	assert_ok(lfb_file_discard(rig.worker, rig.file, 0, rig.frames));
	write_range(50, rig.frames, WAL_START);
	assert_int_equal(recovery_lsn(), 0);
	assert_ok(lfb_checkpoint(rig.worker));
}

TEST(a_log_known_to_be_durable_is_not_flushed_again)
{
	rig_open(.logged = true);
	assert_ok(wal_flush(&rig.wal, 50));
	lfb_log_durable(rig.pool, 50);
	lfb_log_durable(rig.pool, 10);
	log_page(1, 50);
	assert_ok(lfb_checkpoint(rig.worker));
	assert_int_equal(stats().log_flushes, 0);

	log_page(1, 60);
	log_page(2, 70);
	assert_ok(lfb_checkpoint(rig.worker));
	log_page(3, 65);
	assert_ok(lfb_checkpoint(rig.worker));
	assert_int_equal(stats().log_flushes, 1);
}

TEST_EACH_POLICY(a_failed_flush_loses_nothing)
{
	rig_open(.frames = 16, .reclaimers = true, .logged = true);
	rig.wal.error = -ECOMM;
	for (uint64_t page_no = 0; page_no < 16; page_no++)
		log_page(page_no, 20);
	assert_error(try_read(rig.worker, 30, 0, NULL), -ECOMM);
	assert_error(lfb_checkpoint(rig.worker), -ECOMM);
	assert_blames("log");
	assert_error(lfb_file_close(rig.worker, rig.file), -ECOMM);
	assert_int_equal(disk_calls(rig.disk, DISK_WRITE), 0);
	assert_int_equal(recovery_lsn(), 20);

	rig.wal.error = 0;
	assert_ok(lfb_checkpoint(rig.worker));
	assert_stored(0, 16, 20);
}

TEST(a_failed_flush_holds_back_only_the_pages_that_need_it)
{
	rig_open(.logged = true);
	assert_ok(wal_flush(&rig.wal, 10));
	lfb_log_durable(rig.pool, 10);
	log_page(1, 10);
	log_page(2, 20);
	rig.wal.error = -EIO;
	assert_error(lfb_checkpoint(rig.worker), -EIO);
	assert_int_equal(stored_version(1), 10);
	assert_int_equal(recovery_lsn(), 20);
	rig.wal.error = 0;
}

static int flush_at_gate(void *gate, uint64_t lsn)
{
	gate_stop(gate);
	lfb_log_durable(rig.pool, lsn + 100);
	return 0;
}

TEST(flush_log_runs_with_its_pages_shared_and_may_report_more)
{
	struct job *checkpoint;
	struct gate gate;

	gate_init(&gate);
	rig_open(.pool = { .flush_log = flush_at_gate, .hook_arg = &gate });
	log_page(3, 20);
	checkpoint = job_start(checkpointing);
	gate_await(&gate);
	assert_int_equal(read_page(3), 20);
	assert_error(try_write(rig.worker, 3, LFB_PIN_TRY, 30, 30), -EAGAIN);
	assert_int_equal(recovery_lsn(), 20);
	gate_open(&gate);
	assert_ok(job_finish(checkpoint));
	log_page(3, 120);
	assert_ok(lfb_checkpoint(rig.worker));
}

TEST_EACH_POLICY(a_page_written_but_not_synced_is_still_at_risk)
{
	rig_open(.logged = true);
	log_page(3, 20);
	evict_everything();
	log_page(4, 30);
	assert_int_equal(recovery_lsn(), 20);
	assert_ok(lfb_checkpoint_with(rig.worker, &(lfb_checkpoint_options){ .write_only = true }));
	assert_int_equal(recovery_lsn(), 20);
	assert_ok(lfb_checkpoint(rig.worker));
	assert_int_equal(recovery_lsn(), 0);
}

TEST(a_sync_covers_no_write_that_came_after_it_began)
{
	struct job *checkpoint;
	struct gate *sync;

	rig_open(.logged = true);
	log_page(3, 20);
	sync = disk_hold(rig.disk, DISK_SYNC, DISK_AFTER);
	checkpoint = job_start(checkpointing);
	gate_await(sync);
	assert_int_equal(recovery_lsn(), 20);
	log_page(4, 30);
	lfb_page *others = calloc(rig.frames, sizeof(*others));

	REQUIRE(others);
	pin_range(others, 10, rig.frames); /* They need every frame. */
	unpin_all(others, rig.frames);
	free(others);
	assert_int_equal(stored_version(4), 30);
	gate_open(sync);
	assert_ok(job_finish(checkpoint));

	assert_int_equal(recovery_lsn(), 30);
	assert_ok(lfb_checkpoint(rig.worker));
	assert_int_equal(disk_calls(rig.disk, DISK_SYNC), 2);
	assert_int_equal(recovery_lsn(), 0);
}

TEST(the_recovery_lsn_spans_all_files)
{
	lfb_file *first;

	rig_open(.logged = true);
	log_page(3, 20);
	first = rig.file;
	disk_add_file(rig.disk, "second", rig.page_size, DATA_FILE_NO, 10);
	rig.file = open_file("second", 0);
	log_page(3, 30);
	assert_int_equal(recovery_lsn(), 20);
	assert_ok(lfb_checkpoint_with(rig.worker, &(lfb_checkpoint_options){ .file = first }));
	assert_int_equal(recovery_lsn(), 30);
}

static int watching_the_recovery_lsn(struct job *job)
{
	do
		assert_int_equal(recovery_lsn(), job->lsn);
	while (!is_resident(0));
	return 0;
}

TEST(an_lsn_is_never_out_of_sight_between_its_page_and_its_file)
{
	for (int round = 0; round < 100; round++) {
		struct job *watcher;

		rig_open(.pages = 2, .logged = true);
		log_page(1, 20);
		watcher = job_start(watching_the_recovery_lsn, .lsn = 20);
		AWAIT(watcher->thread_id);
		assert_ok(lfb_checkpoint_with(rig.worker,
					      &(lfb_checkpoint_options){ .write_only = true }));
		read_page(0);
		assert_ok(job_finish(watcher));
	}
}
