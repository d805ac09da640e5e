/* partitioned.c - The workers' side of the library's source: pop a victim, or sweep for one. */
#include "reclaim/reclaimer.h"
#include "reclaim/sweep.h"
#include "sys/memory.h"
#include "sys/pause.h"

static struct lfb_reclaimer *reclaimer_of(const struct lfb_reclaim *reclaim, unsigned partition)
{
	return (struct lfb_reclaimer *)reclaim->state + partition;
}

/* One miss ahead: what was fetched with the batch may since have gone to another core. */
static void foresee_next(struct lfb_residence *residence, const struct lfb_popped *popped)
{
	if (popped->next == popped->count)
		return;

	uint32_t frame_no = popped->frames[popped->next];
	const struct lfb_frame *frame = &residence->frames.headers[frame_no];

	__builtin_prefetch(frame, 1);
	__builtin_prefetch(lfb_table_bucket(&residence->table, lfb_frame_tag(frame)), 1);
	if (residence->ranking.policy->foresee)
		residence->ranking.policy->foresee(&residence->ranking, frame_no);
}

/*
 * Fetches what evicting these frames will touch. Each pass needs the one before it, and within
 * a pass the cache misses overlap. So a worker waits for memory three times, not for each victim.
 */
static void prefetch_victims(struct lfb_residence *residence, const struct lfb_popped *popped)
{
	const struct lfb_frames *frames = &residence->frames;
	const _Atomic uint64_t *buckets[LFB_MOST_POPPED];

	for (uint32_t i = 0; i < popped->count; i++) {
		__builtin_prefetch(&frames->headers[popped->frames[i]], 1);
		__builtin_prefetch(lfb_frame_data(frames, popped->frames[i]), 1);
	}
	for (uint32_t i = 0; i < popped->count; i++) {
		buckets[i] = lfb_table_bucket(&residence->table,
					      lfb_frame_tag(&frames->headers[popped->frames[i]]));
		__builtin_prefetch(buckets[i], 1);
	}
	foresee_next(residence, popped);
	for (uint32_t i = 0; i < popped->count; i++)
		lfb_link_prefetch(&residence->table, buckets[i]);
}

static bool pop_more(struct lfb_reclaim_worker *worker, struct lfb_reclaimer *reclaimer,
		     struct lfb_search *search)
{
	if (unlikely(search->popped.rest)) {
		search->popped.rest--;
		return false;
	}
	uint32_t callers = max_u32(load_relaxed(&worker->shared->callers), 1);

	lfb_freelist_pop(&reclaimer->list, worker->counts,
			 lfb_frames_present(worker->frames) / callers, &search->popped);
	LFB_PAUSE(FREELIST_POPPED);
	prefetch_victims(worker->shared->residence, &search->popped);
	lfb_reclaimer_prompt(reclaimer);
	return search->popped.count;
}

/* L2. */
static uint32_t take_victim(struct lfb_reclaim_worker *worker)
{
	unsigned partition = lfb_balance_choose(worker);
	struct lfb_reclaimer *reclaimer = reclaimer_of(worker->shared, partition);
	struct lfb_search *search = &worker->searches[partition];

	while (search->popped.next < search->popped.count || pop_more(worker, reclaimer, search)) {
		uint32_t frame_no = search->popped.frames[search->popped.next++];
		uint64_t state = load_relaxed(&worker->frames->headers[frame_no].state);

		if (state_still_offered(state) &&
		    !lfb_frame_awaited(&worker->frames->headers[frame_no]) &&
		    lfb_residence_claim(worker->residence, frame_no, state, true)) {
			LFB_COUNT_IN(worker->counts, partition, freelist_allocs, 1);
			worker->residence->arrivals.more_coming =
				search->popped.next < search->popped.count;
			foresee_next(worker->shared->residence, &search->popped);
			return frame_no;
		}
		LFB_COUNT_IN(worker->counts, partition, buffers_touched_freelist, 1);
		add_relaxed(&reclaimer->list.marks.touched, 1);
	}
	/* Among many runnable threads the reclaimer gets little CPU, so never wait for it. */
	return lfb_sweep_evict(worker, &search->sweep);
}

static void queue_if_unused(struct lfb_reclaim_worker *worker, uint32_t frame_no)
{
	struct lfb_freelist *list =
		&reclaimer_of(worker->shared, lfb_partition_of(worker->frames, frame_no))->list;
	struct lfb_frame *frame = &worker->frames->headers[frame_no];
	uint64_t state = load_relaxed(&frame->state);

	if (state_idle(state) && !(state & STATE_DIRTY) && state_usage(state) == 0 &&
	    lfb_queue_depth(&list->queue) < load_relaxed(&list->marks.high) &&
	    lfb_freelist_offer(frame, state))
		lfb_freelist_push(list, worker->counts, &frame_no, 1);
}

static int open_reclaimers(struct lfb_reclaim *reclaim)
{
	unsigned count = reclaim->residence->frames.partition_count;

	reclaim->state = lfb_alloc(count * sizeof(struct lfb_reclaimer));
	int error = reclaim->state ? 0 : -ENOMEM;
	for (unsigned i = 0; i < count && !error; i++)
		error = lfb_reclaimer_open(reclaimer_of(reclaim, i), reclaim, i);
	return error;
}

static void close_reclaimers(struct lfb_reclaim *reclaim)
{
	for (unsigned i = 0; reclaim->state && i < reclaim->residence->frames.partition_count; i++)
		lfb_reclaimer_close(reclaimer_of(reclaim, i));
	lfb_free(reclaim->state);
}

static void describe(struct lfb_reclaim *reclaim, unsigned partition, lfb_stats *stats)
{
	const struct lfb_reclaimer *reclaimer = reclaimer_of(reclaim, partition);

	stats->freelist_depth += lfb_queue_depth(&reclaimer->list.queue);
	stats->low_mark += load_relaxed(&reclaimer->list.marks.low);
	stats->high_mark += load_relaxed(&reclaimer->list.marks.high);
	stats->reclaimer_cpu_ns += lfb_background_cpu_ns(reclaimer->thread) +
				   lfb_writers_cpu_ns(&reclaimer->writers) +
				   lfb_deputies_cpu_ns(&reclaimer->deputies);
}

/* Entries for retired frames would count as touched, and bring the marks down. */
static void weed(struct lfb_reclaim_worker *worker, struct lfb_freelist *list)
{
	struct lfb_counters *here = &worker->counts[list->partition];
	uint32_t frame_no, room = load_relaxed(&list->marks.high);

	for (uint32_t left = lfb_queue_depth(&list->queue);
	     left && lfb_queue_pop(&list->queue, &frame_no, 1, here); left--)
		if (room && frame_no - lfb_partition_start(worker->frames, list->partition) <
				    lfb_partition_run(worker->frames, list->partition))
			room -= lfb_queue_push(&list->queue, &frame_no, 1, here);
}

static void fit_freelists(struct lfb_reclaim_worker *worker)
{
	const struct lfb_frames *frames = worker->frames;

	for (unsigned i = 0; i < frames->partition_count; i++) {
		struct lfb_freelist *list = &reclaimer_of(worker->shared, i)->list;

		lfb_marks_fit(&list->marks, worker->shared->io->options,
			      lfb_partition_run(frames, i), frames->partition_count);
		weed(worker, list);
	}
}

const struct lfb_source lfb_partitioned_source = {
	.take = take_victim,
	.open = open_reclaimers,
	.close = close_reclaimers,
	.cleaned = queue_if_unused,
	.describe = describe,
	.resized = fit_freelists,
};
