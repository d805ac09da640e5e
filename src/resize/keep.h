/* keep.h - Saving the hot pages from frames that are about to go. */
#ifndef LFB_RESIZE_KEEP_H
#define LFB_RESIZE_KEEP_H

#include "resize/census.h"
#include "resize/frame_list.h"

/* Whether lfb_residence_claim() may be tried. */
static inline bool lfb_is_evictable(uint64_t state)
{
	return state_phase(state) == PHASE_EMPTY || (state_idle(state) && !(state & STATE_DIRTY));
}

/*
 * Moves the hottest pages of @going into the runs, in place of colder ones, and retires their
 * frames while the pool is above @size. It reorders the list. Whatever is awkward is left undone.
 */
void lfb_keep_hot_pages(struct lfb_census *census, struct lfb_frame_list *going, uint32_t size);

#endif
