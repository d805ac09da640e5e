/*
 * btree.h - A B+tree of 64-bit keys and values, for many threads, that survives a power cut.
 *
 * Read on in this order:
 *
 *   node.h   What a page holds, and the four changes that a record can make to it
 *   tree.c   Descent, updates, splits and scans
 *   log.c    A ring of records, and group commit
 *   store.c  The pool's hooks, checkpoints and recovery
 *
 * Calls return 0 or a negative errno. An update is atomic, and all threads see it at once.
 * A crash keeps every update up to some moment, no earlier than the last commit.
 */
#ifndef BTREE_BTREE_H
#define BTREE_BTREE_H

#include <lfbuf.h>
#include <pthread.h>

#include "log.h"

/* So that the room which starts a checkpoint still holds any split. */
enum { BTREE_LEAST_LOG_PAGES = 32 };

struct btree_options {
	/* The tree sets the hooks. The log uses the storage too. A page_size must be given. */
	lfb_pool_options pool;
	/* Both are created if neither exists. */
	const char *data_path, *log_path;
	bool direct; /* LFB_DIRECT for the data. */
	/* The log never outgrows this. It must be the same at every open. */
	size_t log_bytes;
	/* For comparison: make room in the log by writing all dirty pages, not the oldest. */
	bool full_checkpoints;
};

/* For one thread at a time. */
struct btree_worker {
	struct btree *tree;
	lfb_worker *worker;
	uint64_t last_lsn;   /* Of its latest update. */
	uint64_t blank_page; /* Added to the file for a split that has yet to happen, or 0. */
};

struct btree {
	lfb_pool *pool;
	lfb_file *file;
	size_t page_size;
	unsigned node_capacity;
	bool full_checkpoints;
	struct btree_worker own; /* For opening and closing. */

	/* Lookups read only what is above, so it shares no cache line with what updates write. */
	_Alignas(128) struct log log;
	pthread_mutex_t checkpoint_lock;
	uint64_t checkpoints; /* Under that lock. */
};

/* Recovers the tree, or creates it. On failure, options->pool.error says why. */
int btree_open(struct btree *tree, const struct btree_options *options);

/* Writes everything out. The tree and its workers are gone even if that fails. */
int btree_close(struct btree *tree);

int btree_worker_open(struct btree *tree, struct btree_worker *self);
void btree_worker_close(struct btree_worker *self);

/* Why this worker's last call failed. */
const char *btree_error(struct btree_worker *self);

/* Gives -ENOENT if the key is absent. */
int btree_get(struct btree_worker *self, uint64_t key, uint64_t *value);
int btree_put(struct btree_worker *self, uint64_t key, uint64_t value);
/* Removing an absent key succeeds. */
int btree_remove(struct btree_worker *self, uint64_t key);

/* Waits until this worker's updates are durable. */
int btree_commit(struct btree_worker *self);

/* Runs under a leaf's latch, so it must not call the tree. Returning false ends the scan. */
typedef bool btree_visitor(void *arg, uint64_t key, uint64_t value);

/* Visits the keys from @first to @last in order: once each, if it is there throughout. */
int btree_scan(struct btree_worker *self, uint64_t first, uint64_t last, btree_visitor *visit,
	       void *arg);

#endif
