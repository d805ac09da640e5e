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

struct phase {
	const struct keys *keys;
	uint64_t position; /* Where in the keys to start; afterwards, where it stopped. */
	/* It ends at the first of these limits; 0 is no limit. */
	uint64_t duration_ns, requests;
};

struct phase_result {
	struct tally tally;
	uint64_t elapsed_ns;
	/* Of these threads, and of all other threads but the caller's. */
	uint64_t client_cpu_ns, background_cpu_ns;
	struct latencies latencies;
};

/* Starts the threads, each attached to @cache. If some cannot start, calls fail(). */
struct clients *clients_start(const struct config *config, void *cache);

void clients_work(struct clients *clients, struct phase *phase, struct phase_result *result);

void clients_stop(struct clients *clients);

#endif
