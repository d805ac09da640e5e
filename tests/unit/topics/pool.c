/*
 * pool.c - Opening and closing pools and workers, and the options that shape them.
 */
#include "job.h"
#include "process.h"

#define MIB ((size_t)1 << 20)

static void assert_refused(lfb_pool_options options, int expected, const char *reason)
{
	char error[256] = "";
	lfb_pool *pool = NULL;

	assert_error(lfb_pool_open(&options, &pool), expected);
	options.error = error;
	options.error_size = sizeof(error);
	assert_error(lfb_pool_open(&options, &pool), expected);
	assert_null(pool);
	assert_contains(error, reason);
}

#define assert_invalid(reason, ...)                                                                \
	assert_refused((lfb_pool_options){ __VA_ARGS__ }, -EINVAL, reason)

TEST(bad_options_are_named)
{
	assert_invalid("size_bytes", .size_bytes = 0);
	assert_invalid("size_bytes", .size_bytes = 16 * 8192 - 1);
	assert_invalid("page_size", .size_bytes = MIB, .page_size = 256);
	assert_invalid("page_size", .size_bytes = MIB, .page_size = 3000);
	assert_invalid("page_size", .size_bytes = 64 * MIB, .page_size = 2 * MIB);
	assert_invalid("oracle", .size_bytes = MIB, .policy = "oracle");
	assert_invalid("partitions", .size_bytes = 64 * MIB, .partitions = 257);
	assert_invalid("partitions", .size_bytes = 16 * 8192, .partitions = 5);
	assert_invalid("low_mark", .size_bytes = MIB, .low_mark = 5, .high_mark = 4);
	assert_invalid("low_mark", .size_bytes = MIB, .low_mark = 5);
	assert_invalid("high_mark", .size_bytes = MIB, .partitions = 2, .high_mark = 33);
}

TEST(storage_must_be_complete)
{
	lfb_storage no_sync = disk_storage, no_identify = disk_storage;

	no_sync.sync = NULL;
	no_identify.identify = NULL;
	assert_invalid("storage", .size_bytes = MIB, .storage = &no_sync);
	assert_invalid("storage", .size_bytes = MIB, .storage = &no_identify);
}

TEST(a_pool_too_large_to_map_is_refused)
{
	assert_refused((lfb_pool_options){ .size_bytes = (size_t)1 << 49, .page_size = MIB },
		       -ENOMEM, "map");
}

TEST(an_absurd_size_is_refused)
{
	lfb_pool *pool;
	int error = lfb_pool_open(&(lfb_pool_options){ .size_bytes = SIZE_MAX }, &pool);

	assert_true(error == -EINVAL || error == -ENOMEM);
}

TEST(null_is_refused_or_closed_harmlessly)
{
	lfb_file *file;
	lfb_pool *pool;

	assert_error(lfb_pool_open(NULL, &pool), -EINVAL);
	assert_ok(lfb_pool_close(NULL));
	lfb_worker_close(NULL);
	lfb_stream_close(NULL);
	rig_open(.real_files = true);
	assert_error(lfb_file_open(rig.worker, NULL, 0, &file), -EINVAL);
	assert_error(lfb_file_remove(rig.worker, NULL), -EINVAL);
}

TEST(error_text_is_cut_to_fit)
{
	char error[] = "############";
	lfb_pool *pool;

	assert_error(lfb_pool_open(&(lfb_pool_options){ .error = error, .error_size = 4 }, &pool),
		     -EINVAL);
	assert_int_equal(strlen(error), 3);
	assert_string_equal(error + 4, "########");
}

TEST(a_size_is_all_that_is_needed)
{
	assert_ok(lfb_pool_open(&(lfb_pool_options){ .size_bytes = MIB + 8191 }, &rig.pool));
	assert_int_equal(stats().frames, MIB / 8192);
	assert_true(lfb_partition_count(rig.pool) >= 1);
}

TEST(every_page_size_works_and_is_aligned)
{
	for (size_t size = 512; size <= MIB; size *= 2) {
		lfb_page page;

		rig_open(.frames = 16, .pages = 3, .pool.page_size = size);
		write_page(1, 2);
		page = pin(2, LFB_SHARED);
		assert_int_equal((uintptr_t)page.data % (size < 4096 ? size : 4096), 0);
		unpin(&page);
		assert_ok(lfb_checkpoint(rig.worker));
		assert_int_equal(stored_version(0), 1);
		assert_int_equal(stored_version(1), 2);
		assert_int_equal(stored_version(2), 1);
	}
}

TEST_EACH_POLICY(every_frame_is_usable_however_they_are_divided)
{
	static const unsigned partitions[] = { 1, 2, 3, 7, 9 };
	lfb_page pages[37];

	for (size_t i = 0; i < COUNT_OF(partitions); i++) {
		rig_open(.frames = COUNT_OF(pages), .pool.partitions = partitions[i]);
		assert_int_equal(lfb_partition_count(rig.pool), partitions[i]);
		pin_range(pages, 0, COUNT_OF(pages));
		assert_int_equal(stats().evictions, 0);
		unpin_all(pages, COUNT_OF(pages));
		pin_range(pages, 100, COUNT_OF(pages));
		unpin_all(pages, COUNT_OF(pages));
	}
}

