/* reclaim.c - A worker's part in reclaiming. All that a miss needs is allocated here. */
#include "reclaim/reclaim.h"

#include "sys/memory.h"

/* The most frames that a sweep takes from the hand at once. */
#define LONGEST_BATCH 32

void lfb_reclaim_worker_fit(struct lfb_reclaim_worker *worker)
{
	const struct lfb_frames *frames = worker->frames;
	uint32_t present = lfb_frames_present(frames);

	if (likely(present == worker->fitted_to))
		return;
	worker->fitted_to = present;
	for (unsigned i = 0; i < frames->partition_count; i++)
		worker->searches[i].sweep.batch =
			clamp_u32(lfb_partition_share(frames, i, present) / 64, 1, LONGEST_BATCH);
	lfb_ring_fit(&worker->read_ring, frames);
	lfb_ring_fit(&worker->write_ring, frames);
}

int lfb_reclaim_worker_open(struct lfb_reclaim_worker *worker, struct lfb_reclaim *shared,
			    struct lfb_residence_worker *residence, struct lfb_io_worker *io,
			    struct lfb_error *error)
{
	const struct lfb_frames *frames = &shared->residence->frames;

	*worker = (struct lfb_reclaim_worker){ shared, residence, io, .frames = frames };
	worker->searches = lfb_alloc(frames->partition_count * sizeof(*worker->searches));
	if (!worker->searches || lfb_residence_worker_open(residence, shared->residence))
		return -ENOMEM;
	worker->counts = residence->counts;
	for (unsigned i = 0; i < frames->partition_count; i++)
		worker->searches[i].sweep.hand = &shared->residence->ranking.hands[i];
	worker->write_ring.for_writing = true;
	lfb_reclaim_worker_fit(worker);
	return lfb_io_worker_open(io, shared->io, worker->counts, error);
}

void lfb_reclaim_worker_close(struct lfb_reclaim_worker *worker)
{
	lfb_io_worker_close(worker->io);
	lfb_residence_worker_close(worker->residence);
	lfb_free(worker->searches);
}
