/* global_lock.h - The control: the same pool, with one mutex around the search for a victim. */
#ifndef STRESS_FREEZE_GLOBAL_LOCK_H
#define STRESS_FREEZE_GLOBAL_LOCK_H

#include "reclaim/reclaim.h"

const struct lfb_source *global_lock_source(void);

/* How many threads are waiting for that mutex. */
unsigned global_lock_waiters(void);

#endif
