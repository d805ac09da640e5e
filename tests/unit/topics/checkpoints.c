/*
 * checkpoints.c - What a checkpoint writes and syncs, in what order, and when it fails.
 */
#include <time.h>

#include "job.h"
#include "trace.h"

static const char *traced_checkpoint(lfb_checkpoint_options options)
{
	trace_start();
	assert_ok(lfb_checkpoint_with(rig.worker, &options));
	return trace_text();
}

#define assert_checkpoint_does(calls, ...)                                                         \
	assert_string_equal(traced_checkpoint((lfb_checkpoint_options){ __VA_ARGS__ }), calls)

/* Makes a second file the rig's, and returns the first. */
static lfb_file *switch_to_second_file(void)
{
	lfb_file *first = rig.file;

	disk_add_file(rig.disk, "second", rig.page_size, DATA_FILE_NO, rig.pages);
	rig.file = open_file("second", 0);
	rig.fd = disk_fd(rig.disk, "second");
	return first;
}

TEST(pages_go_out_in_file_order_with_neighbours_merged)
{
	static const uint64_t pages[] = { 90, 5, 41, 3, 40, 7, 4, 42, 0 };

	rig_open(.frames = 256, .pool.partitions = 4);
	read_page(6);
	for (size_t i = 0; i < COUNT_OF(pages); i++)
		write_page(pages[i], 2);
	assert_checkpoint_does("write 0, write 3-5, write 7, write 40-42, write 90, sync", 0);
	assert_int_equal(stats().writes_by_checkpoint, COUNT_OF(pages));
	assert_checkpoint_does("", 0);
}

TEST(a_long_run_takes_few_writes)
{
	rig_open(.frames = 4096, .pages = 3000);
	write_range(0, 3000, 2);
	assert_ok(lfb_checkpoint(rig.worker));
	assert_stored(0, 3000, 2);
	assert_true(disk_calls(rig.disk, DISK_WRITE) <= 3000 / 16);
}

TEST(neighbouring_numbers_in_two_files_are_not_merged)
{
	rig_open(.pages = 10);
	write_page(3, 2);
	switch_to_second_file();
	write_page(4, 2);
	assert_ok(lfb_checkpoint(rig.worker));
	assert_int_equal(disk_calls(rig.disk, DISK_WRITE), 2);
	assert_int_equal(disk_calls(rig.disk, DISK_SYNC), 2);
	assert_int_equal(stored_version(3), 1);
	assert_int_equal(stored_version(4), 2);
}

TEST(one_file_can_be_checkpointed_alone)
{
	lfb_file *first;

	rig_open(.pages = 10);
	write_page(3, 2);
	first = switch_to_second_file();
	write_page(7, 2);
	assert_checkpoint_does("write 3, sync", .file = first);
	assert_checkpoint_does("write 7, sync", 0);
}

TEST(write_only_leaves_the_sync_for_later)
{
	rig_open(.pages = 10);
	write_page(3, 2);
	assert_checkpoint_does("write 3", .write_only = true);
	assert_checkpoint_does("sync", 0);
}

TEST_EACH_POLICY(what_eviction_wrote_is_synced)
{
	rig_open(.pages = 10);
	write_page(3, 2);
	evict_everything();
	assert_checkpoint_does("sync", .file = rig.file);
}

TEST(skip_sync_never_syncs)
{
	rig_open(.logged = true, .pool.skip_sync = true);
	log_page(3, 20);
	assert_ok(lfb_checkpoint(rig.worker));
	assert_int_equal(stored_version(3), 20);
	assert_int_equal(lfb_recovery_lsn(rig.pool), 0);
	assert_ok(lfb_file_close(rig.worker, open_file("new", LFB_CREATE)));
	assert_ok(lfb_file_remove(rig.worker, "new"));
	assert_int_equal(disk_calls(rig.disk, DISK_SYNC), 0);
	assert_int_equal(disk_calls(rig.disk, DISK_SYNC_DIRECTORY), 0);
}

