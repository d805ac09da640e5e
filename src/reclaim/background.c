/* background.c - Starting and ending the pool's threads. */
#include "reclaim/background.h"

#include "sys/memory.h"

static void *run(void *arg)
{
	struct lfb_background *self = arg;

	self->job(&self->reclaim, self->arg);
	return NULL;
}

int lfb_background_start(struct lfb_reclaim *reclaim, const char *name, lfb_background_job *job,
			 void *arg, struct lfb_background **out)
{
	struct lfb_background *self = lfb_alloc(sizeof(*self));

	if (!self)
		return -ENOMEM;
	self->job = job;
	self->arg = arg;
	int error = lfb_reclaim_worker_open(&self->reclaim, reclaim, &self->residence, &self->io,
					    &self->error);
	if (!error)
		error = lfb_thread_start(&self->thread, name, run, self);
	if (error) {
		lfb_reclaim_worker_close(&self->reclaim);
		lfb_free(self);
		return error;
	}
	*out = self;
	return 0;
}

void lfb_background_join(struct lfb_background *self)
{
	if (!self)
		return;
	pthread_join(self->thread, NULL);
	lfb_reclaim_worker_close(&self->reclaim);
	lfb_free(self);
}

uint64_t lfb_background_cpu_ns(const struct lfb_background *self)
{
	return self ? lfb_thread_cpu_ns(self->thread) : 0;
}
