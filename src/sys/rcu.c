/*
 * rcu.c - Two counts of readers, drained in turn.
 *
 * A reader and a drain meet in read-modify-writes of one count. If the reader's comes first, the
 * drain waits for it to leave; if second, the reader sees all that was published before the drain.
 * The choice of side only keeps a stream of readers from starving the drain.
 */
#include "sys/rcu.h"

#include "sys/thread.h"

#define DRAINING (UINT32_C(1) << 31)

uint32_t lfb_rcu_enter(struct lfb_rcu *rcu)
{
	uint32_t side = load_relaxed(&rcu->side);

	atomic_fetch_add(&rcu->readers[side], 1);
	return side;
}

void lfb_rcu_leave(struct lfb_rcu *rcu, uint32_t side)
{
	if (atomic_fetch_sub(&rcu->readers[side], 1) == DRAINING + 1)
		lfb_futex_wake_all(&rcu->readers[side]);
}

static void drain(_Atomic uint32_t *readers)
{
	for (uint32_t seen = atomic_fetch_or(readers, DRAINING) | DRAINING; seen != DRAINING;
	     seen = atomic_load(readers))
		lfb_futex_wait(readers, seen);
	atomic_fetch_and(readers, ~DRAINING);
}

void lfb_rcu_synchronize(struct lfb_rcu *rcu)
{
	uint32_t side = load_relaxed(&rcu->side);

	drain(&rcu->readers[!side]);
	store_relaxed(&rcu->side, !side);
	drain(&rcu->readers[side]);
}
