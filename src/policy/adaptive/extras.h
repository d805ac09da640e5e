/* extras.h - Finding the extras: pages that the pool holds, and the shadow does not. */
#ifndef LFB_POLICY_ADAPTIVE_EXTRAS_H
#define LFB_POLICY_ADAPTIVE_EXTRAS_H

#include "policy/adaptive/parts.h"

#define EXTRAS_PER_WORD 64U

int lfb_extras_open(struct adaptive *self, uint32_t frame_count);
void lfb_extras_close(struct adaptive *self, uint32_t frame_count);
/* Follows the length of its hand. */
void lfb_extras_fit(struct adaptive *self, struct queues *queues);

/* The frame's page, whose word is @word, is one. @by is the shadow that put it out, or NULL. */
void lfb_extras_mark(struct lfb_ranking *ranking, const struct queues *by, uint32_t frame_no,
		     uint64_t word);

static inline void lfb_extras_prefetch(const struct adaptive *self, uint32_t frame_no)
{
	__builtin_prefetch(&self->extras[frame_no / EXTRAS_PER_WORD], 1);
}

/* False only if every extra that was marked has been looked at since. */
static inline bool lfb_extras_remain(const struct queues *queues)
{
	return load_relaxed(&queues->marked_extras) > 0;
}

/* One step of a search. Returns an idle extra, with its word in @seen, or LFB_NO_FRAME. */
uint32_t lfb_extras_next(struct lfb_ranking *ranking, struct queues *queues,
			 struct lfb_sweep *sweep, uint64_t *seen);

#endif
