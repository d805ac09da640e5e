/*
 * marks.c - Adaptive water marks.
 *
 * Two failures pull opposite ways. A list that runs dry was too short; an entry
 * found touched waited too long. When both happen, touches win: a longer list would
 * waste still more of the reclaimer's work, while a worker that sweeps for itself
 * is only a little slower, unless its writes sleep. When neither happens the list
 * still grows, a little way, because a longer one wakes the reclaimer less often. A wake-up
 * costs a worker more than many touches, so a short list bears most of them.
 *
 * Touches do not show all that length costs: queued pages take the room of those that the policy
 * would have kept. So while victims are clean, the list stays within a small part of its partition.
 */
#include "freelist/marks.h"

#define LONGEST_LIST 8192
/* Too few pops say nothing about a rate of a few percent. */
#define LEAST_SAMPLE 256
/* Touched entries a thousand, above which the marks fall, and below which they rise. */
#define TOUCHED_TO_FALL 40
#define TOUCHED_TO_RISE_IF_DRY 30
#define TOUCHED_TO_RISE 15
/* How many more touches are borne when a dry list makes workers sleep in writes. */
#define DRY_OVER_TOUCHED 4
/* And while a list is too short to pay for the wake-up that fills it. */
#define WAKE_OVER_TOUCHED 16
/* Wake-ups are rare enough with this many entries in the pool. More would age its pages early. */
#define AMPLE_ENTRIES 1024
/* But each partition wakes a reclaimer of its own. */
#define LEAST_AMPLE 256
/* With clean victims: a small share, since it shrinks the pool, if that pays for a wake. */
#define CLEAN_DIVISOR 24
#define SHORTEST_WORTHWHILE 96
/* Enough entries for most workloads to last while a reclaimer wakes. */
#define WAKING_RESERVE 256

static void set_high(struct lfb_marks *marks, uint32_t high)
{
	high = clamp_u32(high, load_relaxed(&marks->floor), load_relaxed(&marks->ceiling));
	store_relaxed(&marks->high, high);
	store_relaxed(&marks->low,
		      clamp_u32(load_relaxed(&marks->reserve), (high + 2) / 3, high - high / 3));
}

/* In a partition that has shrunk below twice the high mark, both fall in proportion. */
static void fix(struct lfb_marks *marks, const lfb_pool_options *options, uint32_t frame_count)
{
	uint32_t high = clamp_u32(frame_count / 2, 1, options->high_mark);
	uint64_t low = options->low_mark ? options->low_mark : (options->high_mark + 1) / 2;

	store_relaxed(&marks->floor, high);
	store_relaxed(&marks->ceiling, high);
	store_relaxed(&marks->high, high);
	store_relaxed(&marks->low, max_u32((uint32_t)(low * high / options->high_mark), 1));
}

void lfb_marks_fit(struct lfb_marks *marks, const lfb_pool_options *options, uint32_t frame_count,
		   unsigned partitions)
{
	if (options->high_mark) {
		fix(marks, options, frame_count);
		return;
	}
	uint32_t ceiling = clamp_u32(frame_count / 4, 1, LONGEST_LIST);
	uint32_t if_clean =
		min_u32(max_u32(frame_count / CLEAN_DIVISOR, SHORTEST_WORTHWHILE), ceiling);
	uint32_t ample = min_u32(max_u32(AMPLE_ENTRIES / partitions, LEAST_AMPLE), if_clean);

	store_relaxed(&marks->ceiling, ceiling);
	store_relaxed(&marks->floor, clamp_u32(frame_count / 16, 1, 16));
	store_relaxed(&marks->most_if_clean, if_clean);
	store_relaxed(&marks->ample, ample);
	set_high(marks, max_u32(frame_count / 64, min_u32(frame_count / CLEAN_DIVISOR, ample)));
}

void lfb_marks_init(struct lfb_marks *marks, const lfb_pool_options *options, uint32_t frame_count,
		    unsigned partitions)
{
	lfb_marks_fit(marks, options, frame_count, partitions);
	marks->most = load_relaxed(&marks->ceiling);
}

/* Below this length, wake-ups cost more than touches. Beside writes that sleep they cost little. */
static uint32_t worth_a_wake(const struct lfb_marks *marks, enum lfb_victim_cost cost)
{
	uint32_t quarter = load_relaxed(&marks->ceiling);

	if (cost == VICTIMS_SLEEP)
		return 0;
	return min_u32(quarter / (cost == VICTIMS_CLEAN ? 16 : 2), SHORTEST_WORTHWHILE);
}

void lfb_marks_adapt(struct lfb_marks *marks, uint64_t popped, enum lfb_victim_cost cost)
{
	uint32_t high = load_relaxed(&marks->high), raised = high + high / 4 + 1;
	uint32_t low = load_relaxed(&marks->low);
	uint32_t ceiling = load_relaxed(&marks->ceiling), ample = load_relaxed(&marks->ample);
	uint32_t most_if_clean = load_relaxed(&marks->most_if_clean);
	uint64_t sample = popped - marks->judged_at;

	if (high > ceiling) /* The last call overwrote a shrink's marks. */
		set_high(marks, ceiling);
	if (load_relaxed(&marks->floor) == ceiling || sample < max_u32(high, LEAST_SAMPLE))
		return;
	bool started_empty = marks->judged_at == 0;

	marks->judged_at = popped;
	uint64_t touched = atomic_exchange_explicit(&marks->touched, 0, memory_order_relaxed);
	bool ran_dry = atomic_exchange_explicit(&marks->ran_dry, false, memory_order_relaxed) &&
		       !started_empty;
	if (cost == VICTIMS_SLEEP && ran_dry)
		touched /= DRY_OVER_TOUCHED;
	if (high < worth_a_wake(marks, cost))
		touched /= WAKE_OVER_TOUCHED;
	store_relaxed(&marks->reserve,
		      ran_dry ? min_u32(low + low / 2 + 1, WAKING_RESERVE) : low - low / 32);

	if (touched * 1000 > sample * TOUCHED_TO_FALL ||
	    (cost == VICTIMS_CLEAN && high > most_if_clean))
		high -= high / 8 + 1;
	else if (ran_dry && touched * 1000 < sample * TOUCHED_TO_RISE_IF_DRY)
		high = cost == VICTIMS_CLEAN ? min_u32(raised, most_if_clean) : raised;
	else if (high < ample && touched * 1000 < sample * TOUCHED_TO_RISE)
		high = min_u32(raised, ample);
	set_high(marks, high);
}
