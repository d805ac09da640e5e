/* damage.h - What power cuts did to the files, to show that the test meets what it is for. */
#ifndef STRESS_BTREE_DAMAGE_H
#define STRESS_BTREE_DAMAGE_H

#include "life.h"

struct damage {
	uint64_t torn_pages;
	uint64_t torn_logs;   /* Good records lie beyond the log's end. */
	uint64_t half_splits; /* The log has a split's first record, and not all the others. */
};

/* Adds what the power cut that ended @life did. */
void damage_count(struct damage *damage, const struct life *life);

#endif
