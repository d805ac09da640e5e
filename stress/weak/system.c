/* system.c - Stand-ins for src/sys/ and the C library. They order no more than they promise to. */
#include "weak/system.h"

#include <pthread.h>
#include <stdalign.h>
#include <string.h>

#include "kit/memory.h"
#include "sim/shim.h"
#include "sim/wrap.h"
#include "weak/memory.h"
#include "weak/threads.h"

/* So that code which times itself sees time pass. */
#define NS_PER_LOOK 1000

static alignas(4096) char arena[16 << 20];
static size_t used;
static uint64_t clock_ns;

void system_reset(void)
{
	memset(arena, 0, used);
	used = 0;
	clock_ns = 0;
}

bool system_owns(const void *address)
{
	return (uintptr_t)address - (uintptr_t)arena < sizeof(arena);
}

/* ---- Memory, on one node ---- */

static void *allocate(size_t size)
{
	if (size > sizeof(arena) - used)
		return NULL;
	void *memory = arena + used;

	used += (size + 63) / 64 * 64;
	return memory;
}

WRAP(void *, lfb_alloc, size_t size)
{
	return allocate(size);
}

WRAP(void *, lfb_map, size_t size)
{
	return allocate(size);
}

WRAP(void *, lfb_map_huge, size_t size)
{
	return allocate(size);
}

WRAP(void *, lfb_undumped, void *memory, size_t size)
{
	return memory;
}

WRAP(void, lfb_free, void *memory)
{
}

WRAP(void, lfb_unmap, void *memory, size_t size)
{
}

WRAP(unsigned, lfb_memory_nodes, int *nodes, unsigned capacity)
{
	return 0;
}

WRAP(unsigned, lfb_node_limit, void)
{
	return 1;
}

WRAP(unsigned, lfb_cpu_count, void)
{
	return 2;
}

WRAP(unsigned, lfb_current_node, void)
{
	return 0;
}

/* ---- Waiting ---- */

/*
 * The kernel compares with the latest value, and a wake-up carries no news. The caller has only
 * handed @expected on, so this is the one place where the model can let a load be late.
 */
WRAP(void, lfb_futex_wait, uint32_t *count, uint32_t expected, uint64_t limit_ns)
{
	thread_step(true);
	if (limit_ns && rng_one_in(&chance, 8))
		return;
	if (*count == expected ||
	    (memory_load_may_be_late((struct word){ count, sizeof(*count) }) &&
	     rng_one_in(&chance, 2)))
		thread_block(count, limit_ns);
}

WRAP(void, lfb_futex_wake, const void *word, uint32_t count)
{
	thread_step(true);
	thread_wake(word, count);
}

WRAP(int, pthread_mutex_lock, pthread_mutex_t *mutex)
{
	struct word lock = { &mutex->__data.__lock, sizeof(int) };

	thread_step(true);
	while (word_get(lock))
		thread_block(mutex, false);
	memory_update(lock, 1, ACQUIRE);
	return 0;
}

WRAP(int, pthread_mutex_unlock, pthread_mutex_t *mutex)
{
	memory_store((struct word){ &mutex->__data.__lock, sizeof(int) }, 0, RELEASE);
	thread_wake(mutex, 1);
	return 0;
}

WRAP(void, lfb_sleep, uint64_t duration_ns)
{
	clock_ns += duration_ns;
	thread_yield();
}

WRAP(uint64_t, lfb_clock_ns, void)
{
	return clock_ns += NS_PER_LOOK;
}

WRAP(uint64_t, lfb_thread_sleeps, void)
{
	return 0;
}

void sim_pause(void)
{
	running->spinning = true;
}

void sim_back_off(unsigned *cycles)
{
}

void sim_prefetch(const volatile void *address, bool for_writing)
{
}

/* ---- The pool's own threads. A pthread_t points to a struct job ---- */

struct job {
	struct thread *thread;
	void *(*run)(void *);
	void *arg;
};

static void run_job(void *arg)
{
	struct job *job = arg;

	job->run(job->arg);
}

WRAP(int, lfb_thread_start, struct job **out, const char *name, void *(*run)(void *), void *arg)
{
	struct job *job = *out = must(allocate(sizeof(*job)));

	*job = (struct job){ thread_start(run_job, job), run, arg };
	return 0;
}

WRAP(int, pthread_join, struct job *job, void **result)
{
	thread_join(job->thread);
	return 0;
}

WRAP(uint64_t, lfb_thread_cpu_ns, struct job *job)
{
	return 0;
}

WRAP(void, __assert_fail, const char *claim, const char *file, unsigned line, const char *function)
{
	run_fails("%s: the assertion %s failed", function, claim);
}
