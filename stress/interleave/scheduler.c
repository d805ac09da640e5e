/*
 * scheduler.c - Passing one turn among real threads.
 *
 * Switching at random finds short races. A stale pointer needs more: one thread must
 * stand still while the others do a great deal. So each schedule also makes a few
 * places sticky, and a thread that comes to one may be held for thousands of steps.
 * The idea of few, long delays is from Burckhardt, Kothari, Musuvathi and Nagarakatte,
 * "A Randomized Scheduler with Probabilistic Guarantees of Finding Bugs", ASPLOS 2010.
 *
 * Only the thread whose turn it is touches the schedule.
 */
#include "interleave/scheduler.h"

#include <inttypes.h>
#include <semaphore.h>
#include <stdio.h>

#include "harness/watchdog.h"
#include "support/require.h"
#include "support/rng.h"
#include "sys/pause.h"

/* Each worker that is renewed may start threads for its asynchronous pins again. */
#define MOST_TASKS 256
#define MOST_STEPS 10000000
#define NAP_STEPS 256
#define HOLD_LENGTHS 12
#define NEVER UINT64_MAX

struct task {
	const char *name, *place;
	void *(*run)(void *);
	void *arg;
	pthread_t thread;
	sem_t turn;
	const void *awaited;
	uint64_t ready_at; /* On the schedule's clock; NEVER while blocked, and once ended. */
	bool ended;
};

static struct {
	struct rng rng;
	bool trace;
	uint64_t switch_odds, sticky_odds, sticky_salt;
	uint64_t clock; /* In steps, but it jumps ahead when every thread is held. */
	struct history history;
	struct task tasks[MOST_TASKS];
	size_t task_count;
	struct task *settling;
} schedule;

static _Thread_local struct task *self;

#define FOR_EACH_TASK(task)                                                                        \
	for (struct task * (task) = schedule.tasks; (task) < schedule.tasks + schedule.task_count; \
	     (task)++)

static _Noreturn void give_up(const char *complaint)
{
	self = NULL; /* The report reads the pool, and those reads are no steps. */
	FOR_EACH_TASK(task)
	fprintf(stderr, "thread %td (%s): %s\n", task - schedule.tasks, task->name, task->place);
	watchdog_bark(complaint);
}

/* Any task that is ready, each as likely; if none is, the one that will be first. */
static struct task *choose_next(void)
{
	struct task *chosen = NULL, *soonest = schedule.tasks;
	uint64_t ready = 0;

	FOR_EACH_TASK(task)
	{
		if (task->ready_at <= schedule.clock && rng_one_in(&schedule.rng, ++ready))
			chosen = task;
		if (task->ready_at < soonest->ready_at)
			soonest = task;
	}
	if (chosen)
		return chosen;
	if (soonest->ready_at != NEVER) {
		schedule.clock = soonest->ready_at;
		return soonest;
	}
	if (!schedule.settling)
		give_up("deadlock: every thread is blocked");
	schedule.settling->ready_at = 0;
	return schedule.settling;
}

static void await_turn(void)
{
	while (sem_wait(&self->turn) != 0)
		;
}

static void pass_turn(void)
{
	struct task *next = choose_next();
	bool ended = self->ended;

	if (next == self)
		return;
	schedule.history.switches++;
	sem_post(&next->turn);
	if (!ended)
		await_turn();
}

static uint64_t mix(uint64_t a, uint64_t b)
{
	return rng_next(&(struct rng){ a + b });
}

static void note_step(const char *place, unsigned line, uint64_t key)
{
	struct history *history = &schedule.history;
	uint64_t number = (uint64_t)(self - schedule.tasks);

	self->place = place;
	history->digest = mix(history->digest, key * MOST_TASKS + number);
	schedule.clock++;
	if (schedule.trace)
		printf("%6" PRIu64 "  %" PRIu64 " %-9s %s%s%.0u\n", history->steps, number,
		       self->name, place, line ? ":" : "", line);
	if (++history->steps > MOST_STEPS)
		give_up("livelock: the schedule does not end");
}