static double seconds_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Only a lower bound, which no slow machine can break. */
TEST(pacing_spreads_the_writes)
{
	double start;

	rig_open(.frames = 512);
	write_range(0, 400, 2);
	start = seconds_now();
	assert_ok(lfb_checkpoint_with(rig.worker,
				      &(lfb_checkpoint_options){ .pages_per_sec = 4000 }));
	assert_true(seconds_now() - start > 0.06);
	assert_stored(0, 400, 2);
}

TEST(a_slow_pace_takes_small_steps)
{
	rig_open(.pages = 10);
	write_range(0, 10, 2);
	assert_ok(
		lfb_checkpoint_with(rig.worker, &(lfb_checkpoint_options){ .pages_per_sec = 200 }));
	assert_true(disk_calls(rig.disk, DISK_WRITE) > 1);
	assert_stored(0, 10, 2);
}

TEST(the_highest_pace_is_no_pace)
{
	rig_open(.pages = 10);
	write_page(3, 2);
	assert_checkpoint_does("write 3, sync", .pages_per_sec = UINT64_MAX);
}

static int dirty_all_again(void *rounds, const struct disk_call *call)
{
	uint64_t version = 2 + ++*(uint64_t *)rounds;

	for (uint64_t page_no = 0; call->op == DISK_WRITE && page_no < rig.pages; page_no += 2)
		try_write(rig.worker, page_no, LFB_PIN_TRY, version, 0);
	return 0;
}

TEST(a_checkpoint_finishes_however_fast_pages_are_dirtied_again)
{
	uint64_t rounds = 0;

	rig_open(.frames = 256, .pages = 200);
	for (uint64_t page_no = 0; page_no < rig.pages; page_no += 2)
		write_page(page_no, 2);
	disk_set_hook(rig.disk, dirty_all_again, &rounds);
	assert_ok(job_finish(job_start(checkpointing)));
	unspoil();
	assert_int_equal(stats().writes_by_checkpoint, 100);
	assert_true(is_dirty(0));
	for (uint64_t page_no = 0; page_no < rig.pages; page_no += 2)
		assert_in_range(stored_version(page_no), 2, 2 + rounds);
}

TEST(a_checkpoint_waits_for_a_writer_and_stalls_no_other_page_meanwhile)
{
	struct job *checkpoint;
	lfb_page page;

	rig_open(.pages = 10);
	write_range(2, 3, 2);
	page = pin(3, LFB_EXCLUSIVE);
	checkpoint = job_start(checkpointing);
	job_await_blocked(checkpoint);
	write_page(2, 3); /* A deadlock, if the checkpoint held these while it waited. */
	write_page(4, 3);
	page_fill(page.data, rig.page_size, DATA_FILE_NO, 3, 3);
	lfb_mark_dirty(rig.worker, &page, 0);
	unpin(&page);
	assert_ok(job_finish(checkpoint));
	assert_int_equal(stored_version(3), 3);
}

TEST(a_latch_holder_is_refused_also_when_another_checkpoint_awaits_its_page)
{
	rig_open(.pages = 10);
	lfb_page page = pin(3, LFB_EXCLUSIVE);

	assert_ok(lfb_mark_dirty(rig.worker, &page, 0));
	struct job *other = job_start(checkpointing);

	job_await_blocked(other);
	assert_error(lfb_checkpoint(rig.worker), -EDEADLK);
	unpin(&page);
	assert_ok(job_finish(other));
}

TEST(pinned_pages_are_written_too)
{
	lfb_page page;

	rig_open(.pages = 10);
	write_page(3, 2);
	page = pin(3, LFB_UNLATCHED);
	assert_checkpoint_does("write 3, sync", 0);
	unpin(&page);
}

