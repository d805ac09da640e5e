/*
 * length.c - Extending, truncating, discarding and removing.
 */
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "job.h"
#include "trace.h"

static void assert_length(uint64_t pages)
{
	assert_int_equal(lfb_file_pages(rig.file), pages);
	assert_int_equal(pagefile_bytes(rig.fd), pages * rig.page_size);
}

static uint64_t extend(uint64_t count)
{
	uint64_t first;

	assert_ok(lfb_file_extend(rig.worker, rig.file, count, &first));
	return first;
}

TEST(extend_appends_zeros_and_reserves_their_space)
{
	struct stat status;

	rig_open(.real_files = true, .pages = 10);
	assert_int_equal(extend(500), 10);
	assert_int_equal(extend(0), 510);
	assert_length(510);
	assert_int_equal(read_page(9), 1);
	assert_int_equal(read_page(10), 0);
	assert_int_equal(read_page(509), 0);
	assert_ok(fstat(rig.fd, &status));
	assert_true(status.st_blocks * 512 >= status.st_size);
}

TEST(extend_may_be_called_under_a_latch)
{
	struct job *checkpoint;
	lfb_page page;

	rig_open(.pages = 10);
	write_page(9, 2);
	page = pin(9, LFB_EXCLUSIVE);
	checkpoint = job_start(checkpointing);
	job_await_blocked(checkpoint);
	assert_int_equal(extend(1), 10);
	unpin(&page);
	assert_ok(job_finish(checkpoint));
}

TEST(a_full_disk_is_reported_at_the_extend)
{
	rig_open(.pages = 10);
	disk_fail(rig.disk, DISK_RESIZE, 1, 1, -ENOSPC);
	assert_error(lfb_file_extend(rig.worker, rig.file, 5, &(uint64_t){ 0 }), -ENOSPC);
	assert_blames(strerror(ENOSPC));
	assert_length(10);
	assert_error(try_read(rig.worker, 10, 0, NULL), -ERANGE);
	assert_int_equal(extend(5), 10);
}

TEST(an_absurd_extend_changes_nothing)
{
	static const uint64_t counts[] = { UINT64_MAX, UINT64_MAX - 9, UINT64_C(1) << 54,
					   UINT64_C(1) << 53 };

	rig_open(.real_files = true, .pages = 10);
	for (size_t i = 0; i < COUNT_OF(counts); i++)
		assert_error(lfb_file_extend(rig.worker, rig.file, counts[i], &(uint64_t){ 0 }),
			     -EFBIG);
	assert_length(10);
}

TEST(an_extend_past_the_kernels_limit_changes_nothing)
{
	struct rlimit old;
	int error;

	rig_open(.real_files = true, .pages = 10);
	signal(SIGXFSZ, SIG_IGN);
	assert_ok(getrlimit(RLIMIT_FSIZE, &old));
	assert_ok(setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 20 * rig.page_size, old.rlim_max }));
	error = lfb_file_extend(rig.worker, rig.file, 100, &(uint64_t){ 0 });
	assert_ok(setrlimit(RLIMIT_FSIZE, &old));
	assert_error(error, -EFBIG);
	assert_length(10);
}

static int appending(struct job *job)
{
	for (int round = 0; round < 50; round++) {
		uint64_t first, version;

		assert_ok(lfb_file_extend(job->worker, rig.file, 2, &first));
		for (uint64_t page_no = first; page_no < first + 2; page_no++) {
			assert_ok(try_read(job->worker, page_no, 0, &version));
			assert_int_equal(version, 0);
			assert_ok(try_write(job->worker, page_no, 0, 2, 0));
		}
	}
	return 0;
}

TEST(concurrent_extends_never_overlap)
{
	rig_open(.real_files = true, .reclaimers = true, .pages = 1, .pool.skip_sync = true);
	run_jobs(8, appending, NULL);
	assert_ok(lfb_checkpoint(rig.worker));
	assert_length(1 + 8 * 50 * 2);
	assert_stored(1, 8 * 50 * 2, 2);
}

