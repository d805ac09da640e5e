/*
 * pacer.h - One thread's part of an open loop: when its operations are due, and the wait for that.
 *
 * A phase's operations fall due at even steps, and are dealt to the threads in turn. No
 * operation's time depends on when an earlier one finished, so a stall is charged to all
 * that it held up (Tene's "coordinated omission").
 */
#ifndef BENCH_RUN_PACER_H
#define BENCH_RUN_PACER_H

#include "kit/latency.h"

struct schedule {
	uint64_t start_ns, end_ns;
	uint64_t rate, operations; /* Of all threads together. */
	unsigned threads;
};

struct pacer {
	const struct schedule *schedule;
	uint64_t next;		       /* The number of its next operation in the schedule. */
	uint64_t spin_ns, max_spin_ns; /* How long before the due time it stops sleeping. */
};

/* It ends at the first of the two limits; 0 is no limit. */
struct schedule schedule_of(uint64_t start_ns, uint64_t rate, unsigned threads,
			    uint64_t duration_ns, uint64_t requests);

/* What it has learned about sleeping carries over from the phase before. */
void pacer_begin(struct pacer *pacer, const struct schedule *schedule, unsigned thread);

uint64_t pacer_remaining(const struct pacer *pacer);

/* When its next operation is due, which it then counts as done. */
uint64_t pacer_take(struct pacer *pacer);

/* Returns the clock once that reads @due_ns or more, or sooner after a stop. */
uint64_t pacer_wait(struct pacer *pacer, uint64_t now_ns, uint64_t due_ns);

/* Gives each remaining operation the time that it has waited by @now_ns. Returns how many. */
uint64_t pacer_give_up(struct pacer *pacer, uint64_t now_ns, struct latencies *latencies);

#endif