TEST(a_checkpoint_waits_for_an_evictors_write_and_redoes_it_if_it_fails)
{
	for (uint64_t failures = 0; failures < 2; failures++) {
		struct job *evictor, *checkpoint;
		struct gate *write;
		lfb_page pages[15];

		rig_open(.frames = 16);
		write_page(20, 2);
		pin_range(pages, 0, 15);
		disk_fail(rig.disk, DISK_WRITE, 1, failures, -EIO);
		write = disk_hold(rig.disk, DISK_WRITE, DISK_BEFORE);
		evictor = job_start(reading, .page_no = 30, .version = 1);
		gate_await(write);
		checkpoint = job_start(checkpointing);
		job_await_blocked(checkpoint);
		assert_int_equal(disk_calls(rig.disk, DISK_SYNC), 0);
		unpin_all(pages, 15);
		gate_open(write);
		assert_ok(job_finish(checkpoint));
		assert_int_equal(stored_version(20), 2);
		assert_int_equal(disk_calls(rig.disk, DISK_SYNC), 1);
		assert_ok(job_finish(evictor));
	}
}

TEST(a_second_checkpoint_waits_for_the_firsts_sync)
{
	struct job *first, *second;
	struct gate *sync;

	rig_open(.pages = 10);
	write_page(3, 2);
	sync = disk_hold(rig.disk, DISK_SYNC, DISK_BEFORE);
	first = job_start(checkpointing);
	gate_await(sync);
	second = job_start(checkpointing);
	job_await_blocked(second);
	gate_open(sync);
	assert_ok(job_finish(first));
	assert_ok(job_finish(second));
}

TEST(one_bad_page_keeps_back_nothing_else)
{
	rig_open(.frames = 64);
	write_range(0, 10, 2);
	switch_to_second_file();
	write_page(20, 2);
	spoil_page(DISK_WRITE, 4, -EIO);
	assert_error(lfb_checkpoint(rig.worker), -EIO);
	assert_blames("page 4");
	assert_int_equal(disk_calls(rig.disk, DISK_SYNC), 2);
	assert_checkpoint_does("write 4, sync", 0);
}

TEST(the_error_returned_is_the_one_described)
{
	rig_open(.pages = 10);
	write_page(1, 2);
	write_page(5, 2);
	disk_fail(rig.disk, DISK_WRITE, 1, 1, -EDQUOT);
	spoil_page(DISK_WRITE, 5, -EIO);
	int error = lfb_checkpoint(rig.worker);
	assert_blames(strerror(-error));
	assert_blames(error == -EIO ? "page 5" : "page 1");
	unspoil();
}

TEST(a_failed_sync_leaves_other_files_alone)
{
	lfb_file *first;

	rig_open(.pages = 10);
	write_page(3, 2);
	disk_fail(rig.disk, DISK_SYNC, 1, 1, -EIO);
	assert_error(lfb_checkpoint(rig.worker), -EIO);
	first = switch_to_second_file();
	write_page(7, 2);
	trace_start();
	assert_error(lfb_checkpoint(rig.worker), -EIO);
	assert_string_equal(trace_text(), "write 7, sync");
	assert_checkpoint_does("", .file = rig.file);
	assert_ok(lfb_file_abandon(rig.worker, first));
}

TEST(a_new_files_directory_is_synced)
{
	lfb_file *file;

	rig_open(.pages = 10);
	assert_int_equal(disk_calls(rig.disk, DISK_SYNC_DIRECTORY), 0);
	disk_fail(rig.disk, DISK_SYNC_DIRECTORY, 1, 1, -EIO);
	assert_error(lfb_file_open(rig.worker, "new", LFB_CREATE_NEW, &file), -EIO);
	assert_contains(lfb_last_error(rig.worker), "directory");
	trace_start();
	open_file("new", LFB_CREATE_NEW); /* The leftover exists, but is not durable. */
	assert_string_equal(trace_text(), "open, directory sync");
}

TEST(a_page_left_clean_and_unused_goes_to_the_freelist)
{
	rig_open(.frames = 64, .pool = { .policy = "clock", .high_mark = 32 });
	write_range(0, 64, 2);
	read_page(100); /* The hand passes every page, and leaves it unused. */
	assert_int_equal(stats().freelist_depth, 0);
	assert_ok(lfb_checkpoint(rig.worker));
	assert_true(stats().freelist_depth > 0);
	read_page(101);
	assert_int_equal(stats().freelist_allocs, 1);
}
