/* registry.h - A pool's open files, indexed by device and inode. */
#ifndef LFB_FILE_REGISTRY_H
#define LFB_FILE_REGISTRY_H

#include "file/inode.h"
#include "file/reservation.h"

struct lfb_registry {
	const lfb_pool_options *options;
	/*
	 * The file of each resident page, written before the page is published. To follow it, hold
	 * an I/O claim on the frame, which a close waits for, or the lock.
	 */
	struct lfb_inode *_Atomic *of_frame;
	uint32_t frame_count;
	uint64_t pool_bits, id_step;

	alignas(CACHE_LINE) pthread_mutex_t lock; /* Guards the next five. Never held for long. */
	uint64_t serial;
	struct lfb_index index, spare_index;
	struct lfb_shelf *shelves;
	struct lfb_place next_to_watch;

	struct lfb_reservations reservations;
	struct lfb_trails trails;
	struct lfb_spares spares;

	_Atomic uint32_t frames_fenced; /* During storage calls; see room.c. */
	_Atomic uint32_t paced_checkpoints, hurries;
	struct lfb_event hurried;
};

/* The low @hint_bits of a file's id say where its hints begin. */
int lfb_registry_open(struct lfb_registry *registry, const lfb_pool_options *options,
		      uint32_t frame_count, unsigned hint_bits);
/* Closes the files that remain, writing nothing. */
void lfb_registry_close(struct lfb_registry *registry);

/* Visits each member of @set, under the lock. */
void lfb_registry_visit(struct lfb_registry *registry, enum lfb_file_set set,
			void (*visit)(struct lfb_inode *inode, void *arg), void *arg);
/* For slower work: the member after @cursor, which starts zeroed, with a reference. Or NULL. */
struct lfb_inode *lfb_registry_next(struct lfb_registry *registry, enum lfb_file_set set,
				    struct lfb_place *cursor);
/* Up to @most watched files, with references. They take turns. Returns how many. */
unsigned lfb_registry_next_watched(struct lfb_registry *registry, struct lfb_inode **files,
				   unsigned most);
/* A reference keeps the memory, but not the file open. */
void lfb_inode_release(struct lfb_inode *inode);

static inline struct lfb_inode *lfb_inode_retain(struct lfb_inode *inode)
{
	if (inode)
		atomic_fetch_add(&inode->references, 1);
	return inode;
}

/* These need the file's reservation. A removed file is not found: its identity may be used again.
 */
struct lfb_inode *lfb_registry_find(struct lfb_registry *registry, lfb_storage_id identity);
/* The new file has no opens yet, and takes over the handle. NULL if there is no memory. */
struct lfb_inode *lfb_registry_add(struct lfb_registry *registry, const char *path, unsigned flags,
				   const lfb_storage_file *opened);
/* Records how the storage's handle was opened. */
void lfb_inode_set_mode(struct lfb_inode *inode, unsigned flags);
/* Closes and frees a file that has no pages in the pool. */
void lfb_registry_delete(struct lfb_registry *registry, struct lfb_inode *inode);

#endif
