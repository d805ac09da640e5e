/*
 * door.h - Letting the pool's own threads begin loads of a file that may close at any moment.
 *
 * A fence waits for the loads that have begun, but an asynchronous pin's may still be to come. So
 * that one begins inside the door, and the last close shuts the door before it lowers its fence.
 *
 *   closer                  loader
 *   1. set shut             a. count itself in
 *   2. wait for no one in   b. look at shut
 *
 * All four are sequentially consistent, so 2 waits for the loader or b turns it away.
 */
#ifndef LFB_FILE_DOOR_H
#define LFB_FILE_DOOR_H

#include "sys/event.h"

struct lfb_door {
	_Atomic uint32_t inside;
	atomic_bool shut;
	struct lfb_event emptied;
};

static inline bool lfb_door_is_shut(const struct lfb_door *door)
{
	return atomic_load(&door->shut);
}

static inline void lfb_door_leave(struct lfb_door *door)
{
	if (atomic_fetch_sub(&door->inside, 1) == 1 && lfb_door_is_shut(door))
		lfb_event_signal(&door->emptied, 1);
}

/* The caller holds a reference to the file, and waits for nothing while it is inside. */
static inline bool lfb_door_enter(struct lfb_door *door)
{
	atomic_fetch_add(&door->inside, 1);
	if (!lfb_door_is_shut(door))
		return true;
	lfb_door_leave(door);
	return false;
}

static inline void lfb_door_shut(struct lfb_door *door)
{
	atomic_store(&door->shut, true);
	for (;;) {
		uint32_t turn = lfb_event_read(&door->emptied);

		if (!atomic_load(&door->inside))
			return;
		lfb_event_wait(&door->emptied, turn);
	}
}

#endif
