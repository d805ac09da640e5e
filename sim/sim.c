/* sim.c - A simulation's beginning and end, and time that passes without touching memory. */
#include "sim/sim.h"

#include <ck_backoff.h>
#include <sys/param.h>

#include "sim/arena.h"
#include "sim/caches.h"
#include "sim/scheduler.h"
#include "sim/shim.h"

struct sim_machine sim_machine;
unsigned sim_cores = 1, sim_nodes = 1;

void sim_begin(const struct sim_machine *machine, unsigned cores, uint64_t seed)
{
	sim_machine = *machine;
	sim_cores = cores;
	sim_nodes = MIN((unsigned)machine->nodes, cores);
	arena_begin();
	caches_begin(seed);
	scheduler_begin();
}

void sim_end(void)
{
	scheduler_end();
	caches_end();
	arena_end();
}

void sim_work(double ns)
{
	if (sim_current->core == NO_CORE)
		return;
	sim_current->clock += ps_of(ns);
	scheduler_keep_pace(0);
}

void sim_pause(void)
{
	sim_work(sim_machine.pause_ns);
}

/* As ck_backoff_eb(), whose loop takes a cycle a turn. */
void sim_back_off(unsigned *cycles)
{
	sim_work(*cycles * sim_machine.cycle_ns);
	*cycles <<= *cycles < CK_BACKOFF_CEILING;
}
