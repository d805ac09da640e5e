/* checkpoint.h - Writing out all that is dirty. */
#ifndef LFB_MAINTENANCE_CHECKPOINT_H
#define LFB_MAINTENANCE_CHECKPOINT_H

#include "worker/worker.h"

/*
 * Writes and syncs one file, at the cost of its page range, without queueing behind a checkpoint;
 * or, with NULL, the whole pool.
 */
int lfb_checkpoint_for_close(lfb_worker *worker, struct lfb_inode *inode);

#endif
