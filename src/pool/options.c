/* options.c - Defaults for a pool's options, and the reasons to refuse them. */
#include <stdarg.h>
#include <stdio.h>

#include "pool/pool.h"
#include "reclaim/writers.h"
#include "resize/resize.h"

#define DEFAULT_PAGE_SIZE 8192
#define DEFAULT_MAX_WRITERS 16
#define MIN_PAGE_SIZE 512
#define MAX_PAGE_SIZE ((size_t)1 << 20)
#define MAX_FRAMES LINK_TARGET

int lfb_options_fail(const lfb_pool_options *options, int error, const char *format, ...)
{
	va_list args;

	if (!options->error)
		return error;
	va_start(args, format);
	vsnprintf(options->error, options->error_size, format, args);
	va_end(args);
	return error;
}

static int check_sizes(const lfb_pool_options *options)
{
	size_t page_size = options->page_size, frames = options->size_bytes / page_size;

	if (page_size < MIN_PAGE_SIZE || page_size > MAX_PAGE_SIZE || (page_size & (page_size - 1)))
		return lfb_options_fail(options, -EINVAL,
					"page_size %zu is not a power of two from 512 B to 1 MiB",
					page_size);
	if (frames < LFB_LEAST_FRAMES)
		return lfb_options_fail(
			options, -EINVAL,
			"size_bytes %zu holds %zu pages of %zu bytes; a pool needs at least %d",
			options->size_bytes, frames, page_size, LFB_LEAST_FRAMES);
	if (frames > MAX_FRAMES)
		return lfb_options_fail(
			options, -ENOMEM,
			"size_bytes %zu is more memory than a pool can map: at most %zu pages",
			options->size_bytes, (size_t)MAX_FRAMES);
	if (options->max_size_bytes < options->size_bytes)
		return lfb_options_fail(options, -EINVAL,
					"max_size_bytes %zu is below size_bytes %zu",
					options->max_size_bytes, options->size_bytes);
	if (options->max_size_bytes / page_size > MAX_FRAMES)
		return lfb_options_fail(
			options, -ENOMEM,
			"max_size_bytes %zu is more memory than a pool can map: at most %zu pages",
			options->max_size_bytes, (size_t)MAX_FRAMES);

	uint32_t most = min_u32((uint32_t)frames / LFB_LEAST_PARTITION_FRAMES, LFB_MAX_PARTITIONS);
	if (options->partitions > most)
		return lfb_options_fail(
			options, -EINVAL,
			"%u partitions are too many: a pool of %zu pages can have %u",
			options->partitions, frames, most);
	if (options->max_writers > LFB_MAX_WRITERS)
		return lfb_options_fail(options, -EINVAL, "max_writers %u is above %u",
					options->max_writers, LFB_MAX_WRITERS);
	if (options->side_bytes > LFB_MOST_SIDE_BYTES)
		return lfb_options_fail(options, -EINVAL, "side_bytes %zu is above %u",
					options->side_bytes, LFB_MOST_SIDE_BYTES);
	if (options->low_mark > options->high_mark)
		return lfb_options_fail(options, -EINVAL, "low_mark %u is above high_mark %u",
					options->low_mark, options->high_mark);
	return 0;
}

static int check_storage(const lfb_pool_options *options)
{
	const lfb_storage *storage = options->storage;

	if (!storage->open || !storage->close || !storage->read || !storage->write ||
	    !storage->resize || !storage->sync)
		return lfb_options_fail(options, -EINVAL,
					"storage needs open, close, read, write, resize and sync");
	if (!storage->identify != !storage->remove)
		return lfb_options_fail(options, -EINVAL,
					"storage needs both identify and remove, or neither");
	return 0;
}

int lfb_options_settle(lfb_pool_options *options)
{
	if (!options->page_size)
		options->page_size = DEFAULT_PAGE_SIZE;
	if (!options->max_size_bytes)
		options->max_size_bytes = options->size_bytes;
	if (!options->max_writers)
		options->max_writers = DEFAULT_MAX_WRITERS;
	if (!options->storage)
		options->storage = &lfb_posix_storage;

	int error = check_sizes(options);
	if (!error)
		error = lfb_options_settle_policy(options);
	return error ? error : check_storage(options);
}
