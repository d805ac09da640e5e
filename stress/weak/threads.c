/*
 * threads.c - A random scheduler.
 *
 * Each turn has its own odds of ending, and half are calm. So a thread may be stopped after a few
 * steps while another takes hundreds. In half of the runs a turn ends only before a write that is
 * not relaxed. Those are few, so faults that need several exact switches show there.
 */
#undef _FORTIFY_SOURCE /* Its longjmp() refuses to go from one stack to another. */
#include "weak/threads.h"

#include <stdarg.h>
#include <stdio.h>
#include <ucontext.h>

#include "kit/memory.h"
#include "weak/memory.h"
#include "weak/system.h"

enum { STACK_BYTES = 256 << 10, MAX_STEPS = 100000 };

/* A spinner must often keep its turn for all its spins, or no thread would ever sleep. */
#define SPINNER_SWITCH_ODDS 256
#define CALM_SWITCH_ODDS 1024

static struct thread threads[MAX_THREADS], outside;
static jmp_buf beginnings[MAX_THREADS];
static unsigned started, alive, steps, switch_odds;
static enum { ANYWHERE, AT_WRITES, AT_STOPS } switching;
static char failure[512];

struct thread *running = &outside;
struct rng chance;
bool concurrent, tracing;

static void switch_to(struct thread *next)
{
	struct thread *self = running;

	running = next;
	switch_odds = rng_one_in(&chance, 2)
			      ? CALM_SWITCH_ODDS
			      : 2U << rng_below(&chance, switching == AT_WRITES ? 2 : 5);
	if (next != self && !_setjmp(self->context))
		_longjmp(next->context, 1);
}

static _Noreturn void end_run(void)
{
	concurrent = false;
	running = &outside;
	_longjmp(outside.context, 1);
}

void run_fails(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(failure, sizeof(failure), format, args);
	va_end(args);
	end_run();
}

static struct thread *time_out(void)
{
	struct thread *thread = threads;

	while (thread < threads + started && !(thread->awaited && thread->has_limit))
		thread++;
	if (thread == threads + started)
		run_fails("deadlock: every thread sleeps");
	if (!memory_has_been_stale())
		run_fails("lost wake-up: a sleep ran to its limit, though no load was stale");
	thread->awaited = NULL;
	return thread;
}

void thread_yield(void)
{
	struct thread *ready[MAX_THREADS];
	unsigned count = 0;

	concurrent = alive > 1;
	for (struct thread *thread = threads; thread < threads + started; thread++)
		if (thread != running && !thread->ended && !thread->awaited)
			ready[count++] = thread;
	if (count)
		switch_to(ready[rng_below(&chance, count)]);
	else if (running->ended || running->awaited)
		switch_to(time_out());
}

void threads_switch_only_at_stops(void)
{
	switching = AT_STOPS;
}

static bool turn_ends(bool at_ordered_write)
{
	if (running->spinning)
		return rng_one_in(&chance, SPINNER_SWITCH_ODDS);
	if (switching == AT_STOPS)
		return running->site && (running->site->stop_in & sites_scenario) &&
		       rng_one_in(&chance, 2);
	return (switching == ANYWHERE || at_ordered_write) && rng_one_in(&chance, switch_odds);
}

void thread_step(bool is_ordered_write)
{
	if (!concurrent)
		return;
	if (++steps > MAX_STEPS)
		run_fails("livelock: no end after %d steps", MAX_STEPS);
	if (turn_ends(is_ordered_write))
		thread_yield();
}

void thread_dawdle(void)
{
	if (concurrent && rng_one_in(&chance, 3))
		thread_yield();
}

void thread_block(const void *awaited, bool has_limit)
{
	running->has_limit = has_limit;
	running->awaited = awaited;
	thread_yield();
}

void thread_wake(const void *awaited, unsigned count)
{
	unsigned first = (unsigned)rng_below(&chance, started);

	for (unsigned i = 0; i < started && count; i++) {
		struct thread *thread = &threads[(first + i) % started];

		if (thread->awaited == awaited) {
			thread->awaited = NULL;
			count--;
		}
	}
}

static ucontext_t maker;

/* swapcontext() makes a system call, so each stack gets here once, and every run jumps back. */
static void live(int number)
{
	if (!_setjmp(beginnings[number]))
		setcontext(&maker);
	running->run(running->arg);
	running->ended = true;
	if (running == threads)
		end_run();
	thread_wake(running, MAX_THREADS);
	thread_yield();
}

static void make_stack(int number)
{
	ucontext_t context;

	getcontext(&context);
	context.uc_stack =
		(stack_t){ .ss_sp = must_calloc(1, STACK_BYTES), .ss_size = STACK_BYTES };
	makecontext(&context, (void (*)(void))live, 1, number);
	swapcontext(&maker, &context);
}

struct thread *thread_start(void (*run)(void *arg), void *arg)
{
	if (started == MAX_THREADS)
		run_fails("a run can have at most %d threads", MAX_THREADS);
	struct thread *thread = &threads[started];

	*thread = (struct thread){ .number = started, .run = run, .arg = arg };
	*thread->context = *beginnings[started];
	memory_fork(started++);
	alive++;
	return thread;
}

void thread_join(struct thread *thread)
{
	while (!thread->ended)
		thread_block(thread, false);
	memory_join(thread->number);
	concurrent &= --alive > 1;
}

const char *threads_run(uint64_t seed, void (*first)(void *arg), void *arg)
{
	static int stacks;

	while (stacks < MAX_THREADS)
		make_stack(stacks++);
	chance = (struct rng){ seed };
	switching = rng_one_in(&chance, 2) ? AT_WRITES : ANYWHERE;
	started = alive = steps = 0;
	failure[0] = '\0';
	memory_reset();
	system_reset();
	switch_to(thread_start(first, arg));
	return failure[0] ? failure : NULL;
}
