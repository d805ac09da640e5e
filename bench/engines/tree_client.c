/* tree_client.c - The workload chooses a leaf, and the client any key of that leaf. */
#include "engines/tree_client.h"

#include <errno.h>
#include <stdlib.h>

#include "engines/loop.h"
#include "kit/memory.h"
#include "kit/random.h"

struct session {
	struct btree_worker worker;
	struct tree_files files;
	struct rng random;
	uint64_t uncommitted;
};

void tree_attach(struct client *client)
{
	struct tree_cache *cache = client->cache;
	struct session *session = must_calloc(1, sizeof(*session));

	if (btree_worker_open(&cache->tree, &session->worker) != 0)
		must(NULL);
	lfb_set_kernel_readahead(session->worker.worker, client->config->kernel_readahead);
	session->files = cache->files;
	session->random.state = client->config->seed;
	client->own = session;
}

void tree_detach(struct client *client)
{
	struct session *session = client->own;

	btree_worker_close(&session->worker);
	free(session);
}

LOOP_INLINE uint64_t key_in_leaf(struct session *session, uint64_t leaf)
{
	uint64_t keys = session->files.keys_a_leaf;

	return leaf * keys + rng_below(&session->random, keys);
}

LOOP_INLINE bool get(struct client *client, struct visit *visit)
{
	struct session *session = visit->own;
	uint64_t key = key_in_leaf(session, visit->page_no), value;
	int error = btree_get(&session->worker, key, &value);

	(void)client;
	if (error)
		return fail("%s", error == -ENOENT ? "the tree has lost a key"
						   : btree_error(&session->worker));
	visit->seen = stamp_of(visit->page_no) ^ key ^ tree_key_of(value);
	return true;
}

/* The audit after the run is what checks these. */
LOOP_INLINE bool put(struct client *client, struct visit *visit)
{
	struct session *session = visit->own;
	uint64_t key = key_in_leaf(session, visit->page_no);
	uint8_t trial = session->files.trial;
	int error = btree_put(&session->worker, key, tree_value(key, trial));

	/* Relaxed: all store the same, and the audit begins after they have been joined. */
	atomic_store_explicit(&session->files.last_trials[key], trial, memory_order_relaxed);
	if (!error && ++session->uncommitted == client->config->commit_every) {
		session->uncommitted = 0;
		error = btree_commit(&session->worker);
	}
	visit->seen = stamp_of(visit->page_no);
	return !error || fail("%s", btree_error(&session->worker));
}

void tree_perform(struct client *client, struct batch batch)
{
	if (client->config->dependent)
		loop_over(client, batch, get, put, 0, true);
	else
		loop_over(client, batch, get, put, 0, false);
}
