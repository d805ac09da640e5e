/*
 * clients.c - The threads of a run, and the phases that they work through together.
 *
 * Threads claim long stretches of the keys from one cursor, so none follows in
 * another's wake. They watch the deadline themselves: among 128 busy threads a
 * timekeeper would wake late. The team's meetings order everything but the cursor.
 */
#include "run/clients.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "kit/memory.h"
#include "kit/stop.h"
#include "kit/team.h"

enum {
	MAX_CLAIM_KEYS = 1 << 16,
	CLAIMS_PER_THREAD = 4,
	/* Timing one operation costs about 60 ns, so do it once in this long or more. */
	SAMPLE_GAP_NS = 10000,
	CALIBRATION_SAMPLES = 255,
};

struct member {
	_Alignas(128) struct client client;
	struct clients *clients;
	size_t batch_size;
	uint64_t timing_cost_ns, last_sample_ns, finish_ns;
	struct latencies latencies;
};

struct clients {
	const struct engine *engine;
	struct member *members;
	unsigned size;
	struct team *team;

	/* The phase in hand; without keys, the threads end. */
	const struct keys *keys;
	uint64_t claim_keys, end_position, deadline_ns;
	_Atomic uint64_t cursor;
};

struct interval {
	uint64_t start_ns, finish_ns;
};

__attribute__((noinline)) static struct interval
perform_timed(struct member *self, const struct keys *keys, size_t first, size_t count)
{
	uint64_t start_ns = team_clock_ns();

	self->clients->engine->perform(&self->client, (struct batch){ keys, first, count });
	return (struct interval){ start_ns, team_clock_ns() };
}

/* What timing adds to a sample: the median time of an empty batch. */
static uint64_t timing_cost(struct member *self)
{
	uint32_t key = 0;
	const struct keys keys = { .at = &key, .count = 1 };
	struct latencies costs = { 0 };

	for (int i = 0; i < CALIBRATION_SAMPLES; i++) {
		struct interval timed = perform_timed(self, &keys, 0, 0);

		latencies_add(&costs, timed.finish_ns - timed.start_ns, 1);
	}
	return latencies_quantile(&costs, 0.5);
}

/*
 * Times one operation, which stands for the untimed ones that follow it.
 * Returns the clock as it read before those.
 */
static uint64_t perform_sampled(struct member *self, struct batch batch)
{
	struct interval timed = perform_timed(self, batch.keys, batch.first, 1);
	uint64_t ns = MAX(timed.finish_ns - timed.start_ns, self->timing_cost_ns + 1);

	if (batch.count > 1 && !stop_requested())
		self->clients->engine->perform(
			&self->client,
			(struct batch){ batch.keys, batch.first + 1, batch.count - 1 });
	latencies_add(&self->latencies, ns - self->timing_cost_ns, batch.count);
	self->client.tally.requests += batch.count;
	return timed.finish_ns;
}

/* Sizes stay odd, so that samples do not fall in step with a workload's or a pool's rhythm. */
static size_t next_batch_size(size_t size, uint64_t last_gap_ns)
{
	if (last_gap_ns < SAMPLE_GAP_NS)
		return MIN(size + size / 4 + 2, MAX_CLAIM_KEYS) | 1;
	return last_gap_ns > 2 * SAMPLE_GAP_NS ? size / 2 | 1 : size;
}

/* False once the phase is over. */
static bool perform_stretch(struct member *self, struct batch rest)
{
	const struct clients *clients = self->clients;

	if (clients->engine->foresee)
		clients->engine->foresee(&self->client, rest);
	while (rest.count > 0 && !stop_requested()) {
		struct batch batch = { rest.keys, rest.first, MIN(rest.count, self->batch_size) };
		uint64_t now = perform_sampled(self, batch);

		if (now >= clients->deadline_ns)
			return false;
		self->batch_size = next_batch_size(self->batch_size, now - self->last_sample_ns);
		self->last_sample_ns = now;
		rest.first += batch.count;
		rest.count -= batch.count;
	}
	return rest.count == 0;
}

