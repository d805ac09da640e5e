/*
 * topology.c - NUMA nodes, from sysfs and system calls.
 *
 * Not through libnuma, which prints, exits when out of memory, and leaks when it is unloaded.
 */
#include "sys/topology.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/mempolicy.h>
#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "sys/descriptor.h"

#define MAX_IDS 1024UL /* The most nodes that Linux supports, and the CPUs in a cpu_set_t. */
#define MOST_CPUS 8192 /* That Linux can be built for. */
#define WORD_BITS (CHAR_BIT * sizeof(unsigned long))
#define MODE_MASK 0xff /* The bits above are flags, and newer kernels have more of them. */
#define TEXT_SIZE 4097 /* A sysfs file's page, and a zero. */

/* Of nodes or of CPUs. */
struct id_set {
	unsigned long words[MAX_IDS / WORD_BITS];
};

static bool has(const struct id_set *set, size_t id)
{
	return set->words[id / WORD_BITS] >> id % WORD_BITS & 1;
}

static void add(struct id_set *set, size_t id)
{
	set->words[id / WORD_BITS] |= 1UL << id % WORD_BITS;
}

static unsigned count_below(const struct id_set *set, size_t limit)
{
	unsigned count = 0;

	for (size_t id = 0; id < limit; id++)
		count += has(set, id);
	return count;
}

/* A file about @node, or with LFB_ANY_NODE about them all. Empty if it cannot be read. */
static void read_text(int node, const char *name, char text[TEXT_SIZE])
{
	char path[64];

	if (node == LFB_ANY_NODE)
		snprintf(path, sizeof(path), "/sys/devices/system/node/%s", name);
	else
		snprintf(path, sizeof(path), "/sys/devices/system/node/node%d/%s", node, name);
	int file = lfb_open_file(path, O_RDONLY, 0);
	ssize_t size = file < 0 ? 0 : read(file, text, TEXT_SIZE - 1);

	text[size < 0 ? 0 : size] = '\0';
	if (file >= 0)
		lfb_close_file(file);
}

/* Such as "0-3,8". */
static struct id_set read_set(int node, const char *name)
{
	struct id_set set = { 0 };
	char text[TEXT_SIZE], *next = text;

	read_text(node, name, text);
	while (*next >= '0' && *next <= '9') {
		unsigned long id = strtoul(next, &next, 10);
		unsigned long last = *next == '-' ? strtoul(next + 1, &next, 10) : id;

		for (; id <= last && id < MAX_IDS; id++)
			add(&set, id);
		next += *next == ',';
	}
	return set;
}

/* A relative policy names places among the allowed nodes, and goes round if there are too few. */
static struct id_set resolve(const struct id_set *places, const struct id_set *allowed)
{
	struct id_set folded = { 0 }, nodes = { 0 };
	unsigned count = count_below(allowed, MAX_IDS);

	for (size_t place = 0; place < MAX_IDS && count; place++)
		if (has(places, place))
			add(&folded, place % count);
	for (size_t node = 0, place = 0; node < MAX_IDS; node++)
		if (has(allowed, node) && has(&folded, place++))
			add(&nodes, node);
	return nodes;
}

unsigned lfb_memory_nodes(int *nodes, unsigned capacity)
{
	struct id_set allowed = { 0 }, bound = { 0 };
	unsigned count = 0, limit = lfb_node_limit();
	int mode = 0;

	/* The cpuset's list never holds a node without memory. Without sysfs the limit is 1. */
	if (limit == 1 ||
	    syscall(SYS_get_mempolicy, NULL, &allowed, MAX_IDS, NULL, (long)MPOL_F_MEMS_ALLOWED) ||
	    syscall(SYS_get_mempolicy, &mode, &bound, MAX_IDS, NULL, 0L))
		return 0;
	/* mbind() would override the caller's own policy, such as numactl --membind. */
	if ((mode & MODE_MASK) != MPOL_BIND)
		bound = allowed;
	else if (mode & MPOL_F_RELATIVE_NODES)
		bound = resolve(&bound, &allowed);
	for (unsigned node = 0; node < limit && count < capacity; node++)
		if (has(&allowed, node) && has(&bound, node))
			nodes[count++] = (int)node;
	return count;
}

unsigned lfb_node_limit(void)
{
	struct id_set online = read_set(LFB_ANY_NODE, "online");
	unsigned limit = MAX_IDS;

	while (limit > 1 && !has(&online, limit - 1))
		limit--;
	return limit;
}

unsigned lfb_current_node(void)
{
	unsigned cpu, node;

	return getcpu(&cpu, &node) ? 0 : node;
}

unsigned lfb_current_cpu(void)
{
	int cpu = sched_getcpu();

	return cpu < 0 ? 0 : (unsigned)cpu;
}

unsigned lfb_cpu_count(void)
{
	cpu_set_t allowed[MOST_CPUS / CPU_SETSIZE];

	if (sched_getaffinity(getpid(), sizeof(allowed), allowed))
		return 1;
	return (unsigned)CPU_COUNT_S(sizeof(allowed), allowed);
}

int lfb_node_distance(int from, int to)
{
	char text[TEXT_SIZE], *next = text;
	long distance = 0;

	if (from == to || to == LFB_ANY_NODE)
		return 0;
	/* The file has a number for each node that is online. */
	struct id_set online = read_set(LFB_ANY_NODE, "online");
	read_text(from, "distance", text);
	for (unsigned left = count_below(&online, (size_t)to + 1); left; left--)
		distance = strtol(next, &next, 10);
	return distance ? (int)distance : INT16_MAX;
}

/* Preferred rather than strict: a full node should spill, not kill the process. */
void lfb_place_memory(void *start, size_t size, int node)
{
	/* A small page that two ranges share goes to the later one. */
	size_t into_page = (uintptr_t)start % (size_t)sysconf(_SC_PAGESIZE);
	struct id_set nodes = { 0 };

	if (node == LFB_ANY_NODE)
		return;
	add(&nodes, (size_t)node);
	syscall(SYS_mbind, (char *)start - into_page, size + into_page, (long)MPOL_PREFERRED,
		&nodes, MAX_IDS + 1, 0L);
}

/* Starts from the main thread's CPUs, since the opening thread may be tied to one. */
void lfb_place_thread(pthread_t thread, int node)
{
	cpu_set_t allowed, chosen;

	if (sched_getaffinity(getpid(), sizeof(allowed), &allowed))
		return;
	CPU_ZERO(&chosen);
	if (node != LFB_ANY_NODE) {
		struct id_set cpus = read_set(node, "cpulist");

		for (size_t cpu = 0; cpu < MAX_IDS; cpu++)
			if (CPU_ISSET(cpu, &allowed) && has(&cpus, cpu))
				CPU_SET(cpu, &chosen);
	}
	pthread_setaffinity_np(thread, sizeof(chosen), CPU_COUNT(&chosen) ? &chosen : &allowed);
}
