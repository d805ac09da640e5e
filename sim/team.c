/* team.c - In place of kit/team.c: a team on virtual cores, its first member on the first. */
#include "kit/team.h"

#include <limits.h>
#include <stdlib.h>

#include "kit/memory.h"
#include "sim/scheduler.h"
#include "sys/thread.h"

/* What clock_gettime() takes. */
#define CLOCK_CYCLES 60

struct member {
	struct team *team;
	void *arg;
	struct task *task;
};

struct team {
	void (*run)(struct team *, void *);
	unsigned size, arrived;
	bool joining;
	struct member members[];
};

static void run_member(void *arg)
{
	struct member *self = arg;

	self->team->run(self->team, self->arg);
}

struct team *team_start(const char *name, unsigned size, void (*run)(struct team *, void *),
			void *members, size_t stride)
{
	struct team *team = must_calloc(1, sizeof(*team) + size * sizeof(struct member));

	*team = (struct team){ run, .size = size };
	for (unsigned i = 0; i < size; i++) {
		struct member *member = &team->members[i];

		*member = (struct member){ team,
					   .arg = stride ? (char *)members + i * stride : members };
		member->task = task_start(name, (int)(i % sim_cores), run_member, member);
	}
	return team;
}

/* A meeting is no part of what is measured, so its wake-ups are free. */
void team_meet(struct team *team)
{
	scheduler_keep_pace(0);
	if (++team->arrived <= team->size) {
		task_block(&team->arrived, NEVER);
		return;
	}
	team->arrived = 0;
	task_wake(&team->arrived, UINT_MAX, false);
}

bool team_wait_until(struct team *team, uint64_t due_ns)
{
	if (!team->joining)
		task_block(&team->joining, due_ns < NEVER / PS_PER_NS ? due_ns * PS_PER_NS : NEVER);
	return !team->joining;
}

void team_join(struct team *team)
{
	team->joining = true;
	task_wake(&team->joining, UINT_MAX, false);
	for (unsigned i = 0; i < team->size; i++)
		task_join(team->members[i].task);
	free(team);
}

struct team_cpu team_cpu(const struct team *team)
{
	uint64_t members = 0;

	for (unsigned i = 0; i < team->size; i++)
		members += task_cpu(team->members[i].task);
	return (struct team_cpu){ (int64_t)(members / PS_PER_NS),
				  (int64_t)((scheduler_cpu() - members) / PS_PER_NS) };
}

uint64_t team_clock_ns(void)
{
	sim_work(CLOCK_CYCLES * sim_machine.cycle_ns);
	return lfb_clock_ns();
}

void team_sleep(uint64_t duration_ns)
{
	lfb_sleep(duration_ns);
}

unsigned team_cores(void)
{
	return sim_cores;
}
