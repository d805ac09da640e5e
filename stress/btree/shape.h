/* shape.h - Checks the structure of a tree that no other thread is using. */
#ifndef STRESS_BTREE_SHAPE_H
#define STRESS_BTREE_SHAPE_H

#include "btree/btree.h"

struct shape {
	unsigned levels;
	uint64_t nodes, keys;
};

/* Returns 0, or the error of a page that cannot be read. Aborts if the nodes are no B+tree. */
int shape_check(struct btree_worker *worker, struct shape *out);

#endif
