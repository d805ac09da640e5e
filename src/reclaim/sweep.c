/* sweep.c - From the policy's nominees to an owned frame. */
#include "reclaim/sweep.h"

#include "io/writeback.h"
#include "pool/worker.h"

#define LONGEST_BATCH 32
/* After this many, the disk is likely down, and the last resort will say so. */
#define MAX_FAILED_WRITES 8

void lfb_sweep_init(struct lfb_sweep *sweep, struct lfb_partition *partition)
{
	*sweep = (struct lfb_sweep){
		.partition = partition,
		.batch = clamp_u32(partition->frame_count / 64, 1, LONGEST_BATCH),
	};
}

/*
 * Whether to pass over a dirty nominee. prefer_clean allows a page one reprieve
 * between writes, or two while its write would force the log. The bound keeps dirty
 * pages from crowding out useful ones.
 */
static bool spares(lfb_pool *pool, struct lfb_sweep *sweep, struct lfb_frame *frame)
{
	if (lfb_log_holds_back(pool, frame))
		return true;
	if (load_relaxed(&frame->write_errno))
		return !lfb_sweep_tries_anyway(sweep);
	if (!pool->options.prefer_clean)
		return false;

	uint8_t times = load_relaxed(&frame->times_spared);
	if (times >= (lfb_log_covers(pool, load_relaxed(&frame->last_lsn)) ? 1 : 2))
		return false;
	store_relaxed(&frame->times_spared, (uint8_t)(times + 1));
	if (pool->policy->spared)
		pool->policy->spared(pool, lfb_frame_number(pool, frame));
	return true;
}

uint32_t lfb_sweep_next(lfb_worker *worker, struct lfb_sweep *sweep, uint64_t *budget,
			uint64_t *seen)
{
	lfb_pool *pool = worker->pool;
	uint32_t frame_no = LFB_NO_FRAME;
	uint64_t steps = 0;

	for (; frame_no == LFB_NO_FRAME && steps < *budget; steps++) {
		frame_no = pool->policy->nominate(pool, sweep, seen);
		if (frame_no >= pool->frame_count ||
		    ((*seen & STATE_DIRTY) && spares(pool, sweep, &pool->frames[frame_no])))
			frame_no = LFB_NO_FRAME;
	}
	*budget -= steps;
	LFB_COUNT_IN(worker, sweep->partition->index, frames_swept, steps);
	return frame_no;
}

int lfb_sweep_take(lfb_worker *worker, uint32_t frame_no, uint64_t seen)
{
	struct lfb_frame *frame = &worker->pool->frames[frame_no];

	if (seen & STATE_DIRTY) {
		struct lfb_write_batch batch;

		lfb_write_begin(&batch, LFB_WRITE_BY_WORKER);
		if (lfb_write_add(worker, &batch, frame_no, seen))
			return 0;
		int error = lfb_write_back(worker, &batch);
		if (error)
			return error;
		seen = load_relaxed(&frame->state);
		if (!state_still_offered(seen))
			return 0;
	}
	return lfb_frame_claim(worker, frame_no, seen, true);
}

uint32_t lfb_sweep_evict(lfb_worker *worker, struct lfb_partition *partition)
{
	struct lfb_sweep *sweep = &worker->shares[partition->index].sweep;
	uint64_t budget = lfb_sweep_budget(sweep);

	for (unsigned failures = 0; failures < MAX_FAILED_WRITES;) {
		uint64_t seen;
		uint32_t frame_no = lfb_sweep_next(worker, sweep, &budget, &seen);

		if (frame_no == LFB_NO_FRAME)
			break;
		int taken = lfb_sweep_take(worker, frame_no, seen);
		if (taken > 0) {
			LFB_COUNT_IN(worker, partition->index, buffers_backend_clocksweep, 1);
			return frame_no;
		}
		if (taken == 0)
			LFB_COUNT_IN(worker, partition->index, cas_retries, 1);
		else
			failures++;
	}
	return LFB_NO_FRAME;
}
