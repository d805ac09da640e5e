/*
 * marks.c - Adaptive water marks.
 *
 * Two failures pull opposite ways. A list that runs dry was too short; an entry
 * found touched waited too long. When both happen, touches win: a longer list would
 * waste still more of the reclaimer's work, while a worker that sweeps for itself
 * is only a little slower, unless its writes sleep. When neither happens the list
 * still grows, a little way, because a longer one wakes the reclaimer less often.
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
/* Wake-ups are rare enough with this many entries in the pool. More would age its pages early. */
#define AMPLE_ENTRIES 1024
/* Enough entries for most workloads to last while a reclaimer wakes. */
#define WAKING_RESERVE 256

static void set_high(struct lfb_marks *marks, uint32_t high)
{
	high = clamp_u32(high, marks->least, marks->most);
	store_relaxed(&marks->high, high);
	store_relaxed(&marks->low, clamp_u32(WAKING_RESERVE, high / 3, high - high / 3));
}

void lfb_marks_init(struct lfb_marks *marks, const lfb_pool_options *options, uint32_t frame_count,
		    unsigned partitions)
{
	if (options->high_mark) {
		marks->least = marks->most = options->high_mark;
		atomic_init(&marks->high, options->high_mark);
		atomic_init(&marks->low,
			    options->low_mark ? options->low_mark : (options->high_mark + 1) / 2);
		return;
	}
	marks->most = clamp_u32(frame_count / 4, 1, LONGEST_LIST);
	marks->least = clamp_u32(frame_count / 16, 1, 16);
	marks->ample = AMPLE_ENTRIES / partitions;
	set_high(marks, frame_count / 64);
}

void lfb_marks_adapt(struct lfb_marks *marks, uint64_t popped, bool writes_sleep)
{
	uint32_t high = load_relaxed(&marks->high), raised = high + high / 4 + 1;
	uint64_t sample = popped - marks->judged_at;

	if (marks->least == marks->most || sample < max_u32(high, LEAST_SAMPLE))
		return;
	marks->judged_at = popped;

	uint64_t touched = atomic_exchange_explicit(&marks->touched, 0, memory_order_relaxed);
	bool ran_dry = atomic_exchange_explicit(&marks->ran_dry, false, memory_order_relaxed);
	if (writes_sleep && ran_dry)
		touched /= DRY_OVER_TOUCHED;
	if (touched * 1000 > sample * TOUCHED_TO_FALL)
		set_high(marks, high - high / 8 - 1);
	else if (ran_dry && touched * 1000 < sample * TOUCHED_TO_RISE_IF_DRY)
		set_high(marks, raised);
	else if (high < marks->ample && touched * 1000 < sample * TOUCHED_TO_RISE)
		set_high(marks, min_u32(raised, marks->ample));
}
