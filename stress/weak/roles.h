/* roles.h - What one thread of a scenario does to the hot page, through lfbuf.h alone. */
#ifndef STRESS_WEAK_ROLES_H
#define STRESS_WEAK_ROLES_H

#include "weak/stage.h"

typedef void role(lfb_worker *worker);

void roles_reset(void);
void read_stranger(lfb_worker *worker, uint64_t page_no);

role reader, writer;
/* Asks for the exclusive latch, but will not wait. */
role prober;
/* Reads twice, which may bias the page again, and probes under its own second pin. */
role rebiaser;
/* Reads through a worker that it has just opened. */
role newcomer;
/* These change their latch, or keep only a pin. */
role upgrader, downgrader, late_latcher, holder, cleaner;
role viewer, view_pinner;
role evictor, prefetcher, checkpointer, truncator;
/* Tells its worker to close under an exclusive latch, which it keeps until a checkpoint ends. */
role deserter, deserted_checkpointer;

#endif