TEST(a_partial_last_page_is_padded_and_written_whole)
{
	static const char zeros[1024];
	lfb_page page;

	rig_open(.real_files = true, .pages = 3);
	assert_ok(lfb_file_close(rig.worker, rig.file));
	assert_ok(ftruncate(rig.fd, (off_t)(2 * rig.page_size + SECTOR_SIZE)));
	rig.file = open_file(DATA_PATH, 0);
	assert_int_equal(lfb_file_pages(rig.file), 3);

	write_page(0, 2); /* Leaves something other than zeros in a frame. */
	assert_ok(lfb_file_discard(rig.worker, rig.file, 0, 1));
	page = pin(2, LFB_EXCLUSIVE);
	assert_int_equal(page_sector_version(page.data, 0, DATA_FILE_NO, 2), 1);
	assert_memory_equal((char *)page.data + SECTOR_SIZE, zeros, rig.page_size - SECTOR_SIZE);
	lfb_mark_dirty(rig.worker, &page, 0);
	unpin(&page);
	assert_ok(lfb_checkpoint(rig.worker));
	assert_length(3);
}

TEST(extend_starts_after_a_partial_last_page)
{
	rig_open(.real_files = true, .pages = 3);
	assert_ok(lfb_file_close(rig.worker, rig.file));
	assert_ok(ftruncate(rig.fd, (off_t)(2 * rig.page_size + 1)));
	rig.file = open_file(DATA_PATH, 0);
	assert_int_equal(extend(1), 3);
	assert_length(4);
	assert_int_equal(read_page(3), 0);
}

TEST_EACH_POLICY(truncate_drops_pages_unwritten)
{
	rig_open(.pages = 20);
	write_range(8, 4, 2);
	trace_start();
	assert_ok(lfb_file_truncate(rig.worker, rig.file, 10));
	assert_ok(lfb_checkpoint(rig.worker));
	assert_string_equal(trace_text(), "resize, write 8-9, sync");
	assert_length(10);
	assert_error(try_read(rig.worker, 10, 0, NULL), -ERANGE);
	assert_int_equal(extend(2), 10);
	assert_int_equal(read_page(10), 0);
	assert_int_equal(read_page(11), 0);
}

TEST(truncate_to_the_same_length_and_to_nothing)
{
	rig_open(.real_files = true, .pages = 1000);
	write_range(0, 100, 2);
	assert_ok(lfb_file_truncate(rig.worker, rig.file, 1000));
	assert_length(1000);
	assert_ok(lfb_file_truncate(rig.worker, rig.file, 0));
	assert_ok(lfb_checkpoint(rig.worker));
	assert_length(0);
}

TEST(a_change_of_length_is_synced_by_the_next_checkpoint)
{
	rig_open(.pages = 20);
	trace_start();
	extend(1);
	assert_ok(lfb_checkpoint(rig.worker));
	assert_ok(lfb_file_truncate(rig.worker, rig.file, 5));
	assert_ok(lfb_checkpoint(rig.worker));
	assert_string_equal(trace_text(), "resize, sync, resize, sync");
}

TEST(a_pin_stops_every_drop_and_nothing_is_lost)
{
	lfb_page page;

	rig_open(.pages = 20);
	write_range(5, 15, 2);
	page = pin(12, LFB_UNLATCHED);
	assert_error(lfb_file_truncate(rig.worker, rig.file, 5), -EBUSY);
	assert_blames("12");
	assert_error(lfb_file_discard(rig.worker, rig.file, 5, 15), -EBUSY);
	assert_error(lfb_file_remove(rig.worker, DATA_PATH), -EBUSY);
	assert_true(disk_fd(rig.disk, DATA_PATH) >= 0);
	assert_length(20);
	assert_ok(lfb_checkpoint(rig.worker));
	assert_stored(5, 15, 2);

	assert_ok(lfb_file_truncate(rig.worker, rig.file, 13));
	assert_ok(lfb_file_discard(rig.worker, rig.file, 0, 12));
	unpin(&page);
}

TEST(truncate_waits_for_a_write_in_flight)
{
	struct job *checkpoint, *truncate;
	struct gate *write;

	rig_open(.pages = 20);
	write_page(15, 2);
	write = disk_hold(rig.disk, DISK_WRITE, DISK_BEFORE);
	checkpoint = job_start(checkpointing);
	gate_await(write);
	truncate = job_start(truncating, .page_no = 10);
	job_await_blocked(truncate);
	gate_open(write);
	assert_ok(job_finish(truncate));
	assert_ok(job_finish(checkpoint));
	assert_length(10);
}

