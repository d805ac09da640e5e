/*
 * race.c - One trial of one queue.
 *
 * Values only circulate, so one that is lost or doubled stays so. That lets the
 * audit wait until the end, and the loop share nothing but the queue.
 */
#include "freelist/race.h"

#include <err.h>
#include <stdlib.h>

#include "kit/team.h"

enum { WARM_UP_DIVISOR = 4 };

alignas(CACHE_LINE) _Atomic bool queue_time_is_up;

struct racer {
	alignas(CACHE_LINE) _Atomic uint64_t moved; /* Relaxed: only a count. */
	uint64_t false_empties;
	struct race *race;
};

struct race {
	const struct queue_kind *kind;
	void *queue;
	unsigned threads;
	struct racer racers[QUEUE_MAX_THREADS];
};

static void circulate(struct team *team, void *arg)
{
	struct racer *self = arg;
	const struct queue_kind *kind = self->race->kind;
	void *queue = self->race->queue;
	struct handful handful;

	team_meet(team);
	while (!load_relaxed(&queue_time_is_up)) {
		if (!kind->pop(queue, &handful)) {
			self->false_empties++;
			continue;
		}
		kind->push(queue, &handful);
		store_relaxed(&self->moved, load_relaxed(&self->moved) + handful.count);
	}
}

static uint64_t moved_so_far(const struct race *race)
{
	uint64_t moved = 0;

	for (unsigned i = 0; i < race->threads; i++)
		moved += load_relaxed(&race->racers[i].moved);
	return moved;
}

/* Among many busy threads a sleep ends late, so the clock says how long it took. */
static double measure(const struct race *race, uint64_t duration_ns)
{
	team_sleep(duration_ns / WARM_UP_DIVISOR);

	uint64_t start_ns = team_clock_ns(), before = moved_so_far(race);

	team_sleep(duration_ns);

	uint64_t moved = moved_so_far(race) - before;

	return (double)moved * 1e9 / (double)(team_clock_ns() - start_ns);
}

/* It gives up on a queue that repeats itself, which may have become a cycle. */
static void audit(const struct race *race, struct race_result *result)
{
	bool seen[QUEUE_VALUES] = { 0 };
	struct handful handful;

	result->lost = QUEUE_VALUES;
	while (result->doubled < QUEUE_VALUES && race->kind->pop(race->queue, &handful)) {
		for (uint32_t i = 0; i < handful.count; i++) {
			uint32_t value = handful.values[i];

			if (value >= QUEUE_VALUES || seen[value]) {
				result->doubled++;
			} else {
				seen[value] = true;
				result->lost--;
			}
		}
	}
}

static struct team *start(struct race *race)
{
	store_relaxed(&queue_time_is_up, false);
	for (unsigned i = 0; i < race->threads; i++)
		race->racers[i].race = race;

	struct team *team =
		team_start("racer", race->threads, circulate, race->racers, sizeof(struct racer));

	if (!team)
		err(EXIT_FAILURE, "cannot start %u threads", race->threads);
	team_meet(team);
	return team;
}

struct race_result race_run(const struct queue_kind *kind, unsigned threads, uint64_t duration_ns)
{
	struct race race = { .kind = kind, .queue = kind->open(), .threads = threads };
	struct team *team = start(&race);
	struct race_result result = { .ops_per_sec = measure(&race, duration_ns) };

	store_relaxed(&queue_time_is_up, true);
	team_join(team);
	for (unsigned i = 0; i < threads; i++)
		result.false_empties += race.racers[i].false_empties;
	audit(&race, &result);
	kind->close(race.queue);
	return result;
}
