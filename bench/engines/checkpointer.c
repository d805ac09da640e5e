/* checkpointer.c - A thread that takes checkpoints at an interval. */
#include "engines/checkpointer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "kit/memory.h"
#include "kit/stop.h"
#include "kit/team.h"

struct checkpointer {
	lfb_worker *worker;
	uint64_t interval_ns, checkpoints, busy_ns;
	struct team *team;
};

static void take_checkpoints(struct team *team, void *arg)
{
	struct checkpointer *self = arg;
	uint64_t start = team_clock_ns();

	while (team_wait_until(team, start + self->interval_ns)) {
		start = team_clock_ns();
		if (lfb_checkpoint(self->worker) != 0) {
			fail("%s", lfb_last_error(self->worker));
			break;
		}
		self->checkpoints++;
		self->busy_ns += team_clock_ns() - start;
	}
}

struct checkpointer *checkpointer_start(lfb_worker *worker, uint64_t interval_ns)
{
	struct checkpointer *self = must_calloc(1, sizeof(*self));

	*self = (struct checkpointer){ worker, .interval_ns = interval_ns };
	self->team = team_start("checkpointer", 1, take_checkpoints, self, 0);
	if (self->team)
		return self;
	fail("cannot start the checkpointer: %s", strerror(errno));
	free(self);
	return NULL;
}

void checkpointer_stop(struct checkpointer *checkpointer, struct pool_counters *counters)
{
	team_join(checkpointer->team);
	counters->checkpoints = checkpointer->checkpoints;
	counters->checkpoint_ns = checkpointer->busy_ns;
	free(checkpointer);
}
