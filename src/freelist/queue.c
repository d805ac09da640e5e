/*
 * queue.c - The queue behind the freelists.
 *
 * After the "naive circular queue" of Nikolaev, "A Scalable, Portable, and
 * Memory-Efficient Lock-Free FIFO Queue", DISC 2019, with batches. A cell holds a
 * value and the lap in which it was written, so one CAS both reserves and fills it,
 * and no thread ever waits for another to finish.
 *
 * Q1  A position is filled only after all before it.
 * Q2  A cell is refilled only after the head has passed it. So a pop whose CAS on
 *     the head succeeds read the right values.
 * Q3  The tail is only a hint, at or before the first unfilled position.
 *
 * The CASes and loads are sequentially consistent: a pop sees all that came before
 * the push, and a refill comes after the reads of the pop that made room.
 */
#include "freelist/queue.h"

#include "frame/contention.h"
#include "sys/memory.h"
#include "sys/pause.h"

static uint64_t capacity_of(const struct lfb_queue *queue)
{
	return UINT64_C(1) << queue->order;
}

int lfb_queue_open(struct lfb_queue *queue, uint32_t capacity)
{
	*queue = (struct lfb_queue){ .order = log2_ceil(capacity) };
	queue->cells = lfb_map(capacity_of(queue) * sizeof(*queue->cells));
	return queue->cells ? 0 : -ENOMEM;
}

void lfb_queue_close(struct lfb_queue *queue)
{
	lfb_unmap(queue->cells, capacity_of(queue) * sizeof(*queue->cells));
}

static _Atomic uint64_t *cell_at(const struct lfb_queue *queue, uint64_t position)
{
	return &queue->cells[position & (capacity_of(queue) - 1)];
}

/* Laps count from 1, so that zeroed cells are unfilled. */
static uint32_t lap_of(const struct lfb_queue *queue, uint64_t position)
{
	return (uint32_t)(position >> queue->order) + 1;
}

/* Negative if @cell is not yet filled for @position, positive if it has been refilled since. */
static int32_t laps_ahead(const struct lfb_queue *queue, uint64_t cell, uint64_t position)
{
	return (int32_t)((uint32_t)(cell >> 32) - lap_of(queue, position));
}

static bool comes_after(uint64_t a, uint64_t b)
{
	return (int64_t)(a - b) > 0;
}

struct push {
	const uint32_t *values;
	uint32_t count, pushed;
	uint64_t position;
};

/* Goes on with @push until it ends, or loses a CAS and returns false. @tail was read lately. */
static ALWAYS_INLINE bool try_push(struct lfb_queue *queue, struct push *push, uint64_t tail)
{
	uint64_t limit = atomic_load(&queue->head) + capacity_of(queue);

	while (push->pushed < push->count) {
		uint64_t position = push->position, cell = atomic_load(cell_at(queue, position));

		if (laps_ahead(queue, cell, position) >= 0) { /* Q3 */
			tail = atomic_load(&queue->tail);
			push->position = comes_after(tail, position) ? tail : position + 1;
			continue;
		}
		if (!comes_after(limit, position)) { /* Q2 */
			limit = atomic_load(&queue->head) + capacity_of(queue);
			if (!comes_after(limit, position))
				break;
		}
		LFB_PAUSE(QUEUE_FOUND_CELL);
		if (!cas(cell_at(queue, position), &cell,
			 (uint64_t)lap_of(queue, position) << 32 | push->values[push->pushed]))
			return false;
		push->pushed++;
		push->position++;
		LFB_PAUSE(QUEUE_FILLED_CELL);
	}
	while (comes_after(push->position, tail) && !cas(&queue->tail, &tail, push->position))
		;
	return true;
}

static NOINLINE uint32_t push_again(struct lfb_queue *queue, const uint32_t *values, uint32_t count,
				    struct lfb_counters *here, uint32_t pushed, uint64_t position)
{
	struct push push = { values, count, pushed, position };
	LFB_TIME(&here->freelist_retry_ns);

	do
		lfb_count_freelist_retry(here, queue, true);
	while (!try_push(queue, &push, atomic_load(&queue->tail)));
	return push.pushed;
}

uint32_t lfb_queue_push(struct lfb_queue *queue, const uint32_t *values, uint32_t count,
			struct lfb_counters *here)
{
	struct push push = { values, count, .position = atomic_load(&queue->tail) };

	/* Or each line would come twice: for the look, and for the CAS. */
	for (uint32_t i = 0; i < count; i += CACHE_LINE / sizeof(*queue->cells))
		__builtin_prefetch(cell_at(queue, push.position + i), 1);
	if (likely(try_push(queue, &push, push.position)))
		return push.pushed;
	return push_again(queue, values, count, here, push.pushed, push.position);
}

/* Returns false if another pop came first. */
static ALWAYS_INLINE bool try_pop(struct lfb_queue *queue, uint32_t *values, uint32_t count,
				  uint32_t *popped)
{
	uint64_t head = atomic_load(&queue->head);
	uint32_t found = 0;
	int32_t ahead = 0;

	while (found < count) {
		uint64_t cell = atomic_load(cell_at(queue, head + found));

		ahead = laps_ahead(queue, cell, head + found);
		if (ahead)
			break;
		values[found++] = (uint32_t)cell;
	}
	*popped = found;
	if (!found && ahead <= 0) /* Nothing is filled from the head on (Q1). */
		return true;
	LFB_PAUSE(QUEUE_READ_CELLS);
	return found && cas(&queue->head, &head, head + found);
}

static NOINLINE uint32_t pop_again(struct lfb_queue *queue, uint32_t *values, uint32_t count,
				   uint64_t tries, struct lfb_counters *here)
{
	uint32_t popped;
	LFB_TIME(&here->freelist_retry_ns);

	do {
		lfb_count_freelist_retry(here, queue, false);
		if (!--tries)
			return LFB_QUEUE_BUSY;
	} while (!try_pop(queue, values, count, &popped));
	return popped;
}

uint32_t lfb_queue_try_pop(struct lfb_queue *queue, uint32_t *values, uint32_t count,
			   uint64_t tries, struct lfb_counters *here)
{
	uint32_t popped;

	assert(tries);
	return likely(try_pop(queue, values, count, &popped))
		       ? popped
		       : pop_again(queue, values, count, tries, here);
}

uint32_t lfb_queue_pop(struct lfb_queue *queue, uint32_t *values, uint32_t count,
		       struct lfb_counters *here)
{
	return lfb_queue_try_pop(queue, values, count, UINT64_MAX, here);
}
