/* atomic.c - PostgreSQL since 9.5: each miss sweeps for itself, with one atomic add a frame. */
#include "designs/design.h"
#include "designs/strategy.h"

static uint32_t take(struct lfb_reclaim_worker *worker)
{
	return strategy_evict(worker, strategy_sweep);
}

static const struct lfb_source source = {
	.take = take,
	.open = strategy_open,
	.close = strategy_close,
	.describe = strategy_describe,
};

const struct design atomic_sweep_design = { .source = &source };
