/* node.c - Searching and changing a node that is latched. */
#include "node.h"

#include <string.h>

unsigned node_rank(const struct node *node, uint64_t key)
{
	unsigned low = 0, high = node->head.count;

	while (low < high) {
		unsigned middle = (low + high) / 2;

		if (node->entries[middle].key < key)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static bool is_at(const struct node *node, unsigned slot, uint64_t key)
{
	return slot < node->head.count && node->entries[slot].key == key;
}

bool node_has(const struct node *node, uint64_t key)
{
	return is_at(node, node_rank(node, key), key);
}

unsigned node_child_slot(const struct node *node, uint64_t key)
{
	unsigned slot = node_rank(node, key);

	return is_at(node, slot, key) ? slot : slot - 1;
}

/* Moves the entries from the slot @from on, so that they begin at @to. */
static void shift(struct node *node, unsigned from, unsigned to)
{
	unsigned moved = node->head.count - from;

	memmove(&node->entries[to], &node->entries[from], moved * sizeof(struct entry));
	node->head.count = to + moved;
}

void node_apply(struct node *node, const struct log_record *record, uint64_t lsn)
{
	unsigned slot = node_rank(node, record->key);
	bool found = is_at(node, slot, record->key);

	switch (record->change) {
	case FORMAT:
		node->head = (struct node_head){ .page_no = record->page_no,
						 .limit = record->key,
						 .level = (uint32_t)record->value };
		break;
	case PUT:
		if (!found)
			shift(node, slot, slot + 1);
		node->entries[slot] = (struct entry){ record->key, record->value };
		break;
	case REMOVE:
		if (found)
			shift(node, slot + 1, slot);
		break;
	case CUT:
		node->head.count = slot;
		node->head.limit = record->key;
		break;
	}
	node->head.lsn = lsn;
}
