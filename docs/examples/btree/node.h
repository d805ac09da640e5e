/*
 * node.h - A node is a page of sorted entries.
 *
 * In a leaf, an entry is a key and its value. Above, it is the first key of a child's range, and
 * the child's page number. Page 0 is always the root, and a page of zeros is an empty tree.
 */
#ifndef BTREE_NODE_H
#define BTREE_NODE_H

#include <stddef.h>
#include <stdint.h>

#include "log.h"

enum { ROOT_PAGE = 0, LEAF_LEVEL = 0 };

struct entry {
	uint64_t key, value;
};

struct node_head {
	uint64_t checksum; /* Right only in the file. */
	uint64_t lsn;	   /* Of its last change. */
	uint64_t page_no;
	uint64_t limit; /* The first key beyond its range, or 0 if there is none. */
	uint32_t level, count;
};

struct node {
	struct node_head head;
	struct entry entries[];
};

/* What a record does to its page. */
enum change {
	FORMAT, /* Make it an empty node with the limit @key, on the level @value. */
	PUT,	/* Add the entry, or replace the one that has its key. */
	REMOVE, /* Drop the entry of @key, if there is one. */
	CUT,	/* Drop the entries from @key on, and make that the limit. */
};

static inline unsigned node_capacity(size_t page_size)
{
	return (unsigned)((page_size - sizeof(struct node_head)) / sizeof(struct entry));
}

static inline uint64_t node_last_key(const struct node_head *head)
{
	return head->limit - 1; /* No limit wraps round to the highest key. */
}

/* How many entries have a key below @key. */
unsigned node_rank(const struct node *node, uint64_t key);

bool node_has(const struct node *node, uint64_t key);

/* The slot of the child whose range has @key. */
unsigned node_child_slot(const struct node *node, uint64_t key);

/* The only way that a node changes, both at first and in recovery. */
void node_apply(struct node *node, const struct log_record *record, uint64_t lsn);

#endif
