/*
 * caches.c - A directory of cache lines, with a cache for each core and one for each node.
 *
 * A core's copy is good while it has the line's version, which each change of owner raises.
 *
 * Requests for a line that another core holds queue up, but their transfers overlap: each arrives
 * a latency after it was made, and at least a gap after the one before. The gap grows with the
 * queue, and a reader behind a reader has almost none. While others wait, an owner
 * keeps the line only for a short hold after it arrived, or a copy to read if they all read.
 */
#include "sim/caches.h"

#include <sys/mman.h>
#include <sys/param.h>

#include "kit/random.h"
#include "sim/arena.h"
#include "sim/scheduler.h"
#include "sim/shim.h"
#include "sim/waits.h"

/* How far a task may run ahead: before it uses a line that others want, and before anything. */
#define CONTENDED_SLACK (5 * PS_PER_NS)
#define SLACK (200 * PS_PER_NS)
/* A prefetch takes a line only if no one else has asked for it in this long. */
#define QUIET (1000 * PS_PER_NS)
/* Between readers, who are all sent the same copy. */
#define SHARE_CYCLES 8
/* A line is worth reporting once it has had a queue, or this many transfers. */
#define TRANSFERS_TO_REPORT 16

struct line {
	uint64_t last_arrival;
	uint16_t version; /* It may wrap: a stale copy that matches only saves one miss. */
	uint8_t owner;	  /* The last core to take it or to ask for it. */
	uint8_t nodes;	  /* Those whose cores have had this version. */
	bool shared : 1;
	bool last_reads : 1; /* The last to ask only wants to read. */
	uint8_t transfers;
	uint8_t waiters, writers; /* The second are among the first. */ /* That wait for it. */
};

struct copy {
	uint32_t line, version;
	uint64_t arrival;
};

enum distance { IN_CLUSTER, IN_NODE, REMOTE, DISTANCES };

static struct line *lines;
static struct copy *core_caches;
static uint32_t *node_caches;
static uint32_t core_lines, node_lines;
static struct rng noise;
static struct {
	uint64_t of[UPDATE + 1], node_cache, memory, remote_memory, hold, share, waiter;
	uint64_t latency[DISTANCES], gap[DISTANCES];
} cost;

#define DIRECTORY_BYTES (ARENA_BYTES / LINE_BYTES * sizeof(*lines))
#define CORE_CACHES_BYTES ((size_t)sim_cores * core_lines * sizeof(*core_caches))
#define NODE_CACHES_BYTES ((size_t)sim_nodes * node_lines * sizeof(*node_caches))

void caches_begin(uint64_t seed)
{
	const struct sim_machine *m = &sim_machine;

	cost = (__typeof__(cost)){
		{ ps_of(m->access_ns), ps_of(m->access_ns), ps_of(m->atomic_ns) },
		ps_of(m->node_cache_ns),
		ps_of(m->memory_ns),
		ps_of(m->remote_memory_ns),
		ps_of(m->hold_ns),
		ps_of(m->cycle_ns * SHARE_CYCLES),
		ps_of(m->waiter_ns),
		{ ps_of(m->cluster_line_ns), ps_of(m->node_line_ns), ps_of(m->remote_line_ns) },
		{ ps_of(m->cluster_gap_ns), ps_of(m->node_gap_ns), ps_of(m->remote_gap_ns) },
	};
	core_lines = (uint32_t)(m->core_cache_kb * 1024 / LINE_BYTES);
	node_lines = (uint32_t)(m->node_cache_kb * 1024 / LINE_BYTES);
	noise = (struct rng){ seed };
	lines = sparse_map(DIRECTORY_BYTES);
	core_caches = sparse_map(CORE_CACHES_BYTES);
	node_caches = sparse_map(NODE_CACHES_BYTES);
	/* Each access looks these up at random, which is most of the real time of a run. */
	madvise(lines, DIRECTORY_BYTES, MADV_HUGEPAGE);
	madvise(core_caches, CORE_CACHES_BYTES, MADV_HUGEPAGE);
	madvise(node_caches, NODE_CACHES_BYTES, MADV_HUGEPAGE);
}

void caches_end(void)
{
	munmap(lines, DIRECTORY_BYTES);
	munmap(core_caches, CORE_CACHES_BYTES);
	munmap(node_caches, NODE_CACHES_BYTES);
}

/* Caches are direct-mapped. The hash stands for their ways, and for the scatter of real pages. */
static uint32_t place_in(uint32_t line, uint32_t size)
{
	return (uint32_t)((line * UINT64_C(0x9e3779b97f4a7c15) >> 32) * size >> 32);
}

static struct copy *copy_of(int core, uint32_t line)
{
	return &core_caches[(size_t)core * core_lines + place_in(line, core_lines)];
}

static uint32_t *node_slot(unsigned node, uint32_t line)
{
	return &node_caches[(size_t)node * node_lines + place_in(line, node_lines)];
}

/* Versions start at 1, so an unused copy is never good. */
static bool is_good(const struct copy *copy, uint32_t line)
{
	return copy->line == line && copy->version == lines[line].version && copy->version;
}

static enum distance distance_between(int a, int b)
{
	unsigned cluster = sim_nodes * (unsigned)sim_machine.cluster_cores;

	return node_of(a) != node_of(b)				? REMOTE
	       : (unsigned)a / cluster != (unsigned)b / cluster ? IN_NODE
								: IN_CLUSTER;
}

