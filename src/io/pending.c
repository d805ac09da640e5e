/*
 * pending.c - Which way a request goes: from the kernel's cache, through io_uring, with others in
 * one call of the storage, or plainly.
 *
 * The first three are only a head start. Whatever they leave undone, for whatever reason,
 * lfb_request_run() does with plain calls, and only their errors count.
 */
#include "io/pending.h"

#include <fcntl.h>

#include "io/gather.h"
#include "io/uring.h"

/* A host that copies the default storage and has transfers of its own has not agreed to a bypass.
 */
bool lfb_pending_may_bypass(const lfb_pool_options *options, bool is_write)
{
	const lfb_storage *storage = options->storage;

	if (options->no_io_uring)
		return false;
	if (storage->descriptor != lfb_posix_storage.descriptor)
		return storage->descriptor != NULL;
	return !storage->transfer && (is_write ? storage->write == lfb_posix_storage.write
					       : storage->read == lfb_posix_storage.read);
}

void lfb_pending_open(struct lfb_io_worker *worker)
{
	const lfb_pool_options *options = worker->shared->options;

	if (worker->tried_uring)
		return;
	worker->tried_uring = true;
	if (lfb_pending_may_bypass(options, false) || lfb_pending_may_bypass(options, true))
		worker->uring = lfb_uring_open(LFB_MOST_PENDING);
}

bool lfb_pending_overlaps(const struct lfb_io_worker *worker, const struct lfb_inode *inode)
{
	const lfb_pool_options *options = worker->shared->options;

	return worker->uring && load_relaxed(&inode->direct) &&
	       options->storage->descriptor == lfb_posix_storage.descriptor &&
	       lfb_pending_may_bypass(options, true);
}

static void finish(struct lfb_io_worker *worker, struct lfb_request *request)
{
	lfb_request_run(request);
	worker->pending--;
	request->finished(worker, request);
}

static bool is_blank(const struct lfb_request *request)
{
	return !request->is_write &&
	       lfb_inode_blank_from(request->inode, lfb_request_offset(request));
}

int lfb_pending_descriptor(const struct lfb_request *request)
{
	const lfb_pool_options *options = request->inode->registry->options;

	/* A buffered write is a copy, which the kernel would only hand to a thread of its own. */
	if (!lfb_pending_may_bypass(options, request->is_write) || is_blank(request) ||
	    (request->is_write && !load_relaxed(&request->inode->direct)))
		return -1;
	return options->storage->descriptor(options->storage_arg,
					    atomic_load(&request->inode->handle), request->advice);
}

/* Copying what the kernel has cached costs less than waking the ring's thread to do it. */
static void read_cached(int descriptor, struct lfb_request *request)
{
	off_t offset = (off_t)lfb_request_offset(request);
	ssize_t moved =
		preadv2(descriptor, request->parts, request->part_count, offset, RWF_NOWAIT);

	/* tmpfs refuses the flag, though it is all cache. Only files in memory have seals. */
	if (moved < 0 && errno == EOPNOTSUPP && fcntl(descriptor, F_GET_SEALS) >= 0)
		moved = preadv(descriptor, request->parts, request->part_count, offset);
	if (moved > 0)
		lfb_request_advance(request, (size_t)moved);
}

void lfb_pending_start(struct lfb_io_worker *worker, struct lfb_request *request)
{
	while (worker->pending == LFB_MOST_PENDING)
		lfb_pending_poll(worker, true);
	worker->pending++;

	int descriptor = worker->uring ? lfb_pending_descriptor(request) : -1;
	if (descriptor >= 0 && !request->is_write && !load_relaxed(&request->inode->direct))
		read_cached(descriptor, request);
	if (descriptor < 0 && worker->shared->options->storage->transfer && !is_blank(request))
		lfb_gather_add(worker, request);
	else if (descriptor < 0 || !request->part_count ||
		 !lfb_uring_add(worker->uring, descriptor, request))
		finish(worker, request);
}

static void finish_gathered(struct lfb_io_worker *worker, const struct lfb_request *first)
{
	struct lfb_request *request = lfb_gather_transfer(worker, first), *next;

	for (; request; request = next) {
		next = request->next;
		finish(worker, request);
	}
}

static void poll_ring(struct lfb_io_worker *worker, bool wait)
{
	for (; worker->pending && worker->uring; wait = false) {
		struct lfb_request *request = lfb_uring_take(worker->uring, wait);

		if (!request)
			return;
		finish(worker, request);
	}
}

void lfb_pending_poll(struct lfb_io_worker *worker, bool wait)
{
	struct lfb_request *first = lfb_gather_find(worker, NULL);

	/* One who waits may hold frames for a write in the ring, and so must make no other's read.
	 */
	if (wait && first && !first->is_write && worker->pending > lfb_gather_count(worker))
		first = NULL;
	if (first)
		finish_gathered(worker, first);
	poll_ring(worker, wait && !first);
}

void lfb_pending_poll_for(struct lfb_io_worker *worker, const struct lfb_inode *inode, bool wait)
{
	struct lfb_request *first = wait ? lfb_gather_find(worker, inode) : NULL;

	if (first)
		finish_gathered(worker, first);
	poll_ring(worker, wait && !first);
}
