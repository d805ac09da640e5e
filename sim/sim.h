/*
 * sim.h - Running threads on virtual cores, in virtual time.
 *
 * Between sim_begin() and sim_end(), kit/team.h and the library's own threads run as coroutines
 * of the calling thread. That thread, the leader, has no core: what it does takes no time.
 */
#ifndef SIM_SIM_H
#define SIM_SIM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "sim/machine.h"

/* Cores are dealt to the machine's nodes in turn. One @seed always gives one schedule. */
void sim_begin(const struct sim_machine *machine, unsigned cores, uint64_t seed);
/* Every thread must have been joined, and all of the library's memory freed. */
void sim_end(void);

/* Work that touches no shared memory. */
void sim_work(double ns);
/* A digest of which thread ran when, so far. */
uint64_t sim_schedule_digest(void);

/* How long one instruction waited for one cache line that other cores were using. */
struct sim_wait {
	const void *line, *touched, *code; /* The second is the last address asked for. */
	uint64_t transfers;
	double ns;
};

void sim_waits_start(void);
/* Stops recording. Returns the waits, in no order, for the caller to free. */
struct sim_wait *sim_waits_stop(size_t *count);

/* The library's allocation that holds @address, if any does. */
struct sim_block {
	const char *start;
	size_t size;
	const void *code; /* That asked for it. */
};

const struct sim_block *sim_block_of(const void *address);

#endif
