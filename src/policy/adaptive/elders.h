/* elders.h - Of the pages that a clock cannot tell apart, the one that came first. */
#ifndef LFB_POLICY_ADAPTIVE_ELDERS_H
#define LFB_POLICY_ADAPTIVE_ELDERS_H

#include "policy/adaptive/parts.h"

/*
 * A11. An older page to evict in place of the hand's next victim, with its word in @seen; or
 * LFB_NO_FRAME. It keeps its place in @sweep, which must hold no tickets.
 */
uint32_t lfb_elders_find(struct lfb_ranking *ranking, const struct queues *queues,
			 struct lfb_sweep *sweep, uint64_t *seen);

#endif
