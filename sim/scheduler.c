/*
 * scheduler.c - The task with the earliest clock runs next.
 *
 * A task that wakes takes an idle core, or else that of the task that has run longest without a
 * break, much as Linux favours sleepers. That one then waits until a core is given up, or until
 * another task has had its time slice.
 */
#undef _FORTIFY_SOURCE /* Its longjmp() refuses to go from one stack to another. */
#include "sim/scheduler.h"

#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>

#include "kit/memory.h"

enum { STACK_BYTES = 512 << 10, MAX_TASKS = 8192 };

static struct task leader = { .core = NO_CORE, .node = ANY_NODE, .name = "leader" };
struct task *sim_current = &leader;
uint64_t sim_horizon = NEVER;

/* The tasks that have a time to run at. The clock is copied in, to spare a cache miss. */
static struct entry {
	uint64_t clock;
	struct task *task;
} heap[MAX_TASKS + 1];
static unsigned heap_size, tasks_started, tasks_alive;
static struct task *on_core[SIM_MAX_CORES];
static uint64_t cpu_spent, digest;

static struct list {
	struct task *first, **end;
} blocked, ready;

/* ---- Lists and the heap ---- */

static void append(struct list *list, struct task *task)
{
	task->next = NULL;
	*list->end = task;
	list->end = &task->next;
}

static struct task *take(struct list *list, struct task **link)
{
	struct task *task = *link;

	*link = task->next;
	if (!task->next)
		list->end = link;
	return task;
}

static void put(unsigned place, struct entry entry)
{
	heap[place] = entry;
	entry.task->heap_place = place;
}

static void sift(unsigned place, struct entry entry)
{
	for (; place > 1 && heap[place / 2].clock > entry.clock; place /= 2)
		put(place, heap[place / 2]);
	for (unsigned child; (child = 2 * place) <= heap_size; place = child) {
		child += child < heap_size && heap[child + 1].clock < heap[child].clock;
		if (heap[child].clock > entry.clock)
			break;
		put(place, heap[child]);
	}
	put(place, entry);
}

static void schedule(struct task *task)
{
	sift(task->heap_place ? task->heap_place : ++heap_size,
	     (struct entry){ task->clock, task });
}

static void unschedule(struct task *task)
{
	struct entry last = heap[heap_size--];

	if (last.task != task)
		sift(task->heap_place, last);
	task->heap_place = 0;
}

/* ---- Cores ---- */

static bool may_run_on(const struct task *task, int core)
{
	return task->node == ANY_NODE || (unsigned)task->node == node_of(core);
}

static void give_core(struct task *task, int core, uint64_t from)
{
	task->running_since = from > task->clock ? from : task->clock;
	task->clock = task->running_since + ps_of(sim_machine.switch_ns);
	task->core = task->last_core = core;
	on_core[core] = task;
	schedule(task);
}

static void leave_core(struct task *task)
{
	task->cpu += task->clock - task->running_since;
	cpu_spent += task->clock - task->running_since;
	on_core[task->core] = NULL;
	task->core = NO_CORE;
}

/* The link to the task that should have @core next, or NULL. */
static struct task **next_for(int core, bool its_own_first)
{
	struct task **found = NULL;

	for (struct task **link = &ready.first; *link; link = &(*link)->next) {
		if (its_own_first && (*link)->last_core == core)
			return link;
		if (!found && may_run_on(*link, core))
			found = link;
	}
	return found;
}

static void pass_core(struct task *task, struct task **heir)
{
	int core = task->core;

	leave_core(task);
	if (heir)
		give_core(take(&ready, heir), core, task->clock);
}

static void find_core(struct task *task)
{
	struct task *longest = NULL;

	for (unsigned step = 0; step < sim_cores; step++) {
		int core = (int)(((unsigned)task->last_core + step) % sim_cores);

		if (!may_run_on(task, core))
			continue;
		if (!on_core[core]) {
			give_core(task, core, 0);
			return;
		}
		if (!longest || on_core[core]->running_since < longest->running_since)
			longest = on_core[core];
	}
	if (!longest)
		errx(EXIT_FAILURE, "%s is bound to a node that has no core", task->name);
	unschedule(longest);
	leave_core(longest);
	append(&ready, longest);
	give_core(task, longest->last_core, longest->clock);
}

/* ---- Switching ---- */

static _Noreturn void report_deadlock(void)
{
	for (const struct task *task = blocked.first; task; task = task->next)
		warnx("%s (task %u) waits for %p", task->name, task->number, task->awaited);
	warnx("deadlock: no simulated thread can run");
	abort();
}

static void time_out(struct task *task)
{
	struct task **link = &blocked.first;

	while (*link != task)
		link = &(*link)->next;
	take(&blocked, link)->awaited = NULL;
}

