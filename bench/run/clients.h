/*
 * clients.h - The threads of a run, and the phases that they work through together.
 *
 * A phase starts at a barrier and ends when its last operation has returned.
 * Its time spans every operation that it counts, however the threads were scheduled.
 */
#ifndef BENCH_RUN_CLIENTS_H
#define BENCH_RUN_CLIENTS_H

#include "engines/engine.h"
#include "kit/latency.h"
#include "run/series.h"

struct phase {
	const struct keys *keys;
	uint64_t position; /* Where in the keys to start; afterwards, where it stopped. */
	/* It ends at the first of these limits; 0 is no limit. */
	uint64_t duration_ns, requests;
	uint64_t rate;	  /* If not 0, operations fall due at this rate, and are not sampled. */
	uint64_t lead_ns; /* From the barrier until the first is due, for the threads to wake. */
	struct series *series; /* If not NULL, it gains a sample at the config's interval. */
};

struct phase_result {
	struct tally tally;
	uint64_t elapsed_ns;
	/* Of these threads, and of all other threads but the caller's. */
	uint64_t client_cpu_ns, background_cpu_ns;
	struct latencies latencies;
	/* With a rate: times from an operation's real start, and those due that never had one. */
	struct latencies service_times;
	uint64_t backlog;
	/* The operations of single threads: the fewest, the most, and the sum of their squares. */
	uint64_t least_requests, most_requests;
	double squared_requests;
};

/* Starts the threads, each attached to @cache. If some cannot start, calls fail(). */
struct clients *clients_start(const struct config *config, void *cache);

void clients_work(struct clients *clients, struct phase *phase, struct phase_result *result);

void clients_stop(struct clients *clients);

#endif
