/* machine.c - Asking sysfs and the kernel where things are. */
#include "machine.h"

#include <limits.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "support/require.h"

#define NODES "/sys/devices/system/node/"

const char *read_line(const char *path_format, ...)
{
	static char line[1024];
	char path[PATH_MAX];
	va_list args;

	va_start(args, path_format);
	vsnprintf(path, sizeof(path), path_format, args);
	va_end(args);
	FILE *file = fopen(path, "r");
	if (!file || !fgets(line, sizeof(line), file))
		DIE("cannot read %s", path);
	fclose(file);
	return line;
}

static void read_node(struct machine *machine, int node)
{
	char *distances = (char *)read_line(NODES "node%d/distance", node);
	unsigned long kilobytes;

	for (int other = 0; other < MAX_IDS; other++) {
		machine->distance[node][other] = (int)strtol(distances, &distances, 10);
		machine->nodes |= machine->distance[node][other] ? ID(other) : 0;
	}
	REQUIRE(sscanf(read_line(NODES "node%d/meminfo", node), "Node %*d MemTotal: %lu",
		       &kilobytes) == 1);
	machine->memory_nodes |= kilobytes ? ID(node) : 0;
	machine->cpus_of[node] = strtoul(read_line(NODES "node%d/cpumap", node), NULL, 16);
	machine->cpus |= machine->cpus_of[node];
	for (EACH_ID(cpu, machine->cpus_of[node]))
		machine->node_of[cpu] = node;
}

struct machine read_machine(void)
{
	struct machine machine = { .nodes = ID(0) };

	/* Node 0's distances name all the others. */
	for (EACH_ID(node, machine.nodes))
		read_node(&machine, node);
	return machine;
}

int node_of_memory(const void *address)
{
	void *pages[] = { (void *)address };
	int node;

	REQUIRE(syscall(SYS_move_pages, 0, 1UL, pages, NULL, &node, 0) == 0 && node >= 0);
	return node;
}

id_set cpus_of_thread(pid_t thread)
{
	id_set cpus = 0;

	REQUIRE(sched_getaffinity(thread, sizeof(cpus), (cpu_set_t *)&cpus) == 0);
	return cpus;
}

void move_to_cpu(int cpu)
{
	id_set cpus = ID(cpu);

	REQUIRE(sched_setaffinity(0, sizeof(cpus), (cpu_set_t *)&cpus) == 0);
}
