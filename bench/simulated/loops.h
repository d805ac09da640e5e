/* loops.h - Loops whose speed on large machines has been published, for virtual cores. */
#ifndef BENCH_SIMULATED_LOOPS_H
#define BENCH_SIMULATED_LOOPS_H

#include "sim/machine.h"

struct runner;

/* One turn of a loop. Returns how many operations that was. */
typedef unsigned loop_turn(struct runner *self);

loop_turn loop_increment, loop_cas, loop_read_lock, loop_add_pair, loop_queue_pair;

struct loop {
	loop_turn *turn;
	unsigned threads;
	unsigned stripes; /* Words to increment, each shared by neighbouring cores. */
	double work_ns;	  /* In each operation, the instructions that touch no shared memory. */
};

/* Millions of operations a second, of all threads together. */
double loop_rate(const struct sim_machine *machine, const struct loop *loop);

#endif
