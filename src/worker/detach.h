/* detach.h - The pins that are between two workers. */
#ifndef LFB_WORKER_DETACH_H
#define LFB_WORKER_DETACH_H

#include "lfbuf.h"
#include "sys/base.h"

/* Frames share these, but two threads with different pages seldom share one. */
#define LFB_DETACHED_LINES 64U

/* It stands in for a worker: it is a handle's holder, and counts its pins by latch. */
struct lfb_detached {
	struct {
		alignas(CACHE_LINE) _Atomic uint64_t pins[LFB_EXCLUSIVE + 1];
	} lines[LFB_DETACHED_LINES];
};

static inline bool lfb_is_detached(const struct lfb_detached *detached, uintptr_t holder)
{
	return holder - (uintptr_t)detached < sizeof(uintptr_t);
}

size_t lfb_detached_pins(const struct lfb_detached *detached);

#endif
