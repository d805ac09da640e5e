/* sweep.h - Asking the policy for victims, in one partition. */
#ifndef LFB_RECLAIM_SWEEP_H
#define LFB_RECLAIM_SWEEP_H

#include "io/writeback.h"
#include "reclaim/reclaim.h"

/* How many nominations make a full search of the partition. */
static inline uint64_t lfb_sweep_budget(const struct lfb_sweep *sweep)
{
	return UINT64_C(8) * lfb_hand_frames(sweep->hand);
}

/*
 * The next nominee that is not to be spared, with its word in @seen: EMPTY, or idle
 * and perhaps dirty. Returns LFB_NO_FRAME when @budget runs out.
 */
uint32_t lfb_sweep_next(struct lfb_reclaim_worker *worker, struct lfb_sweep *sweep,
			uint64_t *budget, uint64_t *seen);

/* Withdraws a miss's batch, and says so, if it is of another file whose writes seem to hang. */
bool lfb_sweep_avoids_stall(struct lfb_reclaim_worker *worker, struct lfb_write_batch *batch);

/*
 * Tries to own a frame last seen EMPTY or idle, writing its page first if dirty.
 * Returns 1 if it does, 0 if it lost a race, or the write's error.
 */
int lfb_sweep_take(struct lfb_reclaim_worker *worker, uint32_t frame_no, uint64_t seen);

/* Sweeps until it owns a frame, or returns LFB_NO_FRAME after a full search. */
uint32_t lfb_sweep_evict(struct lfb_reclaim_worker *worker, struct lfb_sweep *sweep);

#endif
