/* worker.c - Opening and closing workers. All that a pin needs is allocated here. */
#include "pool/worker.h"

#include "frame/wait.h"
#include "pool/error.h"
#include "sys/memory.h"
#include "sys/thread.h"

/* A scan's frames should stay in the CPU's cache; a bulk load's should make long writes. */
#define READ_RING_BYTES (256U << 10)
#define WRITE_RING_BYTES (4U << 20)

static uint32_t pages_in(const lfb_pool *pool, uint32_t bytes)
{
	return max_u32((uint32_t)(bytes / pool->page_size), 1);
}

static void release(lfb_worker *worker)
{
	lfb_unmap(worker->staging_page, worker->pool->page_size);
	lfb_free(worker);
}

static int open_worker(lfb_pool *pool, bool background, lfb_worker **out)
{
	lfb_worker *worker =
		lfb_alloc(sizeof(*worker) + pool->partition_count * sizeof(struct lfb_share));

	if (!worker)
		return -ENOMEM;
	worker->pool = pool;
	worker->background = background;
	for (unsigned i = 0; i < pool->partition_count; i++)
		lfb_sweep_init(&worker->shares[i].sweep, &pool->partitions[i]);
	lfb_bulk_init(&worker->read_ring);
	lfb_bulk_widen(pool, &worker->read_ring, pages_in(pool, READ_RING_BYTES));
	lfb_bulk_init(&worker->write_ring);
	lfb_bulk_widen(pool, &worker->write_ring, pages_in(pool, WRITE_RING_BYTES));

	if (pool->options.stamp_page)
		worker->staging_page = lfb_undumped(lfb_map(pool->page_size), pool->page_size);
	if ((pool->options.stamp_page && !worker->staging_page) ||
	    lfb_roster_add(&pool->roster, worker)) {
		release(worker);
		return -ENOMEM;
	}
	*out = worker;
	return 0;
}

int lfb_worker_open(lfb_pool *pool, lfb_worker **out)
{
	return lfb_pool_inherited(pool) ? -ECHILD : open_worker(pool, false, out);
}

int lfb_worker_open_background(lfb_pool *pool, lfb_worker **out)
{
	return open_worker(pool, true, out);
}

static int rouse_if_latched(lfb_pool *pool, uint32_t frame_no, void *arg)
{
	(void)arg;
	if (atomic_load(&pool->frames[frame_no].state) & STATE_EXCLUSIVE)
		lfb_frame_rouse(&pool->frames[frame_no]);
	return 0;
}

static int refuse_close(lfb_worker *worker)
{
	if (worker->pins[LFB_EXCLUSIVE] && !worker->deserted) {
		worker->deserted = true;
		atomic_fetch_add(&worker->pool->deserted_workers, 1);
		lfb_dirty_scan(worker->pool, 0, rouse_if_latched,
			       NULL); /* A checkpoint may wait. */
	}
	return lfb_fail(worker, -EBUSY, "cannot close the worker: pins still held: %zu",
			lfb_worker_pins(worker));
}

int lfb_worker_close(lfb_worker *worker)
{
	DEFER_CANCELLATION();
	if (!worker)
		return 0;
	if (lfb_pool_inherited(worker->pool))
		return -ECHILD;
	if (lfb_worker_pins(worker))
		return refuse_close(worker);
	while (worker->streams)
		lfb_stream_close(worker->streams);
	lfb_queue_close(&worker->queue);
	lfb_roster_remove(&worker->pool->roster, worker);
	release(worker);
	return 0;
}

size_t lfb_worker_pins(const lfb_worker *worker)
{
	return (size_t)(worker->pins[LFB_UNLATCHED] + worker->pins[LFB_SHARED] +
			worker->pins[LFB_EXCLUSIVE]);
}

void lfb_set_kernel_readahead(lfb_worker *worker, bool enabled)
{
	worker->advises_kernel = !enabled;
}
