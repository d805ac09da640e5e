/*
 * reclaimer.c - The thread that keeps one partition's freelist between its marks.
 *
 * It evicts nothing. It ages pages, cleans dirty victims and queues them, and
 * sleeps until a worker asks again. Nothing ever waits for it to run.
 */
#include <stdio.h>

#include "io/writeback.h"
#include "pool/worker.h"
#include "reclaim/freelist.h"
#include "sys/pause.h"
#include "sys/probe.h"
#include "sys/thread.h"
#include "sys/topology.h"

#define BATCH 32

/* ck_ec's deadlines are for its single-producer mode, so sleep without one and use no CPU. */
static void event_sleep(const struct ck_ec_wait_state *wait, const uint32_t *word,
			uint32_t expected, const struct timespec *deadline)
{
	(void)wait;
	(void)deadline;
	lfb_futex_wait(word, expected);
}

static void event_wake(const struct ck_ec_ops *ops, const uint32_t *word)
{
	(void)ops;
	lfb_futex_wake_all(word);
}

static int event_time(const struct ck_ec_ops *ops, struct timespec *now)
{
	(void)ops;
	return clock_gettime(CLOCK_MONOTONIC, now);
}

static const struct ck_ec_ops event_ops = { .gettime = event_time,
					    .wait32 = event_sleep,
					    .wake32 = event_wake };
static const struct ck_ec_mode event_mode = { .ops = &event_ops };

/* Victims found and not yet delivered. It claims none: the search for more may be long. */
struct harvest {
	uint32_t clean_count, dirty_count;
	uint32_t clean[BATCH];
	struct {
		uint32_t frame_no;
		uint64_t seen;
	} dirty[BATCH];
};

/* Returns false if there is no point in going on for now. */
static bool gather(lfb_worker *worker, struct lfb_sweep *sweep, uint64_t *budget,
		   struct harvest *harvest)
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
	if (seen & STATE_DIRTY) {
		harvest->dirty[harvest->dirty_count].frame_no = frame_no;
		harvest->dirty[harvest->dirty_count++].seen = seen;
	} else if ((!(seen & STATE_QUEUED) || lfb_sweep_tries_anyway(sweep)) && /* L3 */
		   lfb_freelist_offer(&worker->pool->frames[frame_no], seen)) {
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

static void leave_to_writers(lfb_pool *pool, struct lfb_writers *writers,
			     const struct harvest *harvest)
{
	uint32_t frames[BATCH], count = 0;

	for (uint32_t i = 0; i < harvest->dirty_count; i++)
		if (lfb_freelist_offer(&pool->frames[harvest->dirty[i].frame_no],
				       harvest->dirty[i].seen))
			frames[count++] = harvest->dirty[i].frame_no;
	lfb_writers_call(writers, frames, count);
}

/* A victim whose rank has risen since it was found fails its claim, and is not written. */
static bool deliver(lfb_worker *worker, struct lfb_freelist *list, const struct harvest *harvest)
{
	LFB_PAUSE(RECLAIM_QUEUED);
	lfb_freelist_push(worker, list, harvest->clean, harvest->clean_count);
	if (lfb_writers_needed(&list->writers) && !forms_runs(worker->pool, harvest)) {
		leave_to_writers(worker->pool, &list->writers, harvest);
		return true;
	}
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

static void fill(lfb_worker *worker, struct lfb_freelist *list)
{
	struct lfb_sweep *sweep = &worker->shares[list->partition->index].sweep;
	uint64_t budget = lfb_sweep_budget(sweep);
	uint32_t high = load_relaxed(&list->marks.high);
	uint32_t depth = lfb_freelist_supply(list);
	bool more = true;
	bool writers_behind = lfb_ring_depth(&list->writers.backlog) > lfb_ring_depth(&list->ring);

	for (uint32_t room = depth < high ? high - depth : 0; room && more;) {
		struct harvest harvest = { 0 };
		uint32_t wanted = min_u32(room, BATCH);

		while (more && harvest.clean_count + harvest.dirty_count < wanted)
			more = gather(worker, sweep, &budget, &harvest);
		more &= deliver(worker, list, &harvest);
		room -= wanted;
	}
	if (writers_behind && lfb_writers_needed(&list->writers))
		lfb_writers_hire(worker->pool, list);
}

static void *reclaim(void *arg)
{
	struct lfb_freelist *list = arg;
	struct lfb_reclaimer *self = &list->reclaimer;
	lfb_worker *worker = self->worker;

	for (;;) {
		/* Read first: whoever sets a flag after we look then changes this, and we wake. */
		uint32_t event = ck_ec32_value(&self->event);

		if (atomic_load(&self->stopping))
			return NULL;
		if (atomic_exchange(&self->demand, false)) {
			LFB_COUNT_IN(worker, list->partition->index, reclaimer_wakes, 1);
			LFB_PROBE(reclaimer_wake, list->partition->index,
				  lfb_ring_depth(&list->ring));
			lfb_marks_adapt(&list->marks, load_relaxed(&list->ring.head),
					lfb_writers_needed(&list->writers));
			fill(worker, list);
		} else {
			ck_ec32_wait(&self->event, &event_mode, event, NULL);
		}
	}
}

void lfb_reclaimer_wake(struct lfb_reclaimer *reclaimer)
{
	if (!reclaimer->worker || load_relaxed(&reclaimer->demand) ||
	    atomic_exchange(&reclaimer->demand, true))
		return;
	LFB_PAUSE(FREELIST_RAISED_DEMAND);
	ck_ec32_inc(&reclaimer->event, &event_mode);
}

int lfb_reclaimer_start(lfb_pool *pool, struct lfb_freelist *list)
{
	struct lfb_reclaimer *self = &list->reclaimer;
	char name[16];
	int error = lfb_worker_open_background(pool, BATCH, &self->worker);

	if (error)
		return error;
	ck_ec32_init(&self->event, 0);
	snprintf(name, sizeof(name), "lfb-reclaim-%u", (uint8_t)list->partition->index);
	error = lfb_thread_start(&self->thread, name, reclaim, list);
	if (error) {
		lfb_worker_close(self->worker);
		self->worker = NULL;
		return error;
	}
	lfb_place_thread(self->thread, list->partition->node);
	pthread_getcpuclockid(self->thread, &self->cpu_clock);
	return 0;
}

void lfb_reclaimer_stop(struct lfb_reclaimer *reclaimer)
{
	if (!reclaimer->worker)
		return;
	atomic_store(&reclaimer->stopping, true);
	ck_ec32_inc(&reclaimer->event, &event_mode);
	pthread_join(reclaimer->thread, NULL);
	lfb_worker_close(reclaimer->worker);
}
