/* pool.c - Building a pool from the layers, and taking it down. */
#include "pool/pool.h"

#include "access/async.h"
#include "maintenance/checkpoint.h"
#include "sys/memory.h"

/* From the top layer down. Copes with a pool that was only partly built. */
static void destroy(lfb_pool *pool)
{
	lfb_worker *worker, *next;

	cds_hlist_for_each_entry_2 (worker, &pool->workers, link)
		lfb_async_close(worker);
	if (pool->reclaim.source && pool->reclaim.source->close)
		pool->reclaim.source->close(&pool->reclaim);
	cds_hlist_for_each_entry_safe_2 (worker, next, &pool->workers, link)
		lfb_worker_close(worker);
	lfb_syncer_stop(&pool->syncer);
	lfb_side_close(&pool->residence.side); /* Its reports need the files. */
	lfb_recorder_close(pool->io.recorder);
	lfb_io_close(&pool->io);
	lfb_registry_close(&pool->files);
	lfb_residence_close(&pool->residence);
	lfb_free_closed_workers(pool);
	lfb_free(pool);
}

/* The frame is the caller's, so these are still the page's; and its file is open (H3). */
static void report_page_left(void *arg, uint32_t frame_no)
{
	lfb_pool *pool = arg;

	pool->options.page_left(pool->options.hook_arg,
				lfb_inode_file(load_relaxed(&pool->files.of_frame[frame_no])),
				load_relaxed(&pool->residence.frames.headers[frame_no].page_no),
				lfb_side_data(&pool->residence.side, frame_no));
}

static int build(lfb_pool *pool, const struct lfb_source *source)
{
	const lfb_pool_options *options = &pool->options;
	const struct lfb_frames *frames = &pool->residence.frames;

	pthread_mutex_init(&pool->workers_lock, NULL);
	CDS_INIT_HLIST_HEAD(&pool->workers);
	pool->reclaim = (struct lfb_reclaim){ &pool->residence, .io = &pool->io };
	int error = lfb_as_error(lfb_residence_open(&pool->residence, options));

	if (error && error != -ENOMEM)
		return lfb_options_fail(options, error, "cannot open policy '%s': %s",
					options->policy, lfb_error_text(error));
	if (error ||
	    lfb_side_open(&pool->residence.side, frames, options->side_bytes,
			  options->page_left ? report_page_left : NULL, pool) ||
	    lfb_registry_open(&pool->files, options, frames->count,
			      lfb_table_hint_bits(frames->count)) ||
	    lfb_spares_open(&pool->files.spares, options, &pool->residence.dirty) ||
	    lfb_io_open(&pool->io, &pool->residence.dirty, &pool->files) ||
	    lfb_worker_open(pool, &pool->closer))
		return lfb_options_fail(options, -ENOMEM, "cannot map a pool of %zu bytes: %s",
					options->size_bytes, lfb_error_text(-ENOMEM));
	pool->io.ranking = &pool->residence.ranking;
	lfb_ranking_follow_log(pool->io.ranking, &pool->io.has_log, &pool->io.durable_lsn);
	/* Only now is the number of partitions known. */
	if (options->high_mark > lfb_partition_size(frames, 0) / 2)
		return lfb_options_fail(options, -EINVAL,
					"high_mark %u is over half of a partition's %u frames",
					options->high_mark, lfb_partition_size(frames, 0));

	pool->reclaim.source = source;
	error = source->open ? source->open(&pool->reclaim) : 0;
	error = error ? error : lfb_syncer_start(&pool->syncer, &pool->files);
	return error ? lfb_options_fail(options, error, "cannot start the reclaimers: %s",
					lfb_error_text(error))
		     : lfb_trace_open(pool);
}

int lfb_pool_open_with(const lfb_pool_options *given, const struct lfb_source *source,
		       lfb_pool **out)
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
	error = build(pool, source ? source : &lfb_partitioned_source);
	if (error)
		destroy(pool);
	else
		*out = pool;
	return error;
}

int lfb_pool_open(const lfb_pool_options *options, lfb_pool **out)
{
	return lfb_pool_open_with(options, NULL, out);
}

/* No other thread is using the pool, so the list of workers holds still. */
int lfb_pool_close(lfb_pool *pool)
{
	DEFER_CANCELLATION();
	lfb_worker *worker;

	if (!pool)
		return 0;
	if (lfb_frames_inherited(&pool->residence.frames))
		return -ECHILD;
	size_t pins = lfb_detached_pins(&pool->detached);

	cds_hlist_for_each_entry_2 (worker, &pool->workers, link)
		pins += lfb_worker_pins(worker);
	int error = pins ? lfb_fail(&pool->closer->error, -EBUSY,
				    "cannot close the pool: pins still held: %zu", pins)
			 : lfb_checkpoint_for_close(pool->closer, NULL);

	if (!error) {
		destroy(pool);
		return 0;
	}
	cds_hlist_for_each_entry_2 (worker, &pool->workers, link)
		worker->error = pool->closer->error;
	return error;
}

void lfb_log_durable(lfb_pool *pool, uint64_t lsn)
{
	const struct lfb_pulse *flushes = &pool->io.log_pulse;

	/* What a flush reports is recorded when that ends, so that a replay learns it as late. */
	if (unlikely(pool->io.recorder) && !lfb_frames_inherited(&pool->residence.frames) &&
	    load_relaxed(&flushes->begun) == load_relaxed(&flushes->ended))
		LFB_RECORD(pool->io.recorder, DURABLE, .value = lsn);
	lfb_log_note_durable(&pool->io, lsn);
}
