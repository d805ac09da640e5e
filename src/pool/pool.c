/* pool.c - Building a pool from its parts, and taking it down. */
#include "pool/pool.h"

#include "file/checkpoint.h"
#include "pool/error.h"
#include "pool/worker.h"
#include "sys/memory.h"
#include "sys/thread.h"

/* Streams and batched writes together hold at most this share of the frames. */
#define IO_SHARE_DIVISOR 4
#define OVERREAD_BYTES 4096

static size_t header_bytes(const lfb_pool *pool)
{
	return pool->frame_count * sizeof(struct lfb_frame);
}

/* With slack, because some engines read a little past the end of a corrupt page. */
static size_t page_bytes(const lfb_pool *pool)
{
	return pool->frame_count * pool->page_size + OVERREAD_BYTES;
}

/* Copes with a pool that was only partly built. */
static void destroy(lfb_pool *pool)
{
	if (pool->source && pool->source->close)
		pool->source->close(pool);
	for (lfb_worker *worker; (worker = lfb_roster_any(&pool->roster));)
		lfb_worker_close(worker);
	if (pool->policy_state && pool->policy->close)
		pool->policy->close(pool);
	lfb_registry_close(pool);
	lfb_roster_close(&pool->roster);
	lfb_partitions_close(pool);
	lfb_dirty_close(&pool->dirty);
	lfb_table_close(&pool->table);
	lfb_staging_close(&pool->staging);
	lfb_unmap(pool->next_fenced, pool->frame_count * sizeof(*pool->next_fenced));
	lfb_unmap(pool->in_own_process, sizeof(*pool->in_own_process));
	lfb_unmap(pool->frames, header_bytes(pool));
	lfb_unmap(pool->pages, page_bytes(pool));
	pthread_mutex_destroy(&pool->checkpoint_lock);
	lfb_free(pool);
}

/* A policy that wants to hear of every hit has no saturated pages. */
static void tabulate_hits(lfb_pool *pool)
{
	const struct lfb_policy *policy = pool->policy;

	for (unsigned rank = 0; rank < STATE_RANKS; rank++) {
		unsigned next = policy->rank_after_hit[rank];
		bool saturated = policy->rank_after_hit[next] == next && !policy->hit;

		pool->after_hit[rank] =
			state_with_rank(0, next) | (saturated ? STATE_SATURATED : 0);
	}
}

static int map_parts(lfb_pool *pool)
{
	pool->in_own_process = lfb_map(sizeof(*pool->in_own_process));
	if (!pool->in_own_process)
		return -ENOMEM;
	*pool->in_own_process = true;
	pool->pages = lfb_undumped(lfb_map_huge(page_bytes(pool)), page_bytes(pool));
	pool->next_fenced = lfb_map(pool->frame_count * sizeof(*pool->next_fenced));
	pool->frames = lfb_map_huge(header_bytes(pool));
	if (!pool->pages || !pool->frames || !pool->next_fenced ||
	    (pool->options.stamp_page &&
	     lfb_staging_open(&pool->staging, pool->page_size, pool->frame_count)) ||
	    lfb_table_open(&pool->table, pool->frame_count) ||
	    lfb_dirty_open(&pool->dirty, pool->frame_count) ||
	    lfb_partitions_open(pool, pool->options.partitions) ||
	    lfb_registry_open(&pool->files) || lfb_worker_open(pool, &pool->closer))
		return -ENOMEM;
	return pool->policy->open ? pool->policy->open(pool) : 0;
}

static int build(lfb_pool *pool, const struct lfb_source *source)
{
	const lfb_pool_options *options = &pool->options;
	int error = map_parts(pool);

	if (error)
		return lfb_options_fail(options, error, "cannot map a pool of %zu bytes: %s",
					options->size_bytes, lfb_error_text(error));
	/* Only now is the number of partitions known. */
	if (options->high_mark > pool->partition_frames / 2)
		return lfb_options_fail(options, -EINVAL,
					"high_mark %u is over half of a partition's %u frames",
					options->high_mark, pool->partition_frames);

	pool->source = source;
	error = source->open ? source->open(pool) : 0;
	if (error)
		return lfb_options_fail(options, error, "cannot start the reclaimers: %s",
					lfb_error_text(error));
	return 0;
}

int lfb_pool_open_with(const lfb_pool_options *given, const struct lfb_policy *policy,
		       const struct lfb_source *source, lfb_pool **out)
{
	DEFER_CANCELLATION();
	if (!given || !out)
		return -EINVAL;
	lfb_pool_options options = *given;
	int error = lfb_options_settle(&options);
	if (error)
		return error;
	lfb_pool *pool = lfb_alloc(sizeof(*pool));
	if (!pool)
		return lfb_options_fail(&options, -ENOMEM, "cannot allocate a pool: out of memory");

	pool->options = options;
	pool->page_size = options.page_size;
	pool->frame_count = (uint32_t)(options.size_bytes / options.page_size);
	pool->policy = policy ? policy : lfb_policy_named(options.policy);
	tabulate_hits(pool);
	atomic_init(&pool->io_allowance, pool->frame_count / IO_SHARE_DIVISOR);
	atomic_init(&pool->has_log, options.flush_log != NULL);
	pthread_mutex_init(&pool->checkpoint_lock, NULL);
	lfb_roster_open(&pool->roster);

	error = build(pool, source ? source : &lfb_partitioned_source);
	if (error)
		destroy(pool);
	else
		*out = pool;
	return error;
}

int lfb_pool_open(const lfb_pool_options *options, lfb_pool **out)
{
	return lfb_pool_open_with(options, NULL, NULL, out);
}

int lfb_pool_close(lfb_pool *pool)
{
	DEFER_CANCELLATION();
	if (!pool)
		return 0;
	if (lfb_pool_inherited(pool))
		return -ECHILD;
	size_t pins = lfb_roster_pins(&pool->roster);
	int error = pins ? lfb_fail(pool->closer, -EBUSY,
				    "cannot close the pool: pins still held: %zu", pins)
			 : lfb_checkpoint_for_close(pool->closer, NULL);

	if (error)
		lfb_roster_tell(&pool->roster, lfb_last_error(pool->closer));
	else
		destroy(pool);
	return error;
}