void scheduler_step(const char *place, unsigned line, unsigned salt)
{
	struct rng *rng = &schedule.rng;
	uint64_t key = (uint64_t)line << 16 | salt;
	/* A real sync outlasts many steps of the others, so that place is always sticky. */
	bool syncing = key == LFB_PAUSE_SYNC_TOOK_CHANGES;

	if (!self)
		return;
	note_step(place, line, key);
	if ((syncing || mix(schedule.sticky_salt, key) % schedule.sticky_odds == 0) &&
	    rng_one_in(rng, 3))
		self->ready_at = schedule.clock + (UINT64_C(8) << rng_below(rng, HOLD_LENGTHS));
	else if (!rng_one_in(rng, schedule.switch_odds))
		return;
	pass_turn();
}

static void step_at_point(enum lfb_pause_point point)
{
	scheduler_step(lfb_pause_name(point), 0, point);
}

static struct task *new_task(const char *name)
{
	REQUIRE(schedule.task_count < MOST_TASKS);
	struct task *task = &schedule.tasks[schedule.task_count++];

	*task = (struct task){ .name = name, .place = "not yet started" };
	REQUIRE(sem_init(&task->turn, 0, 0) == 0);
	return task;
}

void scheduler_begin(uint64_t seed, bool trace)
{
	schedule = (__typeof__(schedule)){ .rng = { seed }, .trace = trace };
	schedule.switch_odds = UINT64_C(8) << rng_below(&schedule.rng, 7);
	schedule.sticky_odds = UINT64_C(8) << rng_below(&schedule.rng, 4);
	schedule.sticky_salt = rng_next(&schedule.rng);
	self = new_task("main");
	lfb_pause_set_hook(step_at_point);
}

struct history scheduler_end(void)
{
	FOR_EACH_TASK(task)
	REQUIRE(task == self || task->ended);
	self = NULL;
	return schedule.history;
}

bool scheduler_owns_caller(void)
{
	return self;
}

const char *scheduler_role(void)
{
	return self->name;
}

static void *run_task(void *task)
{
	self = task;
	await_turn();
	self->run(self->arg);
	note_step("ended", 0, 0);
	self->ended = true;
	self->ready_at = NEVER;
	scheduler_wake(self);
	pass_turn();
	self = NULL;
	return NULL;
}

pthread_t scheduler_spawn(const char *name, void *(*run)(void *), void *arg)
{
	struct task *task = new_task(name);

	task->run = run;
	task->arg = arg;
	REQUIRE(pthread_create(&task->thread, NULL, run_task, task) == 0);
	return task->thread;
}

void scheduler_await_exit(pthread_t thread)
{
	FOR_EACH_TASK(task)
	if (task->run && !task->ended && pthread_equal(task->thread, thread))
		scheduler_block(task, "joins a thread");
}

void scheduler_linger(void)
{
	scheduler_step("lingers", 0, LFB_PAUSE_POINT_COUNT);
}

static void stand_aside(const char *place, uint64_t ready_at)
{
	note_step(place, 0, 0);
	self->ready_at = ready_at;
	pass_turn();
}

void scheduler_nap(void)
{
	stand_aside("naps", schedule.clock + NAP_STEPS);
}

void scheduler_settle(void)
{
	schedule.settling = self;
	stand_aside("lets the others finish", NEVER);
	schedule.settling = NULL;
}

void scheduler_block(const void *object, const char *what)
{
	self->awaited = object;
	stand_aside(what, NEVER);
}

void scheduler_doze(const void *object)
{
	self->awaited = object;
	stand_aside("dozes", schedule.settling ? NEVER : schedule.clock + NAP_STEPS);
	self->awaited = NULL;
}

void scheduler_wake(const void *object)
{
	FOR_EACH_TASK(task)
	if (task->awaited == object) {
		task->awaited = NULL;
		task->ready_at = 0;
	}
}
