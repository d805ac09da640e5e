/* loops.c - Each makes its original's accesses to shared memory, in the same order. */
#include "simulated/loops.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "kit/memory.h"
#include "kit/random.h"
#include "kit/team.h"
#include "sim/caches.h"
#include "sim/sim.h"
#include "sys/memory.h"
#include "sys/thread.h"

/* The order in which threads first queue tends to last, so several orders are tried. */
enum { SEEDS = 8, STAGGER_NS = 2000, WARM_UP_NS = 20000, DURATION_NS = 100000 };
enum { NODES_EACH = 2048 };

#define OWN_LINE _Alignas(64)

struct node {
	OWN_LINE struct node *_Atomic next;
};

struct shared {
	struct {
		OWN_LINE _Atomic uint64_t count;
		_Atomic uint64_t writer;
	} words[SIM_MAX_CORES];
	OWN_LINE struct node *_Atomic head;
	OWN_LINE struct node *_Atomic tail;
	struct node first, nodes[SIM_MAX_CORES][NODES_EACH];
};

struct runner {
	struct shared *shared;
	const struct loop *loop;
	unsigned number, stripe;
	struct rng random;
	uint64_t operations, nodes_used;
};

/*
 * This file is not compiled for the simulator, which would charge for all that the originals
 * keep in registers. So each access to shared memory is announced.
 */
#define LOAD(word) (caches_access(word, READ, NULL), *(word))
#define ADD(word, amount) (caches_access(word, UPDATE, NULL), *(word) += (amount))
#define CAS(word, seen, value)                                                                     \
	(caches_access(word, UPDATE, NULL), atomic_compare_exchange_strong(word, seen, value))

/* ---- One word ---- */

unsigned loop_increment(struct runner *self)
{
	ADD(&self->shared->words[self->stripe].count, 1);
	sim_work(self->loop->work_ns);
	return 1;
}

static void add_by_cas(_Atomic uint64_t *word, uint64_t amount)
{
	uint64_t seen = LOAD(word);

	while (!CAS(word, &seen, seen + amount))
		;
}

unsigned loop_cas(struct runner *self)
{
	add_by_cas(&self->shared->words->count, 1);
	sim_work(self->loop->work_ns);
	return 1;
}

/* As glibc since 2.25: each call first asks whether its thread is the writer. */
unsigned loop_read_lock(struct runner *self)
{
	__extension__ __auto_type lock = self->shared->words;

	if (!LOAD(&lock->writer))
		ADD(&lock->count, 1);
	sim_work(self->loop->work_ns / 2);
	if (!LOAD(&lock->writer))
		add_by_cas(&lock->count, UINT64_MAX);
	sim_work(self->loop->work_ns / 2);
	return 1;
}

/* ---- Yang and Mellor-Crummey's pairs of an enqueue and a dequeue ---- */

/* From half the mean to one and a half times it. */
static void delay(struct runner *self)
{
	sim_work(self->loop->work_ns * (0.5 + rng_real(&self->random)));
}

unsigned loop_add_pair(struct runner *self)
{
	for (int end = 0; end < 2; end++) {
		ADD(&self->shared->words[end].count, 1);
		delay(self);
	}
	return 2;
}

/* A hazard pointer is stored, fenced and checked. */
static struct node *protect(struct node *_Atomic *pointer)
{
	for (;;) {
		struct node *node = LOAD(pointer);

		caches_access(&node, UPDATE, NULL);
		if (node == LOAD(pointer))
			return node;
	}
}

static bool swing(struct node *_Atomic *pointer, struct node *from, struct node *to)
{
	return CAS(pointer, &from, to);
}

/* Michael and Scott, PODC 1996. */
static void enqueue(struct shared *queue, struct node *node)
{
	caches_access(node, WRITE, NULL);
	node->next = NULL;
	for (;;) {
		struct node *tail = protect(&queue->tail), *next = LOAD(&tail->next);

		if (tail != LOAD(&queue->tail))
			continue;
		if (next) {
			swing(&queue->tail, tail, next);
		} else if (swing(&tail->next, NULL, node)) {
			swing(&queue->tail, tail, node);
			return;
		}
	}
}

static void dequeue(struct shared *queue)
{
	for (;;) {
		struct node *head = protect(&queue->head), *tail = LOAD(&queue->tail),
			    *next = LOAD(&head->next);

		if (head != LOAD(&queue->head))
			continue;
		if (!next)
			return;
		if (head == tail)
			swing(&queue->tail, tail, next);
		else if (swing(&queue->head, head, next))
			return;
	}
}

unsigned loop_queue_pair(struct runner *self)
{
	enqueue(self->shared, &self->shared->nodes[self->number][self->nodes_used++ % NODES_EACH]);
	delay(self);
	dequeue(self->shared);
	delay(self);
	return 2;
}

/* ---- Running one ---- */

static void run(struct team *team, void *arg)
{
	struct runner *self = arg;
	uint64_t start_ns = lfb_clock_ns();

	(void)team;
	sim_work(STAGGER_NS * rng_real(&self->random));
	for (;;) {
		unsigned operations = self->loop->turn(self);
		uint64_t now = lfb_clock_ns() - start_ns;

		if (now >= WARM_UP_NS + DURATION_NS)
			return;
		self->operations += now >= WARM_UP_NS ? operations : 0;
	}
}

static uint64_t count_operations(const struct sim_machine *machine, const struct loop *loop,
				 uint64_t seed)
{
	unsigned threads = loop->threads, nodes = (unsigned)machine->nodes;
	struct runner *runners = must_calloc(threads, sizeof(*runners));
	uint64_t operations = 0;

	sim_begin(machine, threads, seed);
	struct shared *shared = must(lfb_alloc(sizeof(*shared)));

	shared->head = shared->tail = &shared->first;
	for (unsigned i = 0; i < threads; i++) {
		unsigned place = i % nodes * (threads / nodes) + i / nodes;

		runners[i] = (struct runner){ shared, loop, i, place * loop->stripes / threads,
					      .random = { seed * SIM_MAX_CORES + i } };
	}
	team_join(team_start("loop", threads, run, runners, sizeof(*runners)));
	for (unsigned i = 0; i < threads; i++)
		operations += runners[i].operations;
	lfb_free(shared);
	sim_end();
	free(runners);
	return operations;
}

double loop_rate(const struct sim_machine *machine, const struct loop *loop)
{
	uint64_t operations = 0;

	for (uint64_t seed = 1; seed <= SEEDS; seed++)
		operations += count_operations(machine, loop, seed);
	return (double)operations * 1000 / (SEEDS * DURATION_NS);
}
