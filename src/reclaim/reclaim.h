/* reclaim.h - Getting a frame for a new page, and the seam for where victims come from. */
#ifndef LFB_RECLAIM_RECLAIM_H
#define LFB_RECLAIM_RECLAIM_H

#include "freelist/freelist.h"
#include "io/io.h"
#include "reclaim/passed.h"
#include "reclaim/ring.h"
#include "residence/residence.h"

struct lfb_reclaim {
	struct lfb_residence *residence;
	struct lfb_io *io;
	const struct lfb_source *source;
	void *state;		  /* The source's own. */
	_Atomic uint32_t callers; /* How many workers the host has. Only advice. */
	_Atomic uint32_t next_stray;
};

/* A worker's search for victims in one partition. */
struct lfb_search {
	struct lfb_sweep sweep;
	struct lfb_popped popped;
};

struct lfb_reclaim_worker {
	struct lfb_reclaim *shared;
	struct lfb_residence_worker *residence;
	struct lfb_io_worker *io;
	const struct lfb_frames *frames;
	struct lfb_counters *counts;
	struct lfb_search *searches; /* By partition. */

	/* The partition that its evictions fall in for now; see balance.c. */
	unsigned chosen;
	uint32_t evictions_left, choices;
	bool is_deputy;	       /* It fills a freelist, but starts no thread. */
	uint64_t missing_file; /* The id of the one that it wants a frame for. */
	bool takes_risks;      /* It will write to a file that seems to hang, for want of any other
				  frame. */
	struct lfb_passed *passed; /* If set, a sweep lists dirty victims here, and writes none. */
	uint32_t fitted_to;	   /* The pool's size when its rings and sweeps were sized. */
	uint64_t strays_due;	   /* See strays.c. */
	struct lfb_ring read_ring, write_ring;
};

/*
 * A source sits between the empty frames and the last resort (allocate.c). The library has one;
 * the benchmark puts historical designs behind the same seam.
 */
struct lfb_source {
	/*
	 * Evicts a page and returns its CLAIMED frame, or LFB_NO_FRAME after a full
	 * search. Counts freelist_allocs or buffers_backend_clocksweep.
	 */
	uint32_t (*take)(struct lfb_reclaim_worker *worker);

	/* The rest may be NULL. open() sets reclaim->state; close() follows even its failure. */
	int (*open)(struct lfb_reclaim *reclaim);
	void (*close)(struct lfb_reclaim *reclaim);
	/* A checkpoint has just written this frame's page. */
	void (*cleaned)(struct lfb_reclaim_worker *worker, uint32_t frame_no);
	/* Adds one partition's freelist levels and reclaimer CPU time to @stats. */
	void (*describe)(struct lfb_reclaim *reclaim, unsigned partition, lfb_stats *stats);
	/* The partitions' runs have changed. */
	void (*resized)(struct lfb_reclaim_worker *worker);
};

/* A lock-free freelist and a reclaimer for each partition. */
extern const struct lfb_source lfb_partitioned_source;

/* These open and close the two lower parts too, and take zeroed memory. */
int lfb_reclaim_worker_open(struct lfb_reclaim_worker *worker, struct lfb_reclaim *shared,
			    struct lfb_residence_worker *residence, struct lfb_io_worker *io,
			    struct lfb_error *error);
void lfb_reclaim_worker_close(struct lfb_reclaim_worker *worker);
/* Sizes its rings and sweeps again, if the pool's size has changed. */
void lfb_reclaim_worker_fit(struct lfb_reclaim_worker *worker);

/*
 * Returns a CLAIMED frame for a page of @file_id: from @ring if given, else an empty one, else the
 * source's victim. It may write that victim, but waits for no other thread's frames;
 * LFB_NO_FRAME if none of them has one.
 */
uint32_t lfb_allocate_if_easy(struct lfb_reclaim_worker *worker, uint64_t file_id,
			      struct lfb_ring *ring);

/*
 * Likewise, but then takes any frame at all, and waits for those under I/O. It joins @ring.
 * Returns 0, -ENOBUFS, or the error of a page that cannot be written. The worker's
 * last error then names such a page if it tried one, and is empty if not.
 */
int lfb_allocate(struct lfb_reclaim_worker *worker, uint64_t file_id, struct lfb_ring *ring,
		 uint32_t *frame_no);

/* Evicts a stray's page and returns its frame, if one is due; or LFB_NO_FRAME. */
uint32_t lfb_strays_take(struct lfb_reclaim_worker *worker);

/* The partition where the worker's next eviction should fall. */
unsigned lfb_balance_choose(struct lfb_reclaim_worker *worker);

#endif
