/*
 * writers.h - Threads that write a partition's dirty victims, when each write sleeps.
 *
 * A reclaimer that waits out one write after another cleans no faster than one worker
 * dirties. So it then leaves its dirty victims in a backlog, for as many writers as it
 * takes. So it does if pages are written twice, since each batch then waits for a sync.
 * The backlog's entries are hints like the freelist's (L1 to L3), and no frame is
 * claimed until its write begins.
 */
#ifndef LFB_RECLAIM_WRITERS_H
#define LFB_RECLAIM_WRITERS_H

#include "io/writeback.h"
#include "reclaim/background.h"
#include "sys/backoff.h"

#define LFB_MAX_WRITERS 256U

struct lfb_writers {
	struct lfb_queue backlog;
	alignas(CACHE_LINE) struct lfb_event calls; /* After each push, and to stop them. */
	_Atomic bool stopping;
	/* Whether writes have been sleeping, and of which kind. Relaxed: any answer is safe. */
	_Atomic bool needed, for_direct;
	_Atomic bool in_batches; /* The pages are written twice, so one writer takes many. */
	/* Only the reclaimer adds a writer. None leaves before the pool closes. */
	_Atomic uint32_t count;
	uint32_t most;
	struct lfb_backoff hiring;
	struct lfb_background **members;
	struct lfb_freelist *list;
};

/* Starts no thread. */
int lfb_writers_open(struct lfb_writers *writers, struct lfb_freelist *list, uint32_t most,
		     uint32_t frame_count);
/* The reclaimer must have stopped. Copes with a failed open. */
void lfb_writers_close(struct lfb_writers *writers);
uint64_t lfb_writers_cpu_ns(const struct lfb_writers *writers);

/* The rest are the reclaimer's. */

/* Writes a batch itself. Returns false on an error. */
bool lfb_writers_do_without(struct lfb_reclaim_worker *worker, struct lfb_writers *writers,
			    struct lfb_write_batch *batch);
/* Learns from how such batches went whether writers are needed. */
void lfb_writers_consider(struct lfb_reclaim *reclaim, struct lfb_writers *writers,
			  const struct lfb_write_pace *pace);
/* Leaves them victims that are marked QUEUED. */
void lfb_writers_call(struct lfb_writers *writers, struct lfb_counters *counts,
		      const uint32_t *frames, uint32_t count);
/* Starts more of them, if it may and can. */
void lfb_writers_hire(struct lfb_reclaim *reclaim, struct lfb_writers *writers);

static inline bool lfb_writers_needed(const struct lfb_writers *writers)
{
	return load_relaxed(&writers->needed);
}

#endif
