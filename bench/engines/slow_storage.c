/*
 * slow_storage.c - Each call sleeps for the disk's latency, and none waits for another.
 *
 * Buffered writes to one file take turns at a lock in the kernel, and with many threads
 * a run would measure little but that lock. So writes go through a mapping instead.
 */
#include "engines/slow_storage.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#include "engines/disk.h"
#include "kit/stop.h"

static int64_t slow_read(void *arg, void *handle, const struct iovec *parts, int count,
			 uint64_t offset, lfb_advice advice)
{
	disk_wait();
	return lfb_posix_storage.read(arg, handle, parts, count, offset, advice);
}

static int64_t slow_write(void *arg, void *handle, const struct iovec *parts, int count,
			  uint64_t offset)
{
	const struct slow_storage *storage = arg;
	uint64_t end = offset;

	disk_wait();
	for (int i = 0; i < count && end + parts[i].iov_len <= storage->mapped_bytes; i++) {
		memcpy(storage->mapping + end, parts[i].iov_base, parts[i].iov_len);
		end += parts[i].iov_len;
	}
	return end > offset ? (int64_t)(end - offset)
			    : lfb_posix_storage.write(arg, handle, parts, count, offset);
}

static int slow_sync(void *arg, void *handle)
{
	disk_wait();
	return lfb_posix_storage.sync(arg, handle);
}

bool slow_storage_open(struct slow_storage *storage, const struct config *config,
		       const struct data_file *data)
{
	*storage = (struct slow_storage){ .calls = lfb_posix_storage };
	storage->calls.read = slow_read;
	storage->calls.write = slow_write;
	storage->calls.sync = slow_sync;
	storage->calls.descriptor = NULL; /* Or io_uring would go around the latency. */
	if (!data->scratch || !data->bytes || config->direct)
		return true;

	void *mapping = mmap(NULL, data->bytes, PROT_WRITE, MAP_SHARED, data->fd, 0);
	if (mapping == MAP_FAILED)
		return fail("cannot map the scratch file: %s", strerror(errno));
	storage->mapping = mapping;
	storage->mapped_bytes = data->bytes;
	return true;
}

void slow_storage_close(struct slow_storage *storage)
{
	if (storage->mapping)
		munmap(storage->mapping, storage->mapped_bytes);
}
