/*
 * memory.c - An operational model of C11 atomics, after Vyukov's Relacy, and Lidbury and
 * Donaldson, "Dynamic Race Detection for C++11", POPL 2017.
 *
 * Each word keeps its stores, in the order in which they ran. A load reads any of them, back to
 * the newest that its thread knows of. A thread knows of a store if writing it or reading it
 * happens before the load, or if the total order of seq_cst operations says so. That order is
 * the one in which they ran, with the rules of C++20. Release sequences are C++20's too.
 */
#include "weak/memory.h"

#include <string.h>

#include "weak/threads.h"

enum { TABLE_BITS = 15, MAX_WORDS = 1 << (TABLE_BITS - 1), MAX_STORES = 1 << 16 };

/* A clock has a lane for each thread, and one for seq_cst accesses. */
enum { TOTAL_LANE = MAX_THREADS, LANES };

#define NEVER INT32_MAX

struct clock {
	int32_t at[LANES];
};

struct view {
	struct clock before; /* What happens before. */
	struct clock known;  /* That, and what seq_cst fences have shown. */
};

struct store {
	struct store *previous;
	uint64_t value;	      /* Filled in when it ceases to be the latest. */
	struct clock touched; /* When each lane first wrote or read it. */
	struct view released; /* What an acquire of it learns. */
	struct clock writer;  /* What happens before it. */
	bool total;
};

struct history {
	const void *address;
	uint64_t run;
	struct store *latest;
	uint64_t slow_to;	    /* A bit for each thread that its news is slow to reach. */
	struct clock read, written; /* The last plain accesses. */
};

static struct mind {
	struct view now;
	struct view at_fence; /* At its last release fence. */
	struct view pending;  /* What its next acquire fence will learn. */
	int32_t stored_at, acquire_fence_at;
	struct load {
		const void *address;
		int32_t at;
		unsigned order;
	} loads[8]; /* Its last few of the size of a futex. */
	unsigned load_count;
} minds[MAX_THREADS];

static struct history table[1 << TABLE_BITS];
static struct store stores[MAX_STORES];
static size_t word_count, store_count;
static struct clock fenced; /* What happens before any seq_cst fence so far. */
static int32_t now;
static uint64_t run;
static bool may_be_stale, has_been_stale;

/* ---- Words and clocks ---- */

/* Little-endian, as the library's targets are. */
uint64_t word_get(struct word word)
{
	uint64_t value = 0;

	if (word.size == sizeof(value))
		memcpy(&value, word.address, sizeof(value));
	else
		memcpy(&value, word.address, word.size);
	return value;
}

void word_set(struct word word, uint64_t value)
{
	memcpy(word.address, &value, word.size);
}

static void join_clock(struct clock *restrict into, const struct clock *restrict from)
{
	for (unsigned lane = 0; lane < LANES; lane++)
		into->at[lane] = into->at[lane] > from->at[lane] ? into->at[lane] : from->at[lane];
}

static void join(struct view *into, const struct view *from)
{
	join_clock(&into->before, &from->before);
	join_clock(&into->known, &from->known);
}

static bool any_by(const struct clock *events, const struct clock *clock)
{
	int found = 0;

	for (unsigned lane = 0; lane < LANES; lane++)
		found |= events->at[lane] <= clock->at[lane];
	return found;
}

static bool all_by(const struct clock *events, const struct clock *clock)
{
	int late = 0;

	for (unsigned lane = 0; lane < LANES; lane++)
		late |= events->at[lane] > clock->at[lane];
	return !late;
}

static struct mind *tick(void)
{
	struct mind *self = &minds[running->number];

	self->now.before.at[running->number] = self->now.known.at[running->number] = ++now;
	return self;
}

void memory_reset(void)
{
	run++;
	word_count = store_count = 0;
	now = 0;
	fenced = (struct clock){ 0 };
	minds[0] = (struct mind){ 0 };
	may_be_stale = !rng_one_in(&chance, 8);
	has_been_stale = false;
}

void memory_fork(unsigned thread)
{
	minds[thread] = (struct mind){ .now = tick()->now };
}

void memory_join(unsigned thread)
{
	join(&tick()->now, &minds[thread].now);
}

/* ---- Histories ---- */

static struct store *new_store(struct store *previous)
{
	if (store_count == MAX_STORES)
		run_fails("livelock: no end after %d stores", MAX_STORES);
	struct store *store = &stores[store_count++];

	*store = (struct store){ .previous = previous };
	for (unsigned lane = 0; lane < LANES; lane++)
		store->touched.at[lane] = NEVER;
	return store;
}

static struct history *history_of(struct word word)
{
	size_t at = (uintptr_t)word.address * GOLDEN_RATIO >> (64 - TABLE_BITS);

	for (; table[at].run == run; at = (at + 1) % (1 << TABLE_BITS))
		if (table[at].address == word.address)
			return &table[at];
	if (++word_count > MAX_WORDS)
		run_fails("a run can touch at most %d words", MAX_WORDS);
	table[at] = (struct history){ .address = word.address,
				      .run = run,
				      .slow_to = rng_next(&chance) };
	return &table[at];
}

static struct store *latest_of(struct word word)
{
	struct history *history = history_of(word);

	return history->latest ? history->latest : (history->latest = new_store(NULL));
}

