/* express.h - The runner that never blocks: it has many errands at once, in io_uring. */
#ifndef LFB_ACCESS_ASYNC_EXPRESS_H
#define LFB_ACCESS_ASYNC_EXPRESS_H

#include "access/async/crew.h"

struct lfb_express {
	struct lfb_crew judges; /* First, for judge(). Open only if reads have hooks. */
	bool has_judges;
	struct lfb_crew *crew;
	struct lfb_runner *runner; /* NULL if io_uring cannot serve. */
	struct lfb_queue waiting;  /* Errands, by number. */
	int bell;		   /* Rung by the kernel, and by the worker. */
	atomic_bool asleep, stopping;
	struct lfb_event started;

	/* The runner's. */
	alignas(CACHE_LINE) struct lfb_own_ring *ring;
	struct lfb_errand *next; /* Popped, and waiting for one of the reads to end. */
	uint32_t reads;
};

/* Blocking. Takes zeroed memory. On any failure the crew runs every errand. */
void lfb_express_open(struct lfb_express *self, struct lfb_crew *crew);
/* Waits for its reads. The errands that have not begun go to the crew. */
void lfb_express_close(struct lfb_express *self);

/* Lock-free. @worker is the caller's. */
void lfb_express_post(struct lfb_express *self, lfb_worker *worker,
		      const struct lfb_errand *errand);

#endif
