/*
 * calls.c - The system calls of the default storage, as the model answers them.
 *
 * Meson builds with 64-bit offsets, so glibc's headers give most calls the suffix 64.
 * A call that went round the model would meet a file of zeros, and fail every test.
 */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "crash/kernel/state.h"
#include "support/require.h"
#include "support/wrap.h"

WRAP(pread64);
WRAP(preadv64);
WRAP(pwritev64);
WRAP(fdatasync);
WRAP(fsync);
WRAP(unlink);
WRAP(posix_fadvise64);
WRAP(ftruncate64);
WRAP(fallocate64);
WRAP(posix_fallocate64);

/* The file whose sync failed in this thread's last call. By its next, the library knows. */
static _Thread_local int told_of = -1;

/* Returns the file with the lock held, or NULL without. */
static struct cached_file *enter(int fd)
{
	kernel_lock();
	struct cached_file *file = kernel_find(fd);

	if (!file) {
		kernel_unlock();
		return NULL;
	}
	if (told_of >= 0)
		kernel_release_lost(&kernel->files[told_of]);
	told_of = -1;
	kernel_work_unasked();
	kernel_tick();
	return file;
}

static void leave(void)
{
	kernel_tick();
	kernel_unlock();
}

static size_t in_sectors(uint64_t bytes)
{
	REQUIRE(bytes % SECTOR_SIZE == 0);
	return bytes / SECTOR_SIZE;
}

static void set_length(struct cached_file *file, int fd, size_t length)
{
	kernel_set_length(file, length);
	REQUIRE(real_ftruncate64(fd, (off64_t)(length * SECTOR_SIZE)) == 0);
}

ssize_t wrap_preadv64(int fd, const struct iovec *parts, int count, off64_t offset)
{
	if (kernel_hooks.before_read)
		kernel_hooks.before_read();
	struct cached_file *file = enter(fd);

	if (!file)
		return real_preadv64(fd, parts, count, offset);
	size_t first = in_sectors((uint64_t)offset), at = first;

	for (const struct iovec *part = parts; part < parts + count; part++)
		for (size_t i = 0; i < in_sectors(part->iov_len) && at < file->length; i++)
			memcpy((char *)part->iov_base + i * SECTOR_SIZE, file->sectors[at++].cache,
			       SECTOR_SIZE);
	leave();
	return (ssize_t)((at - first) * SECTOR_SIZE);
}

ssize_t wrap_pread64(int fd, void *to, size_t size, off64_t offset)
{
	return wrap_preadv64(fd, &(struct iovec){ to, size }, 1, offset);
}

static void write_sector(struct cached_file *file, int fd, size_t at, const char *bytes)
{
	if (at >= file->length)
		set_length(file, fd, at + 1);
	if (kernel_hooks.sector_written && file < kernel->files + KERNEL_FILES)
		kernel_hooks.sector_written((unsigned)(file - kernel->files), at, bytes);
	memcpy(file->sectors[at].cache, bytes, SECTOR_SIZE);
	file->sectors[at].state = SECTOR_DIRTY;
	file->sectors[at].stale_drive = true;
}

ssize_t wrap_pwritev64(int fd, const struct iovec *parts, int count, off64_t offset)
{
	struct cached_file *file = enter(fd);

	if (!file)
		return real_pwritev64(fd, parts, count, offset);
	size_t first = in_sectors((uint64_t)offset), at = first;

	for (const struct iovec *part = parts; part < parts + count; part++)
		for (size_t i = 0; i < in_sectors(part->iov_len); i++) {
			if (i == 1)
				kernel_tick(); /* A fatal signal can end a write half way. */
			write_sector(file, fd, at++, (char *)part->iov_base + i * SECTOR_SIZE);
		}
	leave();
	return (ssize_t)((at - first) * SECTOR_SIZE);
}

int wrap_fdatasync(int fd)
{
	struct cached_file *file = enter(fd);

	if (!file)
		return real_fdatasync(fd);
	bool synced = kernel_sync(file);

	leave();
	if (synced)
		return 0;
	told_of = (int)(file - kernel->files);
	errno = EIO;
	return -1;
}

int wrap_fsync(int fd)
{
	struct stat opened, here;

	REQUIRE(fstat(fd, &opened) == 0 && stat(".", &here) == 0);
	if (opened.st_dev != here.st_dev || opened.st_ino != here.st_ino)
		return wrap_fdatasync(fd);
	kernel_lock();
	kernel_tick();
	kernel_sync_directory();
	leave();
	return 0;
}

int wrap_unlink(const char *path)
{
	struct stat named;

	for (unsigned i = KERNEL_FILES; kernel && i < KERNEL_ALL_FILES; i++)
		if (stat(path, &named) == 0 && named.st_ino == kernel->files[i].inode)
			kernel_forget(&kernel->files[i]);
	return real_unlink(path);
}

int wrap_posix_fadvise64(int fd, off64_t offset, off64_t size, int advice)
{
	struct cached_file *file = advice == POSIX_FADV_DONTNEED ? enter(fd) : NULL;

	if (!file)
		return real_posix_fadvise64(fd, offset, size, advice);
	kernel_dont_need(file, in_sectors((uint64_t)offset),
			 size ? (size_t)(offset + size) / SECTOR_SIZE : SIZE_MAX);
	leave();
	if (kernel_hooks.after_drop)
		kernel_hooks.after_drop();
	return 0;
}

int wrap_ftruncate64(int fd, off64_t size)
{
	struct cached_file *file = enter(fd);

	if (!file)
		return real_ftruncate64(fd, size);
	set_length(file, fd, in_sectors((uint64_t)size));
	leave();
	return 0;
}

/* Returns false if the file is not the model's. Space never runs out. */
static bool grow(int fd, off64_t size)
{
	struct cached_file *file = enter(fd);

	if (!file)
		return false;
	if (in_sectors((uint64_t)size) > file->length)
		set_length(file, fd, in_sectors((uint64_t)size));
	leave();
	return true;
}

int wrap_fallocate64(int fd, int mode, off64_t offset, off64_t size)
{
	REQUIRE(mode == 0 || mode == FALLOC_FL_KEEP_SIZE);
	return mode == 0 && grow(fd, offset + size) ? 0 : real_fallocate64(fd, mode, offset, size);
}

int wrap_posix_fallocate64(int fd, off64_t offset, off64_t size)
{
	return grow(fd, offset + size) ? 0 : real_posix_fallocate64(fd, offset, size);
}
