/*
 * ring.h - The few frames that a worker's scan or bulk load goes round.
 *
 * Its pages arrive unused and QUEUED, and bulk pins leave them so. Any other use
 * clears the bit, and the ring then leaves that page to the pool. Like a freelist,
 * a ring holds only hints. The idea is PostgreSQL's buffer access strategies.
 *
 * A page joins it when the caller gets it, so none is recycled that has only been read ahead.
 */
#ifndef LFB_RECLAIM_RING_H
#define LFB_RECLAIM_RING_H

#include "frame/frame.h"

#define LFB_RING_MAX_FRAMES 2048U

struct lfb_reclaim_worker;

struct lfb_ring {
	uint32_t size; /* It recycles once it has so many, with those that it has lent. */
	uint32_t oldest, count;
	uint32_t streams, lent; /* The worker's that use it, and their pages read ahead. */
	bool for_writing;
	uint32_t frames[LFB_RING_MAX_FRAMES];
};

/* Sizes it for the pool as it is now. The oldest pages that no longer fit are left to the pool. */
void lfb_ring_fit(struct lfb_ring *ring, const struct lfb_frames *frames);
/* How far each of its streams may read ahead. */
uint32_t lfb_ring_window(const struct lfb_ring *ring, const struct lfb_frames *frames);

/* Evicts the ring's oldest page and returns its frame, or LFB_NO_FRAME if it cannot. */
uint32_t lfb_ring_take(struct lfb_reclaim_worker *worker, struct lfb_ring *ring);
/* Makes @frame_no the newest. A full ring leaves its oldest to the pool. */
void lfb_ring_add(struct lfb_ring *ring, uint32_t frame_no);

#endif
