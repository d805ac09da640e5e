/* team.c - A team on the kernel's threads and the real clock. */
#include "kit/team.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "kit/memory.h"
#include "kit/stop.h"

/* A small stack, so that thousands of threads fit under a limit on address space. */
enum { STACK_BYTES = 512 << 10, SECOND_NS = 1000000000 };

struct member {
	struct team *team;
	void *arg;
	pthread_t thread;
};

struct team {
	const char *name;
	void (*run)(struct team *, void *);
	unsigned size;
	pthread_barrier_t meeting;
	pthread_mutex_t mutex; /* Guards the flags. Held until it is known whether all can start. */
	pthread_cond_t changed;
	bool complete, joining;
	struct member members[];
};

static uint64_t read_clock(clockid_t clock)
{
	struct timespec now = { 0 };

	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * SECOND_NS + (uint64_t)now.tv_nsec;
}

static struct timespec timespec_of(uint64_t ns)
{
	return (struct timespec){ (time_t)(ns / SECOND_NS), (long)(ns % SECOND_NS) };
}

static void *run_member(void *arg)
{
	struct member *self = arg;
	struct team *team = self->team;
	char name[16];

	snprintf(name, sizeof(name), "%s-%u", team->name, (unsigned short)(self - team->members));
	pthread_setname_np(pthread_self(), name);
	pthread_mutex_lock(&team->mutex);
	bool complete = team->complete;
	pthread_mutex_unlock(&team->mutex);
	if (complete)
		team->run(team, self->arg);
	return NULL;
}

struct team *team_start(const char *name, unsigned size, void (*run)(struct team *, void *),
			void *members, size_t stride)
{
	struct team *team = must_calloc(1, sizeof(*team) + size * sizeof(struct member));
	pthread_attr_t attributes;
	int error = 0;

	*team = (struct team){ name, run, .mutex = PTHREAD_MUTEX_INITIALIZER,
			       .changed = PTHREAD_COND_INITIALIZER };
	pthread_barrier_init(&team->meeting, NULL, size + 1);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_BYTES);
	pthread_mutex_lock(&team->mutex);
	for (; team->size < size; team->size++) {
		struct member *member = &team->members[team->size];

		member->team = team;
		member->arg = stride ? (char *)members + team->size * stride : members;
		error = pthread_create(&member->thread, &attributes, run_member, member);
		if (error)
			break;
	}
	team->complete = !error;
	pthread_mutex_unlock(&team->mutex);
	pthread_attr_destroy(&attributes);
	if (!error)
		return team;
	team_join(team);
	errno = error;
	return NULL;
}

/*
 * ThreadSanitizer runs no handler while its thread waits at a barrier, and the others may be
 * working until a signal stops them. So signals are left to those who have yet to come.
 */
void team_meet(struct team *team)
{
	sigset_t before = stop_block_signals();

	pthread_barrier_wait(&team->meeting);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

bool team_wait_until(struct team *team, uint64_t due_ns)
{
	struct timespec due = timespec_of(due_ns);

	pthread_mutex_lock(&team->mutex);
	while (!team->joining && pthread_cond_clockwait(&team->changed, &team->mutex,
							CLOCK_MONOTONIC, &due) != ETIMEDOUT)
		;
	bool go_on = !team->joining;
	pthread_mutex_unlock(&team->mutex);
	return go_on;
}

void team_join(struct team *team)
{
	pthread_mutex_lock(&team->mutex);
	team->joining = true;
	pthread_cond_broadcast(&team->changed);
	pthread_mutex_unlock(&team->mutex);
	for (unsigned i = 0; i < team->size; i++)
		pthread_join(team->members[i].thread, NULL);
	pthread_barrier_destroy(&team->meeting);
	free(team);
}

struct team_cpu team_cpu(const struct team *team)
{
	struct team_cpu cpu = { 0 };
	clockid_t clock;

	for (unsigned i = 0; i < team->size; i++)
		if (pthread_getcpuclockid(team->members[i].thread, &clock) == 0)
			cpu.members_ns += (int64_t)read_clock(clock);
	cpu.others_ns = (int64_t)read_clock(CLOCK_PROCESS_CPUTIME_ID) - cpu.members_ns;
	cpu.others_ns -= (int64_t)read_clock(CLOCK_THREAD_CPUTIME_ID);
	return cpu;
}

uint64_t team_clock_ns(void)
{
	return read_clock(CLOCK_MONOTONIC);
}

void team_sleep(uint64_t duration_ns)
{
	struct timespec left = timespec_of(duration_ns);

	while (nanosleep(&left, &left) && errno == EINTR)
		;
}

unsigned team_cores(void)
{
	cpu_set_t cpus[16];

	sched_getaffinity(0, sizeof(cpus), cpus);
	return (unsigned)CPU_COUNT_S(sizeof(cpus), cpus);
}
