/* scenario.h - One short, crowded run under the scheduler. */
#ifndef STRESS_INTERLEAVE_SCENARIO_H
#define STRESS_INTERLEAVE_SCENARIO_H

#include "workload/actor.h"

#define LEAST_ACTORS 2
#define MOST_ACTORS 4

/* The caller is inside a schedule. Aborts if a check fails. Adds the actors' steps to @tally. */
void scenario_run(const char *policy, unsigned actors, struct rng *rng, struct tally *tally);

#endif
