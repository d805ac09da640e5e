/* system.h - The memory, futexes, mutexes, threads and clock that the library gets in a run. */
#ifndef STRESS_WEAK_SYSTEM_H
#define STRESS_WEAK_SYSTEM_H

#include <stdbool.h>

/* Takes back all that lfb_alloc() and lfb_map() gave, so a run can end anywhere. */
void system_reset(void);
bool system_owns(const void *address);

#endif
