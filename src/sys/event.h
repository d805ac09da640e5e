/*
 * event.h - The one way in which a thread waits for another.
 *
 * A waiter reads the count, looks for what it needs, and waits with the count that it read. A
 * waker makes its change, and then signals. All steps are sequentially consistent, so a signal
 * after the waiter's look changes the count, and the wait ends or never begins.
 */
#ifndef LFB_SYS_EVENT_H
#define LFB_SYS_EVENT_H

#include "sys/base.h"
#include "sys/thread.h"

#define LFB_EVERYONE INT32_MAX

struct lfb_event {
	_Atomic uint32_t count;
};

static inline uint32_t lfb_event_read(const struct lfb_event *event)
{
	return atomic_load(&event->count);
}

/* May return for no reason. */
static inline void lfb_event_wait(const struct lfb_event *event, uint32_t count)
{
	lfb_futex_wait(&event->count, count, 0);
}

static inline void lfb_event_wait_for(const struct lfb_event *event, uint32_t count,
				      uint64_t limit_ns)
{
	lfb_futex_wait(&event->count, count, limit_ns);
}

/* Wakes up to @waiters. Wait-free. */
static inline void lfb_event_signal(struct lfb_event *event, uint32_t waiters)
{
	atomic_fetch_add(&event->count, 1);
	if (waiters)
		lfb_futex_wake(&event->count, waiters);
}

#endif
