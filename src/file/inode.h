/*
 * inode.h - An open file: one for all its opens, by whatever path.
 *
 * Its reservation, length and sync locks are taken in this order, and only they are ever held
 * across a storage call or a hook. Then come the pool's: the dirty set's scan, and the registry's.
 */
#ifndef LFB_FILE_INODE_H
#define LFB_FILE_INODE_H

#include <pthread.h>

#include "file/door.h"
#include "file/pulse.h"
#include "file/sets.h"
#include "file/trail.h"
#include "frame/dirty.h"
#include "spare/mended.h"
#include "spare/spare.h"
#include "storage/watch.h"
#include "sys/index.h"

/* The ways in which a file loses what was written to it. A failed sync's is its errno. */
enum { LOSS_NONE, LOSS_CUT, LOSS_REPLACED };
#define LFB_WAS_CUT "the file was cut short while open"

/* What callers hold: the file, as opened read-only or read-write. */
struct lfb_file {
	uint64_t id; /* The tags' file id. */
	lfb_latch strongest_latch;
	unsigned opens; /* Under the file's reservation. */
	struct lfb_inode *inode;
};

struct lfb_inode {
	/* Constant once registered. */
	struct lfb_file read_only, read_write;
	const struct lfb_registry *registry;
	lfb_storage_id identity;
	unsigned page_shift;
	uint32_t number; /* In a trace. */
	struct lfb_place place;

	/* The storage's handle. It changes once at most, when a read-write open follows. */
	void *_Atomic handle;
	/* From the first writable open of a pool that writes twice. It goes under sync_lock. */
	struct lfb_spare *_Atomic spare;
	struct lfb_mended *_Atomic mended; /* Set under the reservation. */
	_Atomic bool writable;
	_Atomic bool direct; /* Relaxed: it only chooses the way of a request. */
	/* The kernel's cache merges two reads of a page into one. A hint, so relaxed. */
	_Atomic bool rereads_are_cheap;
	_Atomic int loss;	/* The first; see sync.c. */
	struct lfb_watch watch; /* Started before it is writable. */

	/* Changed under length_lock, or rounded up when a partial last page is written. */
	_Atomic uint64_t size_bytes;
	/* A temporary file is all zeros from here on. The frames' claims order it, so relaxed. */
	_Atomic uint64_t written_bytes;
	/* Odd while pages fence_first to fence_end may not be loaded; see fence.c. */
	struct lfb_event fence_turn;
	_Atomic uint64_t fence_first, fence_end;

	alignas(CACHE_LINE) struct lfb_trail trail; /* It grows under length_lock. */
	alignas(CACHE_LINE) struct lfb_pulse pulse;

	/* What the disk may not have yet; see sync.c. Writers raise the first and lower the second.
	 */
	alignas(CACHE_LINE) _Atomic uint64_t changes;
	_Atomic uint64_t unsynced_lsn;
	/* Written under sync_lock. */
	_Atomic uint64_t changes_synced, syncing_lsn;
	_Atomic uint64_t changes_at_open;
	_Atomic bool syncable; /* From a writable open until it is closed, abandoned or removed. */
	pthread_mutex_t sync_lock;
	_Atomic bool overdue;	 /* Its spare has filled since its last sync began. */
	_Atomic bool has_writer; /* While it has a writable open. */

	pthread_mutex_t length_lock;
	bool removed; /* Written under both the reservation and length_lock. */

	/* Under the reservation. */
	void *outgrown_handle; /* The read-only one, which reads in flight may still use. */
	bool has_outgrown_handle;

	struct lfb_index_link link; /* Under the registry's lock. */

	_Atomic bool change_refused; /* See slips.c. */
	_Atomic unsigned streams;
	_Atomic uint32_t hurries; /* See pace.c. */
	struct lfb_door door;
	/* The registry's, each running errand's, and a checkpoint's while it means to sync. */
	_Atomic unsigned references;

	char path[];
};

static inline bool lfb_file_writable(const lfb_file *file)
{
	return file->strongest_latch == LFB_EXCLUSIVE;
}

static inline bool lfb_inode_temporary(const struct lfb_inode *inode)
{
	return lfb_is_temporary(inode->read_only.id);
}

/* Whether the bytes from @offset on are known to be zeros. */
static inline bool lfb_inode_blank_from(const struct lfb_inode *inode, uint64_t offset)
{
	return unlikely(lfb_inode_temporary(inode)) &&
	       offset >= load_relaxed(&inode->written_bytes);
}

/* Both pair with the release stores in spare_file.c. */
static inline struct lfb_spare *lfb_inode_spare(const struct lfb_inode *inode)
{
	return load_acquire(&inode->spare);
}

static inline struct lfb_mended *lfb_inode_mended(const struct lfb_inode *inode)
{
	return load_acquire(&inode->mended);
}

/* Writing a partial last page has made it whole. The page count stays as it was. */
static inline void lfb_inode_round_up(struct lfb_inode *inode, uint64_t written_to)
{
	uint64_t size_bytes = load_relaxed(&inode->size_bytes);

	/* The frame's claim orders this before the page's next read. */
	if (size_bytes < written_to)
		cas_relaxed(&inode->size_bytes, &size_bytes, written_to);
}

/* The open that hooks and listings are shown. */
static inline const lfb_file *lfb_inode_file(const struct lfb_inode *inode)
{
	return load_relaxed(&inode->writable) ? &inode->read_write : &inode->read_only;
}

/* Whether a checkpoint has anything to do for the file, or a loss to report. */
static inline bool lfb_sync_needed(const struct lfb_inode *inode)
{
	return atomic_load(&inode->syncable) &&
	       (atomic_load(&inode->changes) != atomic_load(&inode->changes_synced) ||
		atomic_load(&inode->loss));
}

/* The oldest logged change that is written but not yet synced, or 0. In the order of sync.c. */
static inline uint64_t lfb_sync_oldest_lsn(const struct lfb_inode *inode)
{
	uint64_t unsynced = atomic_load(&inode->unsynced_lsn);

	return lfb_earlier_lsn(unsynced, atomic_load(&inode->syncing_lsn));
}

/* Why reads of the file can no longer be trusted, or NULL. */
static inline const char *lfb_inode_loss(const struct lfb_inode *inode)
{
	int loss = atomic_load(&inode->loss);

	if (likely(!loss) || loss == LOSS_REPLACED) /* Then reads are the only way to its pages. */
		return NULL;
	return loss == LOSS_CUT ? LFB_WAS_CUT : "an earlier sync failed, and may have lost writes";
}

/* Acquire pairs with the stores in length.c, which follow the change of the file itself. */
static inline uint64_t lfb_inode_pages(const struct lfb_inode *inode)
{
	uint64_t size_bytes = load_acquire(&inode->size_bytes);

	return size_bytes ? ((size_bytes - 1) >> inode->page_shift) + 1 : 0;
}

/*
 * For a loader that has entered its frame in the table. Returns 0 if it may go on; otherwise it
 * must back out, and may wait on fence_turn with the result.
 *
 * If the bounds come from a later fence than the turn does, the earlier one is down
 * and the later one will find the frame, so either answer is safe.
 */
static inline uint32_t lfb_fence_in_the_way(const struct lfb_inode *inode, uint64_t page_no)
{
	uint32_t turn = lfb_event_read(&inode->fence_turn);
	bool inside = turn % 2 && page_no >= atomic_load(&inode->fence_first) &&
		      page_no < atomic_load(&inode->fence_end);

	return inside ? turn : 0;
}

#endif
