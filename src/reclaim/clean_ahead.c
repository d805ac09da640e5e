/* clean_ahead.c - Find the next victims, then write them a file at a time. */
#include "reclaim/clean_ahead.h"

/* The share of a partition that one miss may offer up. */
#define SHARE_DIVISOR 8
#define NOMINATIONS_A_VICTIM 8

struct ahead {
	uint32_t ready_count, dirty_count;
	uint32_t ready[LFB_WRITE_BATCH], dirty[LFB_WRITE_BATCH];
	uint64_t seen[LFB_WRITE_BATCH];
};

/* The log is forced for these only if the miss's own victim forces it. */
static void gather(struct lfb_reclaim_worker *worker, uint32_t first, struct ahead *ahead)
{
	const struct lfb_io *io = worker->shared->io;
	struct lfb_frame *headers = worker->frames->headers;
	struct lfb_sweep *sweep = &worker->searches[lfb_partition_of(worker->frames, first)].sweep;
	uint32_t most = min_u32(sweep->hand->frame_count / SHARE_DIVISOR, LFB_WRITE_BATCH);
	uint64_t budget = (uint64_t)NOMINATIONS_A_VICTIM * most, seen;
	bool flushes = !lfb_log_covers(io, load_relaxed(&headers[first].last_lsn));

	for (uint32_t found = 1; found < most; found++) {
		uint32_t frame_no = lfb_sweep_next(worker, sweep, &budget, &seen);

		if (frame_no == LFB_NO_FRAME || !state_resident(seen))
			return;
		if (!(seen & STATE_DIRTY)) {
			if (!(seen & STATE_QUEUED) && lfb_freelist_offer(&headers[frame_no], seen))
				ahead->ready[ahead->ready_count++] = frame_no;
		} else if (flushes ||
			   lfb_log_covers(io, load_relaxed(&headers[frame_no].last_lsn))) {
			ahead->seen[ahead->dirty_count] = seen;
			ahead->dirty[ahead->dirty_count++] = frame_no;
		}
	}
}

/* Moves those of the batch's file into it. An empty batch takes the file of the first. */
static void add_of_one_file(struct lfb_reclaim_worker *worker, struct ahead *ahead,
			    struct lfb_write_batch *batch)
{
	uint32_t left = 0;

	for (uint32_t i = 0; i < ahead->dirty_count; i++) {
		const struct lfb_frame *frame = &worker->frames->headers[ahead->dirty[i]];

		if (!batch->count || load_relaxed(&frame->file_id) == batch->pages->tag.file_id) {
			lfb_write_add(worker->io, batch, ahead->dirty[i], ahead->seen[i]);
		} else {
			ahead->seen[left] = ahead->seen[i];
			ahead->dirty[left++] = ahead->dirty[i];
		}
	}
	ahead->dirty_count = left;
}

int lfb_clean_ahead(struct lfb_reclaim_worker *worker, struct lfb_write_batch *batch)
{
	uint32_t own = batch->pages->frame_no;
	struct ahead ahead = { 0 };
	int error = 0;

	gather(worker, own, &ahead);
	add_of_one_file(worker, &ahead, batch);
	do {
		lfb_write_back(worker->io, batch);
		for (const struct lfb_write *page = batch->pages;
		     page < batch->pages + batch->count; page++)
			if (page->frame_no == own)
				error = page->error;
			else if (!page->error)
				ahead.ready[ahead.ready_count++] = page->frame_no;
		lfb_write_begin(batch, LFB_WRITE_BY_WORKER);
		if (!worker->io->trouble.any)
			add_of_one_file(worker, &ahead, batch);
	} while (batch->count && !lfb_sweep_avoids_stall(worker, batch));
	worker->shared->source->queue(worker, lfb_partition_of(worker->frames, own), ahead.ready,
				      ahead.ready_count);
	return error;
}
