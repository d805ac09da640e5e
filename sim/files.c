/*
 * files.c - Reads and writes are real, and cost what a copy from the kernel's cache would.
 *
 * The kernel has no locks here, and no disk: --disk-latency adds the sleep. Nor has it io_uring.
 */
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/uio.h>

#include "io/own_ring.h"
#include "io/uring.h"
#include "sim/caches.h"
#include "sim/scheduler.h"
#include "sim/wrap.h"

/* Only the first line of each part is modelled, as the one that a workload uses. */
static void charge(const struct iovec *parts, int count, enum access access, const void *code)
{
	size_t bytes = 0;

	for (int i = 0; i < count; i++) {
		caches_access(parts[i].iov_base, access, code);
		bytes += parts[i].iov_len;
	}
	sim_work(sim_machine.io_call_ns + sim_machine.io_kb_ns * (double)bytes / 1024);
}

WRAP(ssize_t, pread64, int descriptor, void *to, size_t bytes, off_t offset)
{
	charge(&(struct iovec){ to, bytes }, 1, WRITE, __builtin_return_address(0));
	return real_pread64(descriptor, to, bytes, offset);
}

WRAP(ssize_t, preadv64, int descriptor, const struct iovec *parts, int count, off_t offset)
{
	charge(parts, count, WRITE, __builtin_return_address(0));
	return real_preadv64(descriptor, parts, count, offset);
}

WRAP(ssize_t, pwritev64, int descriptor, const struct iovec *parts, int count, off_t offset)
{
	charge(parts, count, READ, __builtin_return_address(0));
	return real_pwritev64(descriptor, parts, count, offset);
}

WRAP(int, statx, int folder, const char *path, int flags, unsigned mask, struct statx *out)
{
	sim_work(sim_machine.system_call_ns);
	return real_statx(folder, path, flags, mask, out);
}

WRAP(int, fallocate64, int descriptor, int mode, off_t offset, off_t bytes)
{
	sim_work(sim_machine.io_call_ns);
	return real_fallocate64(descriptor, mode, offset, bytes);
}

/* A simulation's files need not outlive a crash. */
WRAP(int, fdatasync, int descriptor)
{
	(void)descriptor;
	sim_work(sim_machine.io_call_ns);
	return 0;
}

struct lfb_uring *lfb_uring_open(unsigned depth)
{
	(void)depth;
	return NULL;
}

struct lfb_own_ring *lfb_own_ring_open(unsigned depth, int bell)
{
	(void)depth, (void)bell;
	return NULL;
}

/* So these are never called. */

void lfb_own_ring_close(struct lfb_own_ring *self)
{
	(void)self;
	abort();
}

void lfb_own_ring_add(struct lfb_own_ring *self, int descriptor, struct lfb_request *request)
{
	(void)self, (void)descriptor, (void)request;
	abort();
}

struct lfb_request *lfb_own_ring_take(struct lfb_own_ring *self)
{
	(void)self;
	abort();
}

void lfb_own_ring_wait(struct lfb_own_ring *self, int limit_ms)
{
	(void)self, (void)limit_ms;
	abort();
}

void lfb_uring_close(struct lfb_uring *uring)
{
	(void)uring;
	abort();
}

bool lfb_uring_add(struct lfb_uring *uring, int descriptor, struct lfb_request *request)
{
	(void)uring, (void)descriptor, (void)request;
	abort();
}

struct lfb_request *lfb_uring_take(struct lfb_uring *uring, bool wait)
{
	(void)uring, (void)wait;
	abort();
}
