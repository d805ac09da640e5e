/* load.h - Bringing a page into a frame: for a pin, or in steps for a stream. */
#ifndef LFB_ACCESS_LOAD_H
#define LFB_ACCESS_LOAD_H

#include "access/pin.h"

/* Not an error: another thread changed things, so start again from the table. */
#define LFB_LOOK_AGAIN 1

/*
 * Loads an absent page and pins it as wanted. With @may_yield, another pin may overtake
 * it. Returns 0, LFB_LOOK_AGAIN or an error.
 */
int lfb_load(lfb_worker *worker, const struct lfb_want *want, bool may_yield, uint32_t *frame_no);
/* The same, if the YIELDING load of the page that was @seen in @frame_no has stalled. */
int lfb_load_overtake(lfb_worker *worker, const struct lfb_want *want, uint64_t seen,
		      uint32_t *frame_no);

/* Returns 0, or -ERANGE with the reason. */
int lfb_load_check_range(lfb_worker *worker, const struct lfb_want *want);

/* The ring that @flags ask for, or NULL. */
struct lfb_ring *lfb_load_ring(lfb_worker *worker, unsigned flags);
lfb_advice lfb_load_advice(const lfb_worker *worker, unsigned flags);

/*
 * Assigns the caller's CLAIMED frame to the page, with the @bits of a LOADING or AHEAD word. If
 * another frame has the page, or it is fenced or past the end, frees the frame instead.
 */
bool lfb_load_begin(lfb_worker *worker, const struct lfb_want *want, uint32_t frame_no,
		    uint64_t bits);
/* Returns what the pool's verify_page() says of a page just read. */
int lfb_load_verify(lfb_worker *worker, const struct lfb_want *want, uint32_t frame_no);
/* Makes the page resident under @hold: a pin's, or WRITING. Fails only if it was cancelled. */
bool lfb_load_publish(lfb_worker *worker, const struct lfb_want *want, uint32_t frame_no,
		      uint64_t hold);

#endif
