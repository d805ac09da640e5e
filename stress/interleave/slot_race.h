/* slot_race.h - Readers of one hot page, and those who take its bias back. */
#ifndef STRESS_INTERLEAVE_SLOT_RACE_H
#define STRESS_INTERLEAVE_SLOT_RACE_H

#include "support/rng.h"

/* The caller's thread must be under the scheduler. Aborts if a shared pin is overlooked. */
void slot_race(const char *policy, struct rng *rng);

#endif
