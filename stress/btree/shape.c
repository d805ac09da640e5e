/* shape.c - Each node must have exactly the range that its parent gives it, so none is shared. */
#include "shape.h"

#include "btree/node.h"
#include "support/require.h"

struct place {
	uint64_t page_no, first_key, limit;
	unsigned level;
};

static void check_node(const struct btree *tree, const struct node *node, struct place place)
{
	const struct node_head *head = &node->head;

	REQUIRE(head->page_no == place.page_no);
	REQUIRE(head->level == place.level);
	REQUIRE(head->limit == place.limit);
	REQUIRE(head->count <= tree->node_capacity);
	if (head->level != LEAF_LEVEL)
		REQUIRE(head->count > 0 && node->entries[0].key == place.first_key);
	for (unsigned slot = 0; slot < head->count; slot++) {
		uint64_t key = node->entries[slot].key;

		REQUIRE(slot ? key > node->entries[slot - 1].key : key >= place.first_key);
		REQUIRE(key <= node_last_key(head));
	}
}

static struct place place_of_child(const struct node *node, unsigned slot)
{
	return (struct place){
		.page_no = node->entries[slot].value,
		.first_key = node->entries[slot].key,
		.limit = slot + 1 < node->head.count ? node->entries[slot + 1].key
						     : node->head.limit,
		.level = node->head.level - 1,
	};
}

static int walk(struct btree_worker *worker, struct place place, struct shape *shape)
{
	lfb_page page;
	int error = lfb_pin(worker->worker, worker->tree->file, place.page_no, LFB_SHARED, &page);

	if (error)
		return error;
	const struct node *node = page.data;

	if (shape->nodes++ == 0) {
		place.level = node->head.level;
		shape->levels = place.level + 1;
	}
	check_node(worker->tree, node, place);
	if (place.level == LEAF_LEVEL)
		shape->keys += node->head.count;
	else
		for (unsigned slot = 0; slot < node->head.count && !error; slot++)
			error = walk(worker, place_of_child(node, slot), shape);
	lfb_unpin(worker->worker, &page);
	return error;
}

int shape_check(struct btree_worker *worker, struct shape *out)
{
	*out = (struct shape){ 0 };
	return walk(worker, (struct place){ .page_no = ROOT_PAGE }, out);
}
