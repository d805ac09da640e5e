/* sweep.c - From the policy's nominees to an owned frame. */
#include "reclaim/sweep.h"

#include "frame/contention.h"
#include "reclaim/clean_ahead.h"

/* Past so many nominations, a search no longer minds that a victim is dirty. */
#define LONGEST_PREFERENCE 1024U

/* A page that has failed before is tried again, now and then, until anything fails anew. */
static bool seems_doomed(const struct lfb_trouble *trouble, struct lfb_sweep *sweep,
			 const struct lfb_frame *frame)
{
	if (load_relaxed(&frame->write_errno))
		return trouble->failures || !lfb_sweep_tries_anyway(sweep);
	return trouble->failures >= LFB_MOST_FAILURES / 4 ||
	       lfb_trouble_refuses(trouble, load_relaxed(&frame->last_lsn)) ||
	       lfb_trouble_of_file(trouble, load_relaxed(&frame->file_id)) >=
		       LFB_FAILURES_OF_A_FILE;
}

/*
 * Whether to pass over a dirty nominee. prefer_clean allows a page one reprieve
 * between writes, or two while its write would force the log. The bound keeps dirty
 * pages from crowding out useful ones.
 */
static bool spares(struct lfb_reclaim_worker *worker, struct lfb_sweep *sweep,
		   struct lfb_frame *frame, bool may_prefer)
{
	const struct lfb_trouble *trouble = &worker->io->trouble;
	struct lfb_ranking *ranking = &worker->shared->residence->ranking;
	const struct lfb_io *io = worker->shared->io;

	if (lfb_log_holds_back(io, frame) || seems_doomed(trouble, sweep, frame) ||
	    load_relaxed(&frame->file_id) == trouble->stalled_file)
		return true;
	if (!io->options->prefer_clean || !may_prefer || load_relaxed(&frame->write_errno))
		return false;

	uint8_t times = load_relaxed(&frame->times_spared);
	if (times >= (lfb_log_covers(io, load_relaxed(&frame->last_lsn)) ? 1 : 2))
		return false;
	store_relaxed(&frame->times_spared, (uint8_t)(times + 1));
	if (ranking->policy->spared)
		ranking->policy->spared(ranking, lfb_frame_number(worker->frames, frame));
	return true;
}

/* The stream gives it back to the policy, when it has had its use. */
static bool leaves_for_stream(struct lfb_frame *frame, uint64_t seen)
{
	if (!lfb_frame_awaited(frame) || !state_resident(seen))
		return false;
	cas_relaxed(&frame->times_spared, &(uint8_t){ SPARED_FOR_STREAM },
		    SPARED_FOR_STREAM_AND_PASSED);
	return true;
}

/* P5. All that follows may take it that the frame is the partition's, and once had that word. */
static bool is_sound(const struct lfb_frames *frames, const struct lfb_hand *hand,
		     uint32_t frame_no, const uint64_t *seen)
{
	return frame_no - hand->first_frame < lfb_partition_run(frames, hand->partition) &&
	       (state_idle(*seen) || state_phase(*seen) == PHASE_EMPTY) &&
	       load_relaxed(&frames->headers[frame_no].state) == *seen;
}

uint32_t lfb_sweep_next(struct lfb_reclaim_worker *worker, struct lfb_sweep *sweep,
			uint64_t *budget, uint64_t *seen)
{
	struct lfb_ranking *ranking = &worker->shared->residence->ranking;
	uint32_t frame_no = LFB_NO_FRAME;
	uint64_t steps = 0;

	*seen = 0; /* In case the policy leaves it. */
	for (; frame_no == LFB_NO_FRAME && steps < *budget; steps++) {
		uint32_t before = sweep->fruitless;

		frame_no = ranking->policy->nominate(ranking, sweep, seen);
		steps += max_u32(sweep->fruitless, before) - before;
		if (!is_sound(worker->frames, sweep->hand, frame_no, seen) ||
		    leaves_for_stream(&worker->frames->headers[frame_no], *seen) ||
		    ((*seen & STATE_DIRTY) &&
		     spares(worker, sweep, &worker->frames->headers[frame_no],
			    steps < LONGEST_PREFERENCE)))
			frame_no = LFB_NO_FRAME;
		sweep->fruitless = frame_no == LFB_NO_FRAME ? sweep->fruitless + 1 : 0;
	}
	*budget -= steps < *budget ? steps : *budget;
	LFB_COUNT_IN(worker->counts, sweep->hand->partition, frames_swept, steps);
	return frame_no;
}

