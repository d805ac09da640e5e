/* stored.c - Going on after short transfers. */
#include "spare/stored.h"

#include <string.h>

#include "storage/results.h"

int lfb_stored_read(const struct lfb_stored *file, uint64_t page_no, void *page)
{
	const lfb_pool_options *options = file->options;
	struct iovec part = { page, options->page_size }, *rest = &part;
	uint64_t offset = page_no * options->page_size;

	for (int count = 1; count && offset < file->size_bytes;) {
		int64_t moved = options->storage->read(options->storage_arg, file->handle, rest, 1,
						       offset, LFB_ADVICE_NORMAL);

		if (moved == -EINTR)
			continue;
		if (moved <= 0)
			return moved ? lfb_as_error((int)moved) : -EIO;
		lfb_parts_advance(&rest, &count, (size_t)moved);
		offset += (uint64_t)moved;
	}
	if (rest == &part)
		memset(part.iov_base, 0, part.iov_len);
	return 0;
}

int lfb_stored_write_many(const struct lfb_stored *file, uint64_t first_page, struct iovec *parts,
			  int count)
{
	const lfb_pool_options *options = file->options;

	for (uint64_t offset = first_page * options->page_size; count;) {
		int64_t moved = options->storage->write(options->storage_arg, file->handle, parts,
							count, offset);

		if (moved == -EINTR)
			continue;
		if (moved <= 0)
			return moved ? lfb_as_error((int)moved) : -EIO;
		lfb_parts_advance(&parts, &count, (size_t)moved);
		offset += (uint64_t)moved;
	}
	return 0;
}

int lfb_stored_write(const struct lfb_stored *file, uint64_t page_no, void *page)
{
	return lfb_stored_write_many(file, page_no,
				     &(struct iovec){ page, file->options->page_size }, 1);
}

int lfb_stored_sync(const struct lfb_stored *file)
{
	const lfb_pool_options *options = file->options;

	return lfb_as_error(options->storage->sync(options->storage_arg, file->handle));
}

int lfb_stored_empty(struct lfb_stored *file, uint64_t size_bytes)
{
	const lfb_pool_options *options = file->options;

	if (!size_bytes)
		return 0;
	int error = lfb_as_error(
		options->storage->resize(options->storage_arg, file->handle, size_bytes, 0));

	file->size_bytes = 0;
	return error ? error : lfb_stored_sync(file);
}

void lfb_stored_close(const struct lfb_stored *file)
{
	file->options->storage->close(file->options->storage_arg, file->handle);
}
