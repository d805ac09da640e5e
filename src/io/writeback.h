/*
 * writeback.h - Writing dirty pages, for whatever cause.
 *
 * W1  WRITING bars new writers and eviction, so the image is stable, no change is
 *     lost, and the page's file stays open.
 * W2  No page is written before the log covers its LSN.
 * W3  A page that fails stays dirty and keeps its error until it is written.
 * W4  No page waits on another file's storage or hooks, and each is free once its own write
 *     returns. So a batch is of one file, unless io_uring takes all of it at once.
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
	bool reserved; /* It has a frame of the pool's I/O allowance. */
	bool untried;  /* Its error is not its own, and is not kept. */
	bool copied;   /* To its file's spare. */
};

/* How some batches' writes went, not counting the log's flush. */
struct lfb_write_pace {
	uint32_t pages;
	uint64_t sleeps;    /* None for those that io_uring overlapped. */
	bool direct, twice; /* Of the last batch. */
};

struct lfb_write_batch {
	enum lfb_write_cause cause;
	uint32_t count;
	bool mixed;		     /* It has pages of several files. */
	struct lfb_write_pace *pace; /* Added to, if the caller sets it. */
	uint64_t flush_to; /* The caller may name an LSN that its later batches will need. */
	struct lfb_write pages[LFB_WRITE_BATCH];
};

static inline void lfb_write_begin(struct lfb_write_batch *batch, enum lfb_write_cause cause)
{
	batch->cause = cause;
	batch->count = 0;
	batch->mixed = false;
	batch->pace = NULL;
	batch->flush_to = 0;
}

/*
 * Claims a frame last seen resident, dirty and not WRITING. A victim is marked
 * QUEUED too, so that a hit during its write shows. Returns 0, -EAGAIN if it has
 * lost a race, or -ENOBUFS if the batch may not hold it. Only a reclaimer's first
 * page can be refused so: other causes have a caller waiting.
 */
int lfb_write_add(struct lfb_io_worker *worker, struct lfb_write_batch *batch, uint32_t frame_no,
		  uint64_t seen);

/* Ends the claim on the page last added. */
void lfb_write_withdraw(struct lfb_io_worker *worker, struct lfb_write_batch *batch);

/*
 * Writes the pages, none of which may still be latched exclusively, and ends the
 * claims. Leaves them in file order, each with its error. Returns the last error.
 * Their files may have closed by then.
 */
int lfb_write_back(struct lfb_io_worker *worker, struct lfb_write_batch *batch);

/* Records why a page of the batch under way cannot be written. */
void lfb_write_fail(struct lfb_io_worker *worker, struct lfb_write *page, int error,
		    const char *action);

#endif
