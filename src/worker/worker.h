/*
 * worker.h - What the public calls are given: each layer's part of a worker, and the host's pins.
 *
 * The pool puts it together. Other threads read only its slots, their count of hits and its entry
 * in the roster. Its runners add to what it has delegated.
 */
#ifndef LFB_WORKER_WORKER_H
#define LFB_WORKER_WORKER_H

#include <urcu/hlist.h>

#include "frame/bias.h"
#include "reclaim/reclaim.h"
#include "worker/detach.h"

/* The host's slips, which checkpoints must not wait for or pass over; see slips.c. */
struct lfb_slips {
	_Atomic uint32_t deserted_workers;
	_Atomic uintptr_t refused_file; /* A stale handle's lfb_file, which may be freed. */
};

/* The loads that runners have made for a worker. The pool's sums have them from the runners. */
struct lfb_delegated {
	_Atomic uint64_t misses, pages_read;
};

struct lfb_worker {
	alignas(CACHE_LINE) struct lfb_private_worker hit;
	struct lfb_bias_worker bias;
	const struct lfb_frame *last_lost; /* Where it last lost the CAS of a hit. */
	unsigned hints_refused;
	/* While there is a trace, no hint and no handle passes the inlined calls' checks. */
	unsigned holder_offset;
	struct lfb_recorder *recorder;
	struct lfb_residence_worker residence;
	struct lfb_io_worker io;
	lfb_stream *streams;
	struct lfb_async *async;	 /* NULL until its first asynchronous miss. */
	uint32_t number, streams_opened; /* In a trace. */
	bool advises_kernel;		 /* Kernel read-ahead is switched off. */
	unsigned home_node;		 /* Where its memory was allocated. */
	bool has_slots;
	bool deserted; /* It was told to close, and still has an exclusive latch. */

	const struct lfb_frames *frames;
	struct lfb_registry *files;
	struct lfb_slips *slips;
	struct lfb_detached *detached;
	lfb_pool *pool;
	struct cds_hlist_node link; /* The pool's. */
	lfb_worker *asker;	    /* In a runner, the worker whose errands it runs. */
	lfb_stats counted_before;   /* By the earlier workers that had its entry in the roster. */
	struct lfb_delegated delegated;

	/* Last, since an idle worker leaves most of their memory untouched. */
	struct lfb_reclaim_worker reclaim;
	struct lfb_error error;
};

#define LFB_RECORD_CALL(caller, name, inode, ...)                                                  \
	LFB_RECORD((caller)->recorder, name, .worker = (caller)->number, .file = (inode)->number,  \
		   __VA_ARGS__)

/* Copies what a hit needs from the other parts, once they are open. */
void lfb_worker_prepare_hits(lfb_worker *worker);

/* Its statistics begin here. */
void lfb_worker_start_counting(lfb_worker *worker);

/* Every call begins so: -ECHILD in a child of fork(), -EINVAL if @file is another pool's, or 0. */
int lfb_check_call(lfb_worker *worker, const lfb_file *file);

/* Waits until the host has been told of each evicted page behind the caller's fence (H3). */
void lfb_await_page_left(lfb_worker *worker, const struct lfb_inode *inode);

/* Both explain why a handle is refused, and return the error. */
__attribute__((cold)) int lfb_refuse_handle(lfb_worker *worker, uintptr_t holder,
					    const char *action);
__attribute__((cold)) int lfb_refuse_change(lfb_worker *worker, const lfb_page *page);
/* Refuses to close a worker that has pins. */
int lfb_refuse_close(lfb_worker *worker);
/* For the next checkpoint or close to report. */
void lfb_note_refused_change(struct lfb_inode *inode);
/* Whether a change to the file was refused since this was last asked. With NULL, to any file. */
bool lfb_take_refused_change(lfb_worker *worker, struct lfb_inode *inode);

#endif
