/*
 * store.h - A toy engine that follows docs/recovery.md, but for its plan's mistake.
 *
 * Calls that return an error leave the store in need of store_abandon().
 */
#ifndef CRASH_RECOVERY_STORE_H
#define CRASH_RECOVERY_STORE_H

#include <pthread.h>

#include "crash/recovery/plan.h"

struct store {
	const struct plan *plan;
	struct log *log;
	lfb_pool *pool;
	size_t least_bytes; /* It may be resized up to twice this. */
	lfb_file *files[KERNEL_FILES];
	pthread_mutex_t log_lock;
	_Atomic uint64_t redo_point;
	_Atomic uint64_t notes[KERNEL_FILES][FILE_PAGES];
	/* For each client, an LSN that it has logged and not yet marked, or 0. */
	_Atomic uint64_t unmarked[MAX_CLIENTS];
};

/* A change comes in three parts, so that a test can put something between them. */
struct change {
	lfb_worker *worker;
	unsigned client, pin_flags;
	struct record record; /* The caller names the page. */
	lfb_page page;
	uint64_t lsn;
};

/* Opens the pool. store_recover() opens the files. */
void store_open(struct store *store, const struct plan *plan, struct log *log);

int store_begin_change(struct store *store, struct change *change);
void store_log_change(struct store *store, struct change *change);
void store_end_change(struct store *store, struct change *change);
void store_commit(struct store *store);

/* Steps 6, 7 and 8. The first returns the LSN for the others. */
uint64_t store_begin_checkpoint(struct store *store);
int store_write_checkpoint(const struct store *store, lfb_worker *worker, uint64_t redo_point);
void store_end_checkpoint(struct store *store, uint64_t redo_point);

/* By lfb_recovery_lsn(), every change below this is durable. */
uint64_t store_safe_end(struct store *store);

int store_recover(struct store *store, lfb_worker *worker);
void store_abandon(struct store *store, lfb_worker *worker);

#endif
