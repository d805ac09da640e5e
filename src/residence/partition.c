/* partition.c - Laying partitions over NUMA nodes. */
#include <limits.h>

#include "residence/residence.h"
#include "sys/memory.h"
#include "sys/topology.h"

/* As many as one probation queue and one reclaimer serve, while all of them miss. */
#define CPUS_PER_PARTITION 8U
/* The policy needs room to choose, and a freelist must be long enough to pay for a wake-up. */
#define LEAST_FRAMES 1024U

unsigned lfb_partitions_wanted(const lfb_pool_options *options, unsigned node_count, unsigned cpus)
{
	uint32_t frames = (uint32_t)(options->size_bytes / options->page_size);
	unsigned nodes = max_u32(node_count, 1);

	if (options->partitions)
		return options->partitions;
	if (frames / nodes < LEAST_FRAMES)
		return 1;

	uint32_t most = min_u32(frames / LEAST_FRAMES, LFB_MAX_PARTITIONS);
	if (options->high_mark) /* Marks that fit one partition a node must fit these. */
		most = min_u32(most, frames / 2 / options->high_mark);
	return nodes * max_u32(min_u32(cpus / CPUS_PER_PARTITION, most) / nodes, 1);
}

/* The partitions on the nearest node that has any. */
static struct lfb_home home_of(const struct lfb_residence *self, int node)
{
	struct lfb_home home = { 0 };
	int nearest = INT_MAX;

	for (unsigned i = 0; i < self->frames.partition_count; i++) {
		int distance = lfb_node_distance(node, self->partitions[i].node);

		if (distance < nearest) {
			nearest = distance;
			home = (struct lfb_home){ .first = (uint16_t)i };
		}
		if (self->partitions[i].node == self->partitions[home.first].node)
			home.count++;
	}
	return home;
}

static int open_partition(struct lfb_residence *self, unsigned index, int node)
{
	const struct lfb_frames *frames = &self->frames;
	uint32_t first = lfb_partition_start(frames, index),
		 count = lfb_partition_span(frames, index);

	self->partitions[index].node = node;
	lfb_place_memory(&frames->headers[first], count * sizeof(struct lfb_frame), node);
	lfb_place_memory(lfb_frame_data(frames, first), count * frames->page_size, node);
	return lfb_queue_open(&self->partitions[index].empties, count);
}

int lfb_partitions_open(struct lfb_residence *self, const int *nodes, unsigned node_count)
{
	unsigned count = self->frames.partition_count;

	self->node_limit = lfb_node_limit();
	self->homes = lfb_alloc(self->node_limit * sizeof(*self->homes));
	self->partitions = lfb_alloc(count * sizeof(*self->partitions));
	if (!self->homes || !self->partitions)
		return -ENOMEM;
	lfb_empties_open(self);

	/* Too few partitions to cover the nodes would crowd the pool onto some of them. */
	bool bind = node_count > 0 && count >= node_count;
	for (unsigned i = 0; i < count; i++)
		if (open_partition(self, i, bind ? nodes[i * node_count / count] : LFB_ANY_NODE))
			return -ENOMEM;
	for (unsigned node = 0; node < self->node_limit; node++)
		self->homes[node] = home_of(self, (int)node);
	return 0;
}

void lfb_partitions_close(struct lfb_residence *self)
{
	for (unsigned i = 0; self->partitions && i < self->frames.partition_count; i++)
		lfb_queue_close(&self->partitions[i].empties);
	lfb_free(self->partitions);
	lfb_free(self->homes);
}

void lfb_partition_locate(struct lfb_residence_worker *worker)
{
	struct lfb_residence *self = worker->shared;
	unsigned node = lfb_current_node();
	struct lfb_home home = self->homes[node % self->node_limit];

	worker->node = (int)node;
	if (worker->has_home && worker->home - home.first < home.count)
		return;
	worker->has_home = true;
	worker->home =
		home.first + add_relaxed(&self->partitions[home.first].settlers, 1) % home.count;
}
