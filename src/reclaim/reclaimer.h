/* reclaimer.h - The thread that fills one partition's freelist, with that list and its writers. */
#ifndef LFB_RECLAIM_RECLAIMER_H
#define LFB_RECLAIM_RECLAIMER_H

#include "reclaim/deputies.h"
#include "reclaim/writers.h"

struct lfb_reclaimer {
	struct lfb_freelist list;
	struct lfb_writers writers;
	struct lfb_deputies deputies;
	/* Workers set it to ask for a refill; it spares all but the first the wake-up. */
	alignas(CACHE_LINE) _Atomic bool demand;
	_Atomic bool stopping;
	struct lfb_event event;
	bool wrote;		       /* Its own: whether the last refill met dirty victims. */
	struct lfb_background *thread; /* NULL if there is none. */
};

/* The entries that are in the list, or will be once writers have cleaned them. */
static inline uint32_t lfb_reclaimer_supply(const struct lfb_reclaimer *self)
{
	return lfb_queue_depth(&self->list.queue) + lfb_queue_depth(&self->writers.backlog);
}

int lfb_reclaimer_open(struct lfb_reclaimer *self, struct lfb_reclaim *reclaim, unsigned partition);
void lfb_reclaimer_close(struct lfb_reclaimer *self);
/* Wakes it if the list is low. Lock-free. */
void lfb_reclaimer_prompt(struct lfb_reclaimer *self);
/* Fills the list to its high mark. For the reclaimer's own thread. */
void lfb_reclaimer_refill(struct lfb_reclaim_worker *worker, struct lfb_reclaimer *self);
/* A deputy's job: it fills the list alongside, as far as the high mark. */
lfb_background_job lfb_reclaimer_assist;

#endif
