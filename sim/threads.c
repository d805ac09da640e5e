/* threads.c - In place of src/sys/thread.c, src/sys/topology.c, and the C library's blocking. */
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "kit/memory.h"
#include "sim/arena.h"
#include "sim/caches.h"
#include "sim/scheduler.h"
#include "sim/shim.h"
#include "sim/wrap.h"
#include "sys/thread.h"
#include "sys/topology.h"

/* What glibc's adaptive mutexes spin for at most. */
#define MUTEX_SPINS 100
#define LEADER_YIELD_NS 1000000

struct thread {
	struct task *task;
	void *(*run)(void *);
	void *arg;
};

/* ---- Sleeping and waking ---- */

void lfb_futex_wait(const void *word, uint32_t expected, uint64_t limit_ns)
{
	sim_work(sim_machine.system_call_ns);
	caches_access(word, READ, __builtin_return_address(0));
	if (*(const uint32_t *)word == expected)
		task_block(word, limit_ns ? sim_current->clock + limit_ns * PS_PER_NS : NEVER);
}

void lfb_futex_wake(const void *word, uint32_t count)
{
	sim_work(sim_machine.system_call_ns);
	task_wake(word, count, true);
}

uint64_t lfb_thread_sleeps(void)
{
	sim_work(sim_machine.system_call_ns);
	return sim_current->sleeps;
}

void lfb_sleep(uint64_t duration_ns)
{
	sim_work(sim_machine.system_call_ns);
	task_block(NULL, sim_current->clock + duration_ns * PS_PER_NS);
}

WRAP(int, sched_yield, void)
{
	/* The leader's work takes no time, so it would wait for the others for ever. */
	if (sim_current->core == NO_CORE)
		lfb_sleep(LEADER_YIELD_NS);
	sim_work(sim_machine.system_call_ns);
	task_step_aside();
	return 0;
}

/* Drepper's mutex, as in glibc: 0 is free, 1 held, and 2 held with sleepers. */
static int swap_lock(pthread_mutex_t *mutex, int value, bool only_if_free, const void *code)
{
	caches_access(mutex, UPDATE, code);
	int old = mutex->__data.__lock;

	if (!only_if_free || !old)
		mutex->__data.__lock = value;
	return old;
}

WRAP(int, pthread_mutex_lock, pthread_mutex_t *mutex)
{
	const void *code = __builtin_return_address(0);
	int spins = mutex->__data.__kind == PTHREAD_MUTEX_ADAPTIVE_NP ? MUTEX_SPINS : 0;

	if (!swap_lock(mutex, 1, true, code))
		return 0;
	while (spins--) {
		sim_pause();
		caches_access(mutex, READ, code);
		if (!mutex->__data.__lock && !swap_lock(mutex, 1, true, code))
			return 0;
	}
	while (swap_lock(mutex, 2, false, code))
		lfb_futex_wait(mutex, 2, 0);
	return 0;
}

WRAP(int, pthread_mutex_trylock, pthread_mutex_t *mutex)
{
	return swap_lock(mutex, 1, true, __builtin_return_address(0)) ? EBUSY : 0;
}

WRAP(int, pthread_mutex_unlock, pthread_mutex_t *mutex)
{
	if (swap_lock(mutex, 0, false, __builtin_return_address(0)) == 2)
		lfb_futex_wake(mutex, 1);
	return 0;
}

/* No task is ever cancelled, and the real state is one for all of them. It costs an update. */
WRAP(int, pthread_setcancelstate, int state, int *old)
{
	caches_access(&state, UPDATE, NULL);
	if (old)
		*old = PTHREAD_CANCEL_ENABLE;
	return 0;
}

/* ---- The pool's own threads. A pthread_t points to a struct thread ---- */

static struct thread *thread_of(pthread_t thread)
{
	struct thread *ours;

	memcpy(&ours, &thread, sizeof(ours));
	return ours;
}

static void run_thread(void *arg)
{
	struct thread *thread = arg;

	thread->run(thread->arg);
}

int lfb_thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *arg)
{
	struct thread *ours = must_calloc(1, sizeof(*ours));

	*ours = (struct thread){ .run = run, .arg = arg };
	ours->task = task_start(name, 0, run_thread, ours);
	*thread = (pthread_t)ours;
	return 0;
}

WRAP(int, pthread_join, pthread_t thread, void **result)
{
	(void)result;
	task_join(thread_of(thread)->task);
	free(thread_of(thread));
	return 0;
}

uint64_t lfb_thread_cpu_ns(pthread_t thread)
{
	return task_cpu(thread_of(thread)->task) / PS_PER_NS;
}

uint64_t lfb_clock_ns(void)
{
	return sim_current->clock / PS_PER_NS;
}

/* ---- Nodes ---- */

unsigned lfb_memory_nodes(int *nodes, unsigned capacity)
{
	unsigned count = 0;

	for (; sim_nodes > 1 && count < sim_nodes && count < capacity; count++)
		nodes[count] = (int)count;
	return count;
}

unsigned lfb_node_limit(void)
{
	return sim_nodes;
}

unsigned lfb_current_node(void)
{
	return sim_current->core == NO_CORE ? 0 : node_of(sim_current->core);
}

unsigned lfb_current_cpu(void)
{
	return sim_current->core == NO_CORE ? 0 : (unsigned)sim_current->core;
}

unsigned lfb_cpu_count(void)
{
	return sim_cores;
}

int lfb_node_distance(int from, int to)
{
	return from != to && to != LFB_ANY_NODE;
}

void lfb_place_memory(void *start, size_t size, int node)
{
	uint32_t first = line_of(start) / LINES_PER_PAGE;

	if (node != LFB_ANY_NODE)
		memset(&arena_homes[first], node + 1,
		       line_of((char *)start + size - 1) / LINES_PER_PAGE - first + 1);
}

void lfb_place_thread(pthread_t thread, int node)
{
	thread_of(thread)->task->node = node == LFB_ANY_NODE ? ANY_NODE : node;
}
