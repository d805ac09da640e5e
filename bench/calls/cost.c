/* cost.c - Timing a call, without the steps around it. */
#include "calls/cost.h"

#include <math.h>

#include "kit/stop.h"
#include "kit/team.h"

/* Repeatable calls are timed this many at once, to drown the clock's cost. */
enum { QUICK_CALLS = 1000 };

static uint64_t time_batch(const struct call *call, struct subject *subject, unsigned batch)
{
	if (call->before)
		call->before(subject);

	uint64_t start_ns = team_clock_ns();

	for (unsigned i = 0; i < batch; i++)
		call->timed(subject);

	uint64_t spent_ns = team_clock_ns() - start_ns;

	if (call->after)
		call->after(subject);
	return spent_ns;
}

struct call_cost call_measure(const struct call *call, struct subject *subject,
			      uint64_t duration_ns)
{
	unsigned batch = call->repeatable ? QUICK_CALLS : 1;
	uint64_t visited = fixture_stats(&subject->fixture).frames_visited;
	uint64_t start_ns = team_clock_ns();
	double spent_ns = 0, count = 0;

	do {
		spent_ns += (double)time_batch(call, subject, batch);
		count += batch;
	} while (team_clock_ns() - start_ns < duration_ns && !stop_requested());
	visited = fixture_stats(&subject->fixture).frames_visited - visited;
	return (struct call_cost){ spent_ns / count,
				   call->ends_pool ? NAN : (double)visited / count };
}
