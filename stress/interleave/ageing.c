/* ageing.c - Counters just short of wrapping. */
#include "interleave/ageing.h"

#include "reclaim/reclaimer.h"

/* Truncated or shifted, this is nearly the largest value of any width. */
static uint64_t nearly_all_ones(struct rng *rng)
{
	return UINT64_MAX - rng_below(rng, 4);
}

uint64_t age_queue(struct lfb_queue *queue, struct rng *rng)
{
	uint64_t position = -((1 + rng_below(rng, 2)) << queue->order);
	uint32_t last_lap = (uint32_t)(position >> queue->order);

	for (size_t cell = 0; cell < (size_t)1 << queue->order; cell++)
		queue->cells[cell] = (uint64_t)last_lap << 32;
	queue->head = queue->tail = position;
	return position;
}

static void age_frame(struct lfb_frame *frame, struct rng *rng)
{
	frame->state = nearly_all_ones(rng) * STATE_LIFE & STATE_GENERATION;
	frame->version = nearly_all_ones(rng);
	frame->wakeups.count = (uint32_t)nearly_all_ones(rng);
	frame->next = nearly_all_ones(rng) * LINK_CHANGE;
}

void age_world(struct world *world, struct rng *rng)
{
	lfb_pool *pool = world->pool;
	struct lfb_reclaimer *lists = world_reclaimers(world);

	for (uint32_t frame_no = 0; frame_no < pool->residence.frames.count; frame_no++)
		age_frame(&pool->residence.frames.headers[frame_no], rng);
	for (uint64_t bucket = 0; bucket < pool->residence.table.bucket_count; bucket++)
		pool->residence.table.buckets[bucket] = nearly_all_ones(rng) * LINK_CHANGE;
	for (unsigned i = 0; i < pool->residence.frames.partition_count; i++) {
		pool->residence.ranking.hands[i].private_position = nearly_all_ones(rng);
		age_queue(&pool->residence.partitions[i].empties, rng);
		if (lists)
			lists[i].list.marks.judged_at = age_queue(&lists[i].list.queue, rng);
	}
	for (int role = 0; role < STANDING_FILES; role++)
		world->files[role]->inode->fence_turn.count = (uint32_t)nearly_all_ones(rng) * 2;
}
