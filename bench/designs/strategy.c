/* strategy.c - The locked freelist, the hand, and the way from a victim to a frame. */
#include "designs/strategy.h"

#include "frame/contention.h"
#include "sys/memory.h"

#define NOT_IN_LIST (LFB_NO_FRAME - 1)

int strategy_open_with(struct lfb_reclaim *reclaim,
		       void (*found)(struct lfb_reclaim_worker *worker, uint32_t frame_no))
{
	struct strategy *strategy = reclaim->state = lfb_alloc(sizeof(*strategy));

	if (!strategy)
		return -ENOMEM;
	*strategy = (struct strategy){
		.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
		.first = LFB_NO_FRAME,
		.next = lfb_alloc(reclaim->residence->frames.count * sizeof(*strategy->next)),
		.writer = { "bgwriter", cleaner_round, .delay_ns = CLEANER_DELAY_NS },
		.cleaner = { .found = found, .frames_per_alloc = CLEANER_FIRST_DENSITY },
	};
	if (!strategy->next)
		return -ENOMEM;
	for (uint32_t i = 0; i < reclaim->residence->frames.count; i++)
		strategy->next[i] = NOT_IN_LIST;
	return daemon_start(&strategy->writer, reclaim);
}

int strategy_open(struct lfb_reclaim *reclaim)
{
	return strategy_open_with(reclaim, NULL);
}

void strategy_close(struct lfb_reclaim *reclaim)
{
	struct strategy *strategy = reclaim->state;

	if (!strategy)
		return;
	daemon_stop(&strategy->reclaimer);
	daemon_stop(&strategy->writer);
	pthread_mutex_destroy(&strategy->lock);
	lfb_free(strategy->next);
	lfb_free(strategy);
}

void strategy_describe(struct lfb_reclaim *reclaim, unsigned partition, lfb_stats *stats)
{
	struct strategy *strategy = reclaim->state;

	(void)partition;
	pthread_mutex_lock(&strategy->lock);
	stats->freelist_depth += strategy->length;
	pthread_mutex_unlock(&strategy->lock);
	stats->low_mark += strategy->low_mark;
	stats->high_mark += strategy->high_mark;
	stats->reclaimer_cpu_ns += lfb_background_cpu_ns(strategy->reclaimer.thread) +
				   lfb_background_cpu_ns(strategy->writer.thread);
}

uint32_t strategy_evict(struct lfb_reclaim_worker *worker,
			struct victim (*choose)(struct lfb_reclaim_worker *worker))
{
	/* For the background writer. As in PostgreSQL, it shares the hand's cache line. */
	lfb_hand_add_evictions(worker->searches->sweep.hand, 1);

	for (struct victim victim; (victim = choose(worker)).frame_no != LFB_NO_FRAME;) {
		int taken = lfb_sweep_take(worker, victim.frame_no, victim.seen);

		if (taken < 0)
			break; /* The pool's last resort finds another, or reports the error. */
		if (!taken) {
			lfb_count_sweep_retry(worker->counts,
					      &worker->frames->headers[victim.frame_no]);
			continue;
		}
		if (victim.from_freelist)
			LFB_COUNT_IN(worker->counts, 0, freelist_allocs, 1);
		else
			LFB_COUNT_IN(worker->counts, 0, buffers_backend_clocksweep, 1);
		return victim.frame_no;
	}
	return LFB_NO_FRAME;
}

struct victim strategy_sweep(struct lfb_reclaim_worker *worker)
{
	struct lfb_sweep *sweep = &worker->searches[0].sweep;
	uint64_t budget = lfb_sweep_budget(sweep);
	struct victim victim = { 0 };

	sweep->batch = 1;
	victim.frame_no = lfb_sweep_next(worker, sweep, &budget, &victim.seen);
	return victim;
}

bool strategy_append(struct strategy *strategy, uint32_t frame_no)
{
	pthread_mutex_lock(&strategy->lock);

	bool absent = strategy->next[frame_no] == NOT_IN_LIST;

	if (absent) {
		*(strategy->length++ ? &strategy->next[strategy->last] : &strategy->first) =
			frame_no;
		strategy->next[frame_no] = LFB_NO_FRAME;
		strategy->last = frame_no;
	}
	pthread_mutex_unlock(&strategy->lock);
	return absent;
}

uint32_t strategy_pop(struct strategy *strategy)
{
	uint32_t frame_no = strategy->first;

	if (frame_no != LFB_NO_FRAME) {
		strategy->first = strategy->next[frame_no];
		strategy->next[frame_no] = NOT_IN_LIST;
		strategy->length--;
	}
	return frame_no;
}

struct victim strategy_check(struct lfb_reclaim_worker *worker, uint32_t frame_no)
{
	uint64_t state = load_relaxed(&worker->frames->headers[frame_no].state);

	if (reusable(state))
		return (struct victim){ frame_no, state, .from_freelist = true };
	LFB_COUNT_IN(worker->counts, 0, buffers_touched_freelist, 1);
	return (struct victim){ .frame_no = LFB_NO_FRAME };
}
