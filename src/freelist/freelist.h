/*
 * freelist.h - A partition's queue of victims.
 *
 * L1  An entry is only a hint. Its frame keeps its page and can still be hit.
 * L2  Queueing sets QUEUED in the header, a hit clears it, and ownership comes from
 *     one CAS that requires it. So a stale, doubled or lost entry does no harm.
 * L3  The hand reaches every frame, so a frozen holder of entries strands nothing.
 */
#ifndef LFB_FREELIST_FREELIST_H
#define LFB_FREELIST_FREELIST_H

#include "frame/frame.h"
#include "freelist/marks.h"
#include "freelist/queue.h"

struct lfb_freelist {
	struct lfb_queue queue;
	struct lfb_marks marks;
	unsigned partition;
};

/* Entries that a worker has popped and not yet used. Their pages then line up in one call. */
#define LFB_MOST_POPPED LFB_MOST_LINED_UP
#define LFB_POP_TRIES 2
#define LFB_LONGEST_REST 256
struct lfb_popped {
	uint32_t frames[LFB_MOST_POPPED];
	uint32_t next, count;
	uint16_t rest, last_rest; /* Misses for which to leave a busy list alone. */
};

/* Sets QUEUED on a frame last seen resident. Relaxed: it hands over nothing (L2). */
static inline bool lfb_freelist_offer(struct lfb_frame *frame, uint64_t seen)
{
	return cas_relaxed(&frame->state, &seen, seen | STATE_QUEUED);
}

/* The hand finds any that do not fit (L3). */
static inline void lfb_freelist_push(struct lfb_freelist *list, struct lfb_counters *counts,
				     const uint32_t *frames, uint32_t count)
{
	lfb_queue_push(&list->queue, frames, count, &counts[list->partition]);
}

/*
 * Popped entries go stale too, so a worker takes few of the @frames_each that are its due.
 * One head serves only so many cores, and retries there feed on each other. So a worker that keeps
 * losing rests from the list, for longer each time, and sweeps.
 */
static inline void lfb_freelist_pop(struct lfb_freelist *list, struct lfb_counters *counts,
				    uint32_t frames_each, struct lfb_popped *out)
{
	uint32_t wanted = clamp_u32(min_u32(load_relaxed(&list->marks.high), frames_each) / 16, 1,
				    LFB_MOST_POPPED);

	out->next = 0;
	out->count = lfb_queue_try_pop(&list->queue, out->frames, wanted, LFB_POP_TRIES,
				       &counts[list->partition]);
	if (unlikely(out->count == LFB_QUEUE_BUSY)) {
		out->count = 0;
		out->rest = out->last_rest =
			(uint16_t)min_u32(2U * out->last_rest + 1, LFB_LONGEST_REST);
		return;
	}
	out->last_rest = (uint16_t)(out->last_rest * 3 / 4);
	if (!out->count && !load_relaxed(&list->marks.ran_dry))
		store_relaxed(&list->marks.ran_dry, true);
}

#endif
