/*
 * line_names.c - The pool's parts by name, and any other line by its variable or its allocation.
 *
 * So a part that is missing here is still told from the rest.
 */
#include "simulated/line_names.h"

#include <inttypes.h>
#include <stdlib.h>

#include "kit/memory.h"
#include "policy/adaptive/parts.h"
#include "pool/pool.h"
#include "reclaim/reclaimer.h"
#include "sim/sim.h"
#include "simulated/symbols.h"

struct part {
	const volatile void *address;
	const char *name;
};

static bool same_line(const volatile void *a, const volatile void *b)
{
	return (uintptr_t)a / CACHE_LINE == (uintptr_t)b / CACHE_LINE;
}

/* The parts end with an empty one. */
static const char *find(const struct part *parts, const void *line)
{
	while (parts->name && !same_line(parts->address, line))
		parts++;
	return parts->name;
}

#define FIND(line, ...) find((const struct part[]){ __VA_ARGS__, { 0 } }, line)

static const struct adaptive *adaptive_of(const lfb_pool *pool)
{
	const struct lfb_ranking *ranking = &pool->residence.ranking;

	return ranking->policy == lfb_policy_named("adaptive") ? ranking->state : NULL;
}

static const char *part_of_partition(const lfb_pool *pool, unsigned index, const void *line)
{
	const struct lfb_ranking *ranking = &pool->residence.ranking;
	const struct lfb_partition *partition = &pool->residence.partitions[index];
	const char *name = FIND(line, { &ranking->hands[index].private_position, "the clock hand" },
				{ &pool->io.purses[index], "the I/O allowance" },
				{ &partition->frames_used, "the count of frames used" },
				{ &partition->empties.head, "the head of the empty frames" },
				{ &partition->empties.tail, "the tail of the empty frames" });

	if (!name && adaptive_of(pool)) {
		const struct queues *queues = &adaptive_of(pool)->queues[index];

		name = FIND(line, { &queues->head, "the head of probation" },
			    { &queues->tail, "the tail of probation" },
			    { &queues->end_of_line, "the end of the line for the shadow" },
			    { &queues->credit, "the policy's credit" },
			    { &queues->shadow_hand, "the shadow's hand" },
			    { &queues->now, "the copy of the policy's time" });
	}
	if (name || pool->reclaim.source != &lfb_partitioned_source)
		return name;

	const struct lfb_reclaimer *reclaimer = (struct lfb_reclaimer *)pool->reclaim.state + index;
	return FIND(line, { &reclaimer->list.queue.head, "the freelist's head" },
		    { &reclaimer->list.queue.tail, "the freelist's tail" },
		    { &reclaimer->list.marks.low, "the water marks" },
		    { &reclaimer->list.marks.touched, "the count of touched entries" },
		    { &reclaimer->writers.backlog.head, "the backlog's head" },
		    { &reclaimer->writers.backlog.tail, "the backlog's tail" },
		    { &reclaimer->writers.calls, "the writers' event" },
		    { &reclaimer->demand, "the reclaimer's event" });
}

static const char *part_of_pool(const lfb_pool *pool, const lfb_file *file, const void *line)
{
	const struct adaptive *adaptive = adaptive_of(pool);
	const char *name =
		!adaptive
			? NULL
			: FIND(line, { &adaptive->now, "the policy's time and target" },
			       { &adaptive->first_vacancy, "the list of the shadow's vacancies" });

	if (name)
		return name;
	return FIND(line, { &pool->residence.empties, "the set of partitions with empty frames" },
		    { &pool->io.durable_lsn, "the durable LSN" },
		    { &file->inode->changes, "the file's count of changes" });
}

static char *part_of_block(const lfb_pool *pool, const struct sim_block *block, size_t offset)
{
	const struct lfb_residence *residence = &pool->residence;
	const struct lfb_frames *frames = &residence->frames;
	const char *array = FIND(block->start, { residence->table.hints, "the hints" },
				 { residence->table.buckets, "the page table" },
				 { frames->bias, "the scans of slots" },
				 { frames->turns, "the lines for latches" },
				 { residence->dirty.bits, "the dirty set" },
				 { pool->reclaim.state, "the reclaim design's state" },
				 { residence->ranking.state, "the policy's state" });
	const struct adaptive *adaptive = adaptive_of(pool);

	if (!array && adaptive)
		array = FIND(block->start, { adaptive->notes, "the policy's notes" },
			     { adaptive->seats, "the shadow's seats" },
			     { adaptive->extras, "the marks of extras" });
	if (block->start == (const char *)frames->headers)
		return must_format("the header of page %" PRIu64,
				   frames->headers[offset / CACHE_LINE].page_no);
	if (block->start == frames->pages)
		return must_format("the bytes of page %" PRIu64,
				   frames->headers[offset / frames->page_size].page_no);
	if (array)
		return must_format("byte %zu of %s", offset, array);

	char *source = source_of(block->code),
	     *name = must_format("byte %zu of a block from %s", offset, source);
	free(source);
	return name;
}

char *line_name(const lfb_pool *pool, const lfb_file *file, const void *touched)
{
	const struct sim_block *block = sim_block_of(touched);
	const char *name = part_of_pool(pool, file, touched);

	if (name)
		return must_format("%s", name);
	for (unsigned i = 0; i < lfb_partition_count(pool); i++)
		if ((name = part_of_partition(pool, i, touched)))
			return must_format("%s, in partition %u", name, i);
	if (block)
		return part_of_block(pool, block, (size_t)((const char *)touched - block->start));
	name = variable_at(touched);
	return must_format("the static variable %s", name ? name : "with no name");
}
