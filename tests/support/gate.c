/*
 * gate.c - Two semaphores and a deadline.
 */
#include "support/gate.h"

#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <time.h>

#include "support/require.h"

static void wait_for(sem_t *event, const char *complaint)
{
	struct timespec deadline;

	clock_gettime(CLOCK_REALTIME, &deadline);
	deadline.tv_sec += PATIENCE_S;
	while (sem_timedwait(event, &deadline) != 0)
		if (errno != EINTR)
			DIE("%s", complaint);
}

void gate_init(struct gate *gate)
{
	REQUIRE(sem_init(&gate->arrived, 0, 0) == 0);
	REQUIRE(sem_init(&gate->opened, 0, 0) == 0);
}

void gate_stop(struct gate *gate)
{
	sem_post(&gate->arrived);
	wait_for(&gate->opened, "a stopped thread was never released");
}

void gate_await(struct gate *gate)
{
	wait_for(&gate->arrived, "no thread reached the gate");
}

void gate_open(struct gate *gate)
{
	sem_post(&gate->opened);
}

void await_more(long *since, const char *file, int line, const char *condition)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	if (*since == 0)
		*since = now.tv_sec;
	if (now.tv_sec - *since > PATIENCE_S)
		die_at(file, line, "%s never came true", condition);
	sched_yield();
}

bool thread_is_asleep(int thread_id)
{
	char path[64], state = 0;
	FILE *stat;

	snprintf(path, sizeof(path), "/proc/self/task/%d/stat", thread_id);
	stat = fopen(path, "re");
	if (!stat)
		return false;
	if (fscanf(stat, "%*s (%*[^)]) %c", &state) != 1)
		state = 0;
	fclose(stat);
	return state == 'S';
}
