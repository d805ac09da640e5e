/*
 * losses.c - When a file may no longer hold what was written to it, the pool says so.
 */
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "trace.h"

static void fail_a_sync(void)
{
	disk_fail(rig.disk, DISK_SYNC, 1, 1, -EIO);
	assert_error(lfb_checkpoint(rig.worker), -EIO);
}

static void assert_misses_fail(const char *cause)
{
	lfb_view view;

	assert_error(try_read(rig.worker, 7, 0, NULL), -EIO);
	assert_blames(cause);
	assert_error(try_write(rig.worker, 7, LFB_PIN_OVERWRITE, 2, 0), -EIO);
	assert_error(lfb_view_begin(rig.worker, rig.file, 7, &view), -EIO);
	assert_error(lfb_prefetch(rig.worker, rig.file, (uint64_t[]){ 7, 8 }, 2), -EIO);
	assert_false(is_resident(7) || is_resident(8));
}

TEST(after_a_failed_sync_misses_fail_until_the_abandon)
{
	rig_open(.pages = 10);
	write_page(3, 2);
	fail_a_sync();
	assert_int_equal(read_page(3), 2);
	assert_misses_fail("sync");
	assert_ok(lfb_file_abandon(rig.worker, rig.file));
	rig.file = open_file(DATA_PATH, 0);
	assert_int_equal(read_page(7), 1);
}

static int failing_sync(void *arg, void *handle)
{
	assert_ok(lfb_posix_storage.sync(arg, handle));
	return -EIO;
}

static bool kernel_has_first_page(void)
{
	void *map = mmap(NULL, 1, PROT_READ, MAP_SHARED, rig.fd, 0);
	unsigned char resident;

	assert_ok(mincore(map, 1, &resident));
	munmap(map, 1);
	return resident & 1;
}

TEST(and_then_the_kernels_cache_is_not_believed)
{
	lfb_storage storage = lfb_posix_storage;
	struct statfs system;

	assert_ok(statfs(".", &system));
	if (system.f_type == TMPFS_MAGIC)
		skip_because("this file system is nothing but a cache");
	storage.sync = failing_sync;
	rig_open(.real_files = true, .pool.storage = &storage);
	for (uint64_t version = 2; version < 4; version++) { /* The host may die after the first. */
		write_page(0, version);
		assert_error(lfb_checkpoint(rig.worker), -EIO);
		assert_true(version == 3 || !kernel_has_first_page());
	}
	assert_ok(lfb_file_abandon(rig.worker, rig.file));
	assert_false(kernel_has_first_page());
}

TEST(a_file_is_unsynced_from_its_first_writable_open)
{
	rig_open(.open_flags = LFB_READ_ONLY);
	trace_start();
	assert_ok(lfb_checkpoint(rig.worker));
	assert_string_equal(trace_text(), "");
	open_file(DATA_PATH, 0);
	trace_start();
	assert_ok(lfb_checkpoint(rig.worker));
	assert_ok(lfb_checkpoint(rig.worker));
	assert_string_equal(trace_text(), "sync");
}

TEST(and_so_is_the_name_of_an_empty_one)
{
	rig_open(.pages = 10);
	disk_add_file(rig.disk, "left by a crash", rig.page_size, 2, 0);
	open_file("left by a crash", 0);
	assert_int_equal(disk_calls(rig.disk, DISK_SYNC_DIRECTORY), 1);
}

/* ---- Someone else changes the file ---- */

static void assert_lost_for_good(int error, const char *cause)
{
	uint64_t lsn = lfb_recovery_lsn(rig.pool);

	assert_error(lfb_checkpoint(rig.worker), error);
	assert_blames(cause);
	assert_error(
		lfb_checkpoint_with(rig.worker, &(lfb_checkpoint_options){ .file = rig.file,
									   .write_only = true }),
		error);
	assert_error(lfb_file_close(rig.worker, rig.file), error);
	assert_error(lfb_pool_close(rig.pool), error);
	assert_int_equal(lfb_recovery_lsn(rig.pool), lsn);
	assert_ok(lfb_file_abandon(rig.worker, rig.file));
}

static void rename_another_over(const char *path)
{
	assert_ok(close(creat("usurper", 0644)));
	assert_ok(rename("usurper", path));
}

TEST(a_checkpoint_fails_if_another_file_has_the_last_name)
{
	for (int way = 0; way < 3; way++) {
		rig_open(.real_files = true, .pool.skip_sync = way == 1);
		log_page(3, 5);
		if (way == 2)
			assert_ok(rename(DATA_PATH, "moved"));
		rename_another_over(way == 2 ? "moved" : DATA_PATH);
		assert_lost_for_good(-ESTALE, "another file");
	}
}

TEST(even_with_nothing_to_write)
{
	rig_open(.real_files = true);
	write_page(3, 2);
	assert_ok(lfb_checkpoint(rig.worker));
	rename_another_over(DATA_PATH);
	assert_error(lfb_file_close(rig.worker, rig.file), -ESTALE);
	assert_int_equal(read_page(7), 1); /* The host can still rescue its pages. */
	assert_lost_for_good(-ESTALE, "another file");
}

TEST(unless_only_readers_remain)
{
	rig_open(.real_files = true);
	open_file(DATA_PATH, LFB_READ_ONLY);
	write_page(3, 2);
	assert_ok(lfb_file_close(rig.worker, rig.file));
	rename_another_over(DATA_PATH);
	assert_ok(lfb_checkpoint(rig.worker));
}

