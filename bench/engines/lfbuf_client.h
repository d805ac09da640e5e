/* lfbuf_client.h - What each thread of a run does with an lfbuf pool. */
#ifndef BENCH_ENGINES_LFBUF_CLIENT_H
#define BENCH_ENGINES_LFBUF_CLIENT_H

#include "engines/engine.h"
#include "engines/head_storage.h"
#include "engines/slow_storage.h"

/* What the threads share. */
struct lfbuf_cache {
	const struct config *config;
	lfb_pool *pool;
	lfb_file *file;

	/* The main thread's alone. */
	lfb_worker *worker;
	struct slow_storage slow_storage;
	struct head_storage head_storage;
	lfb_stats stats_at_begin;
	struct checkpointer *checkpointer;
	char reason[256]; /* Why it did not open. */
};

void lfbuf_attach(struct client *client);
void lfbuf_detach(struct client *client);
void lfbuf_foresee(struct client *client, struct batch upcoming);
void lfbuf_perform(struct client *client, struct batch batch);

#endif
