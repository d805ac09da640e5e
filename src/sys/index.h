/* index.h - A hash table of its members' own links, which grows and shrinks. The caller locks. */
#ifndef LFB_SYS_INDEX_H
#define LFB_SYS_INDEX_H

#include <urcu/compiler.h>
#include <urcu/hlist.h>

#include "sys/base.h"

struct lfb_index_link {
	struct cds_hlist_node node;
	uint64_t key;
};

/* Zero is the empty index, which holds no memory. It must not be moved. */
struct lfb_index {
	struct cds_hlist_head *chains; /* NULL while one chain will do. */
	struct cds_hlist_head only_chain;
	size_t count;
	unsigned bits;
};

/* cds_hlist_del() writes a list's head as if it were a node, which the compiler may overlook. */
static inline void lfb_list_remove(struct cds_hlist_node *node)
{
	cds_hlist_del(node);
	cmm_barrier();
}

/* Every member with @key is in this chain, among others. */
struct cds_hlist_head *lfb_index_chain(struct lfb_index *index, uint64_t key);

/* Neither fails: with no memory the chains only get longer. */
void lfb_index_add(struct lfb_index *index, struct lfb_index_link *link, uint64_t key);
void lfb_index_remove(struct lfb_index *index, struct lfb_index_link *link);

#endif
