/* stage.c - The storage, and opening and closing the pool. */
#include "replay/stage.h"

#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "kit/memory.h"
#include "kit/policy.h"

#define FILE_NAME "trace"

static int open_nothing(void *arg, const char *path, unsigned flags, size_t page_size,
			lfb_storage_file *out)
{
	const struct stage *stage = arg;

	/* A spare is new and empty, so that a pool that wrote twice cleans in the same batches. */
	if (strcmp(path, FILE_NAME) != 0) {
		*out = (lfb_storage_file){ .handle = arg, .id.device = 1 };
		return flags & LFB_CREATE ? 0 : -ENOENT;
	}
	*out = (lfb_storage_file){ .handle = arg,
				   .id.inode = stage->file_number,
				   .size_bytes = stage->file_pages * page_size };
	return 0;
}

static void close_nothing(void *arg, void *handle)
{
	(void)arg, (void)handle;
}

static int64_t write_nothing(void *arg, void *handle, const struct iovec *parts, int count,
			     uint64_t offset)
{
	int64_t bytes = 0;

	(void)arg, (void)handle, (void)offset;
	for (int i = 0; i < count; i++)
		bytes += (int64_t)parts[i].iov_len;
	return bytes;
}

static int64_t read_nothing(void *arg, void *handle, const struct iovec *parts, int count,
			    uint64_t offset, lfb_advice advice)
{
	(void)advice;
	return write_nothing(arg, handle, parts, count, offset);
}

static int resize_nothing(void *arg, void *handle, uint64_t old_bytes, uint64_t new_bytes)
{
	(void)arg, (void)handle, (void)old_bytes, (void)new_bytes;
	return 0;
}

static int sync_nothing(void *arg, void *handle)
{
	(void)arg, (void)handle;
	return 0;
}

static const lfb_storage null_storage = {
	.open = open_nothing,
	.close = close_nothing,
	.read = read_nothing,
	.write = write_nothing,
	.resize = resize_nothing,
	.sync = sync_nothing,
};

size_t stage_bytes(uint64_t pages, size_t page_size)
{
	size_t bytes;

	return __builtin_mul_overflow(pages, page_size, &bytes) ? SIZE_MAX : bytes;
}

void stage_open(struct stage *stage, const struct play_setup *setup, lfb_pool_options options)
{
	char error[256];

	options.size_bytes = stage_bytes(setup->pool_pages, options.page_size);
	options.max_size_bytes = stage_bytes(setup->max_pages, options.page_size);
	options.policy = setup->policy;
	options.partitions = setup->partitions;
	options.no_background_threads = !setup->reclaimers;
	options.prefer_clean = setup->prefer_clean;
	options.no_io_uring = true;
	options.storage = &null_storage;
	options.storage_arg = stage;
	options.error = error;
	options.error_size = sizeof(error);
	policy_resolve(&options);
	if (lfb_pool_open(&options, &stage->pool) < 0)
		errx(EXIT_FAILURE, "cannot open a pool of %" PRIu64 " pages: %s", setup->pool_pages,
		     error);
}

struct play_result stage_close(struct stage *stage)
{
	struct play_result result = { 0 };
	lfb_worker *worker = stage_worker(stage);
	lfb_resident_page page;
	lfb_stats stats;

	lfb_pool_stats(stage->pool, &stats);
	result.misses = stats.misses;
	result.writes = stats.writes_by_worker + stats.writes_by_reclaimer + stats.writes_by_ring +
			stats.writes_by_checkpoint;
	result.log_flushes = stats.log_flushes;
	for (size_t cursor = 0; lfb_next_resident(stage->pool, &cursor, &page);)
		result.dirty_at_end += page.dirty;
	lfb_log_durable(stage->pool, UINT64_MAX);
	stage_check(worker, lfb_pool_close(stage->pool));
	return result;
}

lfb_worker *stage_worker(const struct stage *stage)
{
	lfb_worker *worker = NULL;

	lfb_worker_open(stage->pool, &worker);
	return must(worker);
}

lfb_file *stage_file(struct stage *stage, lfb_worker *worker, uint64_t number, uint64_t pages,
		     unsigned flags)
{
	lfb_file *file;

	stage->file_number = number;
	stage->file_pages = pages;
	stage_check(worker, lfb_file_open(worker, FILE_NAME, flags, &file));
	return file;
}

void stage_check(const lfb_worker *worker, int result)
{
	if (result < 0)
		errx(EXIT_FAILURE, "%s%s", lfb_last_error(worker),
		     result == -ENOBUFS ? "; the trace holds more pins at once than that" : "");
}
