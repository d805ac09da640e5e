/*
 * clients.c - The threads of a run, and the phases that they work through together.
 *
 * Threads claim long stretches of the keys from one cursor, so none follows in
 * another's wake. They watch the deadline themselves: among 128 busy threads a
 * timekeeper would wake late. The team's meetings order everything but the atomics,
 * which are relaxed: each is a count that publishes nothing else.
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
#include "run/pacer.h"

enum {
	MAX_CLAIM_KEYS = 1 << 16,
	CLAIMS_PER_THREAD = 4,
	/* Timing one operation costs about 60 ns, so do it once in this long or more. */
	SAMPLE_GAP_NS = 10000,
	CALIBRATION_SAMPLES = 255,
	/* The sampler looks this often for the end of a phase. */
	MAX_NAP_NS = 10000000,
};

struct member {
	_Alignas(128) struct client client;
	struct clients *clients;
	size_t batch_size;
	uint64_t timing_cost_ns, last_sample_ns, finish_ns;
	_Atomic uint64_t shown_requests, shown_misses; /* Its tally, for the sampler. */
	struct pacer pacer;
	uint64_t backlog;
	struct latencies latencies, service_times;
};

struct clients {
	const struct engine *engine;
	struct member *members;
	unsigned size;
	struct team *team;

