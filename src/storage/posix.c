/* posix.c - The default storage: files of the file system. */
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "storage/shared_file.h"
#include "sys/descriptor.h"
#include "sys/memory.h"

#define ZEROS_BYTES ((size_t)1 << 20)

static int main_descriptor(const struct lfb_handle *handle)
{
	return handle->descriptor.number;
}

/* A disk bounds direct reads first. On overlayfs, a reader might stay with the lower file. */
static void spread_reads(const struct lfb_handle *handle, uint64_t size_bytes)
{
	if (!handle->descriptor.direct && !handle->file->on_overlay)
		lfb_readers_open(&handle->file->readers, main_descriptor(handle), size_bytes);
}

static int open_locked(const char *path, unsigned flags, size_t page_size, lfb_storage_file *out,
		       struct lfb_file_status *status)
{
	int error = lfb_handle_open(path, flags, page_size, out);

	if (error)
		return error;
	if (!(flags & (LFB_NO_LOCK | LFB_TEMPORARY)))
		error = lfb_handle_lock(out->handle,
					flags & LFB_READ_ONLY ? LOCK_READING : LOCK_WRITING);
	if (error == -EBUSY)
		out->problem = "another process or pool has the file, or it is locked whole; "
			       "a host that locks for itself passes LFB_NO_LOCK";
	else if (error)
		out->problem =
			"it cannot be locked; a host that locks for itself passes LFB_NO_LOCK";
	else /* Only now: the last holder may have changed its length. */
		error = lfb_status_of(main_descriptor(out->handle), status);
	if (error)
		lfb_handle_close(out->handle);
	return error;
}

static int posix_open(void *arg, const char *path, unsigned flags, size_t page_size,
		      lfb_storage_file *out)
{
	struct lfb_file_status status = { 0 };
	int error = open_locked(path, flags, page_size, out, &status);

	(void)arg;
	/* The last holder may have removed or replaced it. */
	if (!error && !status.names && !(flags & LFB_TEMPORARY)) {
		lfb_handle_close(out->handle);
		error = open_locked(path, flags, page_size, out, &status);
	}
	if (!error)
		spread_reads(out->handle, status.size_bytes);
	out->id = status.id;
	out->size_bytes = status.size_bytes;
	return error;
}

static void posix_close(void *arg, void *handle)
{
	(void)arg;
	lfb_handle_close(handle);
}

/*
 * Through /proc, since the path may now name another file. Only the first to ask opens it, and
 * until then, or if that fails, reads go unadvised.
 */
static void open_advised(const struct lfb_handle *handle, lfb_advice advice)
{
	char path[48];
	int untried = 0;

	if (!lfb_plug_standard(false))
		return;
	snprintf(path, sizeof(path), "/proc/thread-self/fd/%d", main_descriptor(handle));
	int opened = cas(&handle->file->advised[advice], &untried, LFB_NO_DESCRIPTOR)
			     ? lfb_open_file(path, O_RDONLY, 0)
			     : -1;
	lfb_unplug_standard();
	if (opened < 0)
		return;
	posix_fadvise(opened, 0, 0,
		      advice == LFB_ADVICE_RANDOM ? POSIX_FADV_RANDOM : POSIX_FADV_SEQUENTIAL);
	atomic_store(&handle->file->advised[advice], opened);
}

static int posix_descriptor(void *arg, void *opened, lfb_advice advice)
{
	const struct lfb_handle *handle = opened;

	(void)arg;
	if (likely(advice == LFB_ADVICE_NORMAL) || handle->descriptor.direct)
		return main_descriptor(handle);
	if (!atomic_load(&handle->file->advised[advice]))
		open_advised(handle, advice);
	int advised = atomic_load(&handle->file->advised[advice]);
	return advised > 0 ? advised : main_descriptor(handle);
}

static int64_t posix_read(void *arg, void *handle, const struct iovec *parts, int count,
			  uint64_t offset, lfb_advice advice)
{
	const struct lfb_handle *opened = handle;
	int descriptor = advice == LFB_ADVICE_NORMAL && !opened->descriptor.direct
				 ? lfb_readers_choose(&opened->file->readers,
						      main_descriptor(opened), offset)
				 : posix_descriptor(arg, handle, advice);
	ssize_t moved = count == 1
				? pread(descriptor, parts->iov_base, parts->iov_len, (off_t)offset)
				: preadv(descriptor, parts, count, (off_t)offset);

	return moved < 0 ? -errno : moved;
}

/* The kernel would send SIGXFSZ. */
static bool is_too_long(uint64_t bytes)
{
	struct rlimit limit;

	return getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes > limit.rlim_cur;
}

static int64_t posix_write(void *arg, void *handle, const struct iovec *parts, int count,
			   uint64_t offset)
{
	/* Only a companion grows by writing. A write that begins below the limit is just short. */
	if (((struct lfb_handle *)handle)->companion && is_too_long(offset + 1))
		return -EFBIG;
	ssize_t moved = pwritev(main_descriptor(handle), parts, count, (off_t)offset);

	(void)arg;
	return moved < 0 ? -errno : moved;
}

