/*
 * inode.h - An open file: one for all its opens, by whatever path.
 *
 * Locks are taken in this order: checkpoint, registry, length, sync.
 */
#ifndef LFB_FILE_INODE_H
#define LFB_FILE_INODE_H

#include <pthread.h>
#include <urcu/list.h>
#include <urcu/urcu-bp.h>
/* The flavour must come first. */
#include <urcu/rculfhash.h>

#include "frame/frame.h"

/* What callers hold: the file, as opened read-only or read-write. */
struct lfb_file {
	uint64_t id; /* The tags' file id. */
	lfb_latch strongest_latch;
	struct lfb_inode *inode;
};

struct lfb_inode {
	/* Constant once registered. */
	struct lfb_file read_only, read_write;
	lfb_storage_id identity;
	unsigned page_shift;

	/* The storage's handle. It changes once at most, when a read-write open follows. */
	void *_Atomic handle;
	_Atomic bool writable;
	bool direct; /* Constant once writable, and read only to write. */
	/* The kernel's cache merges two reads of a page into one. A hint, so relaxed. */
	_Atomic bool rereads_are_cheap;

	/* Changed under length_lock, or rounded up when a partial last page is written. */
	_Atomic uint64_t size_bytes;
	/* Odd while pages fence_first to fence_end may not be loaded; see range.c. */
	_Atomic uint32_t fence_turn;
	_Atomic uint64_t fence_first, fence_end;

	/* What the disk may not have yet; see sync.c. Writers raise the first and lower the second.
	 */
	alignas(CACHE_LINE) _Atomic uint64_t changes;
	_Atomic uint64_t unsynced_lsn;
	/* Written under sync_lock. */
	_Atomic uint64_t changes_synced, syncing_lsn;
	int sync_error;
	bool past_syncing; /* Closed or removed. */
	pthread_mutex_t sync_lock;

	pthread_mutex_t length_lock;
	bool removed; /* Written under both the registry's lock and length_lock. */

	/* Under the registry's lock. */
	unsigned opens;
	void *outgrown_handle; /* The read-only one, which reads in flight may still use. */
	bool has_outgrown_handle;
	struct cds_lfht_node by_identity;
	struct cds_list_head link;

	_Atomic unsigned streams;
	/* The registry's, and a checkpoint's while it means to sync the file. */
	_Atomic unsigned references;
	struct lfb_inode *next_to_sync; /* Under the checkpoint lock. */

	char path[];
};

static inline bool lfb_file_writable(const lfb_file *file)
{
	return file->strongest_latch == LFB_EXCLUSIVE;
}

/* The open that hooks and listings are shown. */
static inline const lfb_file *lfb_inode_file(const struct lfb_inode *inode)
{
	return load_relaxed(&inode->writable) ? &inode->read_write : &inode->read_only;
}

/* Acquire pairs with the stores in length.c, which follow the change of the file itself. */
static inline uint64_t lfb_inode_pages(const struct lfb_inode *inode)
{
	uint64_t size_bytes = load_acquire(&inode->size_bytes);

	return size_bytes ? ((size_bytes - 1) >> inode->page_shift) + 1 : 0;
}

#endif
