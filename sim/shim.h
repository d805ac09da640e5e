/*
 * shim.h - Put in front of each simulated file, for the steps that -fsanitize=thread cannot see:
 * prefetches, and Concurrency Kit's assembly.
 */
#ifndef SIM_SHIM_H
#define SIM_SHIM_H

#include <stdbool.h>

void sim_prefetch(const volatile void *address, bool for_writing);
void sim_pause(void);
void sim_back_off(unsigned *cycles);

#ifdef SIMULATED
#include <ck_backoff.h>

#define SECOND_OF(first, second, ...) second
#define __builtin_prefetch(...)                                                                    \
	sim_prefetch(SECOND_OF(0, __VA_ARGS__, 0), SECOND_OF(__VA_ARGS__, 0, 0))
#define ck_pr_stall sim_pause
#define ck_backoff_eb sim_back_off

#ifndef __SANITIZE_THREAD__ /* As gcc has it. */
#define __SANITIZE_THREAD__ 1
#endif
#endif

#endif
