/* allocate.h - Getting a frame for a new page. */
#ifndef LFB_RECLAIM_ALLOCATE_H
#define LFB_RECLAIM_ALLOCATE_H

#include "reclaim/bulk.h"

/*
 * Returns a CLAIMED frame: from @ring if given, else an empty one, else the
 * source's victim. It may write that victim, but waits for no other thread's frames;
 * LFB_NO_FRAME if none of them has one.
 */
uint32_t lfb_allocate_if_easy(lfb_worker *worker, struct lfb_bulk_ring *ring);

/*
 * Likewise, but then takes any frame at all, and waits for those under I/O.
 * Returns 0, -ENOBUFS, or the error of a page that cannot be written. The worker's
 * last error then names such a page if it tried one, and is empty if not.
 */
int lfb_allocate(lfb_worker *worker, struct lfb_bulk_ring *ring, uint32_t *frame_no);

#endif
