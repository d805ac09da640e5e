/* readers.c - When a file gets more descriptors, and how many the process can spare. */
#include "storage/readers.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>

#include "sys/descriptor.h"
#include "sys/topology.h"

#define CPUS_PER_READER 8U
/* A smaller file is soon in the pool, or is one of many that share the reads. */
#define LEAST_BYTES (UINT64_C(64) << 20)
/* All files together get this share of the process's limit, and only from its lower half. */
#define LIMIT_DIVISOR 16U

static _Atomic unsigned open_in_process;

/* The kernel gives the lowest free number. Not tried on the file: a close would end its locks. */
static bool lower_half_has_room(rlim_t limit)
{
	int probe = lfb_open_file("/", O_PATH, 0);

	if (probe < 0)
		return false;
	lfb_close_file(probe);
	return (rlim_t)probe < limit / 2;
}

/* Through /proc, since the path may now name another file. */
static int reopen(int descriptor, rlim_t limit)
{
	char path[48];

	snprintf(path, sizeof(path), "/proc/thread-self/fd/%d", descriptor);
	int opened = add_relaxed(&open_in_process, 1) < limit / LIMIT_DIVISOR
			     ? lfb_open_file(path, O_RDONLY, 0)
			     : -EMFILE;
	if (opened < 0)
		add_relaxed(&open_in_process, UINT32_MAX);
	else
		fcntl(opened, F_SETFL, O_NOATIME); /* Only the file's owner may. */
	return opened;
}

void lfb_readers_open(struct lfb_readers *readers, int first, uint64_t size_bytes)
{
	struct rlimit limit;

	if (size_bytes < LEAST_BYTES || atomic_exchange(&readers->tried, true) ||
	    getrlimit(RLIMIT_NOFILE, &limit))
		return;

	unsigned groups = clamp_u32(lfb_cpu_count() / CPUS_PER_READER, 1, LFB_MOST_READERS);
	unsigned count = 0;
	for (; count < groups && lower_half_has_room(limit.rlim_cur); count++) {
		int opened = reopen(first, limit.rlim_cur);

		if (opened < 0)
			break;
		readers->descriptors[count] = opened;
	}
	store_release(&readers->count, count); /* Pairs with lfb_readers_choose(). */
}

void lfb_readers_close(struct lfb_readers *readers)
{
	for (unsigned i = 0; i < load_relaxed(&readers->count); i++) {
		lfb_close_file(readers->descriptors[i]);
		add_relaxed(&open_in_process, UINT32_MAX);
	}
}

int lfb_readers_choose(struct lfb_readers *readers, int first, uint64_t offset)
{
	unsigned count = load_acquire(&readers->count);

	if (!count || offset * UINT64_C(0x9e3779b97f4a7c15) >> 56 == 0)
		return first;
	if (unlikely(!load_relaxed(&readers->first_has_read))) {
		store_relaxed(&readers->first_has_read, true);
		return first;
	}
	return readers->descriptors[count > 1 ? lfb_current_cpu() / CPUS_PER_READER % count : 0];
}
