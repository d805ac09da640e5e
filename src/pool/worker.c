/* worker.c - Opening and closing workers. All that a pin needs is allocated here. */
#include "pool/worker.h"

#include "io/writeback.h"
#include "sys/memory.h"

#define STAGING_BYTES (256U << 10)
#define DIRECT_IO_ALIGNMENT 4096
/* A scan's frames should stay in the CPU's cache; a bulk load's should make long writes. */
#define READ_RING_BYTES (256U << 10)
#define WRITE_RING_BYTES (4U << 20)

static uint32_t pages_in(const lfb_pool *pool, uint32_t bytes)
{
	return max_u32((uint32_t)(bytes / pool->page_size), 1);
}

static void release(lfb_worker *worker)
{
	lfb_free(worker->staging);
	lfb_free(worker);
}

static int open_worker(lfb_pool *pool, bool background, uint32_t batch_pages, lfb_worker **out)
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

	if (pool->options.stamp_page) {
		worker->staging_pages = min_u32(pages_in(pool, STAGING_BYTES), batch_pages);
		worker->staging = lfb_alloc_aligned(worker->staging_pages * pool->page_size,
						    DIRECT_IO_ALIGNMENT);
	}
	if ((worker->staging_pages && !worker->staging) || lfb_roster_add(&pool->roster, worker)) {
		release(worker);
		return -ENOMEM;
	}
	*out = worker;
	return 0;
}

int lfb_worker_open(lfb_pool *pool, lfb_worker **out)
{
	return open_worker(pool, false, LFB_WRITE_BATCH, out);
}

int lfb_worker_open_background(lfb_pool *pool, uint32_t batch_pages, lfb_worker **out)
{
	return open_worker(pool, true, batch_pages, out);
}

void lfb_worker_close(lfb_worker *worker)
{
	if (!worker)
		return;
	assert(worker->pins == 0 && "a worker was closed with a page still pinned");
	while (worker->streams)
		lfb_stream_close(worker->streams);
	lfb_queue_close(&worker->queue);
	lfb_roster_remove(&worker->pool->roster, worker);
	release(worker);
}

size_t lfb_worker_pins(const lfb_worker *worker)
{
	return worker->pins;
}

void lfb_set_kernel_readahead(lfb_worker *worker, bool enabled)
{
	worker->advises_kernel = !enabled;
}
