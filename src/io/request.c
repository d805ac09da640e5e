/*
 * request.c - Short transfers, interruptions and the end of the file.
 *
 * Every request ends here, even if io_uring began it, so both ways give one result.
 */
#include "io/request.h"

#include <string.h>

void lfb_request_advance(struct lfb_request *request, size_t bytes)
{
	request->moved += bytes;
	lfb_parts_advance(&request->parts, &request->part_count, bytes);
}

uint64_t lfb_request_offset(const struct lfb_request *request)
{
	return (request->first_page << request->inode->page_shift) + request->moved;
}

/* Only a partial last page ends so: the rest of it is zeros. */
static bool pad_last_page(struct lfb_request *request, uint64_t size_bytes)
{
	if (lfb_request_offset(request) < size_bytes || request->part_count > 1 ||
	    request->parts->iov_len >> request->inode->page_shift)
		return false;
	memset(request->parts->iov_base, 0, request->parts->iov_len);
	lfb_request_advance(request, request->parts->iov_len);
	return true;
}

static void fill_with_zeros(struct lfb_request *request)
{
	while (request->part_count) {
		memset(request->parts->iov_base, 0, request->parts->iov_len);
		lfb_request_advance(request, request->parts->iov_len);
	}
}

/* However a page's part has been used up, it still ends where its page does. */
static void meet_mended_pages(const struct lfb_request *request, struct lfb_mended *mended)
{
	size_t page_size = (size_t)1 << request->inode->page_shift;
	size_t count = request->moved / page_size;
	const struct iovec *parts = request->parts - count;

	if (request->is_write)
		lfb_mended_forget(mended, request->first_page, request->first_page + count);
	for (size_t i = 0; i < count; i++) {
		const void *image = lfb_mended_find(mended, request->first_page + i);

		if (image)
			memcpy((char *)parts[i].iov_base + parts[i].iov_len - page_size, image,
			       page_size);
	}
}

static void note_written(struct lfb_inode *inode, uint64_t written_to)
{
	uint64_t seen = load_relaxed(&inode->written_bytes);

	while (seen < written_to && !cas_relaxed(&inode->written_bytes, &seen, written_to))
		;
}

static int64_t transfer_once(const lfb_pool_options *options, const struct lfb_request *request)
{
	void *handle =
		load_acquire(&request->inode->handle); /* Pairs with the exchange in lifecycle.c. */
	const lfb_storage *storage = options->storage;

	if (request->is_write)
		return storage->write(options->storage_arg, handle, request->parts,
				      request->part_count, lfb_request_offset(request));
	return storage->read(options->storage_arg, handle, request->parts, request->part_count,
			     lfb_request_offset(request), request->advice);
}

void lfb_request_run(struct lfb_request *request)
{
	uint64_t size_bytes = load_relaxed(&request->inode->size_bytes);

	if (!request->is_write && lfb_inode_blank_from(request->inode, lfb_request_offset(request)))
		fill_with_zeros(request);
	while (request->part_count && (request->is_write || !pad_last_page(request, size_bytes))) {
		int64_t result = transfer_once(request->inode->registry->options, request);

		if (result > 0) {
			lfb_request_advance(request, (size_t)result);
		} else if (result != -EINTR) {
			request->error = result ? lfb_as_error((int)result) : -EIO;
			request->cause = result || request->is_write ? NULL : LFB_WAS_CUT;
			break;
		}
	}
	if (unlikely(lfb_inode_mended(request->inode)))
		meet_mended_pages(request, lfb_inode_mended(request->inode));
	if (request->is_write && lfb_inode_temporary(request->inode)) {
		note_written(request->inode, lfb_request_offset(request));
	} else if (request->is_write) {
		lfb_inode_round_up(request->inode,
				   lfb_request_offset(request) &
					   UINT64_MAX << request->inode->page_shift);
	} else if (unlikely(lfb_inode_loss(request->inode))) { /* S2 */
		request->moved = 0;
		request->error = -EIO;
		request->cause = lfb_inode_loss(request->inode);
	}
}
