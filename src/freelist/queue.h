/* queue.h - A bounded, lock-free, many-producer, many-consumer FIFO of 32-bit values. */
#ifndef LFB_FREELIST_QUEUE_H
#define LFB_FREELIST_QUEUE_H

#include "frame/counters.h"

struct lfb_queue {
	alignas(CACHE_LINE) _Atomic uint64_t *cells;
	unsigned order; /* The capacity is 2 to this power. */
	alignas(CACHE_LINE) _Atomic uint64_t head;
	alignas(CACHE_LINE) _Atomic uint64_t tail;
};

/* Holds at least @capacity values. Its cells are untouched until used. */
int lfb_queue_open(struct lfb_queue *queue, uint32_t capacity);
void lfb_queue_close(struct lfb_queue *queue);

/*
 * Both move up to @count values and return how many: fewer only if the queue was
 * full, or empty. Lost races and their time are added to @here, which is the thread's own.
 */
uint32_t lfb_queue_push(struct lfb_queue *queue, const uint32_t *values, uint32_t count,
			struct lfb_counters *here);
uint32_t lfb_queue_pop(struct lfb_queue *queue, uint32_t *values, uint32_t count,
		       struct lfb_counters *here);
/* The same, but it gives this once it has lost @tries races with other pops. */
#define LFB_QUEUE_BUSY UINT32_MAX
uint32_t lfb_queue_try_pop(struct lfb_queue *queue, uint32_t *values, uint32_t count,
			   uint64_t tries, struct lfb_counters *here);

/* Exact when the queue is quiet. */
static inline uint32_t lfb_queue_depth(const struct lfb_queue *queue)
{
	uint64_t tail = load_relaxed(&queue->tail);
	int64_t depth = (int64_t)(tail - load_relaxed(&queue->head));

	return depth > 0 ? (uint32_t)depth : 0;
}

#endif
