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
	for (; request->part_count && bytes >= request->parts->iov_len; request->part_count--)
		bytes -= request->parts++->iov_len;
	if (request->part_count) {
		request->parts->iov_base = (char *)request->parts->iov_base + bytes;
		request->parts->iov_len -= bytes;
	}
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

/* Writing a partial last page has made it whole. The page count stays as it was. */
static void round_up_size(struct lfb_inode *inode, uint64_t written_to)
{
	uint64_t size_bytes = load_relaxed(&inode->size_bytes);

	/* The frame's claim orders this before the page's next read. */
	if (size_bytes < written_to)
		cas_relaxed(&inode->size_bytes, &size_bytes, written_to);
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
	if (request->is_write) {
		round_up_size(request->inode, lfb_request_offset(request) &
						      UINT64_MAX << request->inode->page_shift);
	} else if (unlikely(lfb_inode_loss(request->inode))) { /* S2 */
		request->moved = 0;
		request->error = -EIO;
		request->cause = lfb_inode_loss(request->inode);
	}
}
