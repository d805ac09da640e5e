/*
 * life.h - One process of a store: it recovers, serves its clients, and closes.
 */
#ifndef CRASH_RECOVERY_LIFE_H
#define CRASH_RECOVERY_LIFE_H

#include "crash/recovery/plan.h"

/* Returns after about @steps changes, unless the kernel or the judge kills it first. */
void live(struct history *history, uint64_t seed, unsigned steps);

#endif
