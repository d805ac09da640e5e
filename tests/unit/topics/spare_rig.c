/* spare_rig.c - Stopping short, tearing, and looking again. */
#include "spare_rig.h"

#include <unistd.h>

void write_back(void)
{
	assert_ok(lfb_checkpoint_with(rig.worker, &(lfb_checkpoint_options){ .write_only = true }));
}

void stop_short(void)
{
	write_back();
	assert_ok(lfb_file_abandon(rig.worker, rig.file));
}

void tear(int fd, uint64_t page_no)
{
	char junk[SECTOR_SIZE];

	memset(junk, 0x5a, sizeof(junk));
	for (size_t at = rig.page_size / 2; at < rig.page_size; at += sizeof(junk))
		assert_int_equal(
			pwrite(fd, junk, sizeof(junk), (off_t)(page_no * rig.page_size + at)),
			sizeof(junk));
}

bool file_exists(const char *path)
{
	return rig.disk ? disk_fd(rig.disk, path) >= 0 : access(path, F_OK) == 0;
}

uint64_t version_seen_by_another(struct disk *disk, const char *path, unsigned flags,
				 uint64_t page_no)
{
	lfb_pool_options options = { .size_bytes = 16 * rig.page_size,
				     .page_size = rig.page_size,
				     .no_background_threads = true,
				     .storage = disk ? &disk_storage : NULL,
				     .storage_arg = disk };
	struct stranger other;
	lfb_page page;

	assert_ok(lfb_pool_open(&options, &other.pool));
	assert_ok(lfb_worker_open(other.pool, &other.worker));
	assert_ok(lfb_file_open(other.worker, path, flags, &other.file));
	assert_ok(lfb_pin(other.worker, other.file, page_no, LFB_SHARED, &page));
	uint64_t version = version_of(page.data, page_no);

	assert_ok(lfb_unpin(other.worker, &page));
	assert_ok(lfb_pool_close(other.pool));
	return version;
}

int refuse_damage(void *arg, const lfb_file *file, uint64_t page_no, const void *data)
{
	(void)arg, (void)file;
	return version_of(data, page_no) == PAGE_DAMAGED ? -EBADMSG : 0;
}
