/*
 * clean_ahead.c - Adding the file's dirty pages that are as little used as the victim (P3).
 *
 * The policy is not asked, since a search for so many would age pages that are hot. Under a clock,
 * the frames that follow the victim are the next victims anyway.
 */
#include "reclaim/clean_ahead.h"

/* Headers, or words of the dirty set. They cost far less than the sync that they save. */
#define MOST_LOOKS 4096U

static void add_companions(struct lfb_reclaim_worker *worker, struct lfb_write_batch *batch)
{
	const struct lfb_io *io = worker->shared->io;
	const struct lfb_frame *headers = worker->frames->headers;
	const struct lfb_write victim = batch->pages[0];
	unsigned usage = state_usage(load_relaxed(&headers[victim.frame_no].state));
	bool flushes = !lfb_log_covers(io, load_relaxed(&headers[victim.frame_no].last_lsn));
	uint32_t frame_no = victim.frame_no;
	bool wrapped = false;

	for (uint32_t looks = 0; looks < MOST_LOOKS; looks++) {
		frame_no = lfb_frames_next(worker->frames, frame_no + 1);
		if (wrapped && frame_no >= victim.frame_no)
			return;
		if (frame_no == worker->frames->count) {
			frame_no = 0;
			wrapped = true;
		}
		uint32_t clean = lfb_dirty_skip_clean(io->dirty, frame_no);

		if (clean) {
			frame_no = min_u32(frame_no + clean, worker->frames->count) - 1;
			continue;
		}
		const struct lfb_frame *frame = &headers[frame_no];
		uint64_t state = load_relaxed(&frame->state);

		if (state_idle(state) && (state & STATE_DIRTY) && state_usage(state) <= usage &&
		    load_relaxed(&frame->file_id) == victim.tag.file_id &&
		    !load_relaxed(&frame->write_errno) &&
		    (flushes || lfb_log_covers(io, load_relaxed(&frame->last_lsn))) &&
		    lfb_write_add(worker->io, batch, frame_no, state) == -ENOBUFS)
			return;
	}
}

int lfb_clean_ahead(struct lfb_reclaim_worker *worker, struct lfb_write_batch *batch)
{
	uint32_t victim = batch->pages->frame_no;
	const struct lfb_write *page = batch->pages;

	add_companions(worker, batch);
	lfb_write_back(worker->io, batch);
	while (page->frame_no != victim)
		page++;
	return page->error;
}
