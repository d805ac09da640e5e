/* load.h - Bringing a page into a frame: for a pin, or in steps for a stream or an errand. */
#ifndef LFB_ACCESS_LOAD_H
#define LFB_ACCESS_LOAD_H

#include "access/pin.h"
#include "io/request.h"

/* Not an error: another thread changed things, so start again from the table. */
#define LFB_LOOK_AGAIN 2

/*
 * Loads an absent page and pins it as wanted. With @may_yield, another pin may overtake
 * it. Returns 0, LFB_LOOK_AGAIN or an error; with LFB_PIN_ASYNC, -EINPROGRESS in place of a load.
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

/* Gets a CLAIMED frame for the page, whatever it takes. Returns as lfb_load(). */
int lfb_load_allocate(lfb_worker *worker, const struct lfb_want *want, uint32_t *frame_no);
/*
 * Assigns the caller's CLAIMED frame to the page, with the @bits of a LOADING or AHEAD word. If
 * another frame has the page, or it is fenced or past the end, frees the frame instead.
 */
bool lfb_load_begin(lfb_worker *worker, const struct lfb_want *want, uint32_t frame_no,
		    uint64_t bits);
/* After that has failed. Returns LFB_LOOK_AGAIN, or -EAGAIN if the want forbids a wait. */
int lfb_load_await_fence(lfb_worker *worker, const struct lfb_want *want);
/* Reads and judges a LOADING page. Returns as lfb_load(). */
int lfb_load_read(lfb_worker *worker, const struct lfb_want *want, uint32_t frame_no,
		  lfb_advice advice);
/* Verifies a page just read, and then decodes it. After an error, @action names the hook. */
int lfb_load_run_hooks(lfb_worker *worker, const struct lfb_want *want, uint32_t frame_no,
		       const char **action);
/* The same, unless its @request has failed. Returns 0, or the error with the reason. */
int lfb_load_judge(lfb_worker *worker, const struct lfb_want *want, uint32_t frame_no,
		   const struct lfb_request *request);
/* Makes the page resident under @hold: a pin's, or WRITING. Fails only if it was cancelled. */
bool lfb_load_publish(lfb_worker *worker, const struct lfb_want *want, uint32_t frame_no,
		      uint64_t hold);

/* Whether a page that was loaded for later still has its frame. */
bool lfb_load_is_there(const lfb_worker *worker, struct lfb_tag tag, uint32_t frame_no);
/* Leaves such a page, which sweeps have spared, to @ring or else to the policy. */
void lfb_load_stop_sparing(lfb_worker *worker, uint32_t frame_no, struct lfb_ring *ring);

#endif
