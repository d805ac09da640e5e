/* lfbuf.c - lfbuf as an engine: its pool, its file and its counters. */
#include <errno.h>
#include <stdlib.h>

#include "designs/design.h"
#include "engines/checkpointer.h"
#include "engines/lfbuf_pool.h"
#include "engines/stats.h"
#include "kit/memory.h"
#include "kit/policy.h"
#include "kit/stop.h"
#include "pool/pool.h"

char *lfbuf_version(void)
{
	return must_format("lfbuf %s", LFB_VERSION);
}

lfb_pool_options lfbuf_pool_options(struct lfbuf_cache *cache)
{
	const struct config *config = cache->config;
	lfb_pool_options options = {
		.size_bytes = config->pool_pages * config->page_size,
		.page_size = config->page_size,
		.policy = config->policy,
		.partitions = config->partitions,
		.low_mark = config->low_mark,
		.high_mark = config->high_mark,
		.no_background_threads = config->no_background_threads,
		.prefer_clean = config->prefer_clean,
		.skip_sync = config->no_sync,
		.no_io_uring = config->no_io_uring,
		.storage = config->disk_latency_ns ? &cache->slow_storage.calls : NULL,
		.storage_arg = &cache->slow_storage,
		.error = cache->reason,
		.error_size = sizeof(cache->reason),
		.max_writers = config->max_writers,
	};

	if (config->no_copy) {
		options.storage = &cache->head_storage.calls;
		options.storage_arg = &cache->head_storage;
	}
	policy_resolve(&options);
	return options;
}

bool lfbuf_refused(const struct lfbuf_cache *cache, int error)
{
	return error == -EINVAL ? fail_usage(cache->reason) : fail("%s", cache->reason);
}

static bool open_storage(struct lfbuf_cache *cache, const struct data_file *data)
{
	const struct config *config = cache->config;

	if (config->no_copy)
		return head_storage_open(&cache->head_storage, data);
	return !config->disk_latency_ns || slow_storage_open(&cache->slow_storage, config, data);
}

static bool open_pool(struct lfbuf_cache *cache, const struct config *config)
{
	lfb_pool_options options = lfbuf_pool_options(cache);
	int error = design_open(config->design, &options, &cache->pool);

	if (error)
		return lfbuf_refused(cache, error);
	if (lfb_worker_open(cache->pool, &cache->worker) != 0)
		must(NULL);
	return true;
}

static void lfbuf_close(void *arg)
{
	struct lfbuf_cache *cache = arg;

	/* After a stop nobody will read the file, so do not wait for its dirty pages. */
	if (cache->file && (stop_requested() || lfb_file_close(cache->worker, cache->file) != 0)) {
		if (!stop_requested())
			fail("%s", lfb_last_error(cache->worker));
		lfb_file_abandon(cache->worker, cache->file);
	}
	if (cache->pool && lfb_pool_close(cache->pool) != 0) {
		fail("%s", lfb_last_error(cache->worker));
		return; /* The pool lives on, and may use our storage. */
	}
	slow_storage_close(&cache->slow_storage);
	head_storage_close(&cache->head_storage);
	free(cache);
}

static void *lfbuf_open(const struct config *config, const struct data_file *data)
{
	struct lfbuf_cache *cache = must_calloc(1, sizeof(*cache));
	unsigned flags = (data->scratch ? 0 : LFB_READ_ONLY) | (config->direct ? LFB_DIRECT : 0);

	cache->config = config;
	if (open_storage(cache, data) && open_pool(cache, config)) {
		if (lfb_file_open(cache->worker, data->path, flags, &cache->file) == 0)
			return cache;
		fail("%s", lfb_last_error(cache->worker));
	}
	lfbuf_close(cache);
	return NULL;
}

void lfbuf_begin(void *arg)
{
	struct lfbuf_cache *cache = arg;

	lfb_pool_stats(cache->pool, &cache->stats_at_begin);
	if (cache->config->checkpoint_interval_ns)
		cache->checkpointer =
			checkpointer_start(cache->worker, cache->config->checkpoint_interval_ns);
}

void lfbuf_peek(void *arg, struct tally *total, lfb_stats *stats)
{
	struct lfbuf_cache *cache = arg;

	lfb_pool_stats(cache->pool, stats);
	stats_subtract(stats, &cache->stats_at_begin);
	total->misses = stats->misses;
}

void lfbuf_end(void *arg, struct tally *total, struct pool_counters *counters)
{
	struct lfbuf_cache *cache = arg;

	lfbuf_peek(cache, total, &counters->stats);
	counters->partitions = lfb_partition_count(cache->pool);
	counters->max_writers = cache->pool->options.max_writers;
	if (cache->checkpointer)
		checkpointer_stop(cache->checkpointer, counters);
}

const struct engine lfbuf_engine = {
	.name = "lfbuf",
	.version = lfbuf_version,
	.open = lfbuf_open,
	.close = lfbuf_close,
	.perform = lfbuf_perform,
	.is_lfbuf = true,
	.writes = true,
	.attach = lfbuf_attach,
	.detach = lfbuf_detach,
	.foresee = lfbuf_foresee,
	.begin = lfbuf_begin,
	.end = lfbuf_end,
	.peek = lfbuf_peek,
};
