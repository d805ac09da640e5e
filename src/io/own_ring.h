/*
 * own_ring.h - An io_uring for reads, of which one thread of the pool's own does everything.
 *
 * The kernel may interrupt that thread as it likes, so unlike uring.h it needs no second one.
 */
#ifndef LFB_IO_OWN_RING_H
#define LFB_IO_OWN_RING_H

#include "io/request.h"

/* Blocking. Each completion rings @bell. NULL if the kernel has no such ring to give. */
struct lfb_own_ring *lfb_own_ring_open(unsigned depth, int bell);
/* Every request must have been taken. */
void lfb_own_ring_close(struct lfb_own_ring *self);

/* Adds a read, to start at the next lfb_own_ring_take(). The ring holds its depth at most. */
void lfb_own_ring_add(struct lfb_own_ring *self, int descriptor, struct lfb_request *request);
/* A request that the ring is done with, advanced by what it moved, which may be nothing. Or NULL.
 */
struct lfb_request *lfb_own_ring_take(struct lfb_own_ring *self);
/* Until the bell rings, for whatever cause; or for @limit_ms at most, unless that is 0. */
void lfb_own_ring_wait(struct lfb_own_ring *self, int limit_ms);

#endif
