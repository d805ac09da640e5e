/* temporary.c - Files to spill into. */
#include <sys/stat.h>

#include "file/inode.h"
#include "job.h"

/* From now on the rig's moves are on the spill. */
static void spill(uint64_t pages, unsigned flags)
{
	rig.file = open_file(".", LFB_TEMPORARY | flags);
	assert_ok(lfb_file_extend(rig.worker, rig.file, pages, NULL));
	for (uint64_t page_no = 0; page_no < pages; page_no++)
		assert_ok(try_write(rig.worker, page_no, 0, WAL_START, 1000));
}

static void read_back(uint64_t first, uint64_t count, uint64_t version)
{
	for (uint64_t page_no = first; page_no < first + count; page_no++)
		assert_int_equal(read_page(page_no), version);
}

static struct stat status_of_spill(void)
{
	struct stat status;

	assert_return_code(fstat(lfb_posix_storage.descriptor(NULL, rig.file->inode->handle,
							      LFB_ADVICE_NORMAL),
				 &status),
			   errno);
	return status;
}

TEST(a_checkpoint_beside_128_mib_of_spill_writes_only_the_table)
{
	rig_open(.frames = 2100, .pages = 4, .logged = true, .pool.page_size = 65536);
	log_page(3, 10);
	spill(2048, 0);
	assert_int_equal(lfb_recovery_lsn(rig.pool), 10);
	assert_ok(lfb_checkpoint(rig.worker));
	assert_ok(lfb_checkpoint_with(rig.worker, &(lfb_checkpoint_options){ .file = rig.file }));
	assert_int_equal(stats().writes_by_checkpoint, 1);
	assert_int_equal(disk_calls(rig.disk, DISK_SYNC), 1);
	assert_int_equal(lfb_recovery_lsn(rig.pool), 0);
}

TEST(a_spill_that_fits_is_never_read_written_or_synced)
{
	for (int ending = 0; ending < 4; ending++) {
		rig_open(.frames = 64, .reclaimers = true, .logged = true);
		assert_ok(lfb_file_abandon(rig.worker, rig.file));
		spill(60, 0);
		read_back(0, 60, WAL_START);
		if (ending == 1)
			assert_ok(lfb_file_truncate(rig.worker, rig.file, 0));
		if (ending == 2)
			assert_ok(lfb_file_discard(rig.worker, rig.file, 0, 60));
		if (ending < 3)
			assert_ok(lfb_file_close(rig.worker, rig.file));
		assert_ok(lfb_pool_close(rig.pool));
		rig.pool = NULL;
		for (enum disk_op op = DISK_READ; op < DISK_OPS; op++)
			assert_true(op == DISK_RESIZE || !disk_calls(rig.disk, op));
	}
}

TEST_EACH_POLICY(a_larger_one_is_written_once_and_needs_no_log)
{
	rig_open(.reclaimers = true, .logged = true, .minds_spares = true);
	uint64_t syncs = disk_calls(rig.disk, DISK_SYNC), opens = disk_calls(rig.disk, DISK_OPEN);

	rig.wal.error = -ECOMM;
	spill(300, 0);
	read_back(0, 300, WAL_START);
	assert_ok(lfb_file_close(rig.worker, rig.file));
	assert_int_equal(rig.wal.flushes, 0);
	assert_int_equal(disk_calls(rig.disk, DISK_SYNC), syncs);
	assert_int_equal(disk_calls(rig.disk, DISK_OPEN), opens + 1);
}

TEST(it_has_no_name_reserves_nothing_and_gives_back_what_is_discarded)
{
	for (unsigned flags = 0; flags <= LFB_DIRECT; flags += LFB_DIRECT) {
		if (flags)
			need_direct_io();
		rig_open(.real_files = true, .pool.page_size = 4096);
		spill(512, flags);
		assert_ok(lfb_file_extend(rig.worker, rig.file, 100000, NULL));
		assert_int_equal(status_of_spill().st_nlink, 0);
		assert_int_equal(status_of_spill().st_mode & 077, 0);
		assert_in_range(status_of_spill().st_blocks / 8, 400, 600);
		assert_ok(lfb_file_discard(rig.worker, rig.file, 10, UINT64_MAX));
		assert_in_range(status_of_spill().st_blocks / 8, 0, 30);
		read_back(0, 10, WAL_START);
		read_back(10, 600, 0);
	}
}

TEST(each_open_is_a_new_file)
{
	rig_open(.real_files = true);
	spill(100, 0);
	lfb_file *first = rig.file;

	rig.file = open_file(".", LFB_TEMPORARY);
	assert_int_equal(lfb_file_pages(rig.file), 0);
	rig.file = first;
	assert_ok(lfb_file_truncate(rig.worker, rig.file, 10));
	assert_ok(lfb_file_extend(rig.worker, rig.file, 90, NULL));
	write_page(99, 5);
	evict_everything();
	read_back(0, 10, WAL_START);
	read_back(10, 89, 0);
	read_back(99, 1, 5);
}

static int open_as_ever(void *arg, const char *path, unsigned flags, size_t page_size,
			lfb_storage_file *out)
{
	return disk_storage.open(arg, path, flags & ~(unsigned)LFB_TEMPORARY, page_size, out);
}

TEST(bad_opens_are_refused)
{
	static lfb_storage unaware;
	lfb_file *file;

	rig_open(.real_files = true);
	assert_error(lfb_file_open(rig.worker, ".", LFB_TEMPORARY | LFB_READ_ONLY, &file), -EINVAL);
	assert_error(lfb_file_open(rig.worker, "missing", LFB_TEMPORARY, &file), -ENOENT);
	assert_error(lfb_file_open(rig.worker, DATA_PATH, LFB_TEMPORARY, &file), -ENOTDIR);
	assert_blames("directory");
	unaware = disk_storage;
	unaware.open = open_as_ever;
	rig_open(.pool.storage = &unaware);
	assert_error(lfb_file_open(rig.worker, DATA_PATH, LFB_TEMPORARY, &file), -ENOTSUP);
}

TEST(a_full_disk_is_reported_and_loses_nothing)
{
	rig_open(.frames = 32);
	spill(rig.frames, 0);
	assert_ok(lfb_file_extend(rig.worker, rig.file, 1, NULL));
	disk_fill_up(rig.disk);
	assert_error(try_read(rig.worker, rig.frames, 0, NULL), -ENOSPC);
	assert_error(lfb_write_error(rig.worker), -ENOSPC);
	assert_ok(lfb_checkpoint(rig.worker));
	disk_heal(rig.disk);
	evict_everything();
	read_back(0, rig.frames, WAL_START);
}
