/* background.h - A thread of the pool's own, with the parts of a worker that reclaiming needs. */
#ifndef LFB_RECLAIM_BACKGROUND_H
#define LFB_RECLAIM_BACKGROUND_H

#include "reclaim/reclaim.h"

typedef void lfb_background_job(struct lfb_reclaim_worker *worker, void *arg);

struct lfb_background {
	struct lfb_residence_worker residence;
	struct lfb_io_worker io;
	struct lfb_reclaim_worker reclaim;
	struct lfb_error error;
	lfb_background_job *job;
	void *arg;
	pthread_t thread;
};

/* Returns 0, -ENOMEM or -EAGAIN. */
int lfb_background_start(struct lfb_reclaim *reclaim, const char *name, lfb_background_job *job,
			 void *arg, struct lfb_background **out);
/* Both accept NULL. The first waits for the job to return. */
void lfb_background_join(struct lfb_background *self);
uint64_t lfb_background_cpu_ns(const struct lfb_background *self);

#endif
