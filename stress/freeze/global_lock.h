/* global_lock.h - The control: the same pool, with one mutex around the search for a victim. */
#ifndef STRESS_FREEZE_GLOBAL_LOCK_H
#define STRESS_FREEZE_GLOBAL_LOCK_H

#include "designs/design.h"

const struct design *global_lock_design(void);

/* How many threads are waiting for that mutex. */
unsigned global_lock_waiters(void);

#endif
