/*
 * state.h - What the model's system calls share with the rest of it.
 */
#ifndef CRASH_KERNEL_STATE_H
#define CRASH_KERNEL_STATE_H

#include <sys/types.h>

#include "crash/kernel/kernel.h"
#include "support/rng.h"

enum sector_state {
	SECTOR_CLEAN,
	SECTOR_DIRTY,
	SECTOR_LOST, /* Clean, after a failed write-back that the library cannot know of yet. */
};

struct sector {
	enum sector_state state;
	bool stale_drive, stale_medium; /* It may differ from the copy before it. */
	char cache[SECTOR_SIZE], drive[SECTOR_SIZE], medium[SECTOR_SIZE];
};

struct cached_file {
	dev_t device;
	ino_t inode; /* 0 until the real file is seen. */
	bool name_is_durable, owes_error;
	size_t length, durable_length; /* In sectors. */
	size_t longest;
	struct sector sectors[KERNEL_SPARE_SECTORS];
};

struct kernel {
	struct rng rng;
	struct weather weather;
	struct kernel_counts counts;
	struct cached_file files[KERNEL_ALL_FILES];
};

extern struct kernel *kernel;

/* All else here needs the lock. */
void kernel_lock(void);
void kernel_unlock(void);

/* NULL if @fd is none of the model's files. */
struct cached_file *kernel_find(int fd);

/* A moment at which the process may be killed. */
void kernel_tick(void);
/* Background write-back, and the dropping of clean sectors. */
void kernel_work_unasked(void);

void kernel_set_length(struct cached_file *file, size_t length);
/* As if it had never been. */
void kernel_forget(struct cached_file *file);
/* Returns false if it, or an earlier write-back, failed. */
bool kernel_sync(struct cached_file *file);
void kernel_sync_directory(void);
void kernel_dont_need(struct cached_file *file, size_t first_sector, size_t end_sector);
/* Lets K4 drop the writes that @file has lost so far. */
void kernel_release_lost(struct cached_file *file);

#endif
