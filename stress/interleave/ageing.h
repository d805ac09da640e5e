/* ageing.h - Making a new pool look as if it had run for ever. */
#ifndef STRESS_INTERLEAVE_AGEING_H
#define STRESS_INTERLEAVE_AGEING_H

#include "workload/world.h"

/*
 * Sets each counter a few counts short of wrapping: generations, versions, futex words,
 * link counters, queue positions and laps, hands and fence turns. No page may have been
 * pinned yet.
 */
void age_world(struct world *world, struct rng *rng);

/* Puts a new queue a lap or two before its positions and laps wrap. Returns its position. */
uint64_t age_queue(struct lfb_queue *queue, struct rng *rng);

#endif
