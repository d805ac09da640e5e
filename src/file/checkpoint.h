/* checkpoint.h - Writing out all that is dirty. */
#ifndef LFB_FILE_CHECKPOINT_H
#define LFB_FILE_CHECKPOINT_H

#include "file/inode.h"

/*
 * Writes and syncs one file, at the cost of its page range, without queueing behind a checkpoint;
 * or, with NULL, the whole pool.
 */
int lfb_checkpoint_for_close(lfb_worker *worker, struct lfb_inode *inode);

#endif
