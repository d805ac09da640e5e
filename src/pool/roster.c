/*
 * roster.c - The worker list, copied on every change.
 *
 * One edition holds both the live workers and the totals of the closed ones, so a
 * snapshot counts a closing worker exactly once. The old edition becomes the
 * spare, and is always large enough for the next removal, which thus cannot fail.
 */
#include "pool/roster.h"

#include <string.h>

#include "pool/worker.h"
#include "sys/memory.h"

struct lfb_edition {
	size_t count, capacity;
	lfb_worker **workers;
	lfb_stats closed[]; /* By partition. */
};

void lfb_roster_open(struct lfb_roster *roster)
{
	pthread_mutex_init(&roster->lock, NULL);
}

void lfb_roster_close(struct lfb_roster *roster)
{
	lfb_free(load_relaxed(&roster->current));
	lfb_free(roster->spare);
	pthread_mutex_destroy(&roster->lock);
}

static struct lfb_edition *new_edition(unsigned partitions, size_t capacity)
{
	struct lfb_edition *edition = lfb_alloc(sizeof(*edition) + partitions * sizeof(lfb_stats) +
						capacity * sizeof(lfb_worker *));

	if (edition) {
		edition->capacity = capacity;
		edition->workers = (lfb_worker **)(edition->closed + partitions);
	}
	return edition;
}

/* Makes the spare a copy of the current edition, leaving out @worker. */
static struct lfb_edition *draft_without(struct lfb_roster *roster, const lfb_worker *worker)
{
	const struct lfb_edition *current = load_relaxed(&roster->current);
	struct lfb_edition *draft = roster->spare;

	memcpy(draft->closed, current->closed, worker->pool->partition_count * sizeof(lfb_stats));
	draft->count = 0;
	for (size_t i = 0; i < current->count; i++)
		if (current->workers[i] != worker)
			draft->workers[draft->count++] = current->workers[i];
	return draft;
}

static void publish(struct lfb_roster *roster, struct lfb_edition *draft)
{
	/* Pairs with lfb_roster_sum() and lfb_roster_yields_on(). */
	roster->spare = atomic_exchange(&roster->current, draft);
	lfb_rcu_synchronize(&roster->rcu);
}

static int make_room(struct lfb_roster *roster, unsigned partitions)
{
	if (!load_relaxed(&roster->current))
		store_relaxed(&roster->current,
			      new_edition(partitions, 0)); /* The pool is not yet shared. */
	const struct lfb_edition *current = load_relaxed(&roster->current);
	if (!current)
		return -ENOMEM;
	if (roster->spare && roster->spare->capacity > current->count)
		return 0;

	struct lfb_edition *larger = new_edition(partitions, 2 * current->count + 1);
	if (!larger)
		return -ENOMEM;
	lfb_free(roster->spare);
	roster->spare = larger;
	return 0;
}

int lfb_roster_add(struct lfb_roster *roster, lfb_worker *worker)
{
	pthread_mutex_lock(&roster->lock);
	int error = make_room(roster, worker->pool->partition_count);
	if (!error) {
		struct lfb_edition *draft = draft_without(roster, worker);

		add_relaxed(&roster->callers, !worker->background);
		worker->serial = roster->next_serial++;
		draft->workers[draft->count++] = worker;
		publish(roster, draft);
	}
	pthread_mutex_unlock(&roster->lock);
	return error;
}

static void add_counters(lfb_stats *stats, const struct lfb_counters *counters)
{
#define X(name) stats->name += load_relaxed(&counters->name);
	LFB_COUNTERS(X)
#undef X
}

void lfb_roster_remove(struct lfb_roster *roster, lfb_worker *worker)
{
	pthread_mutex_lock(&roster->lock);
	struct lfb_edition *draft = draft_without(roster, worker);
	for (unsigned i = 0; i < worker->pool->partition_count; i++)
		add_counters(&draft->closed[i], &worker->shares[i].counters);
	atomic_fetch_sub_explicit(&roster->callers, !worker->background, memory_order_relaxed);
	publish(roster, draft);
	pthread_mutex_unlock(&roster->lock);
}

void lfb_roster_sum(struct lfb_roster *roster, unsigned partition, lfb_stats *stats)
{
	uint32_t side = lfb_rcu_enter(&roster->rcu);
	const struct lfb_edition *edition = load_acquire(&roster->current);
#define X(name) stats->name += edition->closed[partition].name;
	LFB_COUNTERS(X)
#undef X
	for (size_t i = 0; i < edition->count; i++)
		add_counters(stats, &edition->workers[i]->shares[partition].counters);
	lfb_rcu_leave(&roster->rcu, side);
}

bool lfb_roster_yields_on(struct lfb_roster *roster, uint64_t file_id)
{
	bool found = false;

	uint32_t side = lfb_rcu_enter(&roster->rcu);
	const struct lfb_edition *edition =
		load_acquire(&roster->current); /* Pairs with publish(). */
	/* Acquire pairs with the release that ends lfb_pin_wanted(). */
	for (size_t i = 0; i < edition->count && !found; i++)
		found = load_acquire(&edition->workers[i]->yielding_on) == file_id;
	lfb_rcu_leave(&roster->rcu, side);
	return found;
}

lfb_worker *lfb_roster_any(const struct lfb_roster *roster)
{
	const struct lfb_edition *edition = load_relaxed(&roster->current);

	return edition && edition->count ? edition->workers[0] : NULL;
}

size_t lfb_roster_pins(struct lfb_roster *roster)
{
	pthread_mutex_lock(&roster->lock);
	const struct lfb_edition *edition = load_relaxed(&roster->current);
	size_t pins = 0;

	for (size_t i = 0; i < edition->count; i++)
		if (!edition->workers[i]->background)
			pins += lfb_worker_pins(edition->workers[i]);
	pthread_mutex_unlock(&roster->lock);
	return pins;
}

void lfb_roster_tell(struct lfb_roster *roster, const char *error)
{
	pthread_mutex_lock(&roster->lock);
	const struct lfb_edition *edition = load_relaxed(&roster->current);

	for (size_t i = 0; i < edition->count; i++)
		if (!edition->workers[i]->background)
			memmove(edition->workers[i]->error, error, strlen(error) + 1);
	pthread_mutex_unlock(&roster->lock);
}
