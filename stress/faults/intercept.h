/*
 * intercept.h - The library's calls for memory, threads and locks, caught by the linker.
 */
#ifndef FAULTS_INTERCEPT_H
#define FAULTS_INTERCEPT_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Fails @times calls from the @nth on, counting from 1. Zeroed, it fails none. */
struct trap {
	_Atomic uint64_t nth, times;
	_Atomic uint64_t calls, failures;
};

extern struct trap allocation_trap, thread_trap;

/* Counts a call, and says whether it is to fail. */
bool trap_springs(struct trap *trap);

/* Blocks and mappings that the library has taken and not given back. */
int64_t live_allocations(void);

/* How often the calling thread has allocated or locked a mutex. */
uint64_t blocking_calls(void);

#endif
