/* clean_ahead.h - A miss whose victim is written twice pays for a sync, so it cleans many. */
#ifndef LFB_RECLAIM_CLEAN_AHEAD_H
#define LFB_RECLAIM_CLEAN_AHEAD_H

#include "reclaim/sweep.h"

/* Writes @batch, which is the miss's victim, with likely later ones. Returns the victim's error. */
int lfb_clean_ahead(struct lfb_reclaim_worker *worker, struct lfb_write_batch *batch);

#endif
