/*
 * queue.c - Which way a request goes: from the kernel's cache, through io_uring, or plainly.
 *
 * The first two are only a head start. Whatever they leave undone, for whatever reason,
 * lfb_request_run() does with plain calls, and only their errors count.
 */
#include "io/queue.h"

#include <fcntl.h>

#include "io/uring.h"
#include "pool/worker.h"

/* A host that copies the default storage and replaces a transfer has not agreed to a bypass. */
static bool may_bypass(const lfb_storage *storage, bool is_write)
{
	if (storage->descriptor != lfb_posix_storage.descriptor)
		return storage->descriptor != NULL;
	return is_write ? storage->write == lfb_posix_storage.write
			: storage->read == lfb_posix_storage.read;
}

void lfb_queue_open(lfb_worker *worker)
{
	const lfb_pool_options *options = &worker->pool->options;
	struct lfb_queue *queue = &worker->queue;

	if (queue->tried || options->no_io_uring)
		return;
	queue->tried = true;
	if (may_bypass(options->storage, false) || may_bypass(options->storage, true))
		queue->uring = lfb_uring_open(LFB_QUEUE_DEPTH);
}

void lfb_queue_close(struct lfb_queue *queue)
{
	assert(queue->in_flight == 0);
	if (queue->uring)
		lfb_uring_close(queue->uring);
}

static void finish(lfb_worker *worker, struct lfb_request *request)
{
	lfb_request_run(worker->pool, request);
	worker->queue.in_flight--;
	request->finished(worker, request);
}

/* -1 if the request should go through the storage's plain calls. */
static int descriptor_for(const lfb_worker *worker, const struct lfb_request *request)
{
	const lfb_pool_options *options = &worker->pool->options;

	/* A buffered write is a copy, which the kernel would only hand to a thread of its own. */
	if (!worker->queue.uring || !may_bypass(options->storage, request->is_write) ||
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

void lfb_queue_start(lfb_worker *worker, struct lfb_request *request)
{
	struct lfb_queue *queue = &worker->queue;

	while (queue->in_flight == LFB_QUEUE_DEPTH)
		lfb_queue_poll(worker, true);
	queue->in_flight++;

	int descriptor = descriptor_for(worker, request);
	if (descriptor >= 0 && !request->is_write && !load_relaxed(&request->inode->direct))
		read_cached(descriptor, request);
	if (descriptor < 0 || !request->part_count ||
	    !lfb_uring_add(queue->uring, descriptor, request))
		finish(worker, request);
}

void lfb_queue_poll(lfb_worker *worker, bool wait)
{
	struct lfb_queue *queue = &worker->queue;

	for (; queue->in_flight; wait = false) {
		struct lfb_request *request = lfb_uring_take(queue->uring, wait);

		if (!request)
			return;
		finish(worker, request);
	}
}

void lfb_queue_drain(lfb_worker *worker)
{
	while (worker->queue.in_flight)
		lfb_queue_poll(worker, true);
}
