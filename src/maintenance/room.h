/* room.h - A fence that stays up during a storage call must leave frames for other files. */
#ifndef LFB_MAINTENANCE_ROOM_H
#define LFB_MAINTENANCE_ROOM_H

#include "maintenance/fence.h"

/* As lfb_fence_raise() to the file's end, but it may evict some of those pages instead. */
int lfb_fence_raise_leaving_room(struct lfb_fence *fence, uint64_t first);

#endif
