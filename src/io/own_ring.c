/* own_ring.c - Submitting, reaping and sleeping, all on one thread. */
#include "io/own_ring.h"

#include <liburing.h>
#include <poll.h>
#include <sys/syscall.h>

#include "io/uring.h"
#include "sys/bell.h"
#include "sys/memory.h"

struct lfb_own_ring {
	struct io_uring ring;
	int bell;
};

struct lfb_own_ring *lfb_own_ring_open(unsigned depth, int bell)
{
	struct lfb_own_ring *self = lfb_alloc(sizeof(*self));

	if (self && lfb_uring_set_up(&self->ring, depth) == 0) {
		self->bell = bell;
		if (io_uring_register_eventfd(&self->ring, bell) == 0)
			return self;
		lfb_uring_tear_down(&self->ring);
	}
	lfb_free(self);
	return NULL;
}

void lfb_own_ring_close(struct lfb_own_ring *self)
{
	lfb_uring_tear_down(&self->ring);
	lfb_free(self);
}

void lfb_own_ring_add(struct lfb_own_ring *self, int descriptor, struct lfb_request *request)
{
	struct io_uring_sqe *entry = io_uring_get_sqe(&self->ring);

	assert(entry);
	io_uring_prep_readv(entry, descriptor, request->parts, (unsigned)request->part_count,
			    lfb_request_offset(request));
	io_uring_sqe_set_data(entry, request);
}

/* Returns NULL once the kernel has every entry, or else the newest, which is withdrawn. */
static struct lfb_request *submit(struct lfb_own_ring *self)
{
	struct io_uring_sq *queue = &self->ring.sq;
	unsigned left;

	/* The kernel reads the queue only within our own system call, which orders all of this. */
	while ((left = queue->sqe_tail - *queue->khead)) {
		*queue->ktail = queue->sqe_tail;
		if (syscall(SYS_io_uring_enter, self->ring.ring_fd, left, 0, 0, NULL, 0UL) <= 0)
			return lfb_uring_withdraw(&self->ring);
	}
	return NULL;
}

struct lfb_request *lfb_own_ring_take(struct lfb_own_ring *self)
{
	struct lfb_request *request = submit(self);
	struct io_uring_cqe *completion;

	if (request || io_uring_peek_cqe(&self->ring, &completion))
		return request;
	request = io_uring_cqe_get_data(completion);
	if (completion->res > 0)
		lfb_request_advance(request, (size_t)completion->res);
	io_uring_cqe_seen(&self->ring, completion);
	return request;
}

void lfb_own_ring_wait(struct lfb_own_ring *self, int limit_ms)
{
	if (!limit_ms || poll(&(struct pollfd){ self->bell, .events = POLLIN }, 1, limit_ms) > 0)
		eventfd_read(self->bell, &(eventfd_t){ 0 });
}
