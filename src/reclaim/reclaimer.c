/*
 * reclaimer.c - The thread that keeps one partition's freelist between its marks.
 *
 * It refills the list, and sleeps until a worker asks again. Nothing ever waits for it to run.
 */
#include "reclaim/reclaimer.h"

#include <stdio.h>

#include "sys/pause.h"
#include "sys/probe.h"
#include "sys/topology.h"

/* With fewer for a partition, a deputy would only take a core from the workers that it serves. */
#define LEAST_CPUS_FOR_DEPUTIES 4U

static enum lfb_victim_cost cost_of_victims(const struct lfb_reclaimer *self)
{
	if (lfb_writers_needed(&self->writers))
		return VICTIMS_SLEEP;
	return self->wrote ? VICTIMS_DIRTY : VICTIMS_CLEAN;
}

static void serve(struct lfb_reclaim_worker *worker, void *arg)
{
	struct lfb_reclaimer *self = arg;
	struct lfb_freelist *list = &self->list;

	worker->io->purse = list->partition;
	for (;;) {
		uint32_t events = lfb_event_read(&self->event);

		if (atomic_load(&self->stopping))
			return;
		if (atomic_exchange(&self->demand, false)) {
			LFB_COUNT_IN(worker->counts, list->partition, reclaimer_wakes, 1);
			LFB_PROBE(reclaimer_wake, list->partition, lfb_queue_depth(&list->queue));
			lfb_reclaim_worker_fit(worker);
			lfb_marks_adapt(&list->marks, load_relaxed(&list->queue.head),
					cost_of_victims(self));
			lfb_reclaimer_refill(worker, self);
		} else {
			lfb_event_wait(&self->event, events);
		}
	}
}

/* A reclaimer can add little while its writers have a long backlog. */
static bool wants_refill(const struct lfb_reclaimer *self)
{
	uint32_t low = load_relaxed(&self->list.marks.low);

	return lfb_queue_depth(&self->list.queue) < low &&
	       lfb_reclaimer_supply(self) < (low + load_relaxed(&self->list.marks.high) + 1) / 2;
}

void lfb_reclaimer_prompt(struct lfb_reclaimer *self)
{
	if (!wants_refill(self) || !self->thread || load_relaxed(&self->demand) ||
	    atomic_exchange(&self->demand, true))
		return;
	LFB_PAUSE(FREELIST_RAISED_DEMAND);
	lfb_event_signal(&self->event, 1);
}

/* Writing can be half of all the work, and they share the CPUs with as many workers. */
static uint32_t most_deputies(const lfb_pool_options *options, const struct lfb_frames *frames)
{
	uint32_t cpus = lfb_cpu_count() / frames->partition_count;
	uint32_t most =
		min_u32(options->max_writers - 1, frames->partition_frames / LFB_FRAMES_PER_DEPUTY);

	return cpus < LEAST_CPUS_FOR_DEPUTIES ? 0 : min_u32(cpus, most);
}

int lfb_reclaimer_open(struct lfb_reclaimer *self, struct lfb_reclaim *reclaim, unsigned partition)
{
	const struct lfb_frames *frames = &reclaim->residence->frames;
	const lfb_pool_options *options = reclaim->io->options;
	uint32_t size = lfb_partition_span(frames, partition);
	char name[16];

	self->list.partition = partition;
	lfb_marks_init(&self->list.marks, options, size, frames->partition_count);
	lfb_marks_fit(&self->list.marks, options, lfb_partition_run(frames, partition),
		      frames->partition_count);
	int error = lfb_queue_open(&self->list.queue, self->list.marks.most);
	if (error || options->no_background_threads)
		return error;
	snprintf(name, sizeof(name), "lfb-reclaim-%u", (uint8_t)partition);
	lfb_deputies_init(&self->deputies, partition, most_deputies(options, frames),
			  lfb_reclaimer_assist, self);
	error = lfb_writers_open(&self->writers, &self->list, options->max_writers, size);
	if (!error)
		error = lfb_background_start(reclaim, name, serve, self, &self->thread);
	if (!error)
		lfb_place_thread(self->thread->thread,
				 reclaim->residence->partitions[partition].node);
	return error;
}

void lfb_reclaimer_close(struct lfb_reclaimer *self)
{
	atomic_store(&self->stopping, true);
	lfb_event_signal(&self->event, 1);
	lfb_background_join(self->thread);
	lfb_deputies_close(&self->deputies);
	lfb_writers_close(&self->writers);
	lfb_queue_close(&self->list.queue);
}
