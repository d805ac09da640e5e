/* global_lock.c - As PostgreSQL's freelist lock once did, it covers the list and the sweep. */
#include "freeze/global_lock.h"

#include <pthread.h>

#include "reclaim/reclaim.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic unsigned waiters;

static uint32_t take_locked(struct lfb_reclaim_worker *worker)
{
	atomic_fetch_add(&waiters, 1);
	pthread_mutex_lock(&lock);
	atomic_fetch_sub(&waiters, 1);
	uint32_t frame_no = lfb_partitioned_source.take(worker);
	pthread_mutex_unlock(&lock);
	return frame_no;
}

const struct design *global_lock_design(void)
{
	static struct lfb_source source;
	static const struct design design = { &source, .has_partitions = true };

	source = lfb_partitioned_source;
	source.take = take_locked;
	return &design;
}

unsigned global_lock_waiters(void)
{
	return atomic_load(&waiters);
}
