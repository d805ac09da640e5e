/*
 * refill.c - What a reclaimer does when it wakes: find victims, clean them and queue them.
 *
 * It evicts nothing, and claims a frame only to write it.
 */
#include "reclaim/reclaimer.h"
#include "reclaim/sweep.h"
#include "sys/pause.h"

/* Victims are delivered this many at a time. */
#define REFILL_BATCH 32
/* So many pages show how writes are going. Asking costs a batch two system calls. */
#define SAMPLE_PAGES 4

/* Victims found and not yet delivered. It claims none: the search for more may be long. */
struct victims {
	uint32_t clean_count, dirty_count;
	uint32_t clean[REFILL_BATCH];
	struct dirty_victim {
		uint32_t frame_no;
		uint64_t seen, file_id;
	} dirty[REFILL_BATCH]; /* Those of a file are together. */
	uint32_t newest;       /* The frame of those that needs most of the log. */
	uint64_t newest_seen, newest_lsn;
};

static void add_dirty(struct victims *victims, const struct lfb_frames *frames, uint32_t frame_no,
		      uint64_t seen)
{
	const struct lfb_frame *frame = &frames->headers[frame_no];
	struct dirty_victim victim = { frame_no, seen, load_relaxed(&frame->file_id) };
	uint64_t lsn = lfb_log_settled_lsn(frame);
	uint32_t at = victims->dirty_count++;

	for (; at > 0 && victims->dirty[at - 1].file_id > victim.file_id; at--)
		victims->dirty[at] = victims->dirty[at - 1];
	victims->dirty[at] = victim;
	if (lsn > victims->newest_lsn) {
		victims->newest = frame_no;
		victims->newest_seen = seen;
		victims->newest_lsn = lsn;
	}
}

/* Returns false if there is no point in going on for now. */
static bool gather(struct lfb_reclaim_worker *worker, const struct lfb_reclaimer *self,
		   struct lfb_sweep *sweep, uint64_t *budget, struct victims *victims)
{
	uint64_t seen;
	uint32_t frame_no = lfb_sweep_next(worker, sweep, budget, &seen);

	if (frame_no == LFB_NO_FRAME)
		return false;
	if (state_phase(seen) == PHASE_EMPTY) {
		/* Its hint may be lost. A worker will now find it before it asks for more. */
		lfb_empties_put(worker->residence, frame_no);
		return false;
	}
	/* It may be in the freelist or the backlog already; or its entry may be lost (L3). */
	if ((seen & STATE_QUEUED) &&
	    (!(seen & STATE_DIRTY) || lfb_writers_needed(&self->writers)) &&
	    !lfb_sweep_tries_anyway(sweep))
		return true;
	if (seen & STATE_DIRTY)
		add_dirty(victims, worker->frames, frame_no, seen);
	else if (lfb_freelist_offer(&worker->frames->headers[frame_no], seen))
		victims->clean[victims->clean_count++] = frame_no;
	return true;
}

/* Whether most of the dirty victims are neighbours on disk, which one batch would merge. */
static bool forms_runs(const struct lfb_frames *frames, const struct victims *victims)
{
	uint32_t joined = 0;

	for (uint32_t i = 1; i < victims->dirty_count; i++) {
		struct lfb_tag next =
			lfb_frame_tag(&frames->headers[victims->dirty[i - 1].frame_no]);

		next.page_no++;
		joined += lfb_frame_has(&frames->headers[victims->dirty[i].frame_no], next);
	}
	return joined * 2 > victims->dirty_count;
}

/* Writes the newest victim if that takes a flush of the log, so one flush serves them all. */
static bool flush_log_once(struct lfb_reclaim_worker *worker, struct lfb_reclaimer *self,
			   const struct victims *victims)
{
	struct lfb_write_batch batch;

	lfb_write_begin(&batch, LFB_WRITE_BY_RECLAIMER);
	return lfb_log_covers(worker->shared->io, victims->newest_lsn) ||
	       lfb_write_add(worker->io, &batch, victims->newest, victims->newest_seen) ||
	       lfb_writers_do_without(worker, &self->writers, &batch);
}

/* Returns false if they could not write for now. */
static bool leave_to_writers(struct lfb_reclaim_worker *worker, struct lfb_reclaimer *self,
			     const struct victims *victims)
{
	uint32_t frames[REFILL_BATCH], count = 0;

	if (!victims->dirty_count)
		return true;
	if (!lfb_io_reserve_frame(worker->io))
		return false;
	lfb_io_return_frames(worker->io, 1);
	if (!load_relaxed(&self->writers.in_batches) && !flush_log_once(worker, self, victims))
		return false;
	for (uint32_t i = 0; i < victims->dirty_count; i++)
		if (lfb_freelist_offer(&worker->frames->headers[victims->dirty[i].frame_no],
				       victims->dirty[i].seen))
			frames[count++] = victims->dirty[i].frame_no;
	lfb_writers_call(&self->writers, worker->counts, frames, count);
	return true;
}

