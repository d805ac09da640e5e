/*
 * intercept.c - The wrappers that meson.build names with --wrap.
 */
#include "intercept.h"

#include <errno.h>

#include "support/wrap.h"
#include "sys/memory.h"
#include "sys/thread.h"

WRAP(lfb_alloc);
WRAP(lfb_free);
WRAP(lfb_map);
WRAP(lfb_map_huge);
WRAP(lfb_reserve);
WRAP(lfb_unmap);
WRAP(lfb_thread_start);
WRAP(pthread_mutex_lock);

struct trap allocation_trap, thread_trap;
static _Atomic int64_t live;
static _Thread_local uint64_t blocking;

bool trap_springs(struct trap *trap)
{
	uint64_t call = ++trap->calls;
	bool springs = call >= trap->nth && call - trap->nth < trap->times;

	trap->failures += springs;
	return springs;
}

int64_t live_allocations(void)
{
	return live;
}

uint64_t blocking_calls(void)
{
	return blocking;
}

static bool may_allocate(void)
{
	blocking++;
	return !trap_springs(&allocation_trap);
}

static void *counted(void *memory)
{
	live += memory != NULL;
	return memory;
}

void *wrap_lfb_alloc(size_t size)
{
	return may_allocate() ? counted(real_lfb_alloc(size)) : NULL;
}

void *wrap_lfb_map(size_t size)
{
	return may_allocate() ? counted(real_lfb_map(size)) : NULL;
}

void *wrap_lfb_map_huge(size_t size)
{
	return may_allocate() ? counted(real_lfb_map_huge(size)) : NULL;
}

void *wrap_lfb_reserve(size_t size)
{
	return may_allocate() ? counted(real_lfb_reserve(size)) : NULL;
}

void wrap_lfb_free(void *memory)
{
	live -= memory != NULL;
	real_lfb_free(memory);
}

void wrap_lfb_unmap(void *memory, size_t size)
{
	live -= memory != NULL;
	real_lfb_unmap(memory, size);
}

int wrap_lfb_thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *arg)
{
	return trap_springs(&thread_trap) ? -EAGAIN : real_lfb_thread_start(thread, name, run, arg);
}

int wrap_pthread_mutex_lock(pthread_mutex_t *mutex)
{
	blocking++;
	return real_pthread_mutex_lock(mutex);
}
