/*
 * disk_trouble.c - Counts the in-memory disk's calls, and fails or stalls them.
 *
 * The path of an untroubled call is all relaxed, so that the disk orders nothing
 * which the pool should have ordered itself.
 */
#include <errno.h>
#include <string.h>

#include "support/disk_internal.h"

const char *const disk_op_names[DISK_OPS] = {
	[DISK_OPEN] = "open",	  [DISK_READ] = "read",
	[DISK_WRITE] = "write",	  [DISK_RESIZE] = "resize",
	[DISK_SYNC] = "sync",	  [DISK_SYNC_DIRECTORY] = "directory sync",
	[DISK_REMOVE] = "remove", [DISK_DISCARD] = "discard",
};

/* True for just one of the threads that find @flag set. */
static bool take(atomic_bool *flag)
{
	return atomic_load_explicit(flag, memory_order_relaxed) && atomic_exchange(flag, false);
}

static int planned_error(struct plan *plan, uint64_t call_no)
{
	uint64_t from;

	if (atomic_load_explicit(&plan->fail_times, memory_order_relaxed) == 0)
		return 0;
	from = plan->fail_from;
	return call_no >= from && call_no - from < plan->fail_times ? plan->error : 0;
}

void disk_overlook_spares(struct disk *disk)
{
	disk->overlooks_spares = true;
}

static bool overlooks(const struct disk *disk, const char *path)
{
	return disk->overlooks_spares && strstr(path, SPARE_OF(""));
}

int disk_enter(struct disk *disk, const struct disk_call *call)
{
	if (overlooks(disk, call->path))
		return 0;
	struct plan *plan = &disk->plans[call->op];
	uint64_t call_no = atomic_fetch_add_explicit(&plan->calls, 1, memory_order_relaxed) + 1;
	int error = planned_error(plan, call_no);

	if (take(&plan->hold[DISK_BEFORE]))
		gate_stop(&plan->gate[DISK_BEFORE]);
	if (error) {
		disk->failures++;
		return error;
	}
	return disk->hook ? disk->hook(disk->hook_arg, call) : 0;
}

void disk_leave(struct disk *disk, enum disk_op op, const char *path)
{
	struct plan *plan = &disk->plans[op];

	if (!overlooks(disk, path) && take(&plan->hold[DISK_AFTER]))
		gate_stop(&plan->gate[DISK_AFTER]);
}

int64_t disk_allowance(struct disk *disk, const struct disk_call *call)
{
	static _Thread_local bool interrupt;

	if (call->op == DISK_WRITE && !overlooks(disk, call->path) && take(&disk->filling_up)) {
		disk_fail(disk, DISK_WRITE, 1, DISK_FOR_GOOD, -ENOSPC);
		return (int64_t)call->bytes / 2;
	}
	if (!atomic_load_explicit(&disk->stuttering, memory_order_relaxed))
		return (int64_t)call->bytes;
	interrupt = !interrupt;
	return interrupt ? -EINTR : (int64_t)call->bytes / 3 * 2 | 1;
}

uint64_t disk_calls(struct disk *disk, enum disk_op op)
{
	return disk->plans[op].calls;
}

void disk_set_hook(struct disk *disk, int (*hook)(void *arg, const struct disk_call *call),
		   void *arg)
{
	disk->hook = hook;
	disk->hook_arg = arg;
}

void disk_fail(struct disk *disk, enum disk_op op, uint64_t nth, uint64_t times, int error)
{
	struct plan *plan = &disk->plans[op];

	plan->fail_times = 0;
	plan->error = error;
	plan->fail_from = plan->calls + nth;
	plan->fail_times = times;
}

void disk_fill_up(struct disk *disk)
{
	disk->filling_up = true;
}

void disk_stutter(struct disk *disk)
{
	disk->stuttering = true;
}

void disk_heal(struct disk *disk)
{
	disk->filling_up = false;
	disk->stuttering = false;
	for (int op = 0; op < DISK_OPS; op++)
		disk->plans[op].fail_times = 0;
}

uint64_t disk_failures(struct disk *disk)
{
	return disk->failures;
}

struct gate *disk_hold(struct disk *disk, enum disk_op op, enum disk_moment moment)
{
	disk->plans[op].hold[moment] = true;
	return &disk->plans[op].gate[moment];
}
