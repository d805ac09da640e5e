/*
 * reclaimer.c - The thread that keeps one partition's freelist between its marks.
 *
 * It refills the list, and sleeps until a worker asks again. Nothing ever waits for it to run.
 */
#include <stdio.h>

#include "pool/worker.h"
#include "reclaim/freelist.h"
#include "sys/pause.h"
#include "sys/probe.h"
#include "sys/thread.h"
#include "sys/topology.h"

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
			lfb_freelist_refill(worker, list);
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
	int error = lfb_worker_open_background(pool, &self->worker);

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
