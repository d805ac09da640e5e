/* gather.c - One call has one file's reads, or its writes, so that none waits on another file (W4).
 */
#include "io/gather.h"

void lfb_gather_add(struct lfb_io_worker *worker, struct lfb_request *request)
{
	struct lfb_request **link = &worker->gathered;

	/* Others may be waiting for a write, and so those come first. */
	while (*link && (!request->is_write || (*link)->is_write))
		link = &(*link)->next;
	request->next = *link;
	*link = request;
}

uint32_t lfb_gather_count(const struct lfb_io_worker *worker)
{
	uint32_t count = 0;

	for (const struct lfb_request *each = worker->gathered; each; each = each->next)
		count++;
	return count;
}

struct lfb_request *lfb_gather_find(const struct lfb_io_worker *worker,
				    const struct lfb_inode *inode)
{
	struct lfb_request *request = worker->gathered;

	while (request && inode && request->inode != inode)
		request = request->next;
	return request;
}

static struct lfb_request *take_alike(struct lfb_io_worker *worker, const struct lfb_request *first)
{
	struct lfb_request *taken = NULL, **end = &taken, **link = &worker->gathered;

	for (uint32_t count = 0; *link && count < LFB_MOST_GATHERED;) {
		struct lfb_request *request = *link;

		if (request->inode != first->inode || request->is_write != first->is_write) {
			link = &request->next;
			continue;
		}
		*link = request->next;
		*end = request;
		end = &request->next;
		count++;
	}
	*end = NULL;
	return taken;
}

struct lfb_request *lfb_gather_transfer(struct lfb_io_worker *worker,
					const struct lfb_request *first)
{
	const lfb_pool_options *options = worker->shared->options;
	struct lfb_request *taken = take_alike(worker, first), *each;
	lfb_transfer transfers[LFB_MOST_GATHERED];
	size_t count = 0;

	for (each = taken; each; each = each->next)
		transfers[count++] = (lfb_transfer){ each->parts, each->part_count,
						     lfb_request_offset(each), .moved = 0 };
	if (count < 2)
		return taken;
	/* Acquire pairs with the exchange in lifecycle.c. */
	options->storage->transfer(options->storage_arg, load_acquire(&first->inode->handle),
				   first->is_write, transfers, count, first->advice);
	count = 0;
	for (each = taken; each; each = each->next) {
		size_t moved = transfers[count++].moved;

		/* More than was asked is a negative errno, most likely. */
		if (moved <= (size_t)each->part_count << each->inode->page_shift)
			lfb_request_advance(each, moved);
	}
	return taken;
}
