/* tree.c - The B+tree of docs/examples/btree as an engine. */
#include <string.h>

#include "engines/lfbuf_pool.h"
#include "engines/tree_client.h"
#include "kit/stop.h"

/* Static, so that the simulator models its cache lines: the log's lock is among them. */
static struct tree_cache cache;

static void prepare_files(const struct config *config)
{
	tree_files_prepare(&cache.files, config);
}

static void audit_files(const struct config *config)
{
	tree_files_audit(&cache.files, config);
}

static void remove_files(void)
{
	tree_files_remove(&cache.files);
}

static void *tree_open(const struct config *config, const struct data_file *no_data)
{
	cache.lfbuf = (struct lfbuf_cache){ .config = config };
	slow_storage_open(&cache.lfbuf.slow_storage, config, no_data); /* So it maps nothing. */

	struct btree_options options = {
		.pool = lfbuf_pool_options(&cache.lfbuf),
		.data_path = cache.files.data.path,
		.log_path = cache.files.log.path,
		.direct = config->direct,
		.log_bytes = config->log_bytes,
		.full_checkpoints = config->full_checkpoints,
	};

	options.pool.no_double_write = config->no_double_write;
	int error = btree_open(&cache.tree, &options);

	if (error) {
		lfbuf_refused(&cache.lfbuf, error);
		return NULL;
	}
	cache.lfbuf.pool = cache.tree.pool;
	cache.lfbuf.file = cache.tree.file;
	return &cache;
}

static void tree_close(void *arg)
{
	struct tree_cache *self = arg;
	int error = btree_close(&self->tree);

	if (error)
		fail("cannot close the tree: %s", strerror(-error));
}

static void tree_begin(void *arg)
{
	struct tree_cache *self = arg;

	lfbuf_begin(&self->lfbuf);
	self->checkpoints_at_begin = self->tree.checkpoints;
}

static void tree_peek(void *arg, struct tally *total, lfb_stats *stats)
{
	struct tree_cache *self = arg;

	lfbuf_peek(&self->lfbuf, total, stats);
}

static void tree_end(void *arg, struct tally *total, struct pool_counters *counters)
{
	struct tree_cache *self = arg;

	lfbuf_end(&self->lfbuf, total, counters);
	counters->checkpoints = self->tree.checkpoints - self->checkpoints_at_begin;
}

const struct engine tree_engine = {
	.name = "lfbuf",
	.version = lfbuf_version,
	.open = tree_open,
	.close = tree_close,
	.perform = tree_perform,
	.is_lfbuf = true,
	.writes = true,
	.attach = tree_attach,
	.detach = tree_detach,
	.begin = tree_begin,
	.end = tree_end,
	.peek = tree_peek,
	.prepare_files = prepare_files,
	.audit_files = audit_files,
	.remove_files = remove_files,
};
