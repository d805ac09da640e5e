/* checkpoint.h - Writing out all that is dirty. */
#ifndef LFB_MAINTENANCE_CHECKPOINT_H
#define LFB_MAINTENANCE_CHECKPOINT_H

#include "worker/worker.h"

/* Writes and syncs one file, at the cost of what it has had resident; or, with NULL, all. */
int lfb_checkpoint_for_close(lfb_worker *worker, struct lfb_inode *inode);
/* Tries to write @count of a file's dirty pages, from @first on. It waits for no latch. */
void lfb_checkpoint_some(lfb_worker *worker, struct lfb_inode *inode, uint64_t first,
			 uint32_t count);

#endif
