/*
 * init.c - The guests' only program: runs each case, then turns the machine off.
 *
 * As process 1 its arguments are how many nodes there should be, and how many with
 * CPUs and with memory. It runs itself again for each case, once confined, as numactl
 * and containers start a program.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/reboot.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "checks.h"
#include "confine.h"
#include "support/require.h"

/* Carries the machine across the exec, since one case has no sysfs. */
#define MACHINE_FILE "/machine"

static const struct numa_case {
	const char *name;
	void (*check)(const struct machine *machine);
	void (*confine)(const struct machine *machine);
	bool loses_first_memory, loses_last_cpu;
} cases[] = {
	{ .name = "default", check_placed },
	{ .name = "two partitions a node", check_placed_two_a_node },
	{ .name = "cpuset", check_placed, enter_cpuset, true, true },
	{ .name = "membind", check_placed, bind_memory, true },
	{ .name = "membind, static", check_placed, bind_memory_static, true },
	{ .name = "membind, relative", check_placed, bind_memory_relative, true },
	{ .name = "mbind refused", check_unplaced, refuse_mbind },
	{ .name = "NUMA calls refused", check_unplaced, refuse_numa_calls },
	{ .name = "no sysfs", check_unplaced, hide_sysfs },
};

static struct machine *map_machine(void)
{
	int file = open(MACHINE_FILE, O_CREAT | O_RDWR | O_CLOEXEC, 0600);

	REQUIRE(file >= 0 && ftruncate(file, sizeof(struct machine)) == 0);
	void *map = mmap(NULL, sizeof(struct machine), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
	REQUIRE(map != MAP_FAILED && close(file) == 0);
	return map;
}

static _Noreturn void start_case(const struct numa_case *self, int errors)
{
	struct machine *machine = map_machine();

	REQUIRE(dup2(errors, STDERR_FILENO) >= 0);
	*machine = read_machine();
	if (self->loses_first_memory)
		machine->memory_nodes &= ~ID(next_id(machine->memory_nodes, 0));
	if (self->loses_last_cpu)
		machine->cpus >>= 1;
	if (self->confine)
		self->confine(machine);
	execl("/init", self->name, NULL);
	DIE("cannot run /init");
}

/* A case fails if it writes to standard error at all: the library must never print. */
static bool passes(const struct numa_case *self)
{
	int errors[2], status;
	char text[4096];

	printf("%-22s ", self->name);
	REQUIRE(pipe(errors) == 0);
	pid_t child = fork();
	if (child == 0)
		start_case(self, errors[1]);
	close(errors[1]);
	REQUIRE(waitpid(child, &status, 0) == child);
	ssize_t size = read(errors[0], text, sizeof(text));
	close(errors[0]);
	if (status || size)
		printf("FAILED, with status %#x\n%.*s", (unsigned)status, (int)size, text);
	return !status && !size;
}

/* A guest that came up with one node would pass every case. */
static void require_shape(char **counts)
{
	struct machine machine = read_machine();
	int with_cpus = 0;

	for (EACH_ID(node, machine.nodes))
		with_cpus += machine.cpus_of[node] != 0;
	REQUIRE(set_size(machine.nodes) == atoi(counts[0]));
	REQUIRE(with_cpus == atoi(counts[1]));
	REQUIRE(set_size(machine.memory_nodes) == atoi(counts[2]));
}

static void run_cases(char **counts)
{
	bool all_passed = true;

	REQUIRE(mkdir("/proc", 0700) == 0 && mount("none", "/proc", "proc", 0, NULL) == 0);
	REQUIRE(mkdir("/sys", 0700) == 0 && mount("none", "/sys", "sysfs", 0, NULL) == 0);
	require_shape(counts);
	write_data_file();
	for (size_t i = 0; i < COUNT_OF(cases); i++)
		all_passed &= passes(&cases[i]);
	if (all_passed)
		puts("all cases passed");
	tcdrain(STDOUT_FILENO);
	reboot(RB_POWER_OFF);
}

int main(int argc, char **argv)
{
	setvbuf(stdout, NULL, _IONBF, 0);
	if (getpid() == 1 && argc == 4)
		run_cases(argv + 1);
	for (size_t i = 0; i < COUNT_OF(cases); i++)
		if (strcmp(argv[0], cases[i].name) == 0) {
			cases[i].check(map_machine());
			return 0;
		}
	fputs("This is a guest's init; run it with: meson test --suite numa\n", stderr);
	return 2;
}
