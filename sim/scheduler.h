/* scheduler.h - Tasks, the cores that they compete for, and whose turn it is. */
#ifndef SIM_SCHEDULER_H
#define SIM_SCHEDULER_H

#include <setjmp.h>

#include "sim/sim.h"

/* Virtual time is in picoseconds. */
#define PS_PER_NS 1000
#define NEVER UINT64_MAX
#define NO_CORE (-1)
#define ANY_NODE (-1)

struct task {
	uint64_t clock;
	int core;
	unsigned heap_place; /* From 1; 0 if it is out of the heap. */
	unsigned number;

	int node, last_core;		     /* Where it may run, and would like to. */
	uint64_t running_since, cpu, sleeps; /* The CPU time is that before running_since. */
	const void *awaited;		     /* While it is blocked. */
	struct task *next;		     /* Among the blocked, or those that wait for a core. */

	void (*run)(void *arg);
	void *arg, *stack;
	bool ended;
	char name[16];
	jmp_buf context;
};

extern struct task *sim_current;
/* When another task may next need to run. */
extern uint64_t sim_horizon;
extern struct sim_machine sim_machine;
extern unsigned sim_cores, sim_nodes;

static inline uint64_t ps_of(double ns)
{
	return (uint64_t)(ns * PS_PER_NS);
}

static inline unsigned node_of(int core)
{
	return (unsigned)core % sim_nodes;
}

void scheduler_begin(void);
void scheduler_end(void);

/* Lets every task that is behind this one catch up. It may come back on another core. */
void scheduler_yield(void);

/* A task may run ahead of the others by @slack, which saves most switches. */
static inline void scheduler_keep_pace(uint64_t slack)
{
	if (sim_current->clock > slack && sim_current->clock - slack > sim_horizon)
		scheduler_yield();
}

/* It starts on @core if that is idle. */
struct task *task_start(const char *name, int core, void (*run)(void *arg), void *arg);
void task_join(struct task *task);
uint64_t task_cpu(const struct task *task);
/* Of all tasks so far, also those that have ended. */
uint64_t scheduler_cpu(void);

/* Gives up the core until a wake-up for @awaited, or until the time @until. */
void task_block(const void *awaited, uint64_t until);
/* Wakes up to @count tasks, oldest first. The caller pays for each if @charged. */
void task_wake(const void *awaited, unsigned count, bool charged);
/* Gives the core to a task that waits for one, if any does. */
void task_step_aside(void);

#endif
