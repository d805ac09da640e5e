/* head_storage.c - The heads lie in one array, which is small enough for the CPU's caches. */
#include "engines/head_storage.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "engines/disk.h"
#include "kit/memory.h"
#include "kit/stop.h"

static int64_t transfer(const struct head_storage *storage, const struct iovec *parts, int count,
			uint64_t offset, bool writing)
{
	size_t page_size = storage->data->page_size;
	struct page_head *stored = &storage->heads[offset / page_size];
	uint64_t end = offset;

	disk_wait();
	for (int i = 0; i < count; i++) {
		for (size_t at = 0; at < parts[i].iov_len && end < storage->data->bytes;
		     at += page_size) {
			struct page_head *in_pool = (void *)((char *)parts[i].iov_base + at);

			if (writing)
				*stored++ = *in_pool;
			else
				*in_pool = *stored++;
			end += page_size;
		}
	}
	return (int64_t)(end - offset);
}

static int64_t read_heads(void *arg, void *handle, const struct iovec *parts, int count,
			  uint64_t offset, lfb_advice advice)
{
	(void)handle, (void)advice;
	return transfer(arg, parts, count, offset, false);
}

static int64_t write_heads(void *arg, void *handle, const struct iovec *parts, int count,
			   uint64_t offset)
{
	(void)handle;
	return transfer(arg, parts, count, offset, true);
}

/* Nothing reaches the file before the close. */
static int sync_heads(void *arg, void *handle)
{
	(void)arg, (void)handle;
	disk_wait();
	return 0;
}

static struct page_head *head_in_file(const struct head_storage *storage, uint64_t page_no)
{
	return (void *)(storage->mapping + page_no * storage->data->page_size);
}

bool head_storage_open(struct head_storage *storage, const struct data_file *data)
{
	void *mapping = mmap(NULL, data->bytes, PROT_READ | PROT_WRITE, MAP_SHARED, data->fd, 0);

	if (mapping == MAP_FAILED)
		return fail("cannot map the scratch file: %s", strerror(errno));
	*storage = (struct head_storage){ lfb_posix_storage, data, mapping,
					  must_calloc(data_pages(data), sizeof(struct page_head)) };
	storage->calls.read = read_heads;
	storage->calls.write = write_heads;
	storage->calls.sync = sync_heads;
	storage->calls.descriptor = NULL; /* Or io_uring would go to the file. */
	for (uint64_t i = 0; i < data_pages(data); i++)
		storage->heads[i] = *head_in_file(storage, i);
	return true;
}

void head_storage_close(struct head_storage *storage)
{
	if (!storage->mapping)
		return;
	for (uint64_t i = 0; i < data_pages(storage->data) && !stop_requested(); i++)
		if (memcmp(head_in_file(storage, i), &storage->heads[i],
			   sizeof(struct page_head)) != 0)
			*head_in_file(storage, i) = storage->heads[i];
	munmap(storage->mapping, storage->data->bytes);
	free(storage->heads);
}
