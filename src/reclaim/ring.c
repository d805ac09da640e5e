/* ring.c - Recycling a ring's frames. */
#include "reclaim/ring.h"

#include "io/writeback.h"
#include "reclaim/reclaim.h"

/* No ring takes more than this share of the pool. */
#define POOL_SHARE_DIVISOR 16

void lfb_ring_init(struct lfb_ring *ring, const struct lfb_frames *frames, size_t bytes)
{
	lfb_ring_widen(ring, frames, (uint32_t)(bytes / frames->page_size));
	for (uint32_t i = 0; i < LFB_RING_MAX_FRAMES; i++)
		ring->frames[i] = LFB_NO_FRAME;
}

uint32_t lfb_ring_widen(struct lfb_ring *ring, const struct lfb_frames *frames, uint32_t size)
{
	size = min_u32(size, frames->count / POOL_SHARE_DIVISOR);
	ring->size = max_u32(ring->size, clamp_u32(size, 2, LFB_RING_MAX_FRAMES));
	return ring->size;
}

/* Writes the oldest page, and the dirty ones behind it, which are usually its neighbours. */
static void clean_oldest(struct lfb_reclaim_worker *worker, const struct lfb_ring *ring)
{
	struct lfb_write_batch batch;

	lfb_write_begin(&batch, LFB_WRITE_BY_RING);
	while (batch.count < ring->size) {
		uint32_t frame_no = ring->frames[(ring->next + batch.count) % ring->size];
		uint64_t state = frame_no == LFB_NO_FRAME
					 ? 0
					 : load_relaxed(&worker->frames->headers[frame_no].state);

		if (!(state & STATE_DIRTY) || !state_still_offered(state & ~STATE_DIRTY) ||
		    lfb_write_add(worker->io, &batch, frame_no, state))
			break;
	}
	if (batch.count)
		lfb_write_back(
			worker->io,
			&batch); /* A page that fails keeps its error, and stays in the pool. */
}

uint32_t lfb_ring_take(struct lfb_reclaim_worker *worker, struct lfb_ring *ring)
{
	uint32_t frame_no = ring->frames[ring->next];

	if (frame_no == LFB_NO_FRAME)
		return LFB_NO_FRAME;
	struct lfb_frame *frame = &worker->frames->headers[frame_no];
	if (load_relaxed(&frame->state) & STATE_DIRTY)
		clean_oldest(worker, ring);

	uint64_t state = load_relaxed(&frame->state);
	return state_still_offered(state) &&
			       lfb_residence_claim(worker->residence, frame_no, state, false)
		       ? frame_no
		       : LFB_NO_FRAME;
}

void lfb_ring_add(struct lfb_ring *ring, uint32_t frame_no)
{
	ring->frames[ring->next] = frame_no;
	ring->next = (ring->next + 1) % ring->size;
}
