/*
 * disk_stall.h - Holds one file's storage calls and hooks, on any storage.
 *
 * Unlike disk_hold(), it tells files apart, reaches every call and hook, and can hold any
 * number of threads, as a dead file server does. A process has one stall at a time.
 */
#ifndef SUPPORT_DISK_STALL_H
#define SUPPORT_DISK_STALL_H

#include "support/disk.h"

enum stall_call {
	STALL_OPEN,
	STALL_CLOSE,
	STALL_READ,
	STALL_WRITE,
	STALL_GROW,
	STALL_SHRINK,
	STALL_SYNC,
	STALL_SYNC_DIRECTORY,
	STALL_IDENTIFY,
	STALL_REMOVE,
	STALL_FLUSH_LOG, /* It belongs to no file, so any path matches. */
	STALL_VERIFY_PAGE,
	STALL_STAMP_PAGE,
};

/*
 * @inner, with its calls open to a stall. It passes storage_arg on, and has no descriptors.
 * No pool may still be using an earlier result.
 */
const lfb_storage *stall_storage(const lfb_storage *inner);

/* Hooks that do nothing else. */
int stall_flush_log(void *arg, uint64_t lsn);
int stall_verify_page(void *arg, const lfb_file *file, uint64_t page_no, const void *data);
int stall_stamp_page(void *arg, const lfb_file *file, uint64_t page_no, void *copy);

struct stall {
	enum stall_call call;
	const char *path; /* As it is spelled in the call, or in the open of the call's handle. */
	enum disk_moment moment;
	unsigned skip;	    /* So many such calls pass first. */
	bool in_background; /* So do all, until one of the pool's own threads makes one. */
	bool for_good;	    /* Every such call after the first is held too. */
};

#define stall_begin(...) stall_begin_with((struct stall){ __VA_ARGS__ })
void stall_begin_with(struct stall plan);

/* Whether the stall that was begun last has caught a call. It stays true after stall_end(). */
bool stall_has_caught(void);

/* Lets all go on. With an @error, calls that have not taken effect give that instead. */
void stall_end(int error);

#endif
