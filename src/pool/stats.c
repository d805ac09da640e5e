/* stats.c - Summing what the workers count, and reading the pool's levels. It takes no lock. */
#include "pool/pool.h"

/* Pins in slots are listed for this many frames at a time, so that no memory is needed. */
#define WINDOW_FRAMES 32768U

/* Z1. */
static uint32_t end_in_use(const struct lfb_frames *frames, unsigned partition)
{
	return lfb_partition_start(frames, partition) +
	       atomic_load(&frames->extents[partition].end);
}

static void add_partition(lfb_pool *pool, unsigned partition, lfb_stats *stats)
{
	const struct lfb_frames *frames = &pool->residence.frames;
	uint64_t resident_before = stats->resident_pages;
	uint32_t size = lfb_partition_size(frames, partition);

	lfb_roster_sum(&pool->residence.roster, partition, stats);
	stats->hits += lfb_bias_hits(frames);
	stats->frames += size;
	if (stats->resident_pages > resident_before + size) /* The counts are of no one instant. */
		stats->resident_pages = resident_before + size;
	stats->dirty_pages +=
		lfb_dirty_count(&pool->residence.dirty, lfb_partition_start(frames, partition),
				end_in_use(frames, partition));
	if (pool->io.recorder && partition == 0)
		stats->trace_dropped = lfb_recorder_dropped(pool->io.recorder);
	if (pool->reclaim.source->describe)
		pool->reclaim.source->describe(&pool->reclaim, partition, stats);
}

void lfb_pool_stats(lfb_pool *pool, lfb_stats *out)
{
	*out = (lfb_stats){ 0 };
	for (unsigned i = 0;
	     i < lfb_partition_count(pool) && !lfb_frames_inherited(&pool->residence.frames); i++)
		add_partition(pool, i, out);
}

unsigned lfb_partition_count(const lfb_pool *pool)
{
	return pool->residence.frames.partition_count;
}

int lfb_partition_stats(lfb_pool *pool, unsigned partition, lfb_stats *out)
{
	if (lfb_frames_inherited(&pool->residence.frames))
		return -ECHILD;
	if (partition >= lfb_partition_count(pool))
		return -ERANGE;
	*out = (lfb_stats){ 0 };
	add_partition(pool, partition, out);
	return 0;
}

static uint64_t count_pinned(const struct lfb_frames *frames, uint32_t first, uint32_t count)
{
	uint64_t in_slots[WINDOW_FRAMES / 64] = { 0 }, pinned = 0;

	lfb_bias_list(frames, first, count, in_slots);
	for (uint32_t i = 0; i < count; i++)
		pinned += state_pins(load_relaxed(&frames->headers[first + i].state)) ||
			  (in_slots[i / 64] >> i % 64 & 1);
	return pinned;
}

uint64_t lfb_pinned_frames(lfb_pool *pool, uint64_t *by_partition)
{
	const struct lfb_frames *frames = &pool->residence.frames;
	uint64_t total = 0;

	for (unsigned i = 0; i < frames->partition_count; i++) {
		uint32_t end = lfb_frames_inherited(frames) ? 0 : end_in_use(frames, i);
		uint64_t pinned = 0;

		for (uint32_t first = lfb_partition_start(frames, i); first < end;
		     first += WINDOW_FRAMES)
			pinned += count_pinned(frames, first, min_u32(end - first, WINDOW_FRAMES));
		if (by_partition)
			by_partition[i] = pinned;
		total += pinned;
	}
	return total;
}
