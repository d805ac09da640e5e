/*
 * play.h - One run of a tape, from an empty pool.
 *
 * The log's model: a write's LSN is its request's number, and the log is flushed
 * only when a page that is to be written needs it, and then to its very end.
 */
#ifndef BENCH_REPLAY_PLAY_H
#define BENCH_REPLAY_PLAY_H

#include "replay/tape.h"

struct play_setup {
	const char *policy; /* A name, or the path of a shared object. */
	uint64_t pool_pages;
	unsigned threads, partitions;
	bool reclaimers, prefer_clean;
	uint64_t max_pages; /* Or 0, for pool_pages. */
	bool resizes;	    /* As a recorded pool did. */
};

struct play_result {
	uint64_t misses, log_flushes;
	uint64_t writes; /* Pages written back, not counting those still dirty at the end. */
	uint64_t dirty_at_end;
};

/* Through the real pool, on storage that does nothing. Exits on failure. */
struct play_result play_pool(const struct tape *tape, const struct play_setup *setup);
/* What that does for a trace that a pool has recorded whole, if there is one thread. */
struct play_result play_calls(const struct tape *tape, const struct play_setup *setup);

/* The fewest misses that any policy could have. */
struct play_result play_belady(const struct tape *tape, uint64_t pool_pages);

#endif
