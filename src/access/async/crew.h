/* crew.h - The runners that may block: each has one errand at a time, and makes plain calls. */
#ifndef LFB_ACCESS_ASYNC_CREW_H
#define LFB_ACCESS_ASYNC_CREW_H

#include "access/async/errand.h"

#define LFB_LARGEST_CREW 32U

struct lfb_crew;

/* What a runner does with each errand that it pops. */
typedef void lfb_crew_job(struct lfb_crew *crew, lfb_worker *worker, struct lfb_errand *errand);

struct lfb_crew {
	lfb_crew_job *job;
	lfb_worker *owner;
	struct lfb_errands *errands;
	struct lfb_queue waiting; /* Errands, by number. */
	struct lfb_queue dirty;	  /* Victims to clean. Only hints, as on a freelist. */
	struct lfb_event calls;
	atomic_bool cleaning, stopping;

	/* One read at a time may do without the pool's allowance, as a worker's own would. */
	atomic_bool overdrawn;
	struct lfb_event repaid;

	/* Starting a thread takes locks, so one does it that has no errand to hold up. */
	pthread_t hirer;
	bool has_hirer;
	struct lfb_event all_busy;
	_Atomic uint32_t unoccupied;
	uint32_t count; /* The hirer's, once that runs. */
	struct lfb_runner *runners[LFB_LARGEST_CREW];
};

/* The job of a worker's own crew: the whole errand. */
lfb_crew_job lfb_crew_run_errand;

/* Blocking. Takes zeroed memory. Returns 0, -ENOMEM or -EAGAIN; close follows even a failure. */
int lfb_crew_open(struct lfb_crew *crew, lfb_worker *owner, struct lfb_errands *errands,
		  lfb_crew_job *job);
/* Waits until its job has had every errand. The whole errand ends undone if it has not begun. */
void lfb_crew_close(struct lfb_crew *crew);

/* Lock-free. @worker is the caller's. */
void lfb_crew_post(struct lfb_crew *crew, lfb_worker *worker, const struct lfb_errand *errand);
/* The same in two steps, so that one wake-up may serve many errands. */
void lfb_crew_add(struct lfb_crew *crew, lfb_worker *worker, const struct lfb_errand *errand);
void lfb_crew_call(struct lfb_crew *crew);

/* A CLAIMED frame that took no write, or LFB_NO_FRAME. The crew cleans the victims passed over. */
uint32_t lfb_crew_take_clean(struct lfb_crew *crew, lfb_worker *worker, uint64_t file_id);

#endif
