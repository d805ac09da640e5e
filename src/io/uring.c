/*
 * uring.c - A ring, and the thread that submits to it.
 *
 * The kernel wakes a request's submitter, as if by a signal, to complete it. It does the same
 * to a ring's creator and all its submitters some time after the ring is closed. Either makes
 * epoll_wait() and its like fail with EINTR. IORING_SETUP_DEFER_TASKRUN prevents only the first,
 * and ties the ring to one thread, which a worker may leave.
 *
 * So a thread of ours, the submitter, makes those two system calls and does nothing else. The
 * worker fills the entries, and waits for completions and reaps them; that leaves no trace.
 */
#include "io/uring.h"

#include <liburing.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "sys/backoff.h"
#include "sys/descriptor.h"
#include "sys/memory.h"

#define NAP_NS 100000
#define SETUP_TRIES 3

struct lfb_uring {
	struct io_uring ring;
	pthread_t submitter;
	unsigned depth;

	/* The worker's. Positions in the submission queue: reaped <= offered <= sq.sqe_tail. */
	unsigned reaped, offered;
	bool refused;		    /* The kernel takes no more submissions. */
	struct lfb_backoff backoff; /* From requests that it takes and then has no thread for. */

	struct lfb_event calls, answers; /* The worker's, and the submitter's. */
	/* Set by the submitter, which then leaves the ring alone until the worker clears it. */
	_Atomic int error;
	atomic_bool stopping;
};

/* The position up to which the kernel has taken entries. Pairs with its release of the head. */
static unsigned accepted(const struct lfb_uring *uring)
{
	return io_uring_smp_load_acquire(uring->ring.sq.khead);
}

/*
 * A new ring may get an old one's address. liburing maps them by raw system calls, so this shows a
 * race detector the order that the kernel gives them.
 */
static _Atomic unsigned rings_gone;

void lfb_uring_tear_down(struct io_uring *ring)
{
	atomic_fetch_add(&rings_gone, 1); /* Pairs with lfb_uring_set_up(). */
	io_uring_queue_exit(ring);
}

int lfb_uring_set_up(struct io_uring *ring, unsigned depth)
{
	for (int tries = 0; tries < SETUP_TRIES; tries++) {
		lfb_plug_standard(true);
		int error = io_uring_queue_init(depth, ring, 0);

		lfb_unplug_standard();
		if (error)
			return error;
		(void)atomic_load(&rings_gone);
		/* Otherwise the host has just closed a standard descriptor. */
		if (ring->ring_fd > STDERR_FILENO && io_uring_ring_dontfork(ring) == 0) {
			/* An older liburing leaves this to io_uring_submit(). */
			for (unsigned i = 0; ring->sq.array && i < depth; i++)
				ring->sq.array[i] = i;
			return 0;
		}
		lfb_uring_tear_down(ring);
	}
	return -EAGAIN;
}

/* False if there was nothing to submit. */
static bool submit(struct lfb_uring *uring)
{
	if (atomic_load(&uring->error))
		return false;
	/* Pairs with the release in offer(). */
	unsigned count = io_uring_smp_load_acquire(uring->ring.sq.ktail) - accepted(uring);
	if (!count)
		return false;
	long taken = syscall(SYS_io_uring_enter, uring->ring.ring_fd, count, 0, 0, NULL, 0UL);
	if (taken <= 0)
		atomic_store(&uring->error, taken ? -errno : -EAGAIN);
	lfb_event_signal(&uring->answers, 1);
	return true;
}

static void *run_submitter(void *arg)
{
	struct lfb_uring *uring = arg;
	int error = lfb_uring_set_up(&uring->ring, uring->depth);

	atomic_store(&uring->error, error);
	lfb_event_signal(&uring->answers, 1);
	while (!error) {
		uint32_t calls = lfb_event_read(&uring->calls);

		if (atomic_load(&uring->stopping))
			break;
		if (!submit(uring))
			lfb_event_wait(&uring->calls, calls);
	}
	return NULL;
}

struct lfb_uring *lfb_uring_open(unsigned depth)
{
	struct lfb_uring *uring = lfb_alloc(sizeof(*uring));

