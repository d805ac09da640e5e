/* census.c - Runs, strays and their memory. */
#include "resize/census.h"

#include "sys/memory.h"

void lfb_census_begin(struct lfb_census *self, lfb_worker *worker)
{
	*self = (struct lfb_census){ worker, .residence = worker->residence.shared };
	for (unsigned i = 0; i < worker->frames->partition_count; i++) {
		self->in_use[i] = lfb_partition_size(worker->frames, i);
		self->total += self->in_use[i];
	}
}

/* Relaxed: only the holder of the lock changes this. */
static bool is_in_use(const struct lfb_frames *frames, unsigned partition, uint32_t offset)
{
	uint32_t frame_no = lfb_partition_start(frames, partition) + offset;

	return offset < load_relaxed(&frames->extents[partition].end) &&
	       !state_retired(load_relaxed(&frames->headers[frame_no].state));
}

bool lfb_census_is_stray(const struct lfb_census *self, uint32_t frame_no)
{
	const struct lfb_frames *frames = self->worker->frames;
	unsigned partition = lfb_partition_of(frames, frame_no);
	uint32_t offset = frame_no - lfb_partition_start(frames, partition);

	return offset >= lfb_partition_run(frames, partition) &&
	       is_in_use(frames, partition, offset);
}

/* The run takes in the strays that it meets, and those that then touch it. */
static void add_frames(struct lfb_census *self, unsigned partition, uint32_t count)
{
	const struct lfb_frames *frames = self->worker->frames;
	struct lfb_extent *extent = &frames->extents[partition];
	uint32_t old_run = lfb_partition_run(frames, partition), run = old_run;

	for (uint32_t left = count; left || is_in_use(frames, partition, run); run++)
		left -= !is_in_use(frames, partition, run);
	/* Z1. First, since a stale hint may lead to a frame as soon as it is EMPTY. */
	atomic_store(&extent->end, max_u32(run, load_relaxed(&extent->end)));
	for (uint32_t offset = old_run; offset < min_u32(run, extent->reached); offset++)
		lfb_residence_revive(self->residence,
				     lfb_partition_start(frames, partition) + offset);
	extent->reached = max_u32(extent->reached, run);
	lfb_residence_set_run(self->residence, partition, run);
	self->in_use[partition] += count;
	self->total += count;
}

void lfb_census_fill(struct lfb_census *self, uint32_t size)
{
	for (unsigned i = 0; self->total < size; i++) {
		uint32_t share = lfb_partition_share(self->worker->frames, i, size);

		if (self->in_use[i] < share)
			add_frames(self, i, min_u32(share - self->in_use[i], size - self->total));
	}
}

void lfb_census_retire(struct lfb_census *self, uint32_t frame_no)
{
	assert(lfb_census_is_stray(self, frame_no));
	lfb_residence_retire(self->residence, frame_no);
	self->in_use[lfb_partition_of(self->worker->frames, frame_no)]--;
	self->total--;
}

void lfb_census_announce(struct lfb_census *self, uint32_t size)
{
	struct lfb_reclaim_worker *reclaim = &self->worker->reclaim;

	store_relaxed(&self->residence->frames.present, size);
	lfb_ranking_resized(&self->residence->ranking);
	if (reclaim->shared->source->resized)
		reclaim->shared->source->resized(reclaim);
}

/* Z3. A stale view's reads fail its validation, since the claim raised the version (V1). */
static void release(const struct lfb_residence *residence, uint32_t first, uint32_t end)
{
	const struct lfb_frames *frames = &residence->frames;

	lfb_release(lfb_frame_data(frames, first), (end - first) * frames->page_size);
	lfb_side_release(&residence->side, first, end);
}

/* Adds its strays to the @listed ones, and returns how many that makes. */
static uint32_t settle(struct lfb_census *self, unsigned partition, uint32_t listed)
{
	const struct lfb_frames *frames = self->worker->frames;
	struct lfb_extent *extent = &frames->extents[partition];
	uint32_t first = lfb_partition_start(frames, partition);
	uint32_t end = lfb_partition_run(frames, partition);

	lfb_partition_fit_pages(frames, partition);
	lfb_side_fit_pages(&self->residence->side, partition);
	for (uint32_t offset = end; offset < load_relaxed(&extent->end); offset++) {
		if (!is_in_use(frames, partition, offset))
			continue;
		store_relaxed(&self->residence->strays.frames[listed++], first + offset);
		release(self->residence, first + end, first + offset);
		end = offset + 1;
	}
	release(self->residence, first + end, lfb_partition_start(frames, partition + 1));
	atomic_store(&extent->end, end); /* Pairs with lfb_frames_next(). */
	store_relaxed(&extent->size, self->in_use[partition]);
	return listed;
}

void lfb_census_end(struct lfb_census *self)
{
	uint32_t listed = 0;

	for (unsigned i = 0; i < self->worker->frames->partition_count; i++)
		add_frames(self, i, 0);
	lfb_census_announce(self, self->total);
	for (unsigned i = 0; i < self->worker->frames->partition_count; i++)
		listed = settle(self, i, listed);
	store_relaxed(&self->residence->strays.count, listed);
	lfb_table_fit_pages(&self->residence->table, self->total);
}
