/* probes.h - Small loops that each time one step. All give ns, as the median of several rounds. */
#ifndef BENCH_MACHINE_PROBES_H
#define BENCH_MACHINE_PROBES_H

#include <stddef.h>

/* ---- On the calling thread ---- */

double probe_cycle(void);
double probe_atomic(void);
double probe_pause(void);
double probe_system_call(void);
/* A read of that many bytes from a file in the kernel's cache. */
double probe_read(size_t bytes);
/* A load that misses, among that many bytes, which @home placed. Leaves the thread on @cpu. */
double probe_load(size_t bytes, int home, int cpu);

/* ---- On two threads, on these CPUs ---- */

struct pair {
	int cpus[2];
};

/* From one thread's write until the other has the line. */
double probe_transfer(struct pair pair);

/* While both add to one word: how long each owner's turn lasts, and how many it adds in it. */
struct turn {
	double ns, additions;
};

struct turn probe_turn(struct pair pair);

/* Waking a sleeper: the waker's call, and all the time until the sleeper runs. */
struct wake {
	double call_ns, ns;
};

struct wake probe_wake(struct pair pair);
/* From one thread to another on the same CPU. */
double probe_switch(int cpu);

#endif
