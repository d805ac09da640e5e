/*
 * disk_internal.h - What the parts of the in-memory disk share.
 */
#ifndef SUPPORT_DISK_INTERNAL_H
#define SUPPORT_DISK_INTERNAL_H

#include <pthread.h>
#include <stdatomic.h>

#include "support/disk.h"

#define DISK_INODES 256

/* A write or a resize that no sync has covered. */
struct change {
	uint64_t offset; /* For a resize, the new length. */
	size_t bytes;
	char *data; /* NULL for a resize. */
};

struct inode {
	char *path; /* NULL if the inode is free. */
	int fd;	    /* A memfd, so the kernel orders concurrent calls. */
	bool removed;
	unsigned handles;

	/* On a crashable disk: */
	int durable_fd;
	bool name_is_durable;
	struct change *changes;
	size_t change_count;
};

/* The trouble planned for one kind of call. */
struct plan {
	_Atomic uint64_t calls;
	_Atomic uint64_t fail_from, fail_times; /* In the numbering of @calls, from 1. */
	atomic_int error;
	atomic_bool hold[2]; /* By enum disk_moment. */
	struct gate gate[2];
};

struct disk {
	bool crashable, overlooks_spares;
	pthread_mutex_t lock; /* Guards the inodes' names, handles and changes. */
	struct inode inodes[DISK_INODES];

	struct plan plans[DISK_OPS];
	_Atomic uint64_t failures;
	atomic_bool filling_up, stuttering;
	int (*hook)(void *arg, const struct disk_call *call);
	void *hook_arg;
};

/* disk.c. The caller holds the lock, or is alone with the disk. */
struct inode *disk_new_inode(struct disk *disk, const char *path);

/* disk_trouble.c. Every call starts with disk_enter() and, if that gave 0, ends with disk_leave().
 */
int disk_enter(struct disk *disk, const struct disk_call *call);
void disk_leave(struct disk *disk, enum disk_op op, const char *path);
/* How many of a read's or a write's bytes to move now, or -EINTR. */
int64_t disk_allowance(struct disk *disk, const struct disk_call *call);

/* disk_crash.c. The caller holds the lock. */
void inode_log_write(struct inode *inode, uint64_t offset, size_t bytes);
void inode_log_resize(struct inode *inode, uint64_t bytes);
void inode_persist_changes(struct inode *inode);
void inode_forget_changes(struct inode *inode);

#endif
