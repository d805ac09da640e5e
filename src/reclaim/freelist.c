/* freelist.c - The workers' side of the partitioned source: pop a victim, or sweep for one. */
#include "reclaim/freelist.h"

#include "pool/worker.h"
#include "sys/memory.h"
#include "sys/pause.h"
#include "sys/thread.h"

static struct lfb_freelist *freelist_of(const lfb_pool *pool, unsigned partition)
{
	return (struct lfb_freelist *)pool->source_state + partition;
}

void lfb_freelist_push(lfb_worker *worker, struct lfb_freelist *list, const uint32_t *frames,
		       uint32_t count)
{
	uint64_t retries = 0;

	lfb_ring_push(&list->ring, frames, count, &retries); /* The hand finds any left out (L3). */
	LFB_COUNT_IN(worker, list->partition->index, cas_retries, retries);
}

/*
 * Fetches what evicting these frames will touch. Each pass needs the one before it, and within
 * a pass the cache misses overlap. So the stash waits for memory three times, not each victim.
 */
static void prefetch_victims(lfb_pool *pool, const struct lfb_stash *stash)
{
	const _Atomic uint64_t *buckets[LFB_STASH_SIZE];

	for (uint32_t i = 0; i < stash->count; i++) {
		__builtin_prefetch(&pool->frames[stash->frames[i]], 1);
		__builtin_prefetch(lfb_frame_data(pool, stash->frames[i]), 1);
	}
	for (uint32_t i = 0; i < stash->count; i++) {
		const struct lfb_frame *frame = &pool->frames[stash->frames[i]];

		buckets[i] = lfb_table_bucket(&pool->table, lfb_frame_tag(frame));
		__builtin_prefetch(buckets[i], 1);
		if (pool->policy->foresee)
			pool->policy->foresee(pool, stash->frames[i]);
	}
	for (uint32_t i = 0; i < stash->count; i++)
		lfb_link_prefetch(&pool->table, pool->frames, buckets[i]);
}

/* Stashed entries go stale too, so all the stashes together hold few of the frames. */
static uint32_t stash_size(const lfb_pool *pool, const struct lfb_freelist *list)
{
	uint32_t frames_each =
		list->partition->frame_count / max_u32(load_relaxed(&pool->roster.callers), 1);

	return clamp_u32(min_u32(load_relaxed(&list->marks.high), frames_each) / 16, 1,
			 LFB_STASH_SIZE);
}

/* A reclaimer can add little while its writers have a long backlog. */
static bool wants_refill(const struct lfb_freelist *list)
{
	uint32_t low = load_relaxed(&list->marks.low);

	return lfb_ring_depth(&list->ring) < low &&
	       lfb_freelist_supply(list) < (low + load_relaxed(&list->marks.high) + 1) / 2;
}

static bool refill_stash(lfb_worker *worker, struct lfb_freelist *list, struct lfb_stash *stash)
{
	uint64_t retries = 0;

	stash->next = 0;
	stash->count =
		lfb_ring_pop(&list->ring, stash->frames, stash_size(worker->pool, list), &retries);
	LFB_COUNT_IN(worker, list->partition->index, cas_retries, retries);
	LFB_PAUSE(FREELIST_POPPED);
	prefetch_victims(worker->pool, stash);

	if (!stash->count && !load_relaxed(&list->marks.ran_dry))
		store_relaxed(&list->marks.ran_dry, true);
	if (wants_refill(list))
		lfb_reclaimer_wake(&list->reclaimer);
	return stash->count;
}

static uint32_t take_victim(lfb_worker *worker)
{
	struct lfb_partition *partition = lfb_partition_choose(worker);
	struct lfb_freelist *list = freelist_of(worker->pool, partition->index);
	struct lfb_stash *stash = &worker->shares[partition->index].stash;

	while (stash->next < stash->count || refill_stash(worker, list, stash)) {
		uint32_t frame_no = stash->frames[stash->next++];
		uint64_t state = load_relaxed(&worker->pool->frames[frame_no].state);

		if (state_still_offered(state) && lfb_frame_claim(worker, frame_no, state, true)) {
			LFB_COUNT_IN(worker, partition->index, freelist_allocs, 1);
			return frame_no;
		}
		LFB_COUNT_IN(worker, partition->index, buffers_touched_freelist, 1);
		add_relaxed(&list->marks.touched, 1);
	}
	/* Among many runnable threads the reclaimer gets little CPU, so never wait for it. */
	return lfb_sweep_evict(worker, partition);
}

static void queue_if_unused(lfb_worker *worker, uint32_t frame_no)
{
	lfb_pool *pool = worker->pool;
	struct lfb_freelist *list = freelist_of(pool, lfb_partition_of(pool, frame_no)->index);
	uint64_t state = load_relaxed(&pool->frames[frame_no].state);

	if (state_idle(state) && !(state & STATE_DIRTY) && state_usage(state) == 0 &&
	    lfb_ring_depth(&list->ring) < load_relaxed(&list->marks.high) &&
	    lfb_freelist_offer(&pool->frames[frame_no], state))
		lfb_freelist_push(worker, list, &frame_no, 1);
}

static int open_freelists(lfb_pool *pool)
{
	pool->source_state = lfb_alloc(pool->partition_count * sizeof(struct lfb_freelist));
	int error = pool->source_state ? 0 : -ENOMEM;

	for (unsigned i = 0; i < pool->partition_count && !error; i++) {
		struct lfb_freelist *list = freelist_of(pool, i);

		list->partition = &pool->partitions[i];
		lfb_marks_init(&list->marks, &pool->options, list->partition->frame_count,
			       pool->partition_count);
		error = lfb_ring_open(&list->ring, list->marks.most);
		if (error || pool->options.no_background_threads)
			continue;
		error = lfb_writers_open(pool, list);
		if (!error)
			error = lfb_reclaimer_start(pool, list);
	}
	return error;
}

static void close_freelists(lfb_pool *pool)
{
	for (unsigned i = 0; pool->source_state && i < pool->partition_count; i++) {
		lfb_reclaimer_stop(&freelist_of(pool, i)->reclaimer);
		lfb_writers_close(&freelist_of(pool, i)->writers);
		lfb_ring_close(&freelist_of(pool, i)->ring);
	}
	lfb_free(pool->source_state);
}

static void describe_freelist(lfb_pool *pool, unsigned partition, lfb_stats *stats)
{
	const struct lfb_freelist *list = freelist_of(pool, partition);

	stats->freelist_depth += lfb_ring_depth(&list->ring);
	stats->low_mark += load_relaxed(&list->marks.low);
	stats->high_mark += load_relaxed(&list->marks.high);
	if (list->reclaimer.worker)
		stats->reclaimer_cpu_ns += lfb_clock_ns(list->reclaimer.cpu_clock) +
					   lfb_writers_cpu_ns(&list->writers);
}

const struct lfb_source lfb_partitioned_source = {
	.take = take_victim,
	.open = open_freelists,
	.close = close_freelists,
	.cleaned = queue_if_unused,
	.describe = describe_freelist,
};
