/*
 * strays.c - Recycling the frames that lie beyond the hands.
 *
 * They get their share of the misses, by a second chance that needs no policy: one look marks a
 * page QUEUED, any use clears that, and the next look takes a page that is still marked.
 */
#include "reclaim/sweep.h"

#define LOOKS_PER_VICTIM UINT64_C(2)

static bool take_or_mark(struct lfb_reclaim_worker *worker, uint32_t frame_no)
{
	struct lfb_frame *frame = &worker->frames->headers[frame_no];
	uint64_t state = load_acquire(&frame->state); /* Pairs with the end of a write-back. */

	if (state_phase(state) != PHASE_EMPTY) {
		if (!state_idle(state) || lfb_frame_awaited(frame))
			return false;
		if (!(state & STATE_QUEUED)) {
			lfb_freelist_offer(frame, state);
			return false;
		}
		/* Checkpoints and the last resort try these again. */
		if (load_relaxed(&frame->write_errno) ||
		    lfb_log_holds_back(worker->shared->io, frame))
			return false;
		if (worker->passed && (state & STATE_DIRTY)) {
			lfb_passed_add(worker->passed, worker->frames, frame_no, state);
			return false;
		}
	}
	return lfb_sweep_take(worker, frame_no, state) > 0;
}

/* All relaxed: the list is of hints, and the claim decides. */
uint32_t lfb_strays_take(struct lfb_reclaim_worker *worker)
{
	const struct lfb_strays *strays = &worker->shared->residence->strays;
	uint32_t count = load_relaxed(&strays->count), present = lfb_frames_present(worker->frames);

	worker->strays_due = worker->strays_due % present + LOOKS_PER_VICTIM * count;
	for (unsigned looks = 0; count && looks < LOOKS_PER_VICTIM && worker->strays_due >= present;
	     looks++) {
		uint32_t turn = add_relaxed(&worker->shared->next_stray, 1);
		uint32_t frame_no = load_relaxed(&strays->frames[turn % count]);
		unsigned partition = lfb_partition_of(worker->frames, frame_no);

		worker->strays_due -= present;
		LFB_COUNT_IN(worker->counts, partition, frames_swept, 1);
		if (take_or_mark(worker, frame_no)) {
			LFB_COUNT_IN(worker->counts, partition, buffers_backend_clocksweep, 1);
			return frame_no;
		}
	}
	return LFB_NO_FRAME;
}
