/* daemon.h - A design's background thread, with a worker of its own. */
#ifndef BENCH_DESIGNS_DAEMON_H
#define BENCH_DESIGNS_DAEMON_H

#include "reclaim/background.h"

struct daemon {
	const char *name;
	/* One round of its work. */
	void (*work)(struct lfb_reclaim_worker *worker);
	/* The pause between rounds; 0 waits for daemon_wake(). */
	uint64_t delay_ns;

	struct lfb_background *thread; /* NULL if there is none. */
	struct lfb_event latch;
	_Atomic bool woken, stopping;
};

/* The caller has set the first three fields. Does nothing in a pool without background threads. */
int daemon_start(struct daemon *daemon, struct lfb_reclaim *reclaim);

/* These two accept a daemon that never started. */
void daemon_stop(struct daemon *daemon);
void daemon_wake(struct daemon *daemon);

/* For a long round to end early. */
static inline bool daemon_stopping(const struct daemon *daemon)
{
	return atomic_load(&daemon->stopping);
}

#endif
