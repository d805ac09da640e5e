/* checks.c - Runs a pool, and asks the kernel where its memory and threads went. */
#include "checks.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "kit/team.h"
#include "pool/pool.h"
#include "support/require.h"

#define DATA_FILE "/data"
#define PAGE_BYTES 4096
/* Enough for huge pages, and odd, so that partitions end inside pages of every size. */
#define FRAMES 4099
/* Each of two phases reads this many pages, which no one has read before. */
#define PHASE_PAGES (2 * FRAMES)
/* Every guest has memory and CPUs here. Node 0 would hide a pool that defaults to it. */
#define LONE_NODE 1
#define HEADERS_PER_PAGE (PAGE_BYTES / sizeof(struct lfb_frame))
/* Workers miss in step, a round at a time, so that the load is even however they are scheduled. */
#define ROUND_PINS 32
#define LEAST_LOCAL_PERCENT 90
#define STAT_FIELD_CPU 39
#define NAP_US 10000
#define MOST_NAPS 3000

struct run {
	const struct machine *machine;
	unsigned partitions;
	lfb_pool *pool;
	lfb_worker *worker;
	lfb_file *file;
	unsigned rounds;
	_Atomic unsigned pins, local_pins;
};

/* Most pages are holes, to leave the guest's memory free. */
static uint64_t first_word_of(uint64_t page_no)
{
	return page_no % 16 ? 0 : page_no;
}

void write_data_file(void)
{
	int file = open(DATA_FILE, O_CREAT | O_WRONLY, 0600);

	REQUIRE(ftruncate(file, (off_t)2 * PHASE_PAGES * PAGE_BYTES) == 0);
	for (uint64_t page_no = 0; page_no < 2 * PHASE_PAGES; page_no++)
		if (first_word_of(page_no))
			REQUIRE(pwrite(file, &page_no, sizeof(page_no),
				       (off_t)(page_no * PAGE_BYTES)) > 0);
	REQUIRE(close(file) == 0);
}

static void move_to_node(const struct machine *machine, int node)
{
	move_to_cpu(next_id(machine->cpus_of[node] & machine->cpus, 0));
}

/* The opener is tied to one CPU, which must not draw the pool or its reclaimers there. */
static void *open_on_one_cpu(void *arg)
{
	struct run *run = arg;
	lfb_pool_options options = { .size_bytes = (size_t)FRAMES * PAGE_BYTES,
				     .page_size = PAGE_BYTES,
				     .partitions = run->partitions };

	move_to_node(run->machine, LONE_NODE);
	REQUIRE(lfb_pool_open(&options, &run->pool) == 0);
	REQUIRE(lfb_worker_open(run->pool, &run->worker) == 0);
	REQUIRE(lfb_file_open(run->worker, DATA_FILE, LFB_READ_ONLY, &run->file) == 0);
	return NULL;
}

static void open_pool(struct run *run)
{
	pthread_t opener;

	REQUIRE(pthread_create(&opener, NULL, open_on_one_cpu, run) == 0);
	REQUIRE(pthread_join(opener, NULL) == 0);
}

/* Returns the node of the page's frame. */
static int visit(lfb_worker *worker, lfb_file *file, uint64_t page_no)
{
	lfb_page page;

	REQUIRE(lfb_pin(worker, file, page_no, LFB_SHARED, &page) == 0);
	REQUIRE(*(const uint64_t *)page.data == first_word_of(page_no));
	int node = node_of_memory(page.data);
	lfb_unpin(worker, &page);
	return node;
}

/* From one CPU, so that first touch alone would put everything on one node. */
static void load_alone(const struct run *run)
{
	move_to_node(run->machine, LONE_NODE);
	for (uint64_t page_no = 0; page_no < PHASE_PAGES; page_no++)
		visit(run->worker, run->file, page_no);
}

static void check_first_frames_are_nearest(const struct run *run)
{
	const struct machine *machine = run->machine;

	for (EACH_ID(cpu, machine->cpus)) {
		const int *distance = machine->distance[machine->node_of[cpu]];
		lfb_worker *worker;

		move_to_cpu(cpu);
		REQUIRE(lfb_worker_open(run->pool, &worker) == 0);
		int given = visit(worker, run->file, (uint64_t)cpu);
		for (EACH_ID(node, machine->memory_nodes))
			REQUIRE(distance[given] <= distance[node]);
		lfb_worker_close(worker);
	}
}

static void check_memory(const struct run *run, unsigned partitions_a_node)
{
	const lfb_pool *pool = run->pool;
	unsigned partitions[MAX_IDS] = { 0 };

	for (unsigned i = 0; i < pool->residence.frames.partition_count; i++) {
		REQUIRE(pool->residence.partitions[i].node >= 0);
		partitions[pool->residence.partitions[i].node]++;
	}
	for (EACH_ID(node, run->machine->nodes))
		REQUIRE(partitions[node] ==
			(run->machine->memory_nodes & ID(node) ? partitions_a_node : 0));

	for (uint32_t frame_no = 0; frame_no < FRAMES; frame_no++) {
		/* A page of headers that two partitions share goes to the later one. */
		uint32_t last_in_page = frame_no | (HEADERS_PER_PAGE - 1);

		REQUIRE(node_of_memory(lfb_frame_data(&pool->residence.frames, frame_no)) ==
			pool->residence
				.partitions[lfb_partition_of(&pool->residence.frames, frame_no)]
				.node);
		REQUIRE(node_of_memory(&pool->residence.frames.headers[frame_no]) ==
			pool->residence
				.partitions[lfb_partition_of(&pool->residence.frames, last_in_page)]
				.node);
	}
}

