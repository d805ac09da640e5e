/* race.h - Threads that pop values from one queue and push them back, for a time. */
#ifndef BENCH_FREELIST_RACE_H
#define BENCH_FREELIST_RACE_H

#include "freelist/queues.h"

struct race_result {
	double ops_per_sec;	/* Values popped and pushed back. */
	uint64_t false_empties; /* Pops that found nothing, though the queue is never empty. */
	uint64_t lost, doubled;
};

/* Warms up for a quarter as long as it measures, then audits the queue. */
struct race_result race_run(const struct queue_kind *kind, unsigned threads, uint64_t duration_ns);

#endif
