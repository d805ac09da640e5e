/* pool.h - A pool is each layer's state, wired together. */
#ifndef LFB_POOL_POOL_H
#define LFB_POOL_POOL_H

#include "file/syncer.h"
#include "worker/worker.h"

struct lfb_pool {
	struct lfb_residence residence;
	struct lfb_io io;
	alignas(CACHE_LINE) struct lfb_reclaim reclaim;
	struct lfb_slips slips;
	lfb_pool_options options; /* With the defaults filled in. */
	struct lfb_registry files;
	struct lfb_syncer syncer;

	pthread_mutex_t workers_lock;
	struct cds_hlist_head workers, closed_workers;
	uint32_t workers_opened;
	lfb_worker *closer; /* lfb_pool_close() works through this. */
	struct lfb_detached detached;
};

/* lfb_pool_open() with a source of the caller's own, unless that is NULL. */
int lfb_pool_open_with(const lfb_pool_options *given, const struct lfb_source *source,
		       lfb_pool **out);

/* Once nothing can scan their slots. */
void lfb_free_closed_workers(lfb_pool *pool);

/* Starts the trace that the options ask for, if any. Workers opened before are left out of it. */
int lfb_trace_open(lfb_pool *pool);

/*
 * Fills in the defaults, and custom_policy even if it is built in. Returns 0, or -EINVAL with the
 * reason in the options' buffer.
 */
int lfb_options_settle(lfb_pool_options *options);
/* The part of that which concerns the policy. */
int lfb_options_settle_policy(lfb_pool_options *options);
/* Writes the reason for @error into the options' buffer, and returns @error. */
__attribute__((format(printf, 3, 4))) int lfb_options_fail(const lfb_pool_options *options,
							   int error, const char *format, ...);

#endif
