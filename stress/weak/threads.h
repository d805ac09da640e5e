/* threads.h - One run: coroutines that take turns in an order that a seed decides. */
#ifndef STRESS_WEAK_THREADS_H
#define STRESS_WEAK_THREADS_H

#include <setjmp.h>

#include "kit/random.h"
#include "weak/sites.h"

enum { MAX_THREADS = 7 };

struct thread {
	unsigned number;
	struct site *site; /* Of the atomic operation that it is in. */
	bool spinning;	   /* It has paused since its last one. */
	bool ended;
	const void *awaited;
	bool has_limit; /* On its sleep. */
	void (*run)(void *arg);
	void *arg;
	jmp_buf context;
};

extern struct thread *running;
/* All of a run's choices come from here. */
extern struct rng chance;
/* From when the first thread first waits until it is alone again. Otherwise nothing is modelled. */
extern bool concurrent;
extern bool tracing;

/* Runs @first as the first thread of a new world. Returns why that failed, or NULL. */
const char *threads_run(uint64_t seed, void (*first)(void *arg), void *arg);
/* For this run, turns end only at the scenario's own stops, and where threads dawdle or wait. */
void threads_switch_only_at_stops(void);
/* Ends the run. */
_Noreturn void run_fails(const char *format, ...) __attribute__((format(printf, 1, 2)));

struct thread *thread_start(void (*run)(void *arg), void *arg);
void thread_join(struct thread *thread);

/* Comes before each atomic operation: the thread may lose its turn. */
void thread_step(bool is_ordered_write);
/* It often does, as a caller would between two calls. */
void thread_dawdle(void);
/* It does lose its turn, if another can run. */
void thread_yield(void);
/* A sleep with a limit ends when all others sleep too. Only a stale load may lead to that. */
void thread_block(const void *awaited, bool has_limit);
void thread_wake(const void *awaited, unsigned count);

#endif
