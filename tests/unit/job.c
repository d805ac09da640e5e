/*
 * job.c - Threads for tests, and what they most often do.
 */
#include "job.h"

#include <unistd.h>

#include "kit/team.h"

static void *job_main(void *arg)
{
	struct job *job = arg;

	if (job->stops)
		stop_self_at(job->stop_point, &job->gate);
	job->thread_id = gettid();
	job->result = job->run(job);
	job->done = true;
	return NULL;
}

struct job *job_start_with(const struct job *plan)
{
	struct job *job = malloc(sizeof(*job));

	REQUIRE(job);
	memcpy(job, plan, sizeof(*job));
	gate_init(&job->gate);
	assert_ok(lfb_worker_open(rig.pool, &job->worker));
	assert_ok(pthread_create(&job->thread, NULL, job_main, job));
	if (job->stops)
		gate_await(&job->gate);
	return job;
}

bool job_is_asleep(const struct job *job)
{
	return thread_is_asleep(job->thread_id);
}

void job_await_blocked(struct job *job)
{
	AWAIT(job->done || job_is_asleep(job));
	assert_false(job->done);
}

int job_finish(struct job *job)
{
	int result;

	gate_open(&job->gate);
	assert_ok(pthread_join(job->thread, NULL));
	lfb_worker_close(job->worker);
	result = job->result;
	free(job);
	return result;
}

static void run_member(struct team *team, void *arg)
{
	struct job *job = arg;

	team_meet(team);
	assert_ok(job->run(job));
}

void run_jobs(unsigned count, int (*run)(struct job *job), void *arg)
{
	struct job *jobs = calloc(count, sizeof(*jobs));

	REQUIRE(jobs);
	for (unsigned i = 0; i < count; i++) {
		jobs[i] = (struct job){ run, .page_no = i, .arg = arg };
		assert_ok(lfb_worker_open(rig.pool, &jobs[i].worker));
	}
	struct team *team = team_start("job", count, run_member, jobs, sizeof(*jobs));
	REQUIRE(team);
	team_meet(team);
	team_join(team);
	for (unsigned i = 0; i < count; i++)
		assert_ok(lfb_worker_close(jobs[i].worker));
	free(jobs);
}

int reading(struct job *job)
{
	uint64_t version = PAGE_DAMAGED;
	int error = try_read(job->worker, job->page_no, job->flags, &version);

	if (!error)
		assert_int_equal(version, job->version);
	return error;
}

int writing(struct job *job)
{
	return try_write(job->worker, job->page_no, job->flags, job->version, job->lsn);
}

int checkpointing(struct job *job)
{
	return lfb_checkpoint(job->worker);
}

int truncating(struct job *job)
{
	return lfb_file_truncate(job->worker, rig.file, job->page_no);
}
