/*
 * engine.h - What serves the pages: lfbuf, a rival, or the floor.
 *
 * An engine reports trouble through fail(). This header is also read as C++.
 */
#ifndef BENCH_ENGINES_ENGINE_H
#define BENCH_ENGINES_ENGINE_H

#include <lfbuf.h>

#include "workloads/config.h"
#include "workloads/data.h"
#include "workloads/keys.h"

/* Counted by each thread in each phase. */
struct tally {
	uint64_t requests, updates;
	uint64_t misses; /* lfbuf counts its own. */
	uint64_t hot_requests, hot_misses;
};

/* What a pool says of itself after the measured phase. */
struct pool_counters {
	lfb_stats stats;
	uint64_t checkpoints, checkpoint_ns;
	unsigned partitions, max_writers; /* As they came out, defaults included. */
	uint64_t pages_held; /* Set by an engine that may exceed the size it is given. */
};

/* One thread's use of an engine. */
struct client {
	const struct config *config;
	void *cache; /* From open(). */
	void *own;   /* For attach() to set. */
	struct tally tally;
};

/* A stretch of a list of keys. */
struct batch {
	const struct keys *keys;
	size_t first, count;
};

struct engine {
	const char *name;
	/* For the caller to free. */
	char *(*version)(void);

	/* Returns the cache, or NULL. Closing it writes what is dirty. */
	void *(*open)(const struct config *config, const struct data_file *data);
	void (*close)(void *cache);
	/* Performs and checks a batch, through loop_perform(). */
	void (*perform)(struct client *client, struct batch batch);

	bool is_lfbuf;
	bool writes;
	bool own_reads;	   /* It goes around disk.h, so it has no direct I/O and no slow disk. */
	bool no_pool;	   /* The pool's size does not limit it. */
	bool hides_misses; /* It cannot tell a hit from a miss. */

	/* The rest may be NULL. These two run on the client's thread. */
	void (*attach)(struct client *client);
	void (*detach)(struct client *client);
	/* Announces the keys that the coming batches cover; none at the end of a phase. */
	void (*foresee)(struct client *client, struct batch upcoming);
	/* Around the measured phase, while no client runs. */
	void (*begin)(void *cache);
	void (*end)(void *cache, struct tally *total, struct pool_counters *counters);
	/* Between those, while clients run: what it has counted itself since begin(). */
	void (*peek)(void *cache, struct tally *total, lfb_stats *stats);

	/*
	 * For an engine that has files of its own, and is given none: before each trial, after one
	 * that made updates, and after the last.
	 */
	void (*prepare_files)(const struct config *config);
	void (*audit_files)(const struct config *config);
	void (*remove_files)(void);
};

/* lfbuf under the B+tree of docs/examples/btree. It has no name of its own. */
extern const struct engine tree_engine;

extern const struct engine lfbuf_engine, hyper_clock_engine, lru_cache_engine, bdb_engine,
	pread_engine, mmap_engine, floor_engine;

/* For arg_choice(). It names engines that this build lacks too. */
const char *engine_name(size_t index);

/* NULL if this build lacks it. */
const struct engine *engine_at(size_t index);

#endif
