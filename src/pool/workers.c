/*
 * workers.c - Opening and closing workers.
 *
 * A scan may be reading a worker's slots at any time, and takes no lock. So a worker that has slots
 * is never freed while the pool lives: once closed, its memory goes to the next that opens.
 */
#include <string.h>

#include "access/async.h"
#include "pool/pool.h"
#include "sys/memory.h"
#include "sys/topology.h"

/* What other threads may read of a closed worker. Its slots are empty, and its count stands. */
#define KEPT_BYTES offsetof(lfb_worker, hit.hints)

/* One from @node if there is one, or else any, or NULL. */
static lfb_worker *nearest_closed(lfb_pool *pool, unsigned node)
{
	lfb_worker *worker, *found = NULL;

	cds_hlist_for_each_entry_2 (worker, &pool->closed_workers, link) {
		found = worker;
		if (found->home_node == node)
			break;
	}
	return found;
}

/* Zeroed, but for what is kept. The caller holds the lock. */
static lfb_worker *reuse_or_allocate(lfb_pool *pool)
{
	bool wants_slots = !pool->io.recorder; /* Pins in slots would pass a trace by. */
	unsigned node = lfb_current_node();
	lfb_worker *worker = wants_slots ? nearest_closed(pool, node) : NULL;

	if (worker) {
		node = worker->home_node;
		cds_hlist_del(&worker->link);
		memset((char *)worker + KEPT_BYTES, 0, sizeof(*worker) - KEPT_BYTES);
		worker->has_slots = true;
	} else {
		worker = lfb_alloc(sizeof(*worker));
		if (!worker)
			return NULL;
		worker->has_slots =
			wants_slots && lfb_bias_add_row(&pool->residence.frames, &worker->hit);
		if (!worker->has_slots)
			lfb_bias_block_slots(&worker->hit);
	}
	worker->home_node = node;
	return worker;
}

int lfb_worker_open(lfb_pool *pool, lfb_worker **out)
{
	if (lfb_frames_inherited(&pool->residence.frames))
		return -ECHILD;
	pthread_mutex_lock(&pool->workers_lock);
	lfb_worker *worker = reuse_or_allocate(pool);

	if (worker) {
		cds_hlist_add_head(&worker->link, &pool->workers);
		add_relaxed(&pool->reclaim.callers, 1);
		worker->number = pool->workers_opened++;
	}
	pthread_mutex_unlock(&pool->workers_lock);
	if (!worker)
		return -ENOMEM;
	worker->frames = &pool->residence.frames;
	worker->files = &pool->files;
	worker->slips = &pool->slips;
	worker->detached = &pool->detached;
	worker->pool = pool;
	lfb_bias_worker_open(&worker->bias, &worker->hit, worker->frames);

	int error = lfb_reclaim_worker_open(&worker->reclaim, &pool->reclaim, &worker->residence,
					    &worker->io, &worker->error);
	if (error) {
		lfb_worker_close(worker);
		return error;
	}
	worker->recorder = pool->io.recorder;
	LFB_RECORD(worker->recorder, WORKER, .worker = worker->number);
	lfb_worker_prepare_hits(worker);
	lfb_worker_start_counting(worker);
	*out = worker;
	return 0;
}

int lfb_worker_close(lfb_worker *worker)
{
	DEFER_CANCELLATION();
	if (!worker)
		return 0;
	if (lfb_frames_inherited(worker->frames))
		return -ECHILD;
	if (lfb_worker_pins(worker))
		return lfb_refuse_close(worker);
	lfb_pool *pool = worker->pool;

	lfb_async_close(worker);
	while (worker->streams)
		lfb_stream_close(worker->streams);
	LFB_RECORD(worker->recorder, WORKER_END, .worker = worker->number);
	lfb_reclaim_worker_close(&worker->reclaim);
	pthread_mutex_lock(&pool->workers_lock);
	cds_hlist_del(&worker->link);
	add_relaxed(&pool->reclaim.callers, UINT32_MAX);
	if (worker->has_slots)
		cds_hlist_add_head(&worker->link, &pool->closed_workers);
	else
		lfb_free(worker);
	pthread_mutex_unlock(&pool->workers_lock);
	return 0;
}

void lfb_free_closed_workers(lfb_pool *pool)
{
	lfb_worker *worker, *next;

	cds_hlist_for_each_entry_safe_2 (worker, next, &pool->closed_workers, link)
		lfb_free(worker);
}
