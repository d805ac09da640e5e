/* move.h - Taking a clean page from one frame to another. */
#ifndef LFB_RESIZE_MOVE_H
#define LFB_RESIZE_MOVE_H

#include "worker/worker.h"

/*
 * Tries to put the page of frame @from in place of that of @to, which was @seen EMPTY, or idle and
 * clean. True if the caller now has @from CLAIMED, even if the page was only evicted.
 */
bool lfb_move_page(lfb_worker *worker, uint32_t from, uint32_t to, uint64_t seen);

#endif
