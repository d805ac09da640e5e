/* tree_client.h - What each thread of a run does with the B+tree. */
#ifndef BENCH_ENGINES_TREE_CLIENT_H
#define BENCH_ENGINES_TREE_CLIENT_H

#include "engines/lfbuf_client.h"
#include "engines/tree_files.h"

/* What the threads share. */
struct tree_cache {
	struct lfbuf_cache lfbuf; /* First, for whoever wants only the pool. */
	struct tree_files files;  /* These outlive a trial. */
	uint64_t checkpoints_at_begin;
	struct btree tree;
};

void tree_attach(struct client *client);
void tree_detach(struct client *client);
void tree_perform(struct client *client, struct batch batch);

#endif
