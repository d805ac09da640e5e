/* status.h - What the file system says of a file. */
#ifndef LFB_STORAGE_STATUS_H
#define LFB_STORAGE_STATUS_H

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "lfbuf.h"
#include "sys/base.h"

struct lfb_file_status {
	lfb_storage_id id;
	uint64_t size_bytes, born_ns;
	uint32_t names;
	mode_t mode;
};

static inline bool lfb_same_id(lfb_storage_id a, lfb_storage_id b)
{
	return a.device == b.device && a.inode == b.inode;
}

static inline uint64_t lfb_id_key(lfb_storage_id id)
{
	return id.device * UINT64_C(0xbf58476d1ce4e5b9) + id.inode;
}

/*
 * As statx(2). It asks for no time of change: the kernel would then stamp the next write with a
 * finer one, at the cost of a journal entry.
 */
static inline int lfb_status_at(int descriptor, const char *path, int flags,
				struct lfb_file_status *out)
{
	struct statx got = { 0 };
	int failed = statx(descriptor, path, flags,
			   STATX_TYPE | STATX_INO | STATX_SIZE | STATX_NLINK | STATX_BTIME, &got);

	*out = (struct lfb_file_status){
		.id = { makedev(got.stx_dev_major, got.stx_dev_minor), got.stx_ino },
		.size_bytes = got.stx_size,
		.born_ns = (uint64_t)got.stx_btime.tv_sec * 1000000000 + got.stx_btime.tv_nsec,
		.names = got.stx_nlink,
		.mode = got.stx_mode,
	};
	return failed ? -errno : 0;
}

static inline int lfb_status_of(int descriptor, struct lfb_file_status *out)
{
	return lfb_status_at(descriptor, "", AT_EMPTY_PATH, out);
}

#endif
