/*
 * bgreclaimer.c - "Scaling shared buffer eviction", Amit Kapila and Robert Haas, 2014.
 *
 * One reclaimer moves the hand, and keeps the freelist between two fixed marks. It
 * leaves writing to the background writer. The lock covers a single push or pop,
 * and the hand is atomic, so that the design is not blamed for a lock it can shed.
 */
#include "designs/design.h"
#include "designs/strategy.h"

/* The high mark is 0.5% of the pool, within bounds; the low mark is a fifth of it. */
#define FRAMES_PER_HIGH_MARK 200
#define LEAST_HIGH_MARK 5
#define MOST_HIGH_MARK 2000
#define HIGH_PER_LOW_MARK 5

static uint32_t pop_and_wake(struct strategy *strategy)
{
	pthread_mutex_lock(&strategy->lock);

	uint32_t frame_no = strategy_pop(strategy);
	bool low = strategy_length(strategy) < strategy->low_mark;

	pthread_mutex_unlock(&strategy->lock);
	if (low)
		daemon_wake(&strategy->reclaimer);
	return frame_no;
}

static struct victim choose(struct lfb_reclaim_worker *worker)
{
	for (uint32_t frame_no; (frame_no = pop_and_wake(strategy_of(worker))) != LFB_NO_FRAME;) {
		struct victim victim = strategy_check(worker, frame_no);

		if (victim.frame_no != LFB_NO_FRAME)
			return victim;
	}
	return strategy_sweep(worker);
}

static uint32_t take(struct lfb_reclaim_worker *worker)
{
	return strategy_evict(worker, choose);
}

static uint32_t room_in(struct strategy *strategy)
{
	pthread_mutex_lock(&strategy->lock);

	uint32_t room =
		strategy->high_mark - min_u32(strategy_length(strategy), strategy->high_mark);

	pthread_mutex_unlock(&strategy->lock);
	return room;
}

/* False if it added nothing, as when every victim is listed already. */
static bool add_victims(struct lfb_reclaim_worker *worker, uint32_t count)
{
	bool added = false;

	while (count--) {
		struct victim victim = strategy_sweep(worker);

		if (victim.frame_no == LFB_NO_FRAME || !state_resident(victim.seen))
			return false;
		added |= strategy_append(strategy_of(worker), victim.frame_no);
	}
	return added;
}

/* Workers drain the list meanwhile, so it goes on until it finds the list full. */
static void refill(struct lfb_reclaim_worker *worker)
{
	LFB_COUNT_IN(worker->counts, 0, reclaimer_wakes, 1);
	while (add_victims(worker, room_in(strategy_of(worker))))
		;
}

static int open_bgreclaimer(struct lfb_reclaim *reclaim)
{
	int error = strategy_open(reclaim);

	if (error)
		return error;

	struct strategy *strategy = reclaim->state;
	uint32_t high = reclaim->io->options->high_mark, low = reclaim->io->options->low_mark;

	strategy->high_mark = high ? high
				   : clamp_u32(lfb_frames_present(&reclaim->residence->frames) /
						       FRAMES_PER_HIGH_MARK,
					       LEAST_HIGH_MARK, MOST_HIGH_MARK);
	strategy->low_mark = low ? low : max_u32(strategy->high_mark / HIGH_PER_LOW_MARK, 1);
	strategy->reclaimer = (struct daemon){ .name = "bgreclaimer", .work = refill };
	return daemon_start(&strategy->reclaimer, reclaim);
}

static const struct lfb_source source = {
	.take = take,
	.open = open_bgreclaimer,
	.close = strategy_close,
	.describe = strategy_describe,
};

const struct design bgreclaimer_design = { &source, .has_marks = true, .takes_locks = true };
