/* backoff.h - Trying ever more seldom what the system keeps refusing. It needs no timer. */
#ifndef LFB_SYS_BACKOFF_H
#define LFB_SYS_BACKOFF_H

#include "sys/base.h"

#define LFB_MOST_SKIPPED 16384U

/* Starts zeroed, and belongs to one thread. */
struct lfb_backoff {
	uint32_t to_skip, last_skipped;
};

/* Counts one occasion, and says whether to try on it. */
static inline bool lfb_backoff_tries(struct lfb_backoff *backoff)
{
	if (!backoff->to_skip)
		return true;
	backoff->to_skip--;
	return false;
}

static inline void lfb_backoff_learn(struct lfb_backoff *backoff, bool succeeded)
{
	backoff->to_skip = backoff->last_skipped =
		succeeded ? 0 : min_u32(2 * backoff->last_skipped + 1, LFB_MOST_SKIPPED);
}

#endif
