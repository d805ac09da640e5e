/* probation.h - One partition's newest pages, in order of arrival. */
#ifndef LFB_POLICY_ADAPTIVE_PROBATION_H
#define LFB_POLICY_ADAPTIVE_PROBATION_H

#include "policy/adaptive/parts.h"

/* A2. So many stay young, and a few more until they come of age together. */
#define YOUNGEST_PAGES 32U
#define MOST_YOUNG_PAGES (YOUNGEST_PAGES + YOUNGEST_PAGES / 4)

int lfb_probation_open(struct queues *queues);
void lfb_probation_close(struct queues *queues);
/* Follows the length of its hand. */
void lfb_probation_fit(struct queues *queues);

/* Returns the ticket after theirs. */
uint32_t lfb_probation_push(struct lfb_ranking *ranking, struct queues *queues,
			    const uint32_t *frames, uint32_t count);

/*
 * Expires the oldest ticket, if at least @least, 1 or more, are live. @frame_no is its
 * frame, with its word in @seen, or LFB_NO_FRAME if the page has gone. It may expire more,
 * and keep them in @sweep for the next calls; the hand finds any that it never comes back for.
 */
bool lfb_probation_pop(struct lfb_ranking *ranking, struct queues *queues, uint32_t least,
		       struct lfb_sweep *sweep, uint32_t *frame_no, uint64_t *seen);

/* Moves a page whose ticket has expired to the main clock. If that fails, the hand tries again. */
void lfb_probation_promote(struct lfb_ranking *ranking, uint32_t frame_no, uint64_t seen);

/* Racing sweeps can take the head a little past the tail. */
static inline bool lfb_probation_is_live(const struct queues *queues, uint32_t ticket)
{
	uint32_t head = load_relaxed(&queues->head), length = load_relaxed(&queues->tail) - head;

	return (int32_t)length > 0 && ticket - head < length;
}

#endif
