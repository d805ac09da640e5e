/*
 * empties.c - Frames that hold no page, which are used before any page is evicted.
 *
 * The counters here are relaxed because they are hints. Ownership comes from the
 * CAS in lfb_residence_claim().
 */
#include "residence/residence.h"

/* Frames that held a page come first: their memory is already touched. */
static uint32_t next_hint(struct lfb_residence_worker *worker, unsigned index)
{
	struct lfb_partition *partition = &worker->shared->partitions[index];
	const struct lfb_frames *frames = &worker->shared->frames;
	uint32_t frame_no, size = lfb_partition_size(frames, index);

	if (lfb_queue_pop(&partition->empties, &frame_no, 1, &worker->counts[index].cas_retries))
		return frame_no;
	if (load_relaxed(&partition->frames_used) >= size)
		return LFB_NO_FRAME;
	uint64_t used = add_relaxed(&partition->frames_used, 1);
	return used < size ? lfb_partition_start(frames, index) + (uint32_t)used : LFB_NO_FRAME;
}

/* A node's partitions fill in turns, so that each holds pages of every age. */
static unsigned first_to_fill(const struct lfb_residence_worker *worker)
{
	const struct lfb_residence *self = worker->shared;
	struct lfb_home home = self->homes[(unsigned)worker->node % self->node_limit];

	return home.first + (worker->home + (unsigned)(worker->allocations / 16)) % home.count;
}

uint32_t lfb_empties_take(struct lfb_residence_worker *worker)
{
	struct lfb_residence *self = worker->shared;

	for (unsigned step = 0;
	     step < self->frames.partition_count && load_relaxed(&self->empty_frames) > 0;) {
		unsigned index = (first_to_fill(worker) + step) % self->frames.partition_count;
		uint32_t frame_no = next_hint(worker, index);

		if (frame_no == LFB_NO_FRAME) {
			step++;
			continue;
		}
		add_relaxed(&self->empty_frames, -1);
		uint64_t state = load_relaxed(&self->frames.headers[frame_no].state);
		if (state_phase(state) == PHASE_EMPTY &&
		    lfb_residence_claim(worker, frame_no, state, false))
			return frame_no;
	}
	return LFB_NO_FRAME;
}

void lfb_empties_put(struct lfb_residence_worker *worker, uint32_t frame_no)
{
	struct lfb_residence *self = worker->shared;
	unsigned index = lfb_partition_of(&self->frames, frame_no);

	/* Counted first, so that the count is never too low to look. */
	add_relaxed(&self->empty_frames, 1);
	if (!lfb_queue_push(&self->partitions[index].empties, &frame_no, 1,
			    &worker->counts[index].cas_retries))
		add_relaxed(&self->empty_frames, -1);
}
