/* lfbuf_pool.h - What lfbuf's engine shares with the B+tree's. */
#ifndef BENCH_ENGINES_LFBUF_POOL_H
#define BENCH_ENGINES_LFBUF_POOL_H

#include "engines/lfbuf_client.h"

char *lfbuf_version(void);

/* From the cache's config. They point into the cache. */
lfb_pool_options lfbuf_pool_options(struct lfbuf_cache *cache);

/* Calls fail() for a pool that did not open with those. */
bool lfbuf_refused(const struct lfbuf_cache *cache, int error);

/* These take a struct lfbuf_cache. */
void lfbuf_begin(void *arg);
void lfbuf_peek(void *arg, struct tally *total, lfb_stats *stats);
void lfbuf_end(void *arg, struct tally *total, struct pool_counters *counters);

#endif
