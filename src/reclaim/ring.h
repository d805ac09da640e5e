/*
 * ring.h - The few frames that a worker's scan or bulk load goes round.
 *
 * Its pages arrive unused and QUEUED, and bulk pins leave them so. Any other use
 * clears the bit, and the ring then leaves that page to the pool. Like a freelist,
 * a ring holds only hints. The idea is PostgreSQL's buffer access strategies.
 */
#ifndef LFB_RECLAIM_RING_H
#define LFB_RECLAIM_RING_H

#include "frame/frame.h"

#define LFB_RING_MAX_FRAMES 512U

struct lfb_reclaim_worker;

struct lfb_ring {
	uint32_t size, next;
	uint32_t frames[LFB_RING_MAX_FRAMES];
};

void lfb_ring_init(struct lfb_ring *ring, const struct lfb_frames *frames, size_t bytes);
/* Grows the ring toward @size, as far as a pool of this size can spare. Returns its size. */
uint32_t lfb_ring_widen(struct lfb_ring *ring, const struct lfb_frames *frames, uint32_t size);

/* Evicts the ring's oldest page and returns its frame, or LFB_NO_FRAME if it cannot. */
uint32_t lfb_ring_take(struct lfb_reclaim_worker *worker, struct lfb_ring *ring);
/* Makes @frame_no the newest, in place of the oldest. */
void lfb_ring_add(struct lfb_ring *ring, uint32_t frame_no);

#endif
