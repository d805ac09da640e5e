/* cpus.h - The CPUs that this process may use, as seen from the first of them. */
#ifndef BENCH_MACHINE_CPUS_H
#define BENCH_MACHINE_CPUS_H

enum { NO_CPU = -1 };

/* A cluster's cores share their last cache. */
enum reach { SAME_CORE, SAME_CLUSTER, SAME_NODE, OTHER_NODE, REACHES };

struct cpus {
	int first;
	int partners[REACHES]; /* Another CPU that far from it, or NO_CPU. */
	unsigned nodes, cluster_cores;
	unsigned core_cache_kb, last_cache_kb; /* 0 if the kernel does not say. */
};

/* Leaves the calling thread on the first. */
struct cpus cpus_survey(void);
/* Binds the calling thread. */
void cpus_move_to(int cpu);

#endif