TEST(but_an_unlink_a_move_or_a_name_left_is_no_loss)
{
	rig_open(.real_files = true);
	write_page(3, 2);
	assert_ok(rename(DATA_PATH, "moved"));
	rename_another_over(DATA_PATH);
	assert_ok(lfb_checkpoint(rig.worker));
	assert_ok(link("moved", "backup"));
	rename_another_over("moved");
	assert_ok(lfb_checkpoint(rig.worker));
	rig_open(.real_files = true);
	assert_ok(unlink(DATA_PATH));
	write_page(3, 3);
	assert_ok(lfb_checkpoint(rig.worker));
}

TEST(a_checkpoint_fails_if_the_file_was_cut)
{
	rig_open(.real_files = true);
	assert_ok(lfb_checkpoint(rig.worker));
	assert_ok(ftruncate(rig.fd, (off_t)(rig.pages * rig.page_size - 1)));
	assert_lost_for_good(-EIO, "cut");
}

TEST(and_no_write_hides_the_cut)
{
	rig_open(.real_files = true);
	log_page(rig.pages - 1, 5);
	assert_ok(ftruncate(rig.fd, 0));
	evict_everything();
	assert_misses_fail("cut");
	assert_lost_for_good(-EIO, "cut");
}

TEST(nor_any_change_of_length)
{
	for (int grow = 0; grow < 2; grow++) {
		rig_open(.real_files = true);
		assert_ok(ftruncate(rig.fd, 0));
		assert_error(grow ? lfb_file_extend(rig.worker, rig.file, 1, NULL)
				  : lfb_file_truncate(rig.worker, rig.file, 10),
			     -EIO);
		assert_misses_fail("cut");
		assert_lost_for_good(-EIO, "cut");
	}
}

/* ---- Abandoning beside a reader ---- */

TEST(the_last_writable_abandon_drops_the_changes)
{
	lfb_file *writer;
	lfb_page clean, dirty;

	rig_open(.pages = 10, .logged = true, .open_flags = LFB_READ_ONLY);
	lfb_file *reader = rig.file;
	rig.file = writer = open_file(DATA_PATH, 0);
	log_page(3, 20);
	rig.file = reader;
	clean = pin(4, LFB_SHARED);
	dirty = pin(3, LFB_SHARED);
	assert_error(lfb_file_abandon(rig.worker, writer), -EBUSY);
	unpin(&dirty);
	assert_ok(lfb_file_abandon(rig.worker, writer));
	unpin(&clean);

	assert_int_equal(read_page(3), 1);
	assert_int_equal(lfb_recovery_lsn(rig.pool), 0);
	assert_ok(lfb_checkpoint(rig.worker));
	assert_ok(lfb_file_close(rig.worker, reader));
	assert_int_equal(disk_calls(rig.disk, DISK_WRITE), 0);
}

TEST(and_ends_a_failed_sync)
{
	rig_open(.pages = 10, .logged = true, .pool.no_double_write = true);
	open_file(DATA_PATH, LFB_READ_ONLY);
	log_page(3, 20);
	fail_a_sync();
	assert_ok(lfb_file_abandon(rig.worker, rig.file));
	assert_int_equal(lfb_recovery_lsn(rig.pool), 0);

	pagefile_fill(rig.fd, rig.page_size, DATA_FILE_NO, rig.pages); /* The write was lost. */
	rig.file = open_file(DATA_PATH, 0);
	assert_int_equal(read_page(3), 1);
	log_page(3, 21);
	assert_ok(lfb_checkpoint(rig.worker));
	assert_int_equal(stored_version(3), 21);
}

TEST(but_a_cut_file_must_be_opened_afresh)
{
	rig_open(.real_files = true);
	lfb_file *reader = open_file(DATA_PATH, LFB_READ_ONLY);
	assert_ok(ftruncate(rig.fd, (off_t)rig.page_size));
	assert_error(lfb_checkpoint(rig.worker), -EIO);
	assert_ok(lfb_file_abandon(rig.worker, rig.file));
	assert_ok(lfb_checkpoint(rig.worker));
	assert_error(lfb_file_open(rig.worker, DATA_PATH, 0, &rig.file), -EBUSY);
	assert_ok(lfb_file_close(rig.worker, reader));
	assert_int_equal(lfb_file_pages(open_file(DATA_PATH, 0)), 1);
}

/* ---- A log with no hook ---- */

TEST(a_page_ahead_of_a_reported_log_stays_dirty)
{
	rig_open(.frames = 16, .reclaimers = true);
	lfb_log_durable(rig.pool, 5);
	log_page(2, 5);
	log_page(3, 9);
	read_range(10, 50);
	assert_error(lfb_checkpoint(rig.worker), -EAGAIN);
	assert_blames("log");
	assert_error(lfb_file_close(rig.worker, rig.file), -EAGAIN);
	assert_error(lfb_pool_close(rig.pool), -EAGAIN);
	assert_int_equal(stored_version(2), 5);
	assert_int_equal(stored_version(3), 1);
	assert_ok(lfb_write_error(rig.worker));

	lfb_log_durable(rig.pool, 9);
	assert_ok(lfb_checkpoint(rig.worker));
	assert_int_equal(stored_version(3), 9);
}

TEST_EACH_POLICY(and_a_pool_full_of_them_refuses_misses_until_it_catches_up)
{
	rig_open(.frames = 16);
	lfb_log_durable(rig.pool, 0);
	for (uint64_t page_no = 0; page_no < 16; page_no++)
		log_page(page_no, 10 + page_no);
	assert_error(try_read(rig.worker, 20, 0, NULL), -EAGAIN);
	assert_blames("log");
	assert_int_equal(disk_calls(rig.disk, DISK_WRITE), 0);
	lfb_log_durable(rig.pool, 10);
	assert_int_equal(read_page(20), 1);
	assert_int_equal(disk_calls(rig.disk, DISK_WRITE), 1);
	lfb_log_durable(rig.pool, 25);
}
