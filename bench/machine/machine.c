/* machine.c - "lfb-bench machine": this machine's costs, as a profile for lfb-sim. */
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <time.h>

#include "kit/memory.h"
#include "kit/options.h"
#include "kit/stop.h"
#include "kit/team.h"
#include "machine/cpus.h"
#include "machine/probes.h"
#include "sim/machine.h"

enum { SMALL_READ = 512, LARGE_READ = 16384 };

static const char doc[] =
	"Measure what this machine's steps cost, and print them as a profile for lfb-sim. It takes "
	"a few seconds, and wants two or more idle CPUs."
	"\vExample:\n"
	"  lfb-bench machine >mine.ini && lfb-sim run --machine mine.ini";

/* Where the machine has no CPU that far away, a nearer one stands in, or else a farther. */
static struct pair pair_at(const struct cpus *cpus, enum reach reach)
{
	const enum reach choices[] = { reach, SAME_NODE, SAME_CLUSTER, OTHER_NODE, SAME_CORE };

	for (const enum reach *choice = choices; choice < choices + COUNT_OF(choices); choice++)
		if (cpus->partners[*choice] != NO_CPU)
			return (struct pair){ { cpus->first, cpus->partners[*choice] } };
	errx(EXIT_FAILURE,
	     "a profile takes two CPUs to measure, and this process may use only one");
}

static void measure_lines(const struct cpus *cpus, struct sim_machine *machine)
{
	double lines[REACHES] = { 0 };
	struct turn turns[REACHES] = { 0 };
	int last = NO_CPU;

	for (enum reach reach = SAME_CLUSTER; reach < REACHES; reach++) {
		struct pair pair = pair_at(cpus, reach);
		bool again = pair.cpus[1] == last;

		lines[reach] = again ? lines[reach - 1] : probe_transfer(pair);
		turns[reach] = again ? turns[reach - 1] : probe_turn(pair);
		last = pair.cpus[1];
	}
	machine->atomic_ns = probe_atomic();
	machine->cluster_line_ns = lines[SAME_CLUSTER];
	machine->node_line_ns = lines[SAME_NODE];
	machine->remote_line_ns = lines[OTHER_NODE];
	machine->cluster_gap_ns = turns[SAME_CLUSTER].ns;
	machine->node_gap_ns = turns[SAME_NODE].ns;
	machine->remote_gap_ns = turns[OTHER_NODE].ns;
	/* The last addition of a turn starts within the hold, and the next would not. */
	machine->hold_ns = (turns[SAME_CLUSTER].additions - 0.5) * machine->atomic_ns;
}

static void measure_memory(const struct cpus *cpus, struct sim_machine *machine)
{
	size_t bytes = 2 * ((size_t)machine->core_cache_kb << 10),
	       stated = (size_t)machine->node_cache_kb << 10,
	       beyond_caches = MIN(8 * stated, (size_t)1 << 30);
	int here = cpus->first, there = cpus->partners[OTHER_NODE];

	machine->node_cache_ns = probe_load(bytes, here, here);
	machine->memory_ns = probe_load(beyond_caches, here, here);
	machine->remote_memory_ns =
		there == NO_CPU ? machine->memory_ns : probe_load(beyond_caches, there, here);
	/* A virtual machine may get little of the cache that it is told of. */
	while (bytes < stated && probe_load(2 * bytes, here, here) <
					 (machine->node_cache_ns + machine->memory_ns) / 2)
		bytes *= 2;
	machine->node_cache_kb = (double)(MIN(bytes, stated) >> 10);
}

static void measure_kernel(const struct cpus *cpus, struct sim_machine *machine)
{
	struct wake wake = probe_wake(pair_at(cpus, SAME_CLUSTER));
	double small = probe_read(SMALL_READ), large = probe_read(LARGE_READ);

	machine->system_call_ns = probe_system_call();
	machine->switch_ns = probe_switch(cpus->first);
	machine->wake_call_ns = wake.call_ns - machine->system_call_ns;
	machine->wake_delay_ns = wake.ns - wake.call_ns - machine->switch_ns;
	machine->io_kb_ns = (large - small) * 1024 / (LARGE_READ - SMALL_READ);
	machine->io_call_ns = small - machine->io_kb_ns * SMALL_READ / 1024;
}

static int machine_main(int argc, char **argv)
{
	struct options options = { .doc = doc };

	options_parse(&options, argc, argv);

	struct cpus cpus = cpus_survey();
	struct sim_machine machine = {
		.nodes = MIN(cpus.nodes, SIM_MAX_NODES),
		.cluster_cores =
			cpus.partners[SAME_NODE] == NO_CPU ? SIM_MAX_CORES : cpus.cluster_cores,
		.core_cache_kb = cpus.core_cache_kb ? cpus.core_cache_kb : 1024,
		.node_cache_kb = cpus.last_cache_kb ? cpus.last_cache_kb : 32768,
		.cycle_ns = probe_cycle(),
		.pause_ns = probe_pause(),
		.waiter_ns = 0.15,
		.slice_ns = 3e6,
	};

	machine.access_ns = 1.5 * machine.cycle_ns;
	clock_t cpu_before = clock();
	uint64_t start_ns = team_clock_ns();

	measure_lines(&cpus, &machine);
	/* Two threads were spinning for nearly all of that. */
	if ((double)(clock() - cpu_before) * 1e9 / CLOCKS_PER_SEC <
	    1.5 * (double)(team_clock_ns() - start_ns))
		warnx("other work is using the CPUs, so this profile is wrong; measure when idle");
	measure_memory(&cpus, &machine);
	measure_kernel(&cpus, &machine);
	if (stop_requested())
		return stop_status();
	puts("# From lfb-bench machine. Not measured: waiter_ns and slice_ns, which are the "
	     "Xeon's,\n"
	     "# and access_ns, which is a cycle and a half.");
	if (!cpus.core_cache_kb || !cpus.last_cache_kb)
		puts("# The kernel does not give the size of every cache, so check those.");
	puts("[machine]");
	/* A difference of two measurements can fall below the least that a profile may have. */
#define X(name) printf(#name "=%.10g\n", fmax(round(machine.name * 100) / 100, 0.01));
	SIM_MACHINE_FIELDS(X)
#undef X
	return EXIT_SUCCESS;
}

const struct command machine_command = { "machine", machine_main,
					 "Measure this machine, as a profile for lfb-sim" };
