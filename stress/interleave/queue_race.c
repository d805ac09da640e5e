/*
 * queue_race.c - Threads that push and pop numbered values.
 *
 * The pool treats entries as hints, and would shrug off a queue that lost or jammed them.
 */
#include "interleave/queue_race.h"

#include "interleave/ageing.h"
#include "interleave/scheduler.h"
#include "support/require.h"

#define RACERS 3
#define TURNS 12
#define LONGEST_BATCH 3
#define MOST_VALUES (TURNS * LONGEST_BATCH)

struct race {
	struct lfb_queue queue;
	uint32_t pushed[RACERS];
	unsigned times_popped[RACERS][MOST_VALUES];
};

/* A value is its pusher's number times MOST_VALUES, plus its place among that one's values. */
struct racer {
	struct race *race;
	uint32_t number;
	struct rng rng;
	uint32_t least_next[RACERS];
};

static struct lfb_counters counts;

static void push_some(struct racer *self, uint32_t count)
{
	uint32_t *pushed = &self->race->pushed[self->number], values[LONGEST_BATCH];

	for (uint32_t i = 0; i < count; i++)
		values[i] = self->number * MOST_VALUES + *pushed + i;
	*pushed += lfb_queue_push(&self->race->queue, values, count, &counts);
}

static uint32_t pop_some(struct racer *self, uint32_t count)
{
	uint32_t values[LONGEST_BATCH];

	count = lfb_queue_pop(&self->race->queue, values, count, &counts);
	for (uint32_t i = 0; i < count; i++) {
		uint32_t pusher = values[i] / MOST_VALUES, place = values[i] % MOST_VALUES;

		REQUIRE(pusher < RACERS && place >= self->least_next[pusher]);
		self->least_next[pusher] = place + 1;
		self->race->times_popped[pusher][place]++;
	}
	return count;
}

static void *run_racer(void *arg)
{
	struct racer *self = arg;

	for (int turn = 0; turn < TURNS; turn++) {
		uint32_t count = 1 + (uint32_t)rng_below(&self->rng, LONGEST_BATCH);

		if (rng_one_in(&self->rng, 2))
			push_some(self, count);
		else
			pop_some(self, count);
	}
	return NULL;
}

static void audit(struct race *race)
{
	struct racer last = { .race = race };
	uint32_t depth = lfb_queue_depth(&race->queue), room = 0;

	while (pop_some(&last, 1))
		depth--;
	REQUIRE(depth == 0);
	for (size_t pusher = 0; pusher < RACERS; pusher++)
		for (uint32_t place = 0; place < MOST_VALUES; place++)
			REQUIRE(race->times_popped[pusher][place] ==
				(place < race->pushed[pusher]));
	while (lfb_queue_push(&race->queue, &room, 1, &counts))
		room++;
	REQUIRE(room == 1U << race->queue.order);
}

void queue_race(struct rng *rng)
{
	struct race race = { 0 };
	struct racer racers[RACERS];
	pthread_t threads[RACERS];

	REQUIRE(lfb_queue_open(&race.queue, 1U << rng_below(rng, 4)) == 0);
	if (rng_one_in(rng, 2))
		age_queue(&race.queue, rng);
	for (uint32_t i = 0; i < RACERS; i++) {
		racers[i] = (struct racer){ .race = &race, .number = i, .rng = { rng_next(rng) } };
		threads[i] = scheduler_spawn("racer", run_racer, &racers[i]);
	}
	for (size_t i = 0; i < RACERS; i++)
		pthread_join(threads[i], NULL);
	audit(&race);
	lfb_queue_close(&race.queue);
}
