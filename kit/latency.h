/* latency.h - A histogram of times, good to about 2% from 1 ns to half an hour. */
#ifndef KIT_LATENCY_H
#define KIT_LATENCY_H

#include <stdint.h>

/* Each power of two is cut into 2^LATENCY_STEP_BITS buckets. */
enum { LATENCY_STEP_BITS = 5, LATENCY_BUCKETS = 37 << LATENCY_STEP_BITS };

struct latencies {
	uint64_t operations[LATENCY_BUCKETS];
	uint64_t max_ns; /* Exact. */
};

/* Records a sample that stands for @operations operations. */
void latencies_add(struct latencies *histogram, uint64_t ns, uint64_t operations);

void latencies_merge(struct latencies *into, const struct latencies *from);

/* The time within which @share of the operations finished. */
uint64_t latencies_quantile(const struct latencies *histogram, double share);

#endif
