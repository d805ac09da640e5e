/* registry.h - A pool's open files, indexed by device and inode. */
#ifndef LFB_FILE_REGISTRY_H
#define LFB_FILE_REGISTRY_H

#include "file/inode.h"

#define LFB_FILE_CHAINS 1024

struct lfb_registry {
	const lfb_pool_options *options;
	/*
	 * The file of each resident page, written before the page is published. To follow it, hold
	 * an I/O claim on the frame, which a close waits for, or the index's lock.
	 */
	struct lfb_inode *_Atomic *of_frame;
	uint32_t frame_count;
	uint64_t pool_bits, id_step;

	pthread_mutex_t checkpoint_lock;
	pthread_mutex_t lock; /* Held for a whole open, close or remove. */
	uint64_t serial;
	pthread_mutex_t index_lock; /* Never held for long. Changing the index takes both. */
	struct cds_hlist_head index[LFB_FILE_CHAINS];
};

/* The low @hint_bits of a file's id say where its hints begin. */
int lfb_registry_open(struct lfb_registry *registry, const lfb_pool_options *options,
		      uint32_t frame_count, unsigned hint_bits);
/* Closes the files that remain, writing nothing. */
void lfb_registry_close(struct lfb_registry *registry);

/* Visits each file, under the index's lock. */
void lfb_registry_visit(struct lfb_registry *registry,
			void (*visit)(struct lfb_inode *inode, void *arg), void *arg);
/* Ends a reference taken during a visit. */
void lfb_inode_release(struct lfb_inode *inode);

/* These need the registry's lock. A removed file is not found: its identity may be used again. */
struct lfb_inode *lfb_registry_find(struct lfb_registry *registry, lfb_storage_id identity);
/* The new file has no opens yet, and takes over the handle. NULL if there is no memory. */
struct lfb_inode *lfb_registry_add(struct lfb_registry *registry, const char *path, unsigned flags,
				   const lfb_storage_file *opened);
/* Records how the storage's handle was opened. */
void lfb_inode_set_mode(struct lfb_inode *inode, unsigned flags);
/* Closes and frees a file that has no pages in the pool. */
void lfb_registry_delete(struct lfb_registry *registry, struct lfb_inode *inode);

#endif
