/*
 * errand.h - The pages that one worker's asynchronous pins have asked for.
 *
 * An errand is only a wish that a page be resident. A runner, which is a thread of the pool's own,
 * makes it so by an ordinary LOADING load, and rings the worker's bell. The worker then pins the
 * page as it would any other.
 *
 * E1  An errand ends without its caller, and then holds no frame, pin or file. So no one waits
 *     for a caller, and a page that is never collected is evicted like any other.
 * E2  A runner waits for another's load, and cancels only a stream's.
 * E3  The bell rings after an errand ends. A pin gives -EINPROGRESS only after it has seen one
 *     running, so a caller who clears the bell before it asks is always rung for again.
 * E4  A runner uses a file only through its door, or while it owns a load of one of its pages.
 */
#ifndef LFB_ACCESS_ASYNC_ERRAND_H
#define LFB_ACCESS_ASYNC_ERRAND_H

#include "access/pin.h"
#include "io/request.h"

/* A page's errand lies in the group that its tag chooses. */
#define LFB_ERRAND_GROUP 16U
#define LFB_ERRANDS 1024U

/* The worker's while it is not running, and otherwise that of the runner who has popped it. */
struct lfb_errand {
	struct lfb_request request;
	struct iovec part;
	struct lfb_want want;
	bool spared; /* Its page is to be kept from sweeps, as a stream's are. */
	int error;
	/* The frame that it has loaded, or is loading, or LFB_NO_FRAME. The worker may look. */
	_Atomic uint32_t frame_no;
	atomic_bool running;
};

struct lfb_errands {
	int bell;
	struct lfb_errand all[LFB_ERRANDS];
	/* What follows the file's path in the text of each error. Untouched until one fails. */
	char reasons[LFB_ERRANDS][640];
};

static inline uint32_t lfb_errand_number(const struct lfb_errands *errands,
					 const struct lfb_errand *errand)
{
	return (uint32_t)(errand - errands->all);
}

/* ---- A runner's steps. Its @worker has only the parts that a load needs. ---- */

struct lfb_runner {
	lfb_worker worker;
	pthread_t thread;
	void *arg;
};

/* Blocking. @run gets the runner. Returns 0, -ENOMEM or -EAGAIN. */
int lfb_runner_start(lfb_worker *owner, const char *name, void *(*run)(void *), void *arg,
		     struct lfb_runner **out);
/* Accepts NULL. */
void lfb_runner_join(struct lfb_runner *runner);

/* Whether the file can no longer give the page. The pin finds out why for itself. */
bool lfb_errand_is_moot(const struct lfb_errand *errand);
/* As lfb_load_begin(), which also fails if the file has closed. */
bool lfb_errand_begin_load(lfb_worker *worker, struct lfb_errand *errand, uint32_t frame_no);
/* Makes the page resident, or with a @result other than 0 drops it. Returns that, or LOOK_AGAIN. */
int lfb_errand_end_load(lfb_worker *worker, struct lfb_errand *errand, int result);
/* Gives it back, with the @worker's last error if there is an @error. The bell is still to ring. */
void lfb_errand_end(struct lfb_errands *errands, lfb_worker *worker, struct lfb_errand *errand,
		    int error);

#endif
