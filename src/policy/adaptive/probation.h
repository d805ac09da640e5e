/* probation.h - One partition's newest pages, in order of arrival. */
#ifndef LFB_POLICY_ADAPTIVE_PROBATION_H
#define LFB_POLICY_ADAPTIVE_PROBATION_H

#include "policy/adaptive/parts.h"

int lfb_probation_open(struct queues *queues);
void lfb_probation_close(struct queues *queues);

void lfb_probation_push(struct lfb_ranking *ranking, struct queues *queues, uint32_t frame_no);

/*
 * Expires the oldest ticket, if at least @least, 1 or more, are live. @frame_no is its
 * frame, with its word in @seen, or LFB_NO_FRAME if the page has gone.
 */
bool lfb_probation_pop(struct lfb_ranking *ranking, struct queues *queues, uint32_t least,
		       uint32_t *frame_no, uint64_t *seen);

/* Moves a page whose ticket has expired to the main clock. If that fails, the hand tries again. */
void lfb_probation_promote(struct lfb_ranking *ranking, uint32_t frame_no, uint64_t seen);

static inline bool lfb_probation_is_live(const struct queues *queues, uint32_t ticket)
{
	uint32_t head = load_relaxed(&queues->head);

	return ticket - head < load_relaxed(&queues->tail) - head;
}

#endif
