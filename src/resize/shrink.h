/* shrink.h - Emptying the frames that a smaller pool has no use for. */
#ifndef LFB_RESIZE_SHRINK_H
#define LFB_RESIZE_SHRINK_H

#include "resize/census.h"

/* Brings the census down to @size. On failure it is somewhere between that and where it began. */
int lfb_shrink(struct lfb_census *census, uint32_t size);

#endif
