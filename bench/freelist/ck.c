/* ck.c - Concurrency Kit's many-producer, many-consumer containers. */

/* These two count generations by adding to a null pointer, which clang's UBSan reports. */
#ifdef __clang__
#pragma clang attribute push(__attribute__((no_sanitize("pointer-overflow"))), apply_to = function)
#endif
#include <ck_fifo.h>
#include <ck_stack.h>
#ifdef __clang__
#pragma clang attribute pop
#endif

#include <sched.h>

#include "freelist/queues.h"
#include "sys/memory.h"

/*
 * A producer of ck_ring spins until all earlier ones have finished. Once one has been
 * preempted, each waits a whole round of the scheduler, and 128 would take a minute
 * to leave. So they spin as usual while measured, and yield when the time is up.
 */
static void stall_or_yield(void)
{
	if (load_relaxed(&queue_time_is_up))
		sched_yield();
	else
		ck_pr_stall();
}

#define ck_pr_stall stall_or_yield
#include <ck_ring.h>
#undef ck_pr_stall

static bool holds_one(struct handful *out, uint32_t value, void *node)
{
	out->values[0] = value;
	out->count = 1;
	out->node = node;
	return true;
}

struct cell {
	uint32_t value;
};

CK_RING_PROTOTYPE(cell, cell)

struct ring {
	ck_ring_t ring;
	alignas(CACHE_LINE) struct cell cells[QUEUE_CAPACITY];
};

static void *ring_open(void)
{
	struct ring *self = queue_alloc(sizeof(*self));

	ck_ring_init(&self->ring, QUEUE_CAPACITY);
	return queue_fill(&ck_ring_queue, self);
}

static bool ring_pop(void *queue, struct handful *out)
{
	struct ring *self = queue;
	struct cell cell;

	return ck_ring_dequeue_mpmc_cell(&self->ring, self->cells, &cell) &&
	       holds_one(out, cell.value, NULL);
}

static void ring_push(void *queue, const struct handful *handful)
{
	struct ring *self = queue;

	ck_ring_enqueue_mpmc_cell(&self->ring, self->cells, &(struct cell){ handful->values[0] });
}

const struct queue_kind ck_ring_queue = { "ck_ring", ring_open, lfb_free, ring_pop, ring_push };

/* The other two need a double-width CAS. Without one, they have no functions. */
#if defined(CK_F_STACK_POP_MPMC) && defined(CK_F_FIFO_MPMC)

/* Nodes get a cache line each, as they would inside buffer headers. */
struct stack_node {
	alignas(CACHE_LINE) ck_stack_entry_t entry;
};

struct stack {
	ck_stack_t stack; /* Its CAS needs 16-byte alignment, which its type does not ask for. */
	struct stack_node nodes[QUEUE_VALUES];
};

static void *stack_open(void)
{
	struct stack *self = queue_alloc(sizeof(*self));

	ck_stack_init(&self->stack);
	for (size_t i = 0; i < QUEUE_VALUES; i++)
		ck_stack_push_mpmc(&self->stack, &self->nodes[i].entry);
	return self;
}

static bool stack_pop(void *queue, struct handful *out)
{
	struct stack *self = queue;
	struct stack_node *node = (struct stack_node *)ck_stack_pop_mpmc(&self->stack);

	return node && holds_one(out, (uint32_t)(node - self->nodes), node);
}

static void stack_push(void *queue, const struct handful *handful)
{
	ck_stack_push_mpmc(&((struct stack *)queue)->stack, handful->node);
}

const struct queue_kind ck_stack_queue = { "ck_stack", stack_open, lfb_free, stack_pop,
					   stack_push };

struct fifo_node {
	alignas(CACHE_LINE) ck_fifo_mpmc_entry_t entry;
};

/* It carries pointers, so value N travels as the address of nodes[N]. */
struct fifo {
	ck_fifo_mpmc_t fifo;
	struct fifo_node stub, nodes[QUEUE_VALUES];
};

static void *fifo_open(void)
{
	struct fifo *self = queue_alloc(sizeof(*self));

	ck_fifo_mpmc_init(&self->fifo, &self->stub.entry);
	for (size_t i = 0; i < QUEUE_VALUES; i++)
		ck_fifo_mpmc_enqueue(&self->fifo, &self->nodes[i].entry, &self->nodes[i]);
	return self;
}

static bool fifo_pop(void *queue, struct handful *out)
{
	struct fifo *self = queue;
	ck_fifo_mpmc_entry_t *spare;
	void *value;

	return ck_fifo_mpmc_dequeue(&self->fifo, &value, &spare) &&
	       holds_one(out, (uint32_t)((struct fifo_node *)value - self->nodes), spare);
}

static void fifo_push(void *queue, const struct handful *handful)
{
	struct fifo *self = queue;

	ck_fifo_mpmc_enqueue(&self->fifo, handful->node, &self->nodes[handful->values[0]]);
}

const struct queue_kind ck_fifo_queue = { "ck_fifo", fifo_open, lfb_free, fifo_pop, fifo_push };

#else
const struct queue_kind ck_stack_queue = { .name = "ck_stack" };
const struct queue_kind ck_fifo_queue = { .name = "ck_fifo" };
#endif
