/* following.h - How a new page enters the clock while the policy follows (A8). */
#ifndef LFB_POLICY_ADAPTIVE_FOLLOWING_H
#define LFB_POLICY_ADAPTIVE_FOLLOWING_H

#include "policy/adaptive/parts.h"

/* A11. The age of a page that returns. If it is back quickly, that counts as a mistake. */
uint32_t lfb_following_age(const struct adaptive *self, struct queues *queues,
			   struct lfb_departure departure, uint32_t unused_for);

/* If the page's word is no longer @seen, the hand finds it. */
void lfb_following_admit(struct lfb_ranking *ranking, uint32_t frame_no, uint64_t seen,
			 uint32_t age);

#endif
