/*
 * writeback.h - Writing dirty pages, for whatever cause.
 *
 * W1  WRITING bars new writers and eviction, so the image is stable, no change is
 *     lost, and the page's file stays open.
 * W2  No page is written before the log covers its LSN.
 * W3  A page that fails stays dirty and keeps its error until it is written.
 */
#ifndef LFB_IO_WRITEBACK_H
#define LFB_IO_WRITEBACK_H

#include "io/io.h"

#define LFB_WRITE_BATCH 64U

enum lfb_write_cause {
	LFB_WRITE_BY_WORKER,
	LFB_WRITE_BY_RECLAIMER,
	LFB_WRITE_BY_RING,
	LFB_WRITE_BY_CHECKPOINT
};

struct lfb_write {
	struct lfb_tag tag;
	struct lfb_inode *inode;
	uint32_t frame_no;
	int error;
	bool early; /* Its error is only that the host has yet to flush its log. */
};

/* How a batch's writes went, not counting the log's flush. */
struct lfb_write_pace {
	uint64_t sleeps; /* 0 if io_uring overlapped them. */
	bool direct;	 /* Of the first page's file. */
};

struct lfb_write_batch {
	enum lfb_write_cause cause;
	uint32_t count;
	uint32_t reserved;	     /* Of the pool's I/O allowance. */
	struct lfb_write_pace *pace; /* Filled in, if the caller sets it. */
	struct lfb_write pages[LFB_WRITE_BATCH];
};

static inline void lfb_write_begin(struct lfb_write_batch *batch, enum lfb_write_cause cause)
{
	batch->cause = cause;
	batch->count = batch->reserved = 0;
	batch->pace = NULL;
}

/*
 * Claims a frame last seen resident, dirty and not WRITING. A victim is marked
 * QUEUED too, so that a hit during its write shows. Returns 0, -EAGAIN if its word
 * has changed, or -ENOBUFS if the batch may hold no more. Only a reclaimer's first
 * page can be refused so: other causes have a caller waiting.
 */
int lfb_write_add(struct lfb_io_worker *worker, struct lfb_write_batch *batch, uint32_t frame_no,
		  uint64_t seen);

/*
 * Writes the pages, none of which may still be latched exclusively, and ends the
 * claims. Leaves them in file order, each with its error. Returns the last error.
 */
int lfb_write_back(struct lfb_io_worker *worker, struct lfb_write_batch *batch);

#endif