TEST(a_read_that_races_a_truncate_leaves_no_page_past_the_end)
{
	struct job *reader, *truncate;
	struct gate *read;
	int read_result, truncate_result;

	rig_open(.pages = 20);
	read = disk_hold(rig.disk, DISK_READ, DISK_AFTER);
	reader = job_start(reading, .page_no = 15, .version = 1);
	gate_await(read);
	truncate = job_start(truncating, .page_no = 10);
	AWAIT(truncate->done || job_is_asleep(truncate));
	gate_open(read);
	read_result = job_finish(reader);
	truncate_result = job_finish(truncate);
	assert_true(read_result == 0 || read_result == -ERANGE);
	if (truncate_result == -EBUSY)
		truncate_result = lfb_file_truncate(rig.worker, rig.file, 10);
	assert_ok(truncate_result);
	extend(10);
	assert_int_equal(read_page(15), 0);
}

TEST_EACH_POLICY(discard_returns_to_what_was_last_written)
{
	rig_open(.pages = 20);
	write_range(0, 20, 2);
	assert_ok(lfb_checkpoint(rig.worker));
	write_range(0, 20, 3);
	assert_ok(lfb_file_discard(rig.worker, rig.file, 5, 2));
	assert_ok(lfb_file_discard(rig.worker, rig.file, 9, 0));
	assert_ok(lfb_file_discard(rig.worker, rig.file, 18, UINT64_MAX));
	assert_ok(lfb_file_discard(rig.worker, rig.file, UINT64_MAX, 2));
	assert_length(20);
	for (uint64_t page_no = 0; page_no < 20; page_no++)
		assert_int_equal(read_page(page_no),
				 page_no == 5 || page_no == 6 || page_no >= 18 ? 2 : 3);
}

TEST(dropped_frames_are_used_before_any_eviction)
{
	rig_open(.frames = 32, .pool.partitions = 4);
	read_range(0, 32);
	assert_ok(lfb_file_discard(rig.worker, rig.file, 3, 20));
	read_range(50, 20);
	assert_int_equal(stats().evictions, 0);
}

TEST(removing_a_missing_file_succeeds)
{
	rig_open(.real_files = true);
	assert_ok(lfb_file_close(rig.worker, rig.file));
	assert_ok(lfb_file_remove(rig.worker, DATA_PATH));
	assert_int_equal(access(DATA_PATH, F_OK), -1);
	assert_ok(lfb_file_remove(rig.worker, DATA_PATH));
	assert_ok(lfb_file_remove(rig.worker, "no/folder"));
	assert_ok(mkdir("folder", 0700));
	assert_error(lfb_file_remove(rig.worker, "folder"), -EISDIR);
	assert_contains(lfb_last_error(rig.worker), "folder");
}

TEST(a_removed_open_file_is_empty_and_cannot_grow)
{
	rig_open(.logged = true);
	log_page(3, 20);
	trace_start();
	assert_ok(lfb_file_remove(rig.worker, DATA_PATH));
	assert_int_equal(lfb_file_pages(rig.file), 0);
	assert_int_equal(lfb_recovery_lsn(rig.pool), 0);
	assert_error(try_read(rig.worker, 3, 0, NULL), -ERANGE);
	assert_error(lfb_file_extend(rig.worker, rig.file, 1, &(uint64_t){ 0 }), -ENOENT);
	assert_ok(lfb_file_close(rig.worker, rig.file));
	/* Once before its spare goes, and once after. */
	assert_string_equal(trace_text(), "remove, directory sync, directory sync");
}

TEST(a_file_with_another_name_keeps_its_pages)
{
	rig_open(.real_files = true);
	write_page(3, 2);
	assert_ok(symlink(DATA_PATH, "soft"));
	assert_ok(link(DATA_PATH, "hard"));
	assert_ok(lfb_file_remove(rig.worker, "soft"));
	assert_ok(lfb_file_remove(rig.worker, DATA_PATH));
	assert_int_equal(read_page(3), 2);
	assert_ok(lfb_file_remove(rig.worker, "hard"));
	assert_int_equal(lfb_file_pages(rig.file), 0);
}

TEST(a_failed_remove_drops_nothing)
{
	rig_open(.pages = 10);
	write_page(3, 2);
	disk_fail(rig.disk, DISK_REMOVE, 1, 1, -EPERM);
	assert_error(lfb_file_remove(rig.worker, DATA_PATH), -EPERM);
	assert_blames(strerror(EPERM));
	assert_length(10);
	assert_int_equal(read_page(3), 2);
}