static bool hits(const struct task *task, uint32_t index, enum access access)
{
	const struct copy *copy = copy_of(task->core, index);
	const struct line *line = &lines[index];

	if (!is_good(copy, index))
		return false;
	if (line->shared)
		return access == READ;
	return line->last_arrival <= task->clock || task->clock < copy->arrival + cost.hold ||
	       (access == READ && !line->writers);
}

/* Whether another core has, or is about to have, something that must be taken from it. */
static bool needs_transfer(const struct task *task, uint32_t index, enum access access)
{
	const struct line *line = &lines[index];

	if (line->last_arrival > task->clock)
		return true;
	if (line->shared)
		return access != READ;
	return line->owner != task->core && is_good(copy_of(line->owner, index), index);
}

static enum distance transfer_distance(int core, const struct line *line, enum access access)
{
	bool abroad = line->shared && access != READ && (line->nodes & ~(1U << node_of(core)));

	return abroad ? REMOTE : distance_between(core, line->owner);
}

static uint64_t fetch_cost(int core, uint32_t index)
{
	unsigned here = node_of(core), nodes = lines[index].nodes;
	uint8_t *home = &arena_homes[index / LINES_PER_PAGE];

	if ((nodes >> here & 1) && *node_slot(here, index) == index)
		return cost.node_cache;
	for (unsigned node = 0; node < sim_nodes; node++)
		if ((nodes >> node & 1) && *node_slot(node, index) == index)
			return cost.latency[REMOTE];
	if (!*home)
		*home = (uint8_t)(here + 1);
	return *home == here + 1 ? cost.memory : cost.remote_memory;
}

/* A reader that finds no other copy gets the line to itself, as in MESI. */
static void install(int core, uint32_t index, enum access access, uint64_t arrival,
		    bool transferred)
{
	struct line *line = &lines[index];

	line->shared = access == READ && (line->shared || transferred);
	if (!line->shared) {
		line->version = (uint16_t)(line->version % UINT16_MAX + 1);
		line->nodes = 0;
	}
	if (line->last_arrival <= arrival)
		line->owner = (uint8_t)core;
	line->nodes |= (uint8_t)(1U << node_of(core));
	*node_slot(node_of(core), index) = index;
	*copy_of(core, index) = (struct copy){ index, line->version, arrival };
}

static void queue_for(struct task *task, const volatile void *address, enum access access,
		      const void *code)
{
	uint32_t index = line_of(address);
	struct line *line = &lines[index];
	enum distance distance = transfer_distance(task->core, line, access);
	/* Within 5%, so that threads do not fall into step as no real ones would. */
	uint64_t unqueued =
		task->clock + cost.latency[distance] * (950 + rng_below(&noise, 101)) / 1000;
	bool reads = access == READ;
	uint64_t gap = reads && line->last_reads ? cost.share
						 : cost.gap[distance] + line->waiters * cost.waiter;
	uint64_t arrival = MAX(unqueued, line->last_arrival + gap);

	if (arrival > unqueued)
		line->transfers = TRANSFERS_TO_REPORT;
	else if (line->transfers < TRANSFERS_TO_REPORT)
		line->transfers++;
	if (line->transfers == TRANSFERS_TO_REPORT)
		waits_add(address, code, arrival - task->clock);
	line->owner = (uint8_t)task->core;
	line->last_arrival = task->clock = arrival;
	line->last_reads = reads;
	line->waiters++;
	line->writers += !reads;
	scheduler_keep_pace(0);
	line->waiters--;
	line->writers -= !reads;
	install(task->core, index, access, task->clock, true);
}

static __attribute__((noinline)) void miss_or_update(const volatile void *address,
						     enum access access, const void *code)
{
	uint32_t index = line_of(address);
	struct task *task = sim_current;

	scheduler_keep_pace(lines[index].transfers ? CONTENDED_SLACK : SLACK);
	if (hits(task, index, access)) {
		task->clock = MAX(task->clock, copy_of(task->core, index)->arrival);
	} else if (needs_transfer(task, index, access)) {
		queue_for(task, address, access, code);
	} else {
		task->clock += fetch_cost(task->core, index);
		install(task->core, index, access, task->clock, false);
	}
	task->clock += cost.of[access];
}

void caches_access(const volatile void *address, enum access access, const void *code)
{
	struct task *task = sim_current;

	if (task->core == NO_CORE)
		return;
	scheduler_keep_pace(SLACK);
	uint32_t index = line_of(address);

	if (index != NO_LINE) {
		const struct copy *copy = copy_of(task->core, index);

		if (!is_good(copy, index) || copy->arrival > task->clock || lines[index].writers ||
		    (access != READ && (lines[index].shared || lines[index].transfers))) {
			miss_or_update(address, access, code);
			return;
		}
	}
	task->clock += cost.of[access];
}

void sim_prefetch(const volatile void *address, bool for_writing)
{
	struct task *task = sim_current;
	enum access access = for_writing ? WRITE : READ;
	uint32_t index = line_of(address);

	if (task->core == NO_CORE)
		return;
	task->clock += cost.of[READ];
	if (index == NO_LINE || hits(task, index, access) ||
	    lines[index].last_arrival + QUIET > task->clock)
		return;
	bool transferred = needs_transfer(task, index, access);
	uint64_t latency =
		transferred ? cost.latency[transfer_distance(task->core, &lines[index], access)]
			    : fetch_cost(task->core, index);

	if (transferred)
		lines[index].last_arrival = task->clock;
	install(task->core, index, access, task->clock + latency, transferred);
}
