/* index.c - Keeping chains short. */
#include "sys/index.h"

#include "sys/memory.h"

#define MOST_IN_ONLY_CHAIN 8U

struct cds_hlist_head *lfb_index_chain(struct lfb_index *index, uint64_t key)
{
	if (!index->chains)
		return &index->only_chain;
	return &index->chains[key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - index->bits)];
}

static void fit(struct lfb_index *index)
{
	unsigned bits = index->count > MOST_IN_ONLY_CHAIN ? log2_ceil(index->count) : 0;
	struct cds_hlist_head *old = index->chains, only = { 0 }, *from = old ? old : &only;
	struct cds_hlist_head *chains = bits ? lfb_alloc(sizeof(*chains) << bits) : NULL;
	size_t old_chains = (size_t)1 << index->bits;

	if (bits && !chains)
		return;
	only = index->only_chain;
	*index = (struct lfb_index){ chains, .count = index->count, .bits = bits };
	for (size_t i = 0; i < old_chains; i++)
		for (struct cds_hlist_node *node = from[i].next, *next; node; node = next) {
			uint64_t key = caa_container_of(node, struct lfb_index_link, node)->key;

			next = node->next;
			cds_hlist_add_head(node, lfb_index_chain(index, key));
		}
	lfb_free(old);
}

void lfb_index_add(struct lfb_index *index, struct lfb_index_link *link, uint64_t key)
{
	link->key = key;
	cds_hlist_add_head(&link->node, lfb_index_chain(index, key));
	if (++index->count > MOST_IN_ONLY_CHAIN && index->count > (size_t)2 << index->bits)
		fit(index);
}

void lfb_index_remove(struct lfb_index *index, struct lfb_index_link *link)
{
	lfb_list_remove(&link->node);
	if (--index->count < ((size_t)1 << index->bits) / 4)
		fit(index);
}