/* A batch that has refused it may have left it QUEUED. */
static int add_victim(struct lfb_reclaim_worker *worker, struct lfb_write_batch *batch,
		      const struct dirty_victim *victim)
{
	uint64_t state = load_relaxed(&worker->frames->headers[victim->frame_no].state);

	return lfb_write_add(worker->io, batch, victim->frame_no,
			     victim->seen | (state & STATE_QUEUED));
}

/* A victim whose rank has risen since it was found fails its claim, and is not written. */
static bool write_victims(struct lfb_reclaim_worker *worker, struct lfb_reclaimer *self,
			  const struct victims *victims, struct lfb_write_pace *pace)
{
	bool all_well = true;

	for (uint32_t next = 0; next < victims->dirty_count;) {
		struct lfb_write_batch batch;

		lfb_write_begin(&batch, LFB_WRITE_BY_RECLAIMER);
		batch.pace = pace->pages < SAMPLE_PAGES ? pace : NULL;
		batch.flush_to = victims->newest_lsn;
		while (next < victims->dirty_count &&
		       add_victim(worker, &batch, &victims->dirty[next]) != -ENOBUFS)
			next++;
		if (!batch.count)
			return all_well && next == victims->dirty_count;
		all_well &= lfb_writers_do_without(worker, &self->writers, &batch);
		/* One failing file must not keep the pages of the next from being written. */
		if (worker->io->trouble.failures > 2 * LFB_FAILURES_OF_A_FILE)
			break;
	}
	return all_well;
}

static bool deliver(struct lfb_reclaim_worker *worker, struct lfb_reclaimer *self,
		    const struct victims *victims)
{
	struct lfb_write_pace pace = { 0 };

	LFB_PAUSE(RECLAIM_QUEUED);
	lfb_freelist_push(&self->list, worker->counts, victims->clean, victims->clean_count);
	if (lfb_writers_needed(&self->writers) && !forms_runs(worker->frames, victims))
		return leave_to_writers(worker, self, victims);
	bool written = write_victims(worker, self, victims, &pace);

	if (!worker->is_deputy)
		lfb_writers_consider(worker->shared, &self->writers, &pace);
	return written;
}

/* After a delivery the list is still short, and not for want of writers. */
static bool loses_ground(const struct lfb_reclaimer *self)
{
	return !lfb_writers_needed(&self->writers) &&
	       lfb_queue_depth(&self->list.queue) < load_relaxed(&self->list.marks.low);
}

/* Adds up to @room victims, but none past the high mark. Returns whether any were dirty. */
static bool fill(struct lfb_reclaim_worker *worker, struct lfb_reclaimer *self, uint32_t room)
{
	struct lfb_sweep *sweep = &worker->searches[self->list.partition].sweep;
	uint64_t budget = lfb_sweep_budget(sweep);
	uint32_t high = load_relaxed(&self->list.marks.high);
	bool wrote = false;

	/* Workers refill probation as they drain the list, so count it as it will be. */
	sweep->queued = high;
	lfb_trouble_forget(&worker->io->trouble);
	for (bool more = true; room && more;) {
		struct victims victims = { 0 };
		uint32_t supply = min_u32(lfb_reclaimer_supply(self), high);
		uint32_t wanted = min_u32(min_u32(room, high - supply), REFILL_BATCH);

		while (more && victims.clean_count + victims.dirty_count < wanted)
			more = gather(worker, self, sweep, &budget, &victims);
		more &= deliver(worker, self, &victims) && wanted;
		room -= wanted;
		wrote |= victims.dirty_count > 0;
		if (more && victims.dirty_count && !worker->is_deputy && loses_ground(self))
			lfb_deputies_call(worker->shared, &self->deputies);
	}
	return wrote;
}

static uint32_t room_in(const struct lfb_reclaimer *self)
{
	uint32_t high = load_relaxed(&self->list.marks.high);

	return high - min_u32(lfb_reclaimer_supply(self), high);
}

void lfb_reclaimer_refill(struct lfb_reclaim_worker *worker, struct lfb_reclaimer *self)
{
	/* Both may be empty, if workers have overtaken the backlog and left it stale. */
	bool writers_behind =
		lfb_queue_depth(&self->writers.backlog) >= lfb_queue_depth(&self->list.queue);

	self->wrote = fill(worker, self, room_in(self));
	if (writers_behind && lfb_writers_needed(&self->writers))
		lfb_writers_hire(worker->shared, &self->writers);
}

void lfb_reclaimer_assist(struct lfb_reclaim_worker *worker, void *arg)
{
	fill(worker, arg, room_in(arg));
}
