/* queues.c - lfbuf's ring, and a plain ring under a mutex. */
#include "freelist/queues.h"

#include "kit/memory.h"
#include "sys/memory.h"

void *queue_alloc(size_t size)
{
	return must(lfb_alloc(size));
}

void *queue_fill(const struct queue_kind *kind, void *queue)
{
	for (uint32_t value = 0; value < QUEUE_VALUES; value++)
		kind->push(queue, &(struct handful){ { value }, .count = 1 });
	return queue;
}

static void *lfbuf_open(void)
{
	struct lfb_queue *ring = queue_alloc(sizeof(*ring));

	return queue_fill(&lfbuf_queue, must(lfb_queue_open(ring, QUEUE_CAPACITY) ? NULL : ring));
}

static void lfbuf_close(void *ring)
{
	lfb_queue_close(ring);
	lfb_free(ring);
}

static _Thread_local struct lfb_counters counts;

static bool pop_up_to(struct lfb_queue *ring, struct handful *out, uint32_t count)
{
	out->count = lfb_queue_pop(ring, out->values, count, &counts);
	return out->count;
}

static bool lfbuf_pop(void *ring, struct handful *out)
{
	return pop_up_to(ring, out, 1);
}

static bool lfbuf_pop_batch(void *ring, struct handful *out)
{
	return pop_up_to(ring, out, LFB_MOST_POPPED);
}

static void lfbuf_push(void *ring, const struct handful *handful)
{
	lfb_queue_push(ring, handful->values, handful->count, &counts);
}

const struct queue_kind lfbuf_queue = { "lfbuf", lfbuf_open, lfbuf_close, lfbuf_pop, lfbuf_push };

/* In batches, as the pool's workers pop. */
const struct queue_kind lfbuf_batch_queue = { "lfbuf-batch", lfbuf_open, lfbuf_close,
					      lfbuf_pop_batch, lfbuf_push };

struct locked_ring {
	pthread_mutex_t mutex;
	uint64_t head, tail;
	uint32_t values[QUEUE_CAPACITY];
};

static void *mutex_open(void)
{
	struct locked_ring *ring = queue_alloc(sizeof(*ring));

	pthread_mutex_init(&ring->mutex, NULL);
	return queue_fill(&mutex_queue, ring);
}

static bool mutex_pop(void *queue, struct handful *out)
{
	struct locked_ring *ring = queue;

	pthread_mutex_lock(&ring->mutex);
	out->count = ring->head < ring->tail;
	if (out->count)
		out->values[0] = ring->values[ring->head++ % QUEUE_CAPACITY];
	pthread_mutex_unlock(&ring->mutex);
	return out->count;
}

static void mutex_push(void *queue, const struct handful *handful)
{
	struct locked_ring *ring = queue;

	pthread_mutex_lock(&ring->mutex);
	ring->values[ring->tail++ % QUEUE_CAPACITY] = handful->values[0];
	pthread_mutex_unlock(&ring->mutex);
}

const struct queue_kind mutex_queue = { "mutex", mutex_open, lfb_free, mutex_pop, mutex_push };
