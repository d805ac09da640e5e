/* passed.h - The dirty victims that a search for a clean one has left for others to write. */
#ifndef LFB_RECLAIM_PASSED_H
#define LFB_RECLAIM_PASSED_H

#include "freelist/freelist.h"

#define LFB_MOST_PASSED 32U

struct lfb_passed {
	uint32_t count;
	uint32_t frames[LFB_MOST_PASSED];
};

/* Marks it QUEUED, so that a hit meanwhile shows. False once the search should end. */
static inline bool lfb_passed_add(struct lfb_passed *passed, const struct lfb_frames *frames,
				  uint32_t frame_no, uint64_t seen)
{
	if (passed->count < LFB_MOST_PASSED && lfb_freelist_offer(&frames->headers[frame_no], seen))
		passed->frames[passed->count++] = frame_no;
	return passed->count < LFB_MOST_PASSED;
}

#endif
