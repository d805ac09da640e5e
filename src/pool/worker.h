/* worker.h - One thread's context. Others read only its counters and yielding_on. */
#ifndef LFB_POOL_WORKER_H
#define LFB_POOL_WORKER_H

#include <limits.h>

#include "io/queue.h"
#include "pool/counters.h"
#include "pool/pool.h"
#include "reclaim/bulk.h"
#include "reclaim/freelist.h"
#include "reclaim/sweep.h"

/* A worker's dealings with one partition. At 256 bytes, a hit finds it with one shift. */
struct lfb_share {
	alignas(CACHE_LINE) struct lfb_counters counters;
	struct lfb_sweep sweep;
	struct lfb_stash stash;
};

struct lfb_worker {
	lfb_pool *pool;
	int64_t pins[LFB_EXCLUSIVE + 1]; /* By latch. */
	/* The file id of a pin that may have been overtaken, or 0; see O4 in load.c. */
	_Atomic uint64_t yielding_on;
	unsigned serial;
	bool advises_kernel; /* Kernel read-ahead is switched off. */
	bool deserted;	     /* It was told to close, and still has an exclusive latch. */
	bool background;     /* It belongs to a thread of the pool's. */

	/* Where it allocates; see partition.c. */
	int node;
	unsigned home, allocations;
	struct lfb_partition *stint;
	uint32_t stint_left, stints;

	struct lfb_queue queue;
	lfb_stream *streams;
	char *staging_page; /* Room for one stamped copy, if the pool has that hook. */

	struct lfb_bulk_ring read_ring, write_ring;
	int write_error; /* The last in the write-back under way. */
	char error[PATH_MAX + 256];

	struct lfb_share shares[]; /* By partition. */
};

/* lfb_worker_open() for a thread that runs while the pool closes. */
int lfb_worker_open_background(lfb_pool *pool, lfb_worker **out);

#endif
