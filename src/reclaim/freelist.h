/*
 * freelist.h - A partition's queue of victims, and the thread that fills it.
 *
 * L1  An entry is only a hint. Its frame keeps its page and can still be hit.
 * L2  Queueing sets QUEUED in the header, a hit clears it, and ownership comes from
 *     one CAS that requires it. So a stale, doubled or lost entry does no harm.
 * L3  The hand reaches every frame, so a frozen holder of entries strands nothing.
 */
#ifndef LFB_RECLAIM_FREELIST_H
#define LFB_RECLAIM_FREELIST_H

#include <ck_ec.h>
#include <pthread.h>

#include "reclaim/marks.h"
#include "reclaim/partition.h"
#include "reclaim/writers.h"

struct lfb_reclaimer {
	/* Workers set it to ask for a refill; it spares all but the first the wake-up. */
	alignas(CACHE_LINE) _Atomic bool demand;
	_Atomic bool stopping;
	struct ck_ec32 event;
	lfb_worker *worker; /* NULL if there is no thread. */
	pthread_t thread;
	clockid_t cpu_clock;
};

struct lfb_freelist {
	struct lfb_ring ring;
	struct lfb_marks marks;
	struct lfb_reclaimer reclaimer;
	struct lfb_writers writers;
	struct lfb_partition *partition;
};

/* Entries that a worker has popped and not yet used. */
#define LFB_STASH_SIZE 12
struct lfb_stash {
	uint32_t frames[LFB_STASH_SIZE];
	uint32_t next, count;
};

/* Sets QUEUED on a frame last seen resident. Relaxed: it hands over nothing (L2). */
static inline bool lfb_freelist_offer(struct lfb_frame *frame, uint64_t seen)
{
	return cas_relaxed(&frame->state, &seen, seen | STATE_QUEUED);
}

/* The entries that are in the list, or will be once writers have cleaned them. */
static inline uint32_t lfb_freelist_supply(const struct lfb_freelist *list)
{
	return lfb_ring_depth(&list->ring) + lfb_ring_depth(&list->writers.backlog);
}

void lfb_freelist_push(lfb_worker *worker, struct lfb_freelist *list, const uint32_t *frames,
		       uint32_t count);

/* Fills the list to its high mark, this many victims at a time. The reclaimer's alone. */
#define LFB_REFILL_BATCH 32
void lfb_freelist_refill(lfb_worker *worker, struct lfb_freelist *list);

int lfb_reclaimer_start(lfb_pool *pool, struct lfb_freelist *list);
void lfb_reclaimer_stop(struct lfb_reclaimer *reclaimer);
/* Lock-free. */
void lfb_reclaimer_wake(struct lfb_reclaimer *reclaimer);

#endif
