/* data.c - The file that a run reads: a scratch file, or the user's own. */
#include "workloads/data.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "kit/memory.h"
#include "kit/progress.h"
#include "kit/stop.h"

enum { MIB = 1 << 20 };

/* /tmp is often in memory, where direct I/O and a cold start mean nothing. */
static const char *scratch_directory(void)
{
	const char *directory = getenv("TMPDIR");

	return directory && *directory ? directory : "/var/tmp";
}

static bool scratch_failed(const char *verb)
{
	return fail("cannot %s a scratch file in %s: %s (TMPDIR chooses the place)", verb,
		    scratch_directory(), strerror(errno));
}

bool data_create_named(struct data_file *data, size_t page_size)
{
	char *name = must_format("%s/lfb-bench-XXXXXX", scratch_directory());

	*data = (struct data_file){ .fd = mkostemp(name, O_CLOEXEC),
				    .page_size = page_size,
				    .scratch = true };
	if (data->fd < 0) {
		scratch_failed("make");
		free(name);
		return false;
	}
	data->path = name;
	return true;
}

static bool drop_name(struct data_file *data)
{
	if (unlink(data->path) != 0)
		return scratch_failed("make");
	free(data->path);
	data->path = must_format("/proc/self/fd/%d", data->fd);
	return true;
}

static bool has_room(const struct data_file *data, uint64_t bytes)
{
	struct statvfs disk;

	if (fstatvfs(data->fd, &disk) != 0)
		return scratch_failed("size");
	if (bytes / disk.f_frsize > disk.f_bavail)
		return fail("a scratch file of %" PRIu64
			    " MB does not fit in %s, which has %" PRIu64
			    " MB free (TMPDIR chooses the place)",
			    bytes / MIB, scratch_directory(),
			    (uint64_t)disk.f_bavail * disk.f_frsize / MIB);
	return true;
}

static bool write_all(int fd, const char *bytes, size_t size)
{
	for (ssize_t done; size > 0; bytes += done, size -= (size_t)done)
		if ((done = write(fd, bytes, size)) < 0)
			return scratch_failed("write");
	return true;
}

/* A page at a time, so that the kernel caches it in pieces no larger than an engine's writes. */
static bool write_pages(const struct data_file *data)
{
	struct page_head *page = must_calloc(1, data->page_size);

	for (uint64_t page_no = 0; page_no < data_pages(data) && !stop_requested(); page_no++) {
		if (page_no * data->page_size % (64 * MIB) == 0)
			progress_show("writing the scratch file: %" PRIu64 "%%",
				      100 * page_no / data_pages(data));
		page->stamp = stamp_of(page_no);
		write_all(data->fd, (const char *)page, data->page_size);
	}
	free(page);
	/* Otherwise the kernel would write it back in the middle of a measurement. */
	return !stop_requested() && (fdatasync(data->fd) == 0 || scratch_failed("sync"));
}

bool data_create(struct data_file *data, size_t page_size, uint64_t pages, uint64_t room_pages)
{
	if (!data_create_named(data, page_size))
		return false;
	data->bytes = pages * page_size;
	return drop_name(data) && has_room(data, room_pages * page_size) && write_pages(data);
}

bool data_open(struct data_file *data, size_t page_size, const char *path)
{
	struct stat status;

	/* Without O_NONBLOCK, opening a FIFO would hang. */
	*data = (struct data_file){ .fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK),
				    .page_size = page_size };
	if (data->fd < 0 || fstat(data->fd, &status) != 0)
		return fail("cannot open %s: %s", path, strerror(errno));
	data->path = must(strdup(path));
	data->bytes = (uint64_t)status.st_size;
	if (!S_ISREG(status.st_mode))
		return fail("%s is not a regular file", path);
	if (data->bytes == 0)
		return fail("%s is empty", path);
	/* This descriptor only takes fingerprints, of scattered pages. */
	posix_fadvise(data->fd, 0, 0, POSIX_FADV_RANDOM);
	return true;
}

void data_close(struct data_file *data)
{
	if (!data->path)
		return;
	close(data->fd);
	free(data->path);
	data->path = NULL;
}

uint64_t data_pages(const struct data_file *data)
{
	return (data->bytes + data->page_size - 1) / data->page_size;
}

bool data_make_cold(struct data_file *data)
{
	/* The kernel drops only clean pages. A file system that cannot sync has no others. */
	fdatasync(data->fd);

	int error = posix_fadvise(data->fd, 0, 0, POSIX_FADV_DONTNEED);

	return !error ||
	       fail("cannot drop %s from the kernel's cache: %s", data->path, strerror(error));
}

bool data_make_warm(const struct data_file *data)
{
	size_t piece = (size_t)sysconf(_SC_PAGESIZE), pieces = (data->bytes + piece - 1) / piece;
	char byte;

	if (!pieces)
		return true;
	void *mapped = mmap(NULL, data->bytes, PROT_READ, MAP_SHARED, data->fd, 0);
	unsigned char *cached = must_calloc(pieces, 1);
	bool warm = mapped != MAP_FAILED && mincore(mapped, data->bytes, cached) == 0;

	for (size_t i = 0; i < pieces && warm && !stop_requested(); i++)
		warm = cached[i] & 1 || pread(data->fd, &byte, 1, (off_t)(i * piece)) == 1;
	if (!warm)
		scratch_failed("read");
	if (mapped != MAP_FAILED)
		munmap(mapped, data->bytes);
	free(cached);
	return !stop_requested();
}

bool data_audit(struct data_file *data)
{
	uint64_t updates = 0;

	for (uint64_t page_no = 0; page_no < data_pages(data); page_no++) {
		struct page_head head = { 0 };

		if (stop_requested())
			return false;
		if (pread(data->fd, &head, sizeof(head), (off_t)(page_no * data->page_size)) < 0)
			return scratch_failed("read");
		if (head.stamp != stamp_of(page_no))
			return fail("page %" PRIu64 " of the scratch file is damaged", page_no);
		updates += head.updates;
	}
	return updates == data->updates ||
	       fail("the scratch file holds %" PRIu64 " updates, but %" PRIu64 " were made",
		    updates, data->updates);
}

bool data_read_page(const struct data_file *data, int fd, uint64_t page_no, void *page)
{
	uint64_t offset = page_no * data->page_size;
	size_t size = MIN(data->page_size, data->bytes - offset);
	ssize_t got = pread(fd, page, data->page_size, (off_t)offset);

	if (got < (ssize_t)size)
		return fail("cannot read page %" PRIu64 " of %s: %s", page_no, data->path,
			    got < 0 ? strerror(errno) : "the file has shrunk");
	memset((char *)page + size, 0, data->page_size - size);
	return true;
}
