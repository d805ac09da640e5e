/*
 * roster.h - What others may read of each worker, without a lock.
 *
 * An entry is never freed while the pool lives. A closed worker's keeps its counts, and goes to the
 * next worker that opens.
 */
#ifndef LFB_RESIDENCE_ROSTER_H
#define LFB_RESIDENCE_ROSTER_H

#include <pthread.h>

#include "frame/frame.h"

struct lfb_roster_entry {
	struct lfb_roster_entry *next, *next_spare;
	/* The file id of a pin that may have been overtaken, or 0; see O4 in load.c. */
	_Atomic uint64_t yielding_on;
	/* With page_left(), the frame that it last tried to claim; see H3 in side.h. */
	_Atomic uint32_t last_victim;
	struct lfb_counters counts[]; /* By partition. */
};

struct lfb_roster {
	struct lfb_roster_entry *_Atomic newest;
	pthread_mutex_t lock; /* Guards the rest, and adding an entry. */
	struct lfb_roster_entry *spares;
	unsigned next_serial;
};

/* Acquire pairs with the release in lfb_roster_join(). */
#define for_each_entry(entry, roster)                                                              \
	for (const struct lfb_roster_entry *(entry) = load_acquire(&(roster)->newest); (entry);    \
	     (entry) = (entry)->next)

void lfb_roster_close(struct lfb_roster *roster);

/* NULL if there is no memory. */
struct lfb_roster_entry *lfb_roster_join(struct lfb_roster *roster, unsigned partitions,
					 unsigned *serial);
void lfb_roster_leave(struct lfb_roster *roster, struct lfb_roster_entry *entry);

/* Adds to @stats what one entry has counted in one partition. */
void lfb_roster_entry_sum(const struct lfb_roster_entry *entry, unsigned partition,
			  lfb_stats *stats);
/* Likewise for all entries, and the resident pages that follow from their counts. */
void lfb_roster_sum(const struct lfb_roster *roster, unsigned partition, lfb_stats *stats);
/* Whether a pin that may have been overtaken is still under way on the file. */
bool lfb_roster_yields_on(const struct lfb_roster *roster, uint64_t file_id);

#endif
