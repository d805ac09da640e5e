/*
 * scheduler.h - Runs threads one at a time, in an order that a seed decides.
 *
 * A thread can lose its turn at each pause point, before each atomic operation
 * (every_atomic.h), and wherever it would block. The library's blocking calls are
 * diverted here (blocking.c), so a wake-up that is never sent leaves no thread able
 * to run, and is reported as a deadlock.
 */
#ifndef STRESS_INTERLEAVE_SCHEDULER_H
#define STRESS_INTERLEAVE_SCHEDULER_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

/* What happened in one schedule. */
struct history {
	uint64_t steps, switches;
	uint64_t digest; /* Of who passed which point, in order. */
};

/* The caller becomes the first thread. With @trace, every step is printed. */
void scheduler_begin(uint64_t seed, bool trace);
/* Every other thread must have been joined. */
struct history scheduler_end(void);

/* Whether the calling thread belongs to a schedule. */
bool scheduler_owns_caller(void);

pthread_t scheduler_spawn(const char *name, void *(*run)(void *), void *arg);
/* Returns when @thread has had its last turn; it must still be joined. */
void scheduler_await_exit(pthread_t thread);

/* A chance to switch. @line and @salt, which may be 0, tell this place from others. */
void scheduler_step(const char *place, unsigned line, unsigned salt);
void scheduler_linger(void);
/* Lets the others run for a while. */
void scheduler_nap(void);
/* Returns when every other thread is blocked. */
void scheduler_settle(void);

/* The name that the calling thread was spawned with. */
const char *scheduler_role(void);

/* Blocks until scheduler_wake() names the same @object. @what is for reports. */
void scheduler_block(const void *object, const char *what);
/* Likewise, but only for a while; unless a thread is settling, or that one would wait for ever. */
void scheduler_doze(const void *object);
void scheduler_wake(const void *object);

#endif
