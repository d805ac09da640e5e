/* registry.h - A pool's open files: by device and inode, and by the id in a page's tag. */
#ifndef LFB_FILE_REGISTRY_H
#define LFB_FILE_REGISTRY_H

#include "file/inode.h"
#include "sys/rcu.h"

/*
 * An id is a slot number above a scattered serial number. So it indexes an array, is
 * never reused, and its low bits can say where the file's hints begin.
 */
#define LFB_FILE_SERIAL_BITS 44
#define LFB_FILE_SLOTS (UINT64_C(1) << (64 - LFB_FILE_SERIAL_BITS))

#define LFB_FILE_CHAINS 1024

struct lfb_registry {
	/* Read under RCU. */
	struct lfb_inode *_Atomic *slots;
	_Atomic uint64_t slots_used; /* None from here on ever was. */
	struct lfb_rcu rcu;

	pthread_mutex_t lock; /* Guards the rest, and every change to those. */
	uint64_t serial, lowest_free_slot;
	struct lfb_inode *by_identity[LFB_FILE_CHAINS]; /* Removed files are not in these. */
};

int lfb_registry_open(struct lfb_registry *registry);
/* Closes the files that remain, writing nothing. */
void lfb_registry_close(lfb_pool *pool);

/*
 * NULL if the file has been closed. The caller is in an RCU section, or holds an
 * I/O claim on one of the file's frames, which close waits for. Acquire pairs with
 * lfb_registry_add().
 */
static inline struct lfb_inode *lfb_registry_by_id(const struct lfb_registry *registry, uint64_t id)
{
	struct lfb_inode *inode = load_acquire(&registry->slots[id >> LFB_FILE_SERIAL_BITS]);

	return inode && inode->read_only.id == id ? inode : NULL;
}

/* Visits each file, without a lock. @visit must not block. */
void lfb_registry_visit(struct lfb_registry *registry,
			void (*visit)(struct lfb_inode *inode, void *arg), void *arg);
/* Ends a reference taken during a visit. */
void lfb_inode_release(struct lfb_inode *inode);

/* These need the registry's lock. */
struct lfb_inode *lfb_registry_find(struct lfb_registry *registry, lfb_storage_id identity);
/* The new file has no opens yet, and takes over the handle. Returns 0, -ENOMEM or -EMFILE. */
int lfb_registry_add(lfb_pool *pool, const char *path, unsigned flags,
		     const lfb_storage_file *opened, struct lfb_inode **out);
/* Records how the storage's handle was opened. */
void lfb_inode_set_mode(const lfb_pool *pool, struct lfb_inode *inode, unsigned flags);
/* For a file that is gone from the disk, and whose inode number may be used again. */
void lfb_registry_unname(struct lfb_registry *registry, struct lfb_inode *inode);
/* Closes and frees a file that has no pages in the pool. */
void lfb_registry_delete(lfb_pool *pool, struct lfb_inode *inode);

#endif