TEST(the_most_partitions_with_the_fewest_frames)
{
	rig_open(.frames = 4 * 256, .pool.partitions = 256);
	write_range(0, rig.pages, 2);
	evict_everything();
	assert_stored(0, rig.pages, 2);
}

TEST(each_partition_has_a_reclaimer_unless_told_otherwise)
{
	uint64_t threads;

	rig_open(.reclaimers = true); /* Libraries start their own threads on first use. */
	threads = process_status("Threads") - 1;
	rig_open(.reclaimers = false, .pool.partitions = 4);
	AWAIT(process_status("Threads") <= threads);
	threads = process_status("Threads");
	rig_open(.reclaimers = true, .pool.partitions = 4);
	assert_int_equal(process_status("Threads"), threads + 4);
	rig_close();
	AWAIT(process_status("Threads") == threads);
}

TEST(close_writes_and_syncs_and_takes_everything_with_it)
{
	lfb_worker *other;
	lfb_stream *stream;
	lfb_page page;

	rig_open(.reclaimers = true);
	open_file(DATA_PATH, LFB_READ_ONLY);
	assert_ok(lfb_worker_open(rig.pool, &other));
	assert_ok(lfb_stream_open(other, rig.file, &(lfb_stream_options){ .page_count = 100 },
				  &stream));
	assert_ok(lfb_stream_next(stream, &page, NULL));
	lfb_unpin(other, &page);
	write_range(110, 5, 2);

	assert_ok(lfb_pool_close(rig.pool));
	rig.pool = NULL;
	assert_stored(110, 5, 2);
	assert_int_equal(disk_calls(rig.disk, DISK_SYNC), 1);
}

TEST(close_refuses_while_a_page_is_pinned)
{
	lfb_page page;

	rig_open(.reclaimers = true);
	write_page(3, 2);
	page = pin(3, LFB_EXCLUSIVE);
	assert_error(lfb_pool_close(rig.pool), -EBUSY);
	assert_contains(lfb_last_error(rig.worker), "pin");
	unpin(&page);
	assert_int_equal(read_page(3), 2);
}

TEST(a_failed_close_leaves_everything_open)
{
	lfb_worker *other;
	uint64_t wakes;

	rig_open(.reclaimers = true);
	assert_ok(lfb_worker_open(rig.pool, &other));
	write_page(3, 2);
	disk_fail(rig.disk, DISK_WRITE, 1, DISK_FOR_GOOD, -ENOSPC);
	assert_error(lfb_pool_close(rig.pool), -ENOSPC);
	assert_blames(strerror(ENOSPC));
	assert_contains(lfb_last_error(other), strerror(ENOSPC));

	disk_heal(rig.disk);
	wakes = stats().reclaimer_wakes;
	read_range(0, rig.pages);
	AWAIT(stats().reclaimer_wakes > wakes);
	assert_int_equal(read_page(3), 2);
}

static int unpinning(struct job *job)
{
	unpin(job->arg);
	return try_read(rig.worker, 9, 0, NULL);
}

TEST(a_worker_may_migrate_with_its_pins)
{
	lfb_page page;

	rig_open(.reclaimers = true);
	page = pin(3, LFB_EXCLUSIVE);
	assert_ok(job_finish(job_start(unpinning, .arg = &page)));
	assert_int_equal(lfb_worker_pins(rig.worker), 0);
	write_page(3, 2);
}

TEST(errors_belong_to_one_worker)
{
	lfb_worker *other;

	rig_open(.pages = 10);
	assert_ok(lfb_worker_open(rig.pool, &other));
	assert_error(try_read(rig.worker, 77, 0, NULL), -ERANGE);
	assert_blames("77");
	assert_string_equal(lfb_last_error(other), "");
}

TEST(two_pools_share_nothing)
{
	lfb_pool *pool;
	lfb_worker *worker;
	lfb_file *file;
	lfb_page page;

	rig_open(.real_files = true, .pool.page_size = 8192);
	write_page(3, 2);
	assert_ok(lfb_pool_open(&(lfb_pool_options){ .size_bytes = MIB }, &pool));
	assert_ok(lfb_worker_open(pool, &worker));
	assert_ok(lfb_file_open(worker, DATA_PATH, LFB_READ_ONLY | LFB_NO_LOCK, &file));
	assert_ok(lfb_pin(worker, file, 3, LFB_SHARED, &page));
	assert_int_equal(version_of(page.data, 3), 1);
	lfb_unpin(worker, &page);
	assert_ok(lfb_pool_close(pool));
	assert_int_equal(read_page(3), 2);
}
