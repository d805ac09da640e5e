/* queues.h - Containers that could serve as a freelist. */
#ifndef BENCH_FREELIST_QUEUES_H
#define BENCH_FREELIST_QUEUES_H

#include "freelist/freelist.h"

/* More values than threads, and room for more still: no queue is ever empty or full. */
enum { QUEUE_MAX_THREADS = 256, QUEUE_VALUES = 4096, QUEUE_CAPACITY = 2 * QUEUE_VALUES };

/* What a pop gives, and a push takes back. */
struct handful {
	uint32_t values[LFB_MOST_POPPED], count;
	void *node; /* For the linked ones. */
};

struct queue_kind {
	const char *name;
	/* Makes one that holds each value under QUEUE_VALUES once. */
	void *(*open)(void);
	void (*close)(void *queue);
	/* False if the queue says that it is empty. */
	bool (*pop)(void *queue, struct handful *out);
	/* What a queue refuses is lost, and the audit says so. */
	void (*push)(void *queue, const struct handful *handful);
};

extern const struct queue_kind lfbuf_queue, lfbuf_batch_queue, mutex_queue;
extern const struct queue_kind ck_ring_queue, ck_stack_queue, ck_fifo_queue;

/* Set when a trial's time is up. Relaxed: joining the threads orders all that follows. */
extern _Atomic bool queue_time_is_up;

/* Pushes every value, for a queue that needs no nodes. Returns @queue. */
void *queue_fill(const struct queue_kind *kind, void *queue);

/* Zeroed memory that starts a cache line, for lfb_free(). */
void *queue_alloc(size_t size);

#endif
