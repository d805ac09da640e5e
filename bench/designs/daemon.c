/* daemon.c - Sleeping between rounds of work. */
#include "designs/daemon.h"

#include "pool/worker.h"
#include "sys/thread.h"

static void wait_for_round(struct daemon *self)
{
	if (self->delay_ns) {
		lfb_sleep(self->delay_ns);
		return;
	}
	sem_wait(&self->latch);
	/* Cleared before the round, so that a call during it brings another. */
	self->woken = false;
}

static void *serve(void *arg)
{
	struct daemon *self = arg;

	for (wait_for_round(self); !self->stopping; wait_for_round(self))
		self->work(self->worker);
	return NULL;
}

int daemon_start(struct daemon *daemon, lfb_pool *pool)
{
	if (pool->options.no_background_threads)
		return 0;

	int error = lfb_worker_open_background(pool, &daemon->worker);

	if (error)
		return error;
	sem_init(&daemon->latch, 0, 0);
	error = lfb_thread_start(&daemon->thread, daemon->name, serve, daemon);
	if (error) {
		lfb_worker_close(daemon->worker);
		daemon->worker = NULL;
	}
	return error;
}

void daemon_stop(struct daemon *daemon)
{
	if (!daemon->worker)
		return;
	daemon->stopping = true;
	sem_post(&daemon->latch);
	pthread_join(daemon->thread, NULL);
	sem_destroy(&daemon->latch);
	lfb_worker_close(daemon->worker);
}

/* Like SetLatch(), it writes nothing if the daemon has been called already. */
void daemon_wake(struct daemon *daemon)
{
	if (daemon->worker && !daemon->woken && !atomic_exchange(&daemon->woken, true))
		sem_post(&daemon->latch);
}

uint64_t daemon_cpu_ns(const struct daemon *daemon)
{
	clockid_t clock;

	if (!daemon->worker || pthread_getcpuclockid(daemon->thread, &clock) != 0)
		return 0;
	return lfb_clock_ns(clock);
}
