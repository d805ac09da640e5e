/*
 * watchdog.h - Ends a hung run with a dump of the pool.
 *
 * A hang is a long time without progress. A run that is merely slow is left alone.
 */
#ifndef STRESS_HARNESS_WATCHDOG_H
#define STRESS_HARNESS_WATCHDOG_H

#include "lfbuf.h"

void watchdog_start(uint64_t patience_ns);
void watchdog_stop(void);

/* Reports progress. */
void watchdog_feed(void);
/* Nothing is a hang until the next feed. For a wait that has a limit of its own. */
void watchdog_excuse(void);
/* Names the pool to dump, or none. */
void watchdog_watch(lfb_pool *pool);

/* Dumps the pool, and aborts. */
_Noreturn void watchdog_bark(const char *complaint);

#endif