static int set_length(int descriptor, uint64_t bytes)
{
	return TEMP_FAILURE_RETRY(ftruncate(descriptor, (off_t)bytes)) ? -errno : 0;
}

/* Whole pages from aligned memory, which suits a direct file too. */
static int write_zeros(int descriptor, uint64_t from, uint64_t to)
{
	void *zeros = lfb_map(ZEROS_BYTES);
	int error = zeros ? 0 : -ENOMEM;

	while (!error && from < to) {
		size_t bytes = to - from < ZEROS_BYTES ? to - from : ZEROS_BYTES;
		ssize_t moved = TEMP_FAILURE_RETRY(pwrite(descriptor, zeros, bytes, (off_t)from));

		error = moved > 0 ? 0 : moved < 0 ? -errno : -EIO;
		from += (uint64_t)moved;
	}
	lfb_unmap(zeros, ZEROS_BYTES);
	return error;
}

/* Reserving the space makes a full disk show now, not at some later write-back. */
static int grow(int descriptor, uint64_t from, uint64_t to, bool reserve)
{
	if (is_too_long(to))
		return -EFBIG;
	if (!reserve)
		return set_length(descriptor, to);
	if (TEMP_FAILURE_RETRY(fallocate(descriptor, 0, (off_t)from, (off_t)(to - from))) == 0)
		return 0;
	return errno == EOPNOTSUPP || errno == ENOSYS ? write_zeros(descriptor, from, to) : -errno;
}

static int posix_resize(void *arg, void *handle, uint64_t old_bytes, uint64_t new_bytes)
{
	int descriptor = main_descriptor(handle);
	struct lfb_file_status before;

	(void)arg;
	if (new_bytes < old_bytes)
		return set_length(descriptor, new_bytes);
	int error = lfb_status_of(descriptor, &before);
	if (error)
		return error;
	error = grow(descriptor, old_bytes, new_bytes, !((struct lfb_handle *)handle)->temporary);
	if (error) /* Even if the length is the same: blocks may have been taken beyond it. */
		set_length(descriptor, before.size_bytes);
	else
		spread_reads(handle, new_bytes);
	return error;
}

static int posix_discard(void *arg, void *handle, uint64_t offset, uint64_t bytes)
{
	int descriptor = main_descriptor(handle);

	(void)arg;
	if (TEMP_FAILURE_RETRY(fallocate(descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
					 (off_t)offset, (off_t)bytes)) == 0)
		return 0;
	return errno == EOPNOTSUPP || errno == ENOSYS ? 0 : -errno;
}

static int posix_sync(void *arg, void *handle)
{
	(void)arg;
	return TEMP_FAILURE_RETRY(fdatasync(main_descriptor(handle))) ? -errno : 0;
}

static int posix_sync_directory(void *arg, const char *path)
{
	char copy[PATH_MAX];

	(void)arg;
	if ((size_t)snprintf(copy, sizeof(copy), "%s", path) >= sizeof(copy))
		return -ENAMETOOLONG;
	int directory = lfb_open_file(dirname(copy), O_RDONLY | O_DIRECTORY, 0);
	if (directory < 0)
		return directory;
	/* EINVAL: this file system has no such thing as syncing a directory. */
	int error = TEMP_FAILURE_RETRY(fsync(directory)) && errno != EINVAL ? -errno : 0;
	lfb_close_file(directory);
	return error;
}

/* A symbolic link is its own file, and one of several hard links destroys nothing. */
static int posix_identify(void *arg, const char *path, lfb_storage_id *out)
{
	struct lfb_file_status status;
	int error = lfb_status_at(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, &status);

	(void)arg;
	*out = status.id;
	return error ? error : status.names > 1 ? -EMLINK : 0;
}

static int posix_remove(void *arg, const char *path)
{
	struct lfb_file_status status;
	lfb_storage_file opened = { 0 };
	int error = lfb_status_at(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, &status);

	(void)arg;
	if (!error && S_ISREG(status.mode))
		error = lfb_handle_open(path, LFB_READ_ONLY, 0, &opened);
	if (opened.handle)
		error = lfb_handle_lock(opened.handle, LOCK_REMOVING);
	if (!error || error == -EACCES) /* The lock of an unreadable file cannot be seen. */
		error = unlink(path) ? -errno : 0;
	if (opened.handle)
		lfb_handle_close(opened.handle);
	return error;
}

const lfb_storage lfb_posix_storage = {
	.open = posix_open,
	.close = posix_close,
	.read = posix_read,
	.write = posix_write,
	.resize = posix_resize,
	.sync = posix_sync,
	.sync_directory = posix_sync_directory,
	.identify = posix_identify,
	.remove = posix_remove,
	.descriptor = posix_descriptor,
	.discard = posix_discard,
};
