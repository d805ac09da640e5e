/*
 * bdb.c - Berkeley DB's memory pool, alone in a private environment.
 *
 * It only reads: in 5.3.28 the public get() drops DB_MPOOL_DIRTY, so updates are lost.
 */
#include <db.h>
#include <stdlib.h>
#include <sys/param.h>

#include "engines/loop.h"
#include "kit/memory.h"

enum {
	MIB = 1 << 20,
	/* It adds a quarter to a cache below this size. */
	PADDED_BELOW = 500 * MIB,
	/* Generous bounds on a page's metadata, and on its share of the hash table. */
	HEADER_BYTES = 128,
	HASH_BYTES = 64,
	/* It sizes its hash table for pages this large, unless told otherwise. */
	ASSUMED_PAGE_SIZE = 4096,
};

struct mpool {
	DB_ENV *env;
	DB_MPOOLFILE *file;
};

/* Berkeley DB's hooks take no argument. One engine is open at a time. */
static const struct data_file *served;

/* It knows only whole pages, so these two hooks complete a partial last one with zeros. */
static int size_in_whole_pages(const char *path, int fd, uint32_t *megabytes, uint32_t *bytes,
			       uint32_t *io_size)
{
	uint64_t size = data_pages(served) * served->page_size;

	(void)path, (void)fd;
	if (megabytes)
		*megabytes = (uint32_t)(size / MIB);
	if (bytes)
		*bytes = (uint32_t)(size % MIB);
	if (io_size)
		*io_size = (uint32_t)served->page_size;
	return 0;
}

static ssize_t read_whole_page(int fd, void *page, size_t size, off_t offset)
{
	return data_read_page(served, fd, (uint64_t)offset / size, page) ? (ssize_t)size : -1;
}

static bool succeeded(int error)
{
	return !error || fail("Berkeley DB: %s", db_strerror(error));
}

static void explain(const DB_ENV *env, const char *prefix, const char *message)
{
	(void)env, (void)prefix;
	fail("Berkeley DB: %s", message);
}

static char *bdb_version(void)
{
	int major, minor, patch;

	db_version(&major, &minor, &patch);
	return must_format("Berkeley DB %d.%d.%d", major, minor, patch);
}

static void bdb_close(void *cache)
{
	struct mpool *pool = cache;

	if (pool->file)
		succeeded(pool->file->close(pool->file, 0));
	if (pool->env)
		succeeded(pool->env->close(pool->env, 0));
	free(pool);
}

/* It charges for its metadata, which must not leave it fewer pages than the other engines. */
static uint64_t cache_bytes(const struct config *config, uint32_t hashed_size)
{
	uint64_t bytes = config->pool_pages * config->page_size;
	uint64_t metadata = config->pool_pages * HEADER_BYTES + bytes / hashed_size * HASH_BYTES;

	return bytes < PADDED_BELOW && metadata <= bytes / 4 ? bytes : bytes + metadata;
}

static bool open_environment(struct mpool *pool, const struct config *config)
{
	uint32_t hashed_size = (uint32_t)MIN(config->page_size, ASSUMED_PAGE_SIZE);
	uint64_t bytes = cache_bytes(config, hashed_size);

	if (!succeeded(db_env_create(&pool->env, 0)))
		return false;

	DB_ENV *env = pool->env;

	env->set_errcall(env, explain);
	return succeeded(env->set_mp_pagesize(env, hashed_size)) &&
	       succeeded(env->set_cachesize(env, (uint32_t)(bytes >> 30),
					    (uint32_t)(bytes % (1 << 30)), 1)) &&
	       succeeded(
		       env->open(env, NULL, DB_CREATE | DB_INIT_MPOOL | DB_PRIVATE | DB_THREAD, 0));
}

static void *bdb_open(const struct config *config, const struct data_file *data)
{
	struct mpool *pool = must_calloc(1, sizeof(*pool));

	served = data;
	db_env_set_func_ioinfo(size_in_whole_pages);
	db_env_set_func_pread(read_whole_page);
	if (open_environment(pool, config) &&
	    succeeded(pool->env->memp_fcreate(pool->env, &pool->file, 0)) &&
	    succeeded(pool->file->open(pool->file, data->path, DB_RDONLY | DB_NOMMAP, 0,
				       config->page_size)))
		return pool;
	bdb_close(pool);
	return NULL;
}

LOOP_INLINE bool bdb_read(struct client *client, struct visit *visit)
{
	DB_MPOOLFILE *file = ((struct mpool *)client->cache)->file;
	db_pgno_t page_no = (db_pgno_t)visit->page_no;
	void *page;

	if (!succeeded(file->get(file, &page_no, NULL, 0, &page)))
		return false;
	look(visit, page);
	return succeeded(file->put(file, page, DB_PRIORITY_UNCHANGED, 0));
}

static void bdb_perform(struct client *client, struct batch batch)
{
	loop_perform(client, batch, bdb_read, NULL);
}

/* The counts since they were cleared. Berkeley DB counts without locking, so a few may be lost. */
static DB_MPOOL_STAT take_stats(const struct mpool *pool, uint32_t flags)
{
	DB_MPOOL_STAT *allocated, stats = { 0 };

	if (succeeded(pool->env->memp_stat(pool->env, &allocated, NULL, flags))) {
		stats = *allocated;
		free(allocated);
	}
	return stats;
}

static void bdb_begin(void *cache)
{
	take_stats(cache, DB_STAT_CLEAR);
}

static void bdb_peek(void *cache, struct tally *total, lfb_stats *stats)
{
	(void)stats;
	total->misses = take_stats(cache, 0).st_cache_miss;
}

static void bdb_end(void *cache, struct tally *total, struct pool_counters *counters)
{
	DB_MPOOL_STAT stats = take_stats(cache, 0);

	total->misses = stats.st_cache_miss;
	counters->pages_held = stats.st_pages;
}

const struct engine bdb_engine = {
	.name = "bdb",
	.version = bdb_version,
	.open = bdb_open,
	.close = bdb_close,
	.perform = bdb_perform,
	.own_reads = true,
	.begin = bdb_begin,
	.end = bdb_end,
	.peek = bdb_peek,
};
