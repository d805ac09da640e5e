/* confine.c - Cpusets, memory policies, seccomp filters and a bare chroot's lack of sysfs. */
#include "confine.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/mempolicy.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "support/require.h"

static void write_set(const char *path, id_set set)
{
	FILE *file = fopen(path, "w");

	REQUIRE(file);
	for (EACH_ID(id, set))
		fprintf(file, "%d%s", id, set >> id > 1 ? "," : "\n");
	REQUIRE(fclose(file) == 0);
}

void enter_cpuset(const struct machine *machine)
{
	REQUIRE(mkdir("/cpuset", 0700) == 0);
	REQUIRE(mount("none", "/cpuset", "cgroup", 0, "cpuset") == 0);
	REQUIRE(mkdir("/cpuset/pool", 0700) == 0);
	write_set("/cpuset/pool/cpuset.cpus", machine->cpus);
	write_set("/cpuset/pool/cpuset.mems", machine->memory_nodes);
	write_set("/cpuset/pool/cgroup.procs", ID(0)); /* Process 0 is the writer. */
}

static void bind_to(id_set nodes, int flags)
{
	REQUIRE(syscall(SYS_set_mempolicy, MPOL_BIND | flags, &nodes, MAX_IDS + 1UL) == 0);
}

void bind_memory(const struct machine *machine)
{
	bind_to(machine->memory_nodes, 0);
}

void bind_memory_static(const struct machine *machine)
{
	bind_to(machine->memory_nodes, MPOL_F_STATIC_NODES);
}

/* Counts the nodes that have memory, and goes round them once more, as the kernel allows. */
void bind_memory_relative(const struct machine *machine)
{
	id_set all = read_machine().memory_nodes, places = 0;
	int place = set_size(all);

	for (EACH_ID(node, all))
		places |= (machine->memory_nodes >> node & 1) << place++;
	bind_to(places, MPOL_F_RELATIVE_NODES);
}

static void refuse(unsigned system_call)
{
	struct sock_filter steps[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, system_call, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog filter = { COUNT_OF(steps), steps };

	REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
}

void refuse_mbind(const struct machine *machine)
{
	(void)machine;
	refuse(SYS_mbind);
}

void refuse_numa_calls(const struct machine *machine)
{
	refuse_mbind(machine);
	refuse(SYS_get_mempolicy);
	refuse(SYS_set_mempolicy);
}

void hide_sysfs(const struct machine *machine)
{
	(void)machine;
	REQUIRE(unshare(CLONE_NEWNS) == 0 && umount("/sys") == 0);
}
