/* pacer.c - Sleeps until an operation is nearly due, and spins for the rest. */
#include "run/pacer.h"

#include <math.h>
#include <sys/param.h>

#include "kit/stop.h"
#include "kit/team.h"

#define SECOND_NS 1e9

enum {
	FIRST_SPIN_NS = 50000,
	MAX_SPIN_NS = 200000,
	/* A signal does not end a sleep, so none is longer than this. */
	MAX_SLEEP_NS = 50000000,
	/* A backlog may hold billions, so it enters the histogram in so many equal parts. */
	BACKLOG_PARTS = 1 << 13,
};

static uint64_t due_ns_of(const struct schedule *schedule, uint64_t operation)
{
	double after_ns = (double)operation * SECOND_NS / (double)schedule->rate;

	return schedule->start_ns + (uint64_t)fmin(after_ns, 0x1p62);
}

struct schedule schedule_of(uint64_t start_ns, uint64_t rate, unsigned threads,
			    uint64_t duration_ns, uint64_t requests)
{
	struct schedule schedule = { start_ns, start_ns + duration_ns, rate, requests, threads };
	double in_time = fmin(ceil((double)duration_ns * (double)rate / SECOND_NS), 0x1p62);

	if (duration_ns && (!requests || in_time <= (double)requests))
		schedule.operations = (uint64_t)in_time;
	else
		schedule.end_ns = due_ns_of(&schedule, requests);
	return schedule;
}

void pacer_begin(struct pacer *pacer, const struct schedule *schedule, unsigned thread)
{
	unsigned cores = team_cores();
	/* Threads that share cores would delay each other, so they spin on half of them at most. */
	double affordable_ns = schedule->threads > cores
				       ? SECOND_NS * cores / 2 / (double)schedule->rate
				       : MAX_SPIN_NS;

	pacer->schedule = schedule;
	pacer->next = thread;
	pacer->max_spin_ns = (uint64_t)fmin(affordable_ns, MAX_SPIN_NS);
	pacer->spin_ns = MIN(pacer->spin_ns ? pacer->spin_ns : FIRST_SPIN_NS, pacer->max_spin_ns);
}

uint64_t pacer_remaining(const struct pacer *pacer)
{
	const struct schedule *schedule = pacer->schedule;

	if (pacer->next >= schedule->operations)
		return 0;
	return howmany(schedule->operations - pacer->next, schedule->threads);
}

uint64_t pacer_take(struct pacer *pacer)
{
	uint64_t due_ns = due_ns_of(pacer->schedule, pacer->next);

	pacer->next += pacer->schedule->threads;
	return due_ns;
}

/*
 * The steps up and down balance when about one sleep in 250 ends too late. A thread that is very
 * late was waiting for a core, and more spinning would only make that worse.
 */
static void adapt_spin(struct pacer *pacer, uint64_t late_ns)
{
	if (late_ns > 0 && late_ns < MAX_SPIN_NS)
		pacer->spin_ns = MIN(pacer->spin_ns + pacer->spin_ns / 4 + 1, pacer->max_spin_ns);
	else
		pacer->spin_ns -= pacer->spin_ns / 1024;
}

uint64_t pacer_wait(struct pacer *pacer, uint64_t now_ns, uint64_t due_ns)
{
	while (now_ns + pacer->spin_ns < due_ns) {
		if (stop_requested())
			return now_ns;
		team_sleep(MIN(due_ns - pacer->spin_ns - now_ns, MAX_SLEEP_NS));
		now_ns = team_clock_ns();
		adapt_spin(pacer, now_ns - MIN(now_ns, due_ns));
	}
	while (now_ns < due_ns)
		now_ns = team_clock_ns();
	return now_ns;
}

uint64_t pacer_give_up(struct pacer *pacer, uint64_t now_ns, struct latencies *latencies)
{
	uint64_t backlog = pacer_remaining(pacer), part = howmany(backlog, BACKLOG_PARTS);

	for (uint64_t left; (left = pacer_remaining(pacer));) {
		uint64_t due_ns = due_ns_of(pacer->schedule, pacer->next), count = MIN(part, left);

		latencies_add(latencies, now_ns - MIN(due_ns, now_ns), count);
		pacer->next += count * pacer->schedule->threads;
	}
	return backlog;
}
