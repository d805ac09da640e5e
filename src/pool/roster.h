/* roster.h - A pool's workers, listed so that a snapshot can sum their counters without a lock. */
#ifndef LFB_POOL_ROSTER_H
#define LFB_POOL_ROSTER_H

#include <pthread.h>

#include "lfbuf.h"
#include "sys/rcu.h"

struct lfb_roster {
	struct lfb_edition *_Atomic current; /* Read under RCU. */
	struct lfb_rcu rcu;
	_Atomic uint32_t callers; /* Workers of no background thread. Only advice. */
	pthread_mutex_t lock;	  /* Guards the rest, and replacing that. */
	struct lfb_edition *spare;
	unsigned next_serial;
};

void lfb_roster_open(struct lfb_roster *roster);
void lfb_roster_close(struct lfb_roster *roster);

/* Gives the worker its serial. Returns 0 or -ENOMEM. */
int lfb_roster_add(struct lfb_roster *roster, lfb_worker *worker);
/* Keeps its counts. On return no snapshot is reading it. */
void lfb_roster_remove(struct lfb_roster *roster, lfb_worker *worker);

/* Adds to @stats all that has been counted in one partition. */
void lfb_roster_sum(struct lfb_roster *roster, unsigned partition, lfb_stats *stats);

/* Whether a pin that may have been overtaken is still under way on the file. */
bool lfb_roster_yields_on(struct lfb_roster *roster, uint64_t file_id);

/* For closing the pool: no caller is using a worker, though a reclaimer may add one. */
size_t lfb_roster_pins(struct lfb_roster *roster);
void lfb_roster_tell(struct lfb_roster *roster, const char *error);
/* For when the pool's own threads have stopped too. */
lfb_worker *lfb_roster_any(const struct lfb_roster *roster);

#endif
