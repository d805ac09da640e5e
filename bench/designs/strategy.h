/*
 * strategy.h - What PostgreSQL's designs have in common, after its freelist.c.
 *
 * One clock hand moves a frame at a time, one freelist lies under one lock, and a
 * background writer cleans ahead of the hand. The designs differ in who fills the
 * list and in what the lock covers. All else is lfbuf's: headers, page table, I/O,
 * and the handing out of empty frames.
 */
#ifndef BENCH_DESIGNS_STRATEGY_H
#define BENCH_DESIGNS_STRATEGY_H

#include "designs/cleaner.h"
#include "designs/daemon.h"
#include "reclaim/sweep.h"

struct strategy {
	/*
	 * Stands for an LWLock or a spinlock. It spins briefly and then sleeps on a futex,
	 * which bears preemption better than a spinlock's naps of a millisecond and more.
	 */
	alignas(CACHE_LINE) pthread_mutex_t lock;
	/* The freelist, a FIFO linked through next[]. Under the lock. */
	uint32_t first, last;
	_Atomic uint32_t
		length; /* Statistics read it without the lock. Relaxed: it guards nothing. */
	uint32_t *next;

	alignas(CACHE_LINE) uint32_t low_mark, high_mark;
	struct daemon reclaimer, writer;
	alignas(CACHE_LINE) struct cleaner cleaner;
};

static inline struct strategy *strategy_of(const struct lfb_reclaim_worker *worker)
{
	return worker->shared->state;
}

static inline uint32_t strategy_length(const struct strategy *strategy)
{
	return load_relaxed(&strategy->length);
}

/* For a struct lfb_source. Unless NULL, @found hears of each reusable frame that the writer meets.
 */
int strategy_open_with(struct lfb_reclaim *reclaim,
		       void (*found)(struct lfb_reclaim_worker *worker, uint32_t frame_no));
int strategy_open(struct lfb_reclaim *reclaim);
void strategy_close(struct lfb_reclaim *reclaim);
void strategy_describe(struct lfb_reclaim *reclaim, unsigned partition, lfb_stats *stats);

/* PostgreSQL's test of a victim. It may be dirty. */
static inline bool reusable(uint64_t state)
{
	return state_idle(state) && state_usage(state) == 0;
}

struct victim {
	uint32_t frame_no; /* Or LFB_NO_FRAME. */
	uint64_t seen;
	bool from_freelist;
};

/* Asks @choose for victims until one is written and evicted. That is done under no lock. */
uint32_t strategy_evict(struct lfb_reclaim_worker *worker,
			struct victim (*choose)(struct lfb_reclaim_worker *worker));

/* Moves the hand to the next victim. */
struct victim strategy_sweep(struct lfb_reclaim_worker *worker);

/* Takes the lock. Returns false if the frame is on the list already. */
bool strategy_append(struct strategy *strategy, uint32_t frame_no);

/* The caller holds the lock. Returns LFB_NO_FRAME if the list is empty. */
uint32_t strategy_pop(struct strategy *strategy);

/* Judges a frame from the list. One that was used since is counted, and gives no victim. */
struct victim strategy_check(struct lfb_reclaim_worker *worker, uint32_t frame_no);

#endif
