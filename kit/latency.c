/* latency.c - A histogram of times, with buckets spaced like floating-point numbers. */
#include "kit/latency.h"

#include <sys/param.h>

enum { STEPS = 1 << LATENCY_STEP_BITS };

static uint64_t bucket_of(uint64_t ns)
{
	unsigned shift = (unsigned)(63 - __builtin_clzll(ns | STEPS)) - LATENCY_STEP_BITS;

	return (uint64_t)shift * STEPS + (ns >> shift);
}

static uint64_t middle_of(unsigned bucket)
{
	unsigned shift = bucket < STEPS ? 0 : bucket / STEPS - 1;

	return ((uint64_t)(bucket - shift * STEPS) << shift) + (UINT64_C(1) << shift) / 2;
}

void latencies_add(struct latencies *histogram, uint64_t ns, uint64_t operations)
{
	histogram->operations[MIN(bucket_of(ns), LATENCY_BUCKETS - 1)] += operations;
	histogram->max_ns = MAX(histogram->max_ns, ns);
}

void latencies_merge(struct latencies *into, const struct latencies *from)
{
	for (unsigned i = 0; i < LATENCY_BUCKETS; i++)
		into->operations[i] += from->operations[i];
	into->max_ns = MAX(into->max_ns, from->max_ns);
}

uint64_t latencies_quantile(const struct latencies *histogram, double share)
{
	uint64_t total = 0, within = 0;
	unsigned bucket = 0;

	for (unsigned i = 0; i < LATENCY_BUCKETS; i++)
		total += histogram->operations[i];
	while ((double)(within += histogram->operations[bucket]) < share * (double)total)
		bucket++;
	return MIN(middle_of(bucket), histogram->max_ns);
}
