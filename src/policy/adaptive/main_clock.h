/* main_clock.h - The clock over one partition's frames that are not on probation. */
#ifndef LFB_POLICY_ADAPTIVE_MAIN_CLOCK_H
#define LFB_POLICY_ADAPTIVE_MAIN_CLOCK_H

#include "policy/adaptive/parts.h"

/* What the hand may do besides find a victim. */
enum { MAY_AGE = 1, MAY_WAIT_FOR_LOG = 2 };

/* Moves the hand a little. Returns a frame that should go; @seen is the last word that it saw. */
uint32_t lfb_main_clock_step(struct lfb_ranking *ranking, struct queues *queues,
			     struct lfb_sweep *sweep, unsigned may, uint64_t *seen);

/* For about so many challenges in a row. */
void lfb_main_clock_prefetch(const struct lfb_ranking *ranking, const struct queues *queues,
			     uint32_t challenges);

/* A3. Whether the hand soon comes to a victim that has been unused for more than @ticks. */
bool lfb_main_clock_challenge(struct lfb_ranking *ranking, struct queues *queues, uint32_t ticks);

#endif
