/* victim.h - From a page that a design has chosen to a frame that it owns. */
#ifndef BENCH_DESIGNS_VICTIM_H
#define BENCH_DESIGNS_VICTIM_H

#include "frame/contention.h"
#include "reclaim/sweep.h"

/*
 * Tries to own a frame whose word was @seen, EMPTY or idle. A dirty page is written first.
 * Returns 1 if the frame is now the caller's, or 0 if it should try another. Below 0, the search
 * should end with LFB_NO_FRAME: the pool then finds a frame itself, or reports the error.
 */
static inline int victim_take(struct lfb_reclaim_worker *worker, uint32_t frame_no, uint64_t seen)
{
	const struct lfb_frame *frame = &worker->frames->headers[frame_no];

	/* A stream has read this page, and has yet to deliver it. */
	if (state_resident(seen) && lfb_frame_awaited(frame))
		return 0;
	/* The thread that serves asynchronous pins must not wait for a write. Others make it. */
	if (unlikely(worker->passed) && (seen & STATE_DIRTY))
		return lfb_passed_add(worker->passed, worker->frames, frame_no, seen) ? 0 : -EAGAIN;
	int taken = lfb_sweep_take(worker, frame_no, seen);

	if (!taken)
		lfb_count_sweep_retry(&worker->counts[lfb_partition_of(worker->frames, frame_no)],
				      frame);
	return taken;
}

#endif
