/*
 * watch.h - Noticing what others do to a file of the file system, which no lock prevents.
 *
 * It looks through the descriptor that the default storage opened, whatever a host has wrapped
 * round that. A file of any other storage is not watched, and seems always to be well.
 */
#ifndef LFB_STORAGE_WATCH_H
#define LFB_STORAGE_WATCH_H

#include "lfbuf.h"
#include "sys/base.h"

/* Starts zeroed. All steps are sequentially consistent. */
struct lfb_watch {
	_Atomic int descriptor; /* Stored last; 0 if there is none. */
	lfb_storage_id id;
	_Atomic uint64_t size_bytes, resizes; /* The latter is odd during one. */
};

void lfb_watch_start(struct lfb_watch *watch, int descriptor, lfb_storage_id id);
/* Comes before and after each resize of the pool's own. */
void lfb_watch_resizing(struct lfb_watch *watch);

/* Whether it has lost any of its first @needed_bytes. Lock-free. */
bool lfb_watch_was_cut(const struct lfb_watch *watch, uint64_t needed_bytes);
/* Whether the file has no name left, and another has its last. @path is the first that it had. */
bool lfb_watch_was_replaced(const struct lfb_watch *watch, const char *path);

/* Has the kernel start to write what it holds. Errors are left for the next sync. */
void lfb_watch_start_writing(const struct lfb_watch *watch);
/* Drops the kernel's clean copies. With @thorough, first waits for it to try the dirty ones. */
void lfb_watch_drop_cache(const struct lfb_watch *watch, bool thorough);

#endif
