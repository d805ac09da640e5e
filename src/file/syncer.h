/* syncer.h - The thread that syncs data files whose spares have filled, so that misses need not. */
#ifndef LFB_FILE_SYNCER_H
#define LFB_FILE_SYNCER_H

#include "file/registry.h"

struct lfb_syncer {
	struct lfb_registry *files; /* NULL unless it runs. */
	pthread_t thread;
	_Atomic bool stopping;
};

/* Starts none unless the pool writes twice, and may have threads. */
int lfb_syncer_start(struct lfb_syncer *syncer, struct lfb_registry *files);
void lfb_syncer_stop(struct lfb_syncer *syncer);

#endif
