/* cpus.c - From sysfs, and from visiting each CPU. */
#include "machine/cpus.h"

#include <err.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

#include "kit/memory.h"

void cpus_move_to(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET((size_t)cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set) != 0)
		err(EXIT_FAILURE, "cannot run on CPU %d", cpu);
}

/* The number that the file starts with, or 0. Lists of CPUs start with their lowest. */
static unsigned fact(int cpu, const char *name)
{
	char *path = must_format("/sys/devices/system/cpu/cpu%d/%s", cpu, name), text[32] = "";
	FILE *file = fopen(path, "re");

	free(path);
	if (!file)
		return 0;
	unsigned number = fgets(text, sizeof(text), file) ? (unsigned)strtoul(text, NULL, 10) : 0;

	fclose(file);
	return number;
}

struct place {
	unsigned core, cluster, node;
};

static struct place visit(int cpu)
{
	struct place place = { fact(cpu, "topology/thread_siblings_list"),
			       .cluster = fact(cpu, "cache/index3/shared_cpu_list") };

	cpus_move_to(cpu);
	getcpu(NULL, &place.node);
	return place;
}

struct cpus cpus_survey(void)
{
	struct cpus cpus = { NO_CPU, .partners = { NO_CPU, NO_CPU, NO_CPU, NO_CPU } };
	struct place home = { 0 };
	cpu_set_t allowed, nodes, neighbours;

	if (sched_getaffinity(0, sizeof(allowed), &allowed) != 0)
		err(EXIT_FAILURE, "cannot list the CPUs");
	CPU_ZERO(&nodes);
	CPU_ZERO(&neighbours);
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		if (!CPU_ISSET((size_t)cpu, &allowed))
			continue;
		struct place place = visit(cpu);

		if (cpus.first == NO_CPU) {
			cpus.first = cpu;
			home = place;
		}
		enum reach reach = place.node != home.node	   ? OTHER_NODE
				   : place.cluster != home.cluster ? SAME_NODE
				   : place.core != home.core	   ? SAME_CLUSTER
								   : SAME_CORE;

		CPU_SET(place.node, &nodes);
		if (reach <= SAME_CLUSTER)
			CPU_SET(place.core, &neighbours);
		if (cpu != cpus.first && cpus.partners[reach] == NO_CPU)
			cpus.partners[reach] = cpu;
	}
	cpus_move_to(cpus.first);
	cpus.nodes = (unsigned)CPU_COUNT(&nodes);
	cpus.cluster_cores = (unsigned)CPU_COUNT(&neighbours);
	cpus.core_cache_kb = fact(cpus.first, "cache/index2/size");
	cpus.last_cache_kb = fact(cpus.first, "cache/index3/size");
	return cpus;
}
