/* timer.h - Adding the time that a block takes to one of a worker's counters. */
#ifndef LFB_FRAME_TIMER_H
#define LFB_FRAME_TIMER_H

#include "frame/counters.h"
#include "sys/thread.h"

struct lfb_timer {
	_Atomic uint64_t *total_ns;
	uint64_t start_ns;
};

static inline struct lfb_timer lfb_timer_start(_Atomic uint64_t *total_ns)
{
	return (struct lfb_timer){ total_ns, total_ns ? lfb_clock_ns() : 0 };
}

/* Stopping it again does nothing. */
static inline void lfb_timer_stop(struct lfb_timer *timer)
{
	if (timer->total_ns)
		lfb_counter_add(timer->total_ns, lfb_clock_ns() - timer->start_ns);
	timer->total_ns = NULL;
}

/* Declares "timer", which runs to the end of the block. With a NULL @counter it reads no clock. */
#define LFB_TIME(counter)                                                                          \
	struct lfb_timer timer __attribute__((cleanup(lfb_timer_stop), unused)) =                  \
		lfb_timer_start(counter)

#endif
