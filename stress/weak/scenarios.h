/* scenarios.h - Two or three roles at once. */
#ifndef STRESS_WEAK_SCENARIOS_H
#define STRESS_WEAK_SCENARIOS_H

#include <stddef.h>
#include <stdint.h>

/* After sites_list(). */
void scenarios_prepare(void);

/* NULL past the last. There are at most 32. */
const char *scenario_name(size_t scenario);
/* A costly scenario, or one whose faults show easily, runs one schedule in this many. */
unsigned scenario_stride(size_t scenario);
/* Runs the schedule that @seed decides. Returns why it failed, or NULL. */
const char *scenario_run(size_t scenario, uint64_t seed);

#endif
