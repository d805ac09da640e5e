/* cost.h - What one call costs. */
#ifndef BENCH_CALLS_COST_H
#define BENCH_CALLS_COST_H

#include "calls/call.h"

struct call_cost {
	double ns;
	double frames_visited; /* The untimed steps count too. NAN if unknown. */
};

/* Repeats a call for @duration_ns, and gives its mean cost. */
struct call_cost call_measure(const struct call *call, struct subject *subject,
			      uint64_t duration_ns);

#endif
