/* topology.h - NUMA nodes, as far as this process may use them. */
#ifndef LFB_SYS_TOPOLOGY_H
#define LFB_SYS_TOPOLOGY_H

#include <pthread.h>
#include <stddef.h>

#define LFB_ANY_NODE (-1)

/* Lists the nodes whose memory the caller may use; none on a one-node machine, or if refused. */
unsigned lfb_memory_nodes(int *nodes, unsigned capacity);
/* One more than the highest node that a thread can run on. */
unsigned lfb_node_limit(void);
unsigned lfb_current_node(void);
unsigned lfb_current_cpu(void);
int lfb_node_distance(int from, int to);
/* How many CPUs the main thread may run on; at least 1. */
unsigned lfb_cpu_count(void);

/* Placement is advice: if the kernel refuses it, the pool is only slower. */
void lfb_place_memory(void *start, size_t size, int node);
void lfb_place_thread(pthread_t thread, int node);

#endif
