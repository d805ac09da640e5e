/* uring.h - An io_uring that never interrupts the threads that use it, one at a time. */
#ifndef LFB_IO_URING_H
#define LFB_IO_URING_H

#include "io/request.h"

/* Blocking. NULL if the kernel has no ring to give, or no thread starts. */
struct lfb_uring *lfb_uring_open(unsigned depth);
/* Every request must have been taken. Not in a forked child, which has no such ring. */
void lfb_uring_close(struct lfb_uring *uring);

/* Adds what is left of @request, to start at the next lfb_uring_take(). False if it cannot. */
bool lfb_uring_add(struct lfb_uring *uring, int descriptor, struct lfb_request *request);
/*
 * Gives back a request that the ring is done with, advanced by what it moved, which may be
 * nothing. NULL if there is none yet; with @wait, the ring must hold one.
 */
struct lfb_request *lfb_uring_take(struct lfb_uring *uring, bool wait);

/* These serve own_ring.c too. */
struct io_uring;
/* On the thread that is to submit. Returns 0 or a negative errno. */
int lfb_uring_set_up(struct io_uring *ring, unsigned depth);
void lfb_uring_tear_down(struct io_uring *ring);
/* Takes back the newest entry, which the kernel must be unable to take meanwhile. */
struct lfb_request *lfb_uring_withdraw(struct io_uring *ring);

#endif
