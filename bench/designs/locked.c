/*
 * locked.c - Two designs in which one lock covers the whole search for a victim.
 *
 * locked-sweep  PostgreSQL 8.1 to 9.4, with BufFreelistLock. Nothing fills the list,
 *               so every miss sweeps while it holds the lock.
 * bgwriter      "Move unused buffers to freelist", Amit Kapila, 2013. The background
 *               writer and checkpoints append the reusable frames that they meet.
 */
#include "designs/design.h"
#include "designs/strategy.h"

static struct victim choose(struct lfb_reclaim_worker *worker)
{
	struct strategy *strategy = strategy_of(worker);
	struct victim victim = { .frame_no = LFB_NO_FRAME };

	pthread_mutex_lock(&strategy->lock);
	while (victim.frame_no == LFB_NO_FRAME && strategy_length(strategy))
		victim = strategy_check(worker, strategy_pop(strategy));
	if (victim.frame_no == LFB_NO_FRAME)
		victim = strategy_sweep(worker);
	pthread_mutex_unlock(&strategy->lock);
	return victim;
}

static uint32_t take(struct lfb_reclaim_worker *worker)
{
	return strategy_evict(worker, choose);
}

static const struct lfb_source locked_sweep_source = {
	.take = take,
	.open = strategy_open,
	.close = strategy_close,
	.describe = strategy_describe,
};

const struct design locked_sweep_design = { &locked_sweep_source, .takes_locks = true };

static void append_if_reusable(struct lfb_reclaim_worker *worker, uint32_t frame_no)
{
	if (reusable(load_relaxed(&worker->frames->headers[frame_no].state)))
		strategy_append(strategy_of(worker), frame_no);
}

static int open_bgwriter(struct lfb_reclaim *reclaim)
{
	return strategy_open_with(reclaim, append_if_reusable);
}

static const struct lfb_source bgwriter_source = {
	.take = take,
	.open = open_bgwriter,
	.close = strategy_close,
	.cleaned = append_if_reusable,
	.describe = strategy_describe,
};

const struct design bgwriter_design = { &bgwriter_source, .takes_locks = true };
