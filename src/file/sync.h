/* sync.h - What has been written to a file but may not be on its disk. */
#ifndef LFB_FILE_SYNC_H
#define LFB_FILE_SYNC_H

#include "file/error.h"
#include "file/registry.h"

/* Follows a write or a resize. @first_lsn is the oldest change in it, or 0. Lock-free. */
void lfb_sync_note_change(struct lfb_inode *inode, uint64_t first_lsn);

enum lfb_sync_cause { SYNC_CHECKPOINT, SYNC_WRITE_ONLY, SYNC_CLOSE };

/* Before each change: notes a loss if someone else has cut into @needed_bytes. Lock-free. */
void lfb_sync_look_for_cut(struct lfb_inode *inode, uint64_t needed_bytes);
/* Likewise if another file has its name. A close minds only if the pool has changed the file. */
void lfb_sync_look_for_loss(struct lfb_inode *inode, enum lfb_sync_cause cause);

/*
 * Both make durable all the changes noted before the call. Given @below_lsn, they pass over a file
 * that has none below it.
 */
int lfb_sync_file(struct lfb_error *why, struct lfb_inode *inode, enum lfb_sync_cause cause,
		  uint64_t below_lsn);
int lfb_sync_all_files(struct lfb_error *why, struct lfb_registry *files, enum lfb_sync_cause cause,
		       uint64_t below_lsn);

/* Sends the file's changes on their way to the disk: on a host's storage, only if it @may_sync. */
void lfb_sync_push(struct lfb_inode *inode, bool may_sync);
/* A failure is a loss, which the next checkpoint reports. */
void lfb_sync_if_overdue(struct lfb_inode *inode);
/* Sees that no copy brings back any of pages @first up to @end, which are fenced. */
int lfb_sync_forget_copies(struct lfb_error *why, struct lfb_inode *inode, uint64_t first,
			   uint64_t end);
/* Returns when a sync that is under way has ended. */
void lfb_sync_await(struct lfb_inode *inode);

/* Makes the creation or removal of @path durable. */
int lfb_sync_directory(struct lfb_error *why, const lfb_pool_options *options, const char *path);

/* For a first writable open. */
void lfb_sync_begin(struct lfb_inode *inode);
/*
 * Makes later syncs do nothing, and returns true. With @all_pages_gone it waits for a sync under
 * way, and ends a failed one. Otherwise it then does nothing.
 */
bool lfb_sync_give_up(struct lfb_inode *inode, bool all_pages_gone);

#endif
