/* census.h - One resize's count of the frames in use, and the steps that change it. */
#ifndef LFB_RESIZE_CENSUS_H
#define LFB_RESIZE_CENSUS_H

#include "worker/worker.h"

/* It lives under resize_lock, so no one else retires or revives a frame. */
struct lfb_census {
	lfb_worker *worker;
	struct lfb_residence *residence;
	uint32_t total, in_use[LFB_MAX_PARTITIONS];
};

void lfb_census_begin(struct lfb_census *self, lfb_worker *worker);
/* Announces the size, lists the strays, and gives back the memory of all that is retired. */
void lfb_census_end(struct lfb_census *self);

/* Lengthens runs until there are @size frames, if there are fewer. It cannot fail or wait. */
void lfb_census_fill(struct lfb_census *self, uint32_t size);
/* Takes the caller's CLAIMED frame, which is beyond its run, out of use. */
void lfb_census_retire(struct lfb_census *self, uint32_t frame_no);
/* Has the policy, the marks and the workers take their proportions from the runs and @size. */
void lfb_census_announce(struct lfb_census *self, uint32_t size);

/* Whether the frame is in use, and beyond its partition's run. */
bool lfb_census_is_stray(const struct lfb_census *self, uint32_t frame_no);

#endif
