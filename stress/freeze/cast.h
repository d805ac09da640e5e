/*
 * cast.h - The threads of a freezing run.
 *
 * Workers take random steps of every kind, and are the ones that get frozen. They may
 * wait for each other. Witnesses have a file of their own, twice the size of the pool,
 * so the others evict and write their pages but never latch them.
 */
#ifndef STRESS_FREEZE_CAST_H
#define STRESS_FREEZE_CAST_H

#include "freeze/locks.h"
#include "workload/actor.h"

#define MOST_WORKERS 4
#define WITNESSES 2

struct player {
	struct actor actor;
	struct cast *cast;
	_Atomic uint64_t lap_served;	   /* A witness's answer to lap_wanted. */
	const struct locks *_Atomic locks; /* A witness's, once it runs. */
};

struct cast {
	struct world world;
	struct player players[WITNESSES + MOST_WORKERS];
	size_t player_count;
	struct team *team;
	_Atomic uint64_t lap_wanted;
	_Atomic uint64_t steps; /* The workers', in all. Relaxed: only a measure of time. */
	atomic_bool stopping;
};

void cast_start(struct cast *cast, const char *policy, const struct design *design,
		unsigned workers, uint64_t seed);
void cast_stop(struct cast *cast);

/*
 * Returns whether each witness, starting after this call, has read every one of its
 * pages, with hits, misses and evictions of its own. Gives up after @patience_ns; or at once if
 * one of them waits for a mutex in @frozen, which may be NULL.
 */
bool cast_witnesses_go_on(struct cast *cast, uint64_t patience_ns, const struct locks *frozen);

#endif
