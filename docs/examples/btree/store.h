/* store.h - What tree.c needs of store.c. */
#ifndef BTREE_STORE_H
#define BTREE_STORE_H

#include "btree.h"

/* The records of a split, at most: one for each entry that moves, and three more. */
static inline uint64_t store_largest_group(const struct btree *tree)
{
	return tree->node_capacity + 3;
}

/* Takes a checkpoint if the log is nearly full. Hold no latch. */
int store_make_room(struct btree_worker *self);

#endif
