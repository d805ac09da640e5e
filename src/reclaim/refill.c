/*
 * refill.c - What a reclaimer does when it wakes: find victims, clean them and queue them.
 *
 * It evicts nothing, and claims a frame only to write it.
 */
#include "io/writeback.h"
#include "pool/worker.h"
#include "reclaim/freelist.h"
#include "sys/pause.h"

/* Victims found and not yet delivered. It claims none: the search for more may be long. */
struct harvest {
	uint32_t clean_count, dirty_count;
	uint32_t clean[LFB_REFILL_BATCH];
	struct {
		uint32_t frame_no;
		uint64_t seen;
	} dirty[LFB_REFILL_BATCH];
};

/* Returns false if there is no point in going on for now. */
static bool gather(lfb_worker *worker, const struct lfb_freelist *list, struct lfb_sweep *sweep,
		   uint64_t *budget, struct harvest *harvest)
{
	uint64_t seen;
	uint32_t frame_no = lfb_sweep_next(worker, sweep, budget, &seen);

	if (frame_no == LFB_NO_FRAME)
		return false;
	if (state_phase(seen) == PHASE_EMPTY) {
		/* Its hint may be lost. A worker will now find it before it asks for more. */
		lfb_empties_put(worker, frame_no);
		return false;
	}
	/* It may be in the freelist or the backlog already; or its entry may be lost (L3). */
	if ((seen & STATE_QUEUED) &&
	    (!(seen & STATE_DIRTY) || lfb_writers_needed(&list->writers)) &&
	    !lfb_sweep_tries_anyway(sweep))
		return true;
	if (seen & STATE_DIRTY) {
		harvest->dirty[harvest->dirty_count].frame_no = frame_no;
		harvest->dirty[harvest->dirty_count++].seen = seen;
	} else if (lfb_freelist_offer(&worker->pool->frames[frame_no], seen)) {
		harvest->clean[harvest->clean_count++] = frame_no;
	}
	return true;
}

/* Whether most of the dirty victims are neighbours on disk, which one batch would merge. */
static bool forms_runs(const lfb_pool *pool, const struct harvest *harvest)
{
	uint32_t joined = 0;

	for (uint32_t i = 1; i < harvest->dirty_count; i++) {
		struct lfb_tag next = lfb_frame_tag(&pool->frames[harvest->dirty[i - 1].frame_no]);

		next.page_no++;
		joined += lfb_frame_has(&pool->frames[harvest->dirty[i].frame_no], next);
	}
	return joined * 2 > harvest->dirty_count;
}

/* Writes the newest victim if that takes a flush of the log, so one flush serves them all. */
static bool flush_log_once(lfb_worker *worker, struct lfb_freelist *list,
			   const struct harvest *harvest)
{
	struct lfb_write_batch batch;
	uint64_t newest_lsn = 0;
	uint32_t newest = 0;

	for (uint32_t i = 0; i < harvest->dirty_count; i++) {
		uint64_t lsn =
			load_relaxed(&worker->pool->frames[harvest->dirty[i].frame_no].last_lsn);

		if (lsn > newest_lsn) {
			newest_lsn = lsn;
			newest = i;
		}
	}
	lfb_write_begin(&batch, LFB_WRITE_BY_RECLAIMER);
	return lfb_log_covers(worker->pool, newest_lsn) ||
	       lfb_write_add(worker, &batch, harvest->dirty[newest].frame_no,
			     harvest->dirty[newest].seen) ||
	       lfb_writers_do_without(worker, list, &batch);
}

/* Returns false if they could not write for now. */
static bool leave_to_writers(lfb_worker *worker, struct lfb_freelist *list,
			     const struct harvest *harvest)
{
	lfb_pool *pool = worker->pool;
	uint32_t frames[LFB_REFILL_BATCH], count = 0;

	if (load_relaxed(&pool->io_allowance) <= 0 || !flush_log_once(worker, list, harvest))
		return !harvest->dirty_count;
	for (uint32_t i = 0; i < harvest->dirty_count; i++)
		if (lfb_freelist_offer(&pool->frames[harvest->dirty[i].frame_no],
				       harvest->dirty[i].seen))
			frames[count++] = harvest->dirty[i].frame_no;
	lfb_writers_call(&list->writers, frames, count);
	return true;
}

/* A victim whose rank has risen since it was found fails its claim, and is not written. */
static bool deliver(lfb_worker *worker, struct lfb_freelist *list, const struct harvest *harvest)
{
	LFB_PAUSE(RECLAIM_QUEUED);
	lfb_freelist_push(worker, list, harvest->clean, harvest->clean_count);
	if (lfb_writers_needed(&list->writers) && !forms_runs(worker->pool, harvest))
		return leave_to_writers(worker, list, harvest);
	for (uint32_t next = 0; next < harvest->dirty_count;) {
		struct lfb_write_batch batch;

		lfb_write_begin(&batch, LFB_WRITE_BY_RECLAIMER);
		while (next < harvest->dirty_count &&
		       lfb_write_add(worker, &batch, harvest->dirty[next].frame_no,
				     harvest->dirty[next].seen) != -ENOBUFS)
			next++;
		if (!batch.count)
			return next == harvest->dirty_count;
		if (!lfb_writers_do_without(worker, list, &batch))
			return false;
	}
	return true;
}

void lfb_freelist_refill(lfb_worker *worker, struct lfb_freelist *list)
{
	struct lfb_sweep *sweep = &worker->shares[list->partition->index].sweep;
	uint64_t budget = lfb_sweep_budget(sweep);
	uint32_t high = load_relaxed(&list->marks.high);
	uint32_t depth = lfb_freelist_supply(list);
	bool more = true;
	/* Both may be empty, if workers have overtaken the backlog and left it stale. */
	bool writers_behind = lfb_ring_depth(&list->writers.backlog) >= lfb_ring_depth(&list->ring);

	for (uint32_t room = depth < high ? high - depth : 0; room && more;) {
		struct harvest harvest = { 0 };
		uint32_t wanted = min_u32(room, LFB_REFILL_BATCH);

		while (more && harvest.clean_count + harvest.dirty_count < wanted)
			more = gather(worker, list, sweep, &budget, &harvest);
		more &= deliver(worker, list, &harvest);
		room -= wanted;
	}
	if (writers_behind && lfb_writers_needed(&list->writers))
		lfb_writers_hire(worker->pool, list);
}
