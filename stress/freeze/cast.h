/*
 * cast.h - The threads of a freezing run.
 *
 * Workers take random steps of every kind, and are the ones that get frozen. They may
 * wait for each other. Witnesses have a file of their own, twice the size of the pool,
 * so the others evict and write their pages but never latch them.
 */
#ifndef STRESS_FREEZE_CAST_H
#define STRESS_FREEZE_CAST_H

#include "workload/actor.h"

#define MOST_WORKERS 4
#define WITNESSES 2

struct player {
	struct actor actor;
	struct cast *cast;
	_Atomic uint64_t lap_served; /* A witness's answer to lap_wanted. */
};

struct cast {
	struct world world;
	struct player players[WITNESSES + MOST_WORKERS];
	size_t player_count;
	struct team *team;
	_Atomic uint64_t lap_wanted;
	atomic_bool stopping;
};

/* @source is NULL for the library's own. */
void cast_start(struct cast *cast, const char *policy, const struct lfb_source *source,
		unsigned workers, uint64_t seed);
void cast_stop(struct cast *cast);

/*
 * Returns whether each witness, starting after this call, has read every one of its
 * pages, with hits, misses and evictions of its own. Gives up after @patience_ns.
 */
bool cast_witnesses_go_on(struct cast *cast, uint64_t patience_ns);

#endif
