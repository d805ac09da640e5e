/*
 * virtual_cores.c - A simulated core for each thread, so that all of them overlap.
 *
 * Threads that kept an even pace would meet only the races of short windows. So the seed marks
 * some of the library's accesses to memory as awkward, and threads often stall in front of those.
 */
#include "mixed/stage.h"
#include "sim/caches.h"
#include "sim/sim.h"
#include "support/wrap.h"

#define AWKWARD_ONE_IN 16
#define STALL_ODDS 16
#define LINGER_ODDS 4
/* A stall lasts 30 ns to 30 us, and each doubling is as likely as the next. */
#define SHORTEST_STALL_NS 30
#define STALL_DOUBLINGS 10
#define DISK_LATENCY_NS 2000

const struct stage stage = {
	.purpose = "Runs the mixed stress on virtual cores, in a schedule that the seed decides. "
		   "A second of --duration or --patience stands for a simulated millisecond.",
	.most_threads = SIM_MAX_CORES,
	/* A real file's inode number and times would change the schedule. */
	.media = { 3, { MEDIUM_MEMORY, MEDIUM_MEMORY, MEDIUM_CRASHABLE } },
	.slowdown = 1000,
};

static struct rng stalls;
static uint64_t places;

static void stall_one_in(uint64_t odds)
{
	if (rng_one_in(&stalls, odds))
		sim_work(SHORTEST_STALL_NS << rng_below(&stalls, STALL_DOUBLINGS + 1));
}

static void linger(void)
{
	stall_one_in(LINGER_ODDS);
}

WRAP(caches_access);

void wrap_caches_access(const volatile void *address, enum access access, const void *code)
{
	/* An offset, which is the same wherever the program was loaded. */
	struct rng place = { places + (code ? (uintptr_t)code - (uintptr_t)&stage : 0) };

	if (rng_one_in(&place, AWKWARD_ONE_IN))
		stall_one_in(STALL_ODDS);
	real_caches_access(address, access, code);
}

void stage_begin(struct plan *plan, unsigned threads, uint64_t seed)
{
	struct sim_machine machine = SIM_USUAL_MACHINE;

	stalls = (struct rng){ ~seed };
	places = rng_next(&stalls);
	machine.nodes = 1 << rng_below(&stalls, 3);
	/* Writes that sleep bring the writers in. */
	plan->disk_latency_ns = rng_one_in(&stalls, 2) ? DISK_LATENCY_NS : 0;
	plan->linger = linger;
	sim_begin(&machine, threads, seed);
}

uint64_t stage_end(void)
{
	uint64_t digest = sim_schedule_digest();

	sim_end();
	return digest;
}