static void touch(struct store *store, unsigned order)
{
	if (store->touched.at[running->number] == NEVER)
		store->touched.at[running->number] = now;
	if ((order & TOTAL) && store->touched.at[TOTAL_LANE] == NEVER)
		store->touched.at[TOTAL_LANE] = now;
}

static struct store *choose(const struct mind *self, struct word word, unsigned order)
{
	const struct history *history = history_of(word);
	struct clock known = self->now.known;
	struct store *latest = history->latest, *oldest = latest;
	uint64_t stale = 0;

	if (order & TOTAL) {
		join_clock(&known, &fenced);
		known.at[TOTAL_LANE] = now;
	}
	for (; oldest->previous && !any_by(&oldest->touched, &known); stale++)
		oldest = oldest->previous;
	if (!stale || !may_be_stale)
		return latest;
	/* A fault often needs one word to stay stale, even for a whole spin, and another not. */
	if (!rng_one_in(&chance, running->spinning ? 256 : 6))
		return history->slow_to >> running->number & 1 ? oldest : latest;
	for (stale = rng_below(&chance, stale + 1); stale; stale--)
		latest = latest->previous;
	return latest;
}

static void read_from(struct mind *self, struct store *store, unsigned order)
{
	touch(store, order);
	join(order & ACQUIRE ? &self->now : &self->pending, &store->released);
}

static struct store *append(struct mind *self, struct word word, unsigned order)
{
	struct store *previous = latest_of(word), *store = new_store(previous);

	previous->value = word_get(word);
	store->released = order & RELEASE ? self->now : self->at_fence;
	store->writer = self->now.before;
	store->total = order & TOTAL;
	touch(store, order);
	return history_of(word)->latest = store;
}

/* ---- Atomic operations ---- */

uint64_t memory_load(struct word word, unsigned order)
{
	struct mind *self = tick();
	struct store *latest = latest_of(word), *store = choose(self, word, order);

	read_from(self, store, order);
	has_been_stale |= store != latest;
	if (word.size == sizeof(uint32_t))
		self->loads[self->load_count++ % 8] = (struct load){ word.address, now, order };
	return store == latest ? word_get(word) : store->value;
}

void memory_store(struct word word, uint64_t value, unsigned order)
{
	struct mind *self = tick();

	append(self, word, order);
	self->stored_at = now;
	word_set(word, value);
}

void memory_update(struct word word, uint64_t value, unsigned order)
{
	struct store *previous = latest_of(word);

	read_from(tick(), previous, order);
	memory_store(word, value, order);
	join(&latest_of(word)->released, &previous->released); /* A release sequence. */
}

uint64_t memory_cas(struct word word, uint64_t expected, uint64_t value, unsigned order,
		    unsigned if_unequal)
{
	struct mind *self = tick();
	struct store *latest = latest_of(word), *store = choose(self, word, if_unequal);

	if (store == latest || store->value == expected) {
		store = latest;
		store->value = word_get(word);
	}
	has_been_stale |= store != latest;
	if (store->value == expected)
		memory_update(word, value, order);
	else
		read_from(self, store, if_unequal);
	return store->value;
}

void memory_fence(unsigned order)
{
	struct mind *self = tick();

	if (order & ACQUIRE) {
		join(&self->now, &self->pending);
		self->acquire_fence_at = now;
	}
	if (order & TOTAL) {
		join_clock(&fenced, &self->now.before);
		fenced.at[TOTAL_LANE] = now;
		join_clock(&self->now.known, &fenced);
	}
	if (order & RELEASE)
		self->at_fence = self->now;
}

bool memory_has_been_stale(void)
{
	return has_been_stale;
}

/*
 * Load buffering: a store of this thread overtook the load, and another thread answered it. That
 * is allowed if nothing orders the load before the answer, or the answer before the load.
 */
bool memory_load_may_be_late(struct word word)
{
	const struct mind *self = &minds[running->number];
	const struct store *latest = latest_of(word);
	struct load load = { 0 };

	for (unsigned i = 0; i < 8; i++)
		if (self->loads[i].address == word.address && self->loads[i].at > load.at)
			load = self->loads[i];
	if (!may_be_stale || !load.address || self->stored_at < load.at)
		return false;

	bool acquires = (load.order & ACQUIRE) || self->acquire_fence_at > load.at;
	bool releases = !all_by(&latest->released.before, &self->now.before);
	return latest->writer.at[running->number] < load.at && !(acquires && releases) &&
	       !((load.order & TOTAL) && latest->total);
}

/* ---- Plain accesses ---- */

void memory_read(struct word word)
{
	struct history *history = history_of(word);
	const struct clock *before = &tick()->now.before;
	const struct store *latest = history->latest; /* It may be atomic. */

	if (!all_by(&history->written, before) ||
	    (latest && latest->previous && !all_by(&latest->writer, before)))
		run_fails("data race: a read is not ordered after a write");
	history->read.at[running->number] = now;
}

/* To a view's loads, which race with it by design, it is a relaxed store. */
void memory_write(struct word word)
{
	struct history *history = history_of(word);
	struct mind *self = tick();

	if (!all_by(&history->written, &self->now.before))
		run_fails("data race: a write is not ordered after another");
	if (!all_by(&history->read, &self->now.before))
		run_fails("data race: a write is not ordered after a read");
	history->written.at[running->number] = now;
	append(self, word, RELAXED);
}
