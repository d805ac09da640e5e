/* pool.h - What all workers share. */
#ifndef LFB_POOL_POOL_H
#define LFB_POOL_POOL_H

#include "file/registry.h"
#include "frame/dirty.h"
#include "io/staging.h"
#include "policy/policy.h"
#include "pool/roster.h"
#include "reclaim/source.h"
#include "table/table.h"

struct lfb_pool {
	/* All that a hit reads. Never written after open, like the next group. */
	alignas(CACHE_LINE) struct lfb_frame *frames;
	char *pages;
	size_t page_size;
	uint32_t frame_count;
	unsigned partition_count;
	struct lfb_table table;
	const struct lfb_policy *policy;
	/* For each rank, the word's rank and SATURATED bits after a hit. */
	uint64_t after_hit[STATE_RANKS];

	uint32_t partition_frames; /* The last partition also takes the remainder. */
	unsigned node_limit;
	struct lfb_partition *partitions;
	struct lfb_home *homes; /* By node. */
	const struct lfb_source *source;
	void *policy_state, *source_state;
	lfb_pool_options options; /* With the defaults filled in. */
	lfb_worker *closer;	  /* lfb_pool_close() works through this. */
	bool *in_own_process;	  /* True, in memory that a fork wipes. */
	/* A link for each frame, so that a fence needs no memory to list what it holds. */
	uint32_t *next_fenced;

	/* At least the number of empty frames that have hints. Steady at 0 in a full pool. */
	alignas(CACHE_LINE) _Atomic int64_t empty_frames;
	/* How many more frames streams and batched writes may hold. */
	alignas(CACHE_LINE) _Atomic int64_t io_allowance;
	alignas(CACHE_LINE) _Atomic uint64_t durable_lsn;
	_Atomic bool has_log; /* There is a flush_log(), or lfb_log_durable() has been called. */

	/* The host's slips, which checkpoints must not wait for or pass over; see slips.c. */
	alignas(CACHE_LINE) _Atomic uint32_t deserted_workers;
	_Atomic uintptr_t refused_file; /* The lfb_file of a refused change, which may be freed. */
	struct lfb_staging staging;

	alignas(CACHE_LINE) struct lfb_dirty_set dirty;
	struct lfb_registry files;
	struct lfb_roster roster;
	pthread_mutex_t checkpoint_lock;
};

/* lfb_pool_open() with a policy or a source of the caller's own. Either may be NULL. */
int lfb_pool_open_with(const lfb_pool_options *given, const struct lfb_policy *policy,
		       const struct lfb_source *source, lfb_pool **out);

/* Fills in the defaults. Returns 0, or -EINVAL with the reason in the options' buffer. */
int lfb_options_settle(lfb_pool_options *options);
/* Writes the reason for @error into the options' buffer, and returns @error. */
__attribute__((format(printf, 3, 4))) int lfb_options_fail(const lfb_pool_options *options,
							   int error, const char *format, ...);

/* True in a child of fork(), where the pool has no pages, no threads and no descriptors. */
static inline bool lfb_pool_inherited(const lfb_pool *pool)
{
	return unlikely(!*pool->in_own_process);
}

static inline void *lfb_frame_data(const lfb_pool *pool, uint32_t frame_no)
{
	return pool->pages + frame_no * pool->page_size;
}

static inline uint32_t lfb_frame_number(const lfb_pool *pool, const struct lfb_frame *frame)
{
	return (uint32_t)(frame - pool->frames);
}

static inline struct lfb_partition *lfb_partition_of(const lfb_pool *pool, uint32_t frame_no)
{
	return &pool->partitions[min_u32(frame_no / pool->partition_frames,
					 pool->partition_count - 1)];
}

/* Acquire pairs with lfb_log_durable(), so the log's write comes before the page's. */
static inline bool lfb_log_covers(const lfb_pool *pool, uint64_t lsn)
{
	return !load_acquire(&pool->has_log) || lsn <= load_acquire(&pool->durable_lsn);
}

#define LFB_SOME_FILES UINTPTR_MAX

/* With NULL, these two are about any file. */
static inline bool lfb_change_was_refused(const lfb_pool *pool, const struct lfb_inode *inode)
{
	uintptr_t file = atomic_load(&pool->refused_file);

	return file &&
	       (!inode || file == LFB_SOME_FILES || file - (uintptr_t)inode < sizeof(*inode));
}

static inline void lfb_forget_refused_change(lfb_pool *pool, const struct lfb_inode *inode)
{
	uintptr_t file = atomic_load(&pool->refused_file);

	if (!inode || file - (uintptr_t)inode < sizeof(*inode))
		cas(&pool->refused_file, &file, 0);
}

/* Whether the page is ahead of a log that only the host can flush. */
static inline bool lfb_log_holds_back(const lfb_pool *pool, const struct lfb_frame *frame)
{
	return !pool->options.flush_log && !lfb_log_covers(pool, load_relaxed(&frame->last_lsn));
}

/* The allowance is relaxed: it bounds a count and guards no data. */
static inline void lfb_io_return_frames(lfb_pool *pool, uint32_t count)
{
	if (count)
		add_relaxed(&pool->io_allowance, count);
}

static inline bool lfb_io_reserve_frame(lfb_pool *pool)
{
	int64_t left = load_relaxed(&pool->io_allowance);

	while (left > 0 && !cas_relaxed(&pool->io_allowance, &left, left - 1))
		;
	return left > 0;
}

#endif