/* False once the phase is over. */
static bool perform_claim(struct member *self)
{
	struct clients *clients = self->clients;
	const struct keys *keys = clients->keys;
	uint64_t position = atomic_fetch_add_explicit(&clients->cursor, clients->claim_keys,
						      memory_order_relaxed);

	if (position >= clients->end_position)
		return false;

	size_t first = position % keys->count,
	       count = MIN(clients->claim_keys, clients->end_position - position);
	size_t before_end = MIN(count, keys->count - first);

	return perform_stretch(self, (struct batch){ keys, first, before_end }) &&
	       perform_stretch(self, (struct batch){ keys, 0, count - before_end });
}

static void work_phase(struct member *self)
{
	const struct engine *engine = self->clients->engine;

	self->batch_size = 1;
	while (perform_claim(self))
		;
	self->finish_ns = team_clock_ns();
	if (engine->foresee)
		engine->foresee(&self->client, (struct batch){ 0 });
}

static void serve(struct team *team, void *arg)
{
	struct member *self = arg;
	const struct engine *engine = self->clients->engine;

	if (engine->attach)
		engine->attach(&self->client);
	self->timing_cost_ns = timing_cost(self);
	for (;;) {
		team_meet(team); /* Idle. */
		team_meet(team); /* Start. */
		if (!self->clients->keys)
			break;
		work_phase(self);
	}
	if (engine->detach)
		engine->detach(&self->client);
}

struct clients *clients_start(const struct config *config, void *cache)
{
	struct clients *clients = must_calloc(1, sizeof(*clients));

	clients->engine = config->engine;
	clients->size = config->threads;
	clients->members =
		must(aligned_alloc(_Alignof(struct member), clients->size * sizeof(struct member)));
	for (unsigned i = 0; i < clients->size; i++)
		clients->members[i] =
			(struct member){ { config, .cache = cache }, .clients = clients };
	clients->team =
		team_start("worker", clients->size, serve, clients->members, sizeof(struct member));
	if (clients->team)
		team_meet(clients->team); /* Idle. */
	else
		fail("cannot start %u threads: %s", clients->size, strerror(errno));
	return clients;
}

/* Moves a member's counts into the result. */
static void collect(struct member *member, uint64_t start_ns, struct phase_result *result)
{
	const struct tally *own = &member->client.tally;

	result->tally.requests += own->requests;
	result->tally.updates += own->updates;
	result->tally.misses += own->misses;
	result->tally.hot_requests += own->hot_requests;
	result->tally.hot_misses += own->hot_misses;
	result->elapsed_ns = MAX(result->elapsed_ns, member->finish_ns - start_ns);
	latencies_merge(&result->latencies, &member->latencies);
	member->client.tally = (struct tally){ 0 };
	member->latencies = (struct latencies){ 0 };
}

static void assign(struct clients *clients, const struct phase *phase)
{
	uint64_t lap =
		phase->requests ? MIN(phase->requests, phase->keys->count) : phase->keys->count;

	clients->keys = phase->keys;
	clients->claim_keys = MIN(howmany(lap, CLAIMS_PER_THREAD * clients->size), MAX_CLAIM_KEYS);
	clients->cursor = phase->position;
	clients->end_position = phase->requests ? phase->position + phase->requests : UINT64_MAX;
}

void clients_work(struct clients *clients, struct phase *phase, struct phase_result *result)
{
	*result = (struct phase_result){ 0 };
	if (stop_requested())
		return;
	assign(clients, phase);

	struct team_cpu before = team_cpu(clients->team);
	uint64_t start_ns = team_clock_ns();

	clients->deadline_ns = phase->duration_ns ? start_ns + phase->duration_ns : UINT64_MAX;
	team_meet(clients->team); /* Start. */
	team_meet(clients->team); /* Idle. */

	struct team_cpu after = team_cpu(clients->team);

	for (unsigned i = 0; i < clients->size; i++)
		collect(&clients->members[i], start_ns, result);
	result->client_cpu_ns = (uint64_t)(after.members_ns - before.members_ns);
	result->background_cpu_ns = (uint64_t)MAX(after.others_ns - before.others_ns, 0);
	phase->position = MIN(clients->cursor, clients->end_position);
}

void clients_stop(struct clients *clients)
{
	clients->keys = NULL;
	if (clients->team) {
		team_meet(clients->team); /* Start. */
		team_join(clients->team);
	}
	free(clients->members);
	free(clients);
}