/* The running task stays in the heap, under the clock that it had when it was chosen. */
static void run_next(void)
{
	struct task *self = sim_current, *next;
	int error = errno;

	for (;;) {
		if (!heap_size)
			report_deadlock();
		next = heap[1].task;
		if (next->awaited)
			time_out(next);
		if (next->core != NO_CORE || next == &leader)
			break;
		find_core(next);
	}
	sim_horizon = ready.first ? next->running_since + ps_of(sim_machine.slice_ns) : NEVER;
	if (sim_horizon < next->clock)
		sim_horizon = next->clock + ps_of(sim_machine.switch_ns);
	for (unsigned child = 2; child <= 3 && child <= heap_size; child++)
		sim_horizon = heap[child].clock < sim_horizon ? heap[child].clock : sim_horizon;
	digest = (digest ^ next->number) * UINT64_C(0x100000001b3);
	sim_current = next;
	if (next != self && !_setjmp(self->context))
		_longjmp(next->context, 1);
	errno = error;
}

static void step_aside_if(bool due)
{
	struct task *self = sim_current;
	struct task **heir = due && self != &leader ? next_for(self->core, false) : NULL;

	if (heir) {
		unschedule(self);
		pass_core(self, heir);
		append(&ready, self);
	} else {
		schedule(self);
	}
	run_next();
}

void scheduler_yield(void)
{
	step_aside_if(ready.first && sim_current->clock - sim_current->running_since >=
					     ps_of(sim_machine.slice_ns));
}

void task_step_aside(void)
{
	step_aside_if(true);
}

static void stop_running(void)
{
	struct task *self = sim_current;

	unschedule(self);
	if (self != &leader)
		pass_core(self, next_for(self->core, true));
}

void task_block(const void *awaited, uint64_t until)
{
	struct task *self = sim_current;

	stop_running();
	self->sleeps++;
	self->awaited = awaited ? awaited : self;
	append(&blocked, self);
	if (until != NEVER) {
		self->clock = until > self->clock ? until : self->clock;
		schedule(self);
	}
	run_next();
}

static void make_runnable(struct task *task, uint64_t at)
{
	/* A sleeper's clock is its deadline, which the wake-up may forestall. */
	task->clock = task->heap_place || at > task->clock ? at : task->clock;
	schedule(task);
	sim_horizon = task->clock < sim_horizon ? task->clock : sim_horizon;
}

void task_wake(const void *awaited, unsigned count, bool charged)
{
	for (struct task **link = &blocked.first; *link && count;) {
		if ((*link)->awaited != awaited) {
			link = &(*link)->next;
			continue;
		}
		struct task *task = take(&blocked, link);

		if (charged && sim_current != &leader)
			sim_current->clock += ps_of(sim_machine.wake_call_ns);
		task->awaited = NULL;
		make_runnable(task, sim_current->clock +
					    (charged ? ps_of(sim_machine.wake_delay_ns) : 0));
		count--;
	}
}

/* ---- A task's life ---- */

static struct task *being_born;
static ucontext_t parent;

/* setcontext() makes a system call, so it only gets a task on to its stack. */
static void live(void)
{
	if (!_setjmp(being_born->context))
		setcontext(&parent);
	sim_current->run(sim_current->arg);
	sim_current->ended = true;
	task_wake(sim_current->stack, 1, false);
	stop_running();
	run_next();
}

struct task *task_start(const char *name, int core, void (*run)(void *arg), void *arg)
{
	struct task *task = being_born = must_calloc(1, sizeof(*task));
	ucontext_t context;

	if (++tasks_alive == MAX_TASKS)
		errx(EXIT_FAILURE, "a simulation can have at most %d threads", MAX_TASKS - 1);
	*task = (struct task){ .core = NO_CORE,
			       .number = ++tasks_started,
			       .node = sim_current->node,
			       .last_core = core,
			       .run = run,
			       .arg = arg,
			       .stack = must(malloc(STACK_BYTES)) };
	snprintf(task->name, sizeof(task->name), "%s", name);
	getcontext(&context);
	context.uc_stack = (stack_t){ .ss_sp = task->stack, .ss_size = STACK_BYTES };
	makecontext(&context, live, 0);
	swapcontext(&parent, &context);
	make_runnable(being_born, sim_current->clock + ps_of(sim_machine.wake_delay_ns));
	return being_born;
}

void task_join(struct task *task)
{
	while (!task->ended)
		task_block(task->stack, NEVER);
	tasks_alive--;
	free(task->stack);
	free(task);
}

uint64_t task_cpu(const struct task *task)
{
	return task->cpu + (task->core == NO_CORE ? 0 : task->clock - task->running_since);
}

uint64_t scheduler_cpu(void)
{
	uint64_t total = cpu_spent;

	for (unsigned core = 0; core < sim_cores; core++)
		total += on_core[core] ? on_core[core]->clock - on_core[core]->running_since : 0;
	return total;
}

void scheduler_begin(void)
{
	blocked.end = &blocked.first;
	ready.end = &ready.first;
	leader.clock = cpu_spent = digest = tasks_started = 0;
	schedule(&leader);
}

void scheduler_end(void)
{
	if (tasks_alive)
		errx(EXIT_FAILURE, "%u simulated threads outlived their simulation", tasks_alive);
	unschedule(&leader);
	sim_horizon = NEVER;
}

uint64_t sim_schedule_digest(void)
{
	return digest;
}