static int last_cpu_of(pid_t thread)
{
	const char *field = read_line("/proc/self/task/%d/stat", thread);

	for (int i = 1; i < STAT_FIELD_CPU; i++)
		field = strchr(field, ' ') + 1;
	return atoi(field);
}

/* One worker did all the missing, so a partition that evicted at all was borrowed from. */
static void check_reclaimer(const struct run *run, unsigned partition, pid_t thread)
{
	const struct machine *machine = run->machine;
	id_set on_node =
		machine->cpus_of[run->pool->residence.partitions[partition].node] & machine->cpus;
	lfb_stats stats;

	/* It has been asked to wake, but no worker waits for it, so it may not have run yet. */
	for (int naps = 0;; naps++) {
		REQUIRE(lfb_partition_stats(run->pool, partition, &stats) == 0);
		if (stats.reclaimer_wakes)
			break;
		REQUIRE(naps < MOST_NAPS && usleep(NAP_US) == 0);
	}
	REQUIRE(stats.evictions > stats.frames / 2);
	REQUIRE(cpus_of_thread(thread) == (on_node ? on_node : machine->cpus));
	REQUIRE(cpus_of_thread(thread) & ID(last_cpu_of(thread)));
}

static void check_reclaimers(const struct run *run)
{
	DIR *threads = opendir("/proc/self/task");
	unsigned found = 0, partition;

	REQUIRE(threads);
	for (const struct dirent *entry; (entry = readdir(threads));) {
		pid_t thread = atoi(entry->d_name);

		if (thread && sscanf(read_line("/proc/self/task/%d/comm", thread), "lfb-reclaim-%u",
				     &partition) == 1) {
			check_reclaimer(run, partition, thread);
			found++;
		}
	}
	closedir(threads);
	REQUIRE(found == lfb_partition_count(run->pool));
}

struct loader {
	struct run *run;
	int node;
};

static void load_evenly(struct team *team, void *arg)
{
	const struct loader *self = arg;
	struct run *run = self->run;
	lfb_worker *worker;

	move_to_node(run->machine, self->node);
	REQUIRE(lfb_worker_open(run->pool, &worker) == 0);
	for (unsigned round = 0; round < run->rounds; round++) {
		team_meet(team);
		for (int i = 0; i < ROUND_PINS; i++)
			run->local_pins +=
				visit(worker, run->file, PHASE_PAGES + run->pins++) == self->node;
	}
	lfb_worker_close(worker);
}

/* Runs a worker on each of @nodes, for two laps of the pool. */
static void load_nodes(struct run *run, id_set nodes)
{
	struct loader loaders[MAX_IDS];
	unsigned count = 0;

	run->rounds = PHASE_PAGES / ROUND_PINS / (unsigned)set_size(nodes);
	for (EACH_ID(node, nodes))
		loaders[count++] = (struct loader){ .run = run, .node = node };

	struct team *team = team_start("loader", count, load_evenly, loaders, sizeof(*loaders));

	REQUIRE(team);
	for (unsigned round = 0; round < run->rounds; round++)
		team_meet(team);
	team_join(team);
}

/* Memory with no worker beside it takes its share of the evictions, and those are remote. */
static void check_even_load(struct run *run)
{
	const struct machine *machine = run->machine;
	id_set busy = 0;
	lfb_stats before, after;

	for (EACH_ID(node, machine->memory_nodes))
		busy |= machine->cpus_of[node] & machine->cpus ? ID(node) : 0;
	lfb_pool_stats(run->pool, &before);
	load_nodes(run, busy);
	lfb_pool_stats(run->pool, &after);

	unsigned local = 100 * run->local_pins / run->pins;
	unsigned possible = (unsigned)(100 * set_size(busy) / set_size(machine->memory_nodes));
	printf("partitions: %u, placed; local frames: %u%% of a possible %u%%\n",
	       lfb_partition_count(run->pool), local, possible);
	REQUIRE(after.misses - before.misses == run->pins);
	REQUIRE(after.local_allocs - before.local_allocs == run->local_pins);
	REQUIRE(100 * local >= LEAST_LOCAL_PERCENT * possible);
}

static void check_all(const struct machine *machine, unsigned partitions_a_node)
{
	unsigned partitions = partitions_a_node * (unsigned)set_size(machine->memory_nodes);
	struct run run = { machine, .partitions = partitions_a_node > 1 ? partitions : 0 };

	open_pool(&run);
	check_first_frames_are_nearest(&run);
	load_alone(&run);
	check_memory(&run, partitions_a_node);
	check_reclaimers(&run);
	check_even_load(&run);
	REQUIRE(lfb_pool_close(run.pool) == 0);
}

void check_placed(const struct machine *machine)
{
	check_all(machine, 1);
}

void check_placed_two_a_node(const struct machine *machine)
{
	check_all(machine, 2);
}

/* It is also the control: without the library's help, the kernel spreads nothing. */
void check_unplaced(const struct machine *machine)
{
	struct run run = { .machine = machine };

	open_pool(&run);
	load_alone(&run);
	for (uint32_t frame_no = 0; frame_no < FRAMES; frame_no++)
		REQUIRE(node_of_memory(lfb_frame_data(&run.pool->residence.frames, frame_no)) ==
			LONE_NODE);
	printf("partitions: %u, left to first touch\n", lfb_partition_count(run.pool));
	REQUIRE(lfb_pool_close(run.pool) == 0);
}