bool lfb_sweep_avoids_stall(struct lfb_reclaim_worker *worker, struct lfb_write_batch *batch)
{
	const struct lfb_write *page = batch->pages;
	struct lfb_io *io = worker->shared->io;
	uint64_t lsn = load_relaxed(&worker->frames->headers[page->frame_no].last_lsn);

	if (worker->takes_risks || page->tag.file_id == worker->missing_file)
		return false;
	if (!lfb_pulse_stalled(&page->inode->pulse) &&
	    (lfb_log_covers(io, lsn) || !lfb_pulse_stalled(&io->log_pulse)))
		return false;
	worker->io->trouble.any = true;
	worker->io->trouble.stalled_file = page->tag.file_id;
	while (batch->count)
		lfb_write_withdraw(worker->io, batch);
	return true;
}

int lfb_sweep_take(struct lfb_reclaim_worker *worker, uint32_t frame_no, uint64_t seen)
{
	struct lfb_frame *frame = &worker->frames->headers[frame_no];

	if (seen & STATE_DIRTY) {
		struct lfb_write_batch batch;

		lfb_write_begin(&batch, LFB_WRITE_BY_WORKER);
		if (lfb_write_add(worker->io, &batch, frame_no, seen) ||
		    lfb_sweep_avoids_stall(worker, &batch))
			return 0;
		int error = lfb_inode_spare(batch.pages->inode) && !worker->io->trouble.any
				    ? lfb_clean_ahead(worker, &batch)
				    : lfb_write_back(worker->io, &batch);

		if (error)
			return error;
		seen = load_relaxed(&frame->state);
		if (!state_still_offered(seen))
			return 0;
	}
	return lfb_residence_claim(worker->residence, frame_no, seen, true);
}

/* Returns false if it has lost the victim in @frame_no. A @retry times only the search. */
static ALWAYS_INLINE bool try_evict(struct lfb_reclaim_worker *worker, struct lfb_sweep *sweep,
				    uint64_t *budget, struct lfb_timer *retry, uint32_t *frame_no)
{
	uint64_t seen;

	while ((*frame_no = lfb_sweep_next(worker, sweep, budget, &seen)) != LFB_NO_FRAME) {
		if (unlikely(worker->passed) && (seen & STATE_DIRTY)) {
			if (lfb_passed_add(worker->passed, worker->frames, *frame_no, seen))
				continue;
			*frame_no = LFB_NO_FRAME;
			break;
		}
		if (retry)
			lfb_timer_stop(retry);
		int taken = lfb_sweep_take(worker, *frame_no, seen);

		if (taken > 0)
			LFB_COUNT_IN(worker->counts, sweep->hand->partition,
				     buffers_backend_clocksweep, 1);
		if (taken >= 0)
			return taken;
	}
	return true;
}

static NOINLINE uint32_t evict_again(struct lfb_reclaim_worker *worker, struct lfb_sweep *sweep,
				     uint64_t budget, uint32_t frame_no)
{
	struct lfb_counters *here = &worker->counts[sweep->hand->partition];

	for (;;) {
		LFB_TIME(&here->sweep_retry_ns);

		lfb_count_sweep_retry(here, &worker->frames->headers[frame_no]);
		if (try_evict(worker, sweep, &budget, &timer, &frame_no))
			return frame_no;
	}
}

uint32_t lfb_sweep_evict(struct lfb_reclaim_worker *worker, struct lfb_sweep *sweep)
{
	uint64_t budget = lfb_sweep_budget(sweep);
	uint32_t frame_no;

	return likely(try_evict(worker, sweep, &budget, NULL, &frame_no))
		       ? frame_no
		       : evict_again(worker, sweep, budget, frame_no);
}
