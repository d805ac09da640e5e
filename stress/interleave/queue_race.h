/* queue_race.h - The freelists' queue alone, under the scheduler. */
#ifndef STRESS_INTERLEAVE_QUEUE_RACE_H
#define STRESS_INTERLEAVE_QUEUE_RACE_H

#include "support/rng.h"

/* The caller is inside a schedule. Aborts if a value is lost, doubled or out of order. */
void queue_race(struct rng *rng);

#endif
