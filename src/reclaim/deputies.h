/*
 * deputies.h - Further reclaimers for one partition, while its victims are dirty.
 *
 * A write that does not sleep is CPU work, about as much as the miss that it makes room for. So
 * one reclaimer can clean for only a core or two. While it loses ground it calls deputies, who
 * fill the same list in the same way.
 */
#ifndef LFB_RECLAIM_DEPUTIES_H
#define LFB_RECLAIM_DEPUTIES_H

#include "reclaim/background.h"
#include "sys/backoff.h"

#define LFB_MOST_DEPUTIES 16U
/* Each holds a batch under I/O. This leaves half of the allowance to streams. */
#define LFB_FRAMES_PER_DEPUTY 256U

struct lfb_deputies {
	alignas(CACHE_LINE) struct lfb_event calls;
	_Atomic bool wanted, stopping;
	_Atomic uint32_t at_work;
	/* Only the reclaimer adds one. None leaves before the pool closes. */
	_Atomic uint32_t count;
	uint32_t most;
	struct lfb_backoff hiring;
	unsigned partition;
	lfb_background_job *job;
	void *arg;
	struct lfb_background *members[LFB_MOST_DEPUTIES];
};

/* Starts no thread. Each call will run @job once. */
void lfb_deputies_init(struct lfb_deputies *deputies, unsigned partition, uint32_t most,
		       lfb_background_job *job, void *arg);
/* The reclaimer must have stopped. */
void lfb_deputies_close(struct lfb_deputies *deputies);
uint64_t lfb_deputies_cpu_ns(const struct lfb_deputies *deputies);

/* For the reclaimer: puts one more to work, if it may and can. */
void lfb_deputies_call(struct lfb_reclaim *reclaim, struct lfb_deputies *deputies);

#endif
