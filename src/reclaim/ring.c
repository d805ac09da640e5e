/* ring.c - Recycling a ring's frames. */
#include "reclaim/ring.h"

#include "reclaim/sweep.h"

/* A scan's frames should stay in the CPU's cache; a bulk load's should make long writes. */
#define READ_RING_BYTES (256U << 10)
#define WRITE_RING_BYTES (4U << 20)
#define MOST_FRAMES_AT_FIRST 512U
/* A ring takes this share of the pool at most; and the other, if it writes many files in turn. */
#define POOL_SHARE_DIVISOR 16
#define GROWN_SHARE_DIVISOR 4
/* A merge holds a page of each stream, perhaps for long. So many are put back to find one free. */
#define MOST_PUT_BACK 4U

static uint32_t usual_size(const struct lfb_frames *frames, size_t wanted)
{
	return clamp_u32(min_u32((uint32_t)wanted, lfb_frames_present(frames) / POOL_SHARE_DIVISOR),
			 2, MOST_FRAMES_AT_FIRST);
}

void lfb_ring_fit(struct lfb_ring *ring, const struct lfb_frames *frames)
{
	ring->size = usual_size(frames, (ring->for_writing ? WRITE_RING_BYTES : READ_RING_BYTES) /
						frames->page_size);
	if (ring->count > ring->size) {
		ring->oldest += ring->count - ring->size;
		ring->count = ring->size;
	}
}

/* The rest is for the pages that the caller still holds. All that is lent must fit back in. */
uint32_t lfb_ring_window(const struct lfb_ring *ring, const struct lfb_frames *frames)
{
	return min_u32(usual_size(frames, MOST_FRAMES_AT_FIRST) * 3 / 4,
		       LFB_RING_MAX_FRAMES / 2 / ring->streams);
}

static uint32_t entry(const struct lfb_ring *ring, uint32_t age)
{
	return ring->frames[(ring->oldest + age) % LFB_RING_MAX_FRAMES];
}

static void forget_oldest(struct lfb_ring *ring)
{
	ring->oldest++;
	ring->count--;
}

void lfb_ring_add(struct lfb_ring *ring, uint32_t frame_no)
{
	if (ring->count == LFB_RING_MAX_FRAMES)
		forget_oldest(ring);
	ring->frames[(ring->oldest + ring->count++) % LFB_RING_MAX_FRAMES] = frame_no;
}

/*
 * A scan that changes a page here and there would force the log for each, so it leaves them. A
 * load forces it only for its oldest page, and so once a lap.
 */
static bool add_to_batch(struct lfb_reclaim_worker *worker, const struct lfb_ring *ring,
			 struct lfb_write_batch *batch, uint32_t frame_no)
{
	const struct lfb_frame *frames = worker->frames->headers, *frame = &frames[frame_no];
	const struct lfb_io *io = worker->shared->io;
	uint64_t state = load_relaxed(&frame->state);
	bool may_flush =
		ring->for_writing &&
		(!batch->count ||
		 !lfb_log_covers(io, load_relaxed(&frames[batch->pages[0].frame_no].last_lsn)));

	return (state & STATE_DIRTY) && state_still_offered(state & ~STATE_DIRTY) &&
	       !load_relaxed(&frame->write_errno) &&
	       (may_flush || lfb_log_covers(io, load_relaxed(&frame->last_lsn))) &&
	       !lfb_write_add(worker->io, batch, frame_no, state);
}

/* Its neighbours on disk are far away in the ring, if several files are written in turn. */
static void add_neighbours(struct lfb_reclaim_worker *worker, const struct lfb_ring *ring,
			   struct lfb_write_batch *batch, uint64_t step)
{
	struct lfb_tag tag = batch->pages[0].tag;
	uint32_t frame_no;

	do {
		tag.page_no += step;
		frame_no = lfb_residence_find(worker->residence, tag);
	} while (frame_no != LFB_NO_FRAME && add_to_batch(worker, ring, batch, frame_no));
}

static void grow_for_longer_writes(struct lfb_ring *ring, const struct lfb_frames *frames,
				   const struct lfb_write_batch *batch)
{
	const struct lfb_frame *next = &frames->headers[entry(ring, ring->count > 1)];
	uint32_t most =
		min_u32(lfb_frames_present(frames) / GROWN_SHARE_DIVISOR, LFB_RING_MAX_FRAMES);

	if (ring->for_writing && batch->count < LFB_WRITE_BATCH / 2 &&
	    (load_relaxed(&next->state) & STATE_DIRTY) &&
	    load_relaxed(&next->file_id) != batch->pages[0].tag.file_id)
		ring->size = min_u32(ring->size + LFB_WRITE_BATCH, most);
}

/* A page that fails keeps its error, and stays in the pool. */
static void clean_oldest(struct lfb_reclaim_worker *worker, struct lfb_ring *ring)
{
	struct lfb_write_batch batch;

	lfb_write_begin(&batch, LFB_WRITE_BY_RING);
	if (!add_to_batch(worker, ring, &batch, entry(ring, 0)) ||
	    lfb_sweep_avoids_stall(worker, &batch))
		return;
	add_neighbours(worker, ring, &batch, 1);
	add_neighbours(worker, ring, &batch, UINT64_MAX);
	grow_for_longer_writes(ring, worker->frames, &batch);
	for (uint32_t age = 1; age < min_u32(ring->count, LFB_WRITE_BATCH); age++)
		add_to_batch(worker, ring, &batch, entry(ring, age));
	/* As far as its newest page, but for those still latched, so the next batches need no
	 * flush. */
	for (uint32_t back = 1; back <= min_u32(ring->count, MOST_PUT_BACK) && !batch.flush_to;
	     back++)
		batch.flush_to = lfb_log_settled_lsn(
			&worker->frames->headers[entry(ring, ring->count - back)]);
	lfb_write_back(worker->io, &batch);
}

static bool is_held_by_a_bulk_pin(const struct lfb_frame *frame)
{
	uint64_t state = load_relaxed(&frame->state);

	return state_pins(state) && (state & STATE_QUEUED);
}

uint32_t lfb_ring_take(struct lfb_reclaim_worker *worker, struct lfb_ring *ring)
{
	struct lfb_frame *headers = worker->frames->headers;

	if (ring->count + ring->lent < ring->size || ring->count <= ring->size / 4)
		return LFB_NO_FRAME;
	for (unsigned i = 0; i < MOST_PUT_BACK && is_held_by_a_bulk_pin(&headers[entry(ring, 0)]);
	     i++) {
		uint32_t held = entry(ring, 0);

		forget_oldest(ring);
		lfb_ring_add(ring, held);
	}

	uint32_t frame_no = entry(ring, 0);
	if (is_held_by_a_bulk_pin(&headers[frame_no]))
		return LFB_NO_FRAME;
	if (load_relaxed(&headers[frame_no].state) & STATE_DIRTY)
		clean_oldest(worker, ring);
	forget_oldest(ring);

	uint64_t state = load_relaxed(&headers[frame_no].state);
	return state_still_offered(state) && !lfb_frame_awaited(&headers[frame_no]) &&
			       lfb_residence_claim(worker->residence, frame_no, state, false)
		       ? frame_no
		       : LFB_NO_FRAME;
}