	if (!uring)
		return NULL;
	uring->depth = depth;
	if (lfb_thread_start(&uring->submitter, "lfb-submit", run_submitter, uring) == 0) {
		while (!lfb_event_read(&uring->answers))
			lfb_event_wait(&uring->answers, 0);
		if (!atomic_load(&uring->error))
			return uring;
		pthread_join(uring->submitter, NULL);
	}
	lfb_free(uring);
	return NULL;
}

void lfb_uring_close(struct lfb_uring *uring)
{
	atomic_store(&uring->stopping, true);
	lfb_event_signal(&uring->calls, 1);
	pthread_join(uring->submitter, NULL);
	lfb_uring_tear_down(&uring->ring);
	lfb_free(uring);
}

bool lfb_uring_add(struct lfb_uring *uring, int descriptor, struct lfb_request *request)
{
	struct io_uring_sqe *entry = uring->refused || !lfb_backoff_tries(&uring->backoff)
					     ? NULL
					     : io_uring_get_sqe(&uring->ring);

	if (!entry)
		return false;
	io_uring_prep_rw(request->is_write ? IORING_OP_WRITEV : IORING_OP_READV, entry, descriptor,
			 request->parts, (unsigned)request->part_count,
			 lfb_request_offset(request));
	io_uring_sqe_set_data(entry, request);
	return true;
}

static void offer(struct lfb_uring *uring)
{
	uring->offered = uring->ring.sq.sqe_tail;
	/* Pairs with the acquires in submit() and in the kernel, which then reads the entries. */
	io_uring_smp_store_release(uring->ring.sq.ktail, uring->offered);
}

struct lfb_request *lfb_uring_withdraw(struct io_uring *ring)
{
	struct io_uring_sq *queue = &ring->sq;
	struct io_uring_cqe unsent = {
		.user_data = queue->sqes[--queue->sqe_tail & *queue->kring_mask].user_data
	};

	return io_uring_cqe_get_data(&unsent);
}

/* After a failed submission: what the kernel left, one by one, and then NULL. */
static struct lfb_request *recover(struct lfb_uring *uring)
{
	int error = atomic_load(&uring->error);

	if (!error)
		return NULL;
	uring->refused = error != -EAGAIN && error != -EBUSY && error != -EINTR;
	struct lfb_request *left = uring->ring.sq.sqe_tail != accepted(uring)
					   ? lfb_uring_withdraw(&uring->ring)
					   : NULL;

	if (uring->ring.sq.sqe_tail == accepted(uring)) {
		offer(uring);
		atomic_store(&uring->error, 0);
	}
	return left;
}

static struct lfb_request *reap(struct lfb_uring *uring)
{
	struct io_uring_cqe *completion;

	if (io_uring_peek_cqe(&uring->ring, &completion))
		return NULL;
	struct lfb_request *request = io_uring_cqe_get_data(completion);

	if (completion->res == -ECANCELED || completion->res == -EAGAIN)
		lfb_backoff_learn(&uring->backoff, false);
	else if (!uring->backoff.to_skip)
		lfb_backoff_learn(&uring->backoff, true);
	if (completion->res > 0)
		lfb_request_advance(request, (size_t)completion->res);
	io_uring_cqe_seen(&uring->ring, completion);
	uring->reaped++;
	return request;
}

static void await_news(struct lfb_uring *uring, uint32_t answers)
{
	struct io_uring_cqe *completion;

	/* No completion is sure to come until the kernel has taken something. Its head may lag. */
	if ((int)(accepted(uring) - uring->reaped) <= 0) {
		lfb_event_wait(&uring->answers, answers);
		return;
	}
	int result = io_uring_wait_cqe(&uring->ring, &completion);
	if (result < 0 && result != -EINTR)
		lfb_sleep(NAP_NS); /* The completion arrives even if waiting is refused. */
}

struct lfb_request *lfb_uring_take(struct lfb_uring *uring, bool wait)
{
	for (;;) {
		uint32_t answers = lfb_event_read(&uring->answers);
		struct lfb_request *request = recover(uring);
		unsigned added = uring->ring.sq.sqe_tail;

		if (request)
			return request;
		if (added != uring->offered) {
			/* With nothing to overlap, a plain call saves two wake-ups. */
			if (wait && added - uring->reaped == 1)
				return lfb_uring_withdraw(&uring->ring);
			offer(uring);
			lfb_event_signal(&uring->calls, 1);
		}
		request = reap(uring);
		if (request || !wait)
			return request;
		await_news(uring, answers);
	}
}
