/* daemon.c - Sleeping between rounds of work. */
#include "designs/daemon.h"

static void serve(struct lfb_reclaim_worker *worker, void *arg)
{
	struct daemon *self = arg;

	for (uint32_t calls; calls = lfb_event_read(&self->latch), !daemon_stopping(self);) {
		if (self->delay_ns)
			lfb_event_wait_for(&self->latch, calls, self->delay_ns);
		/* Cleared before the round, so that a call during it brings another. */
		if (self->delay_ns || atomic_exchange(&self->woken, false))
			self->work(worker);
		else
			lfb_event_wait(&self->latch, calls);
	}
}

int daemon_start(struct daemon *daemon, struct lfb_reclaim *reclaim)
{
	if (reclaim->io->options->no_background_threads)
		return 0;
	return lfb_background_start(reclaim, daemon->name, serve, daemon, &daemon->thread);
}

void daemon_stop(struct daemon *daemon)
{
	atomic_store(&daemon->stopping,
		     true); /* Pairs with daemon_stopping(), as in sys/event.h. */
	lfb_event_signal(&daemon->latch, 1);
	lfb_background_join(daemon->thread);
}

/* Like SetLatch(), it writes nothing if the daemon has been called already. */
void daemon_wake(struct daemon *daemon)
{
	if (daemon->thread && !atomic_load(&daemon->woken) &&
	    !atomic_exchange(&daemon->woken, true))
		lfb_event_signal(&daemon->latch, 1);
}
