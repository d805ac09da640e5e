/*
 * rcu.h - Read sections and grace periods, for the open-file table and the worker roster.
 *
 * Each structure has its own, as in Linux's SRCU. liburcu's flavours would not do for a guest:
 * they share locks and threads' state with the whole process, and abort when the system refuses.
 *
 * Nothing between a pin and its unpin enters a section or waits for a grace period, because one
 * frozen reader would stop it.
 */
#ifndef LFB_SYS_RCU_H
#define LFB_SYS_RCU_H

#include "sys/base.h"

/* Starts zeroed. New readers count themselves on one side while the other drains. */
struct lfb_rcu {
	_Atomic uint32_t side, readers[2];
};

/* Returns what lfb_rcu_leave() needs. */
uint32_t lfb_rcu_enter(struct lfb_rcu *rcu);
void lfb_rcu_leave(struct lfb_rcu *rcu, uint32_t side);
/* Returns when every section that began before the call has ended. One caller at a time. */
void lfb_rcu_synchronize(struct lfb_rcu *rcu);

#endif