	/* The phase in hand; without keys, the threads end. */
	const struct keys *keys;
	uint64_t claim_keys, end_position, deadline_ns;
	struct schedule schedule; /* Its rate is 0 in a closed loop. */
	_Atomic uint64_t cursor;
	_Atomic unsigned working;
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

static void count_requests(struct member *self, uint64_t count)
{
	struct tally *tally = &self->client.tally;

	tally->requests += count;
	atomic_store_explicit(&self->shown_requests, tally->requests, memory_order_relaxed);
	atomic_store_explicit(&self->shown_misses, tally->misses, memory_order_relaxed);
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
	count_requests(self, batch.count);
	return timed.finish_ns;
}

/* Sizes stay odd, so that samples do not fall in step with a workload's or a pool's rhythm. */
static size_t next_batch_size(size_t size, uint64_t last_gap_ns)
{
	if (last_gap_ns < SAMPLE_GAP_NS)
		return MIN(size + size / 4 + 2, MAX_CLAIM_KEYS) | 1;
	return last_gap_ns > 2 * SAMPLE_GAP_NS ? size / 2 | 1 : size;
}

/* Each operation follows the last at once. False once the phase is over. */
static bool perform_closed(struct member *self, struct batch rest)
{
	const struct clients *clients = self->clients;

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

/* Each operation waits until it is due, and its latency counts from then. */
static bool perform_open(struct member *self, struct batch batch)
{
	const struct clients *clients = self->clients;
	uint64_t now = team_clock_ns();

	for (size_t at = batch.first; at < batch.first + batch.count; at++) {
		uint64_t due = pacer_take(&self->pacer), start = pacer_wait(&self->pacer, now, due);

		if (stop_requested())
			return false;
		clients->engine->perform(&self->client, (struct batch){ batch.keys, at, 1 });
		now = team_clock_ns();
		latencies_add(&self->latencies, now - due, 1);
		latencies_add(&self->service_times, now - start, 1);
		count_requests(self, 1);
		if (now >= clients->deadline_ns)
			return false;
	}
	return true;
}

static bool perform_stretch(struct member *self, struct batch batch)
{
	const struct clients *clients = self->clients;

	if (clients->engine->foresee)
		clients->engine->foresee(&self->client, batch);
	return clients->schedule.rate ? perform_open(self, batch) : perform_closed(self, batch);
}

/* False once the phase is over. */
static bool perform_claim(struct member *self)
{
	struct clients *clients = self->clients;
	const struct keys *keys = clients->keys;
	uint64_t wanted = clients->schedule.rate
				  ? MIN(clients->claim_keys, pacer_remaining(&self->pacer))
				  : clients->claim_keys;
	uint64_t position =
		atomic_fetch_add_explicit(&clients->cursor, wanted, memory_order_relaxed);

	if (wanted == 0 || position >= clients->end_position)
		return false;

	size_t first = position % keys->count,
	       count = MIN(wanted, clients->end_position - position);
	size_t before_end = MIN(count, keys->count - first);

	return perform_stretch(self, (struct batch){ keys, first, before_end }) &&
	       perform_stretch(self, (struct batch){ keys, 0, count - before_end });
}

static void work_phase(struct member *self)
{
	struct clients *clients = self->clients;
	const struct engine *engine = clients->engine;

	self->batch_size = 1;
	if (clients->schedule.rate)
		pacer_begin(&self->pacer, &clients->schedule, (unsigned)(self - clients->members));
	while (perform_claim(self))
		;
	self->finish_ns = team_clock_ns();
	if (clients->schedule.rate) {
		self->backlog = pacer_give_up(&self->pacer, self->finish_ns, &self->latencies);
		self->finish_ns = MAX(self->finish_ns, clients->schedule.end_ns);
	}
	atomic_fetch_sub_explicit(&clients->working, 1, memory_order_relaxed);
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
	latencies_merge(&result->service_times, &member->service_times);
	result->backlog += member->backlog;
	result->least_requests = MIN(result->least_requests, own->requests);
	result->most_requests = MAX(result->most_requests, own->requests);
	result->squared_requests += (double)own->requests * (double)own->requests;
	member->client.tally = (struct tally){ 0 };
	member->latencies = member->service_times = (struct latencies){ 0 };
	member->shown_requests = member->shown_misses = member->backlog = 0;
}

static void assign(struct clients *clients, const struct phase *phase)
{
	uint64_t lap =
		phase->requests ? MIN(phase->requests, phase->keys->count) : phase->keys->count;

	clients->keys = phase->keys;
	clients->claim_keys = MIN(howmany(lap, CLAIMS_PER_THREAD * clients->size), MAX_CLAIM_KEYS);
	clients->cursor = phase->position;
	clients->end_position = phase->requests ? phase->position + phase->requests : UINT64_MAX;
	clients->working = clients->size;
}

/* Returns the time at which the phase starts. */
static uint64_t set_times(struct clients *clients, const struct phase *phase)
{
	uint64_t start_ns = team_clock_ns() + (phase->rate ? phase->lead_ns : 0);

	clients->deadline_ns = phase->duration_ns ? start_ns + phase->duration_ns : UINT64_MAX;
	clients->schedule = phase->rate ? schedule_of(start_ns, phase->rate, clients->size,
						      phase->duration_ns, phase->requests)
					: (struct schedule){ 0 };
	return start_ns;
}

static void take_sample(const struct clients *clients, uint64_t time_ns, struct series *series)
{
	struct sample sample = { .time_ns = time_ns };

	for (const struct member *at = clients->members; at < clients->members + clients->size;
	     at++) {
		sample.tally.requests +=
			atomic_load_explicit(&at->shown_requests, memory_order_relaxed);
		sample.tally.misses +=
			atomic_load_explicit(&at->shown_misses, memory_order_relaxed);
	}
	if (clients->engine->peek)
		clients->engine->peek(clients->members->client.cache, &sample.tally, &sample.stats);
	series_add(series, &sample);
}

/* An open loop lasts to the end of its schedule, even if its last operation came long before. */
static bool goes_on(const struct clients *clients, uint64_t now_ns)
{
	return !stop_requested() && (now_ns < clients->schedule.end_ns ||
				     atomic_load_explicit(&clients->working, memory_order_relaxed));
}

/* The leader samples. If it wakes late, it skips the times that have passed. */
static void sample_phase(const struct clients *clients, uint64_t start_ns, struct series *series)
{
	uint64_t interval_ns = clients->members->client.config->series_ns;
	uint64_t due_ns = start_ns + interval_ns, now_ns = team_clock_ns();

	while (goes_on(clients, now_ns) && due_ns < clients->deadline_ns &&
	       series->count + 1 < SERIES_MAX_SAMPLES) {
		if (now_ns < due_ns) {
			team_sleep(MIN(due_ns - now_ns, MAX_NAP_NS));
		} else {
			take_sample(clients, now_ns - start_ns, series);
			due_ns = now_ns + interval_ns - (now_ns - start_ns) % interval_ns;
		}
		now_ns = team_clock_ns();
	}
}

static void await_schedule_end(const struct clients *clients)
{
	for (uint64_t now_ns;
	     !stop_requested() && (now_ns = team_clock_ns()) < clients->schedule.end_ns;)
		team_sleep(MIN(clients->schedule.end_ns - now_ns, MAX_NAP_NS));
}

void clients_work(struct clients *clients, struct phase *phase, struct phase_result *result)
{
	*result = (struct phase_result){ 0 };
	if (stop_requested())
		return;
	assign(clients, phase);

	struct team_cpu before = team_cpu(clients->team);
	uint64_t start_ns = set_times(clients, phase);

	team_meet(clients->team); /* Start. */
	if (phase->series)
		sample_phase(clients, start_ns, phase->series);
	team_meet(clients->team); /* Idle. */
	if (phase->rate)
		await_schedule_end(clients);

	struct team_cpu after = team_cpu(clients->team);

	result->least_requests = UINT64_MAX;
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
