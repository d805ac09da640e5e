/*
 * writers.h - Threads that write a partition's dirty victims, when each write sleeps.
 *
 * A reclaimer that waits out one write after another cleans no faster than one worker
 * dirties. So it then leaves its dirty victims in a backlog, for as many writers as it
 * takes. The backlog's entries are hints like the freelist's (L1 to L3), and no frame is
 * claimed until its write begins.
 */
#ifndef LFB_RECLAIM_WRITERS_H
#define LFB_RECLAIM_WRITERS_H

#include <pthread.h>

#include "lfbuf.h"
#include "reclaim/ring.h"

#define LFB_MAX_WRITERS 256U

struct lfb_freelist;
struct lfb_write_batch;

struct lfb_writer {
	struct lfb_freelist *list;
	lfb_worker *worker;
	pthread_t thread;
	clockid_t cpu_clock;
};

struct lfb_writers {
	struct lfb_ring backlog;
	/* The futex that idle writers sleep on. Raised after each push, and to stop them. */
	alignas(CACHE_LINE) _Atomic uint32_t calls;
	_Atomic bool stopping;
	/* Whether writes have been sleeping, and of which kind. Relaxed: any answer is safe. */
	_Atomic bool needed, for_direct;
	/* Only the reclaimer adds a writer. None leaves before the pool closes. */
	_Atomic uint32_t count;
	uint32_t most;
	struct lfb_writer *members;
};

/* Starts no thread. */
int lfb_writers_open(const lfb_pool *pool, struct lfb_freelist *list);
/* The reclaimer must have stopped. Copes with a failed open. */
void lfb_writers_close(struct lfb_writers *writers);
uint64_t lfb_writers_cpu_ns(const struct lfb_writers *writers);

/* The rest are the reclaimer's. */

/* Writes a batch itself, and learns whether writers are needed. Returns false on an error. */
bool lfb_writers_do_without(lfb_worker *worker, struct lfb_freelist *list,
			    struct lfb_write_batch *batch);
/* Leaves them victims that are marked QUEUED. */
void lfb_writers_call(struct lfb_writers *writers, const uint32_t *frames, uint32_t count);
/* Starts more of them, if it may and can. */
void lfb_writers_hire(lfb_pool *pool, struct lfb_freelist *list);

static inline bool lfb_writers_needed(const struct lfb_writers *writers)
{
	return load_relaxed(&writers->needed);
}

#endif
