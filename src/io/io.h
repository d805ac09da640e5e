/* io.h - What reads and write-backs share: a limit on the frames that they hold, and the log. */
#ifndef LFB_IO_IO_H
#define LFB_IO_IO_H

#include "file/error.h"
#include "file/registry.h"
#include "frame/dirty.h"
#include "io/ahead.h"
#include "io/staging.h"
#include "io/trouble.h"
#include "record/recorder.h"

/* A part of the allowance. Relaxed: it guards no data. */
struct lfb_purse {
	alignas(CACHE_LINE) _Atomic int64_t frames;
};

struct lfb_io {
	const lfb_pool_options *options;
	const struct lfb_frames *frames;
	struct lfb_dirty_set *dirty;
	const struct lfb_registry *files;
	struct lfb_ranking *ranking;   /* To be told of writes. Set by the pool. */
	struct lfb_recorder *recorder; /* NULL unless there is a trace. */
	/*
	 * How many more frames streams and batched writes may hold, in a purse for each partition.
	 * A worker takes from any and gives back to its own, so the allowance goes where it is
	 * used.
	 */
	struct lfb_purse *purses;
	struct lfb_ahead_budget ahead;

	alignas(CACHE_LINE) _Atomic uint64_t durable_lsn;
	_Atomic bool has_log; /* There is a flush_log(), or lfb_log_durable() has been called. */
	alignas(CACHE_LINE) struct lfb_pulse log_pulse;
	alignas(CACHE_LINE) struct lfb_staging staging;
};

struct lfb_io_worker {
	struct lfb_io *shared;
	struct lfb_counters *counts;
	struct lfb_error *error;
	char *staging_page; /* Room for one stamped copy, if the pool has that hook. */
	void *label_page;   /* Likewise for a record's label, if it writes twice. */
	uint64_t ticket;    /* Of the copies that are on their way home. */
	unsigned purse;
	int write_error; /* The last in the write-back under way. */
	struct lfb_trouble trouble;

	/* See pending.h. */
	struct lfb_uring *uring; /* NULL if there is none. */
	bool tried_uring;
	uint32_t pending;
	struct lfb_request *gathered; /* Those of them that wait for gather.c. */
};

int lfb_io_open(struct lfb_io *io, struct lfb_dirty_set *dirty, const struct lfb_registry *files);
void lfb_io_close(struct lfb_io *io);
int lfb_io_worker_open(struct lfb_io_worker *worker, struct lfb_io *shared,
		       struct lfb_counters *counts, struct lfb_error *error);
void lfb_io_worker_close(struct lfb_io_worker *worker);

void lfb_log_note_durable(struct lfb_io *io, uint64_t lsn);

/* Acquire pairs with lfb_log_note_durable(), so the log's write comes before the page's. */
static inline bool lfb_log_covers(const struct lfb_io *io, uint64_t lsn)
{
	return !load_acquire(&io->has_log) || lsn <= load_acquire(&io->durable_lsn);
}

/* Whether the page is ahead of a log that only the host can flush. */
static inline bool lfb_log_holds_back(const struct lfb_io *io, const struct lfb_frame *frame)
{
	return !io->options->flush_log && !lfb_log_covers(io, load_relaxed(&frame->last_lsn));
}

/*
 * A page's LSN, if flush_log() may be asked for it: that might wait for a change still under way.
 * Acquire pairs with lfb_frame_begin_change(), so the latch under which it was given is seen.
 */
static inline uint64_t lfb_log_settled_lsn(const struct lfb_frame *frame)
{
	uint64_t lsn = load_acquire(&frame->last_lsn);

	return load_acquire(&frame->state) & STATE_EXCLUSIVE ? 0 : lsn;
}

bool lfb_io_reserve_frame(struct lfb_io_worker *worker);

static inline void lfb_io_return_frames(struct lfb_io_worker *worker, uint32_t count)
{
	if (count)
		add_relaxed(&worker->shared->purses[worker->purse].frames, count);
}

#endif
