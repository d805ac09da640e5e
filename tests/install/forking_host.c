/* forking_host.c - Forks while other threads use the library. Each child opens a pool. */
#include <err.h>
#include <lfbuf.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <urcu/urcu-bp.h>

#include "check.h"
#include "visit.h"

enum { FORKS = 500, THREADS = 3, PATIENCE_S = 60 };

static lfb_pool *pool;
static atomic_bool done;
static pthread_barrier_t started;

static void open_and_close(const char *path)
{
	lfb_worker *worker;
	lfb_file *file;
	lfb_stats stats;

	CHECK(lfb_worker_open(pool, &worker) == 0);
	if (lfb_file_open(worker, path, LFB_CREATE, &file) || lfb_file_close(worker, file))
		errx(1, "%s", lfb_last_error(worker));
	lfb_pool_stats(pool, &stats);
	lfb_worker_close(worker);
}

/* The first opens whole pools, for whatever they share across the process. */
static void *churn(void *arg)
{
	const char *path = arg;

	pthread_barrier_wait(&started);
	while (!done)
		(strcmp(path, "pools") == 0 ? visit : open_and_close)(path);
	return NULL;
}

static void give_up(int signal_number)
{
	static const char message[] = "a fork or its child hung\n";

	(void)!write(STDERR_FILENO, message, sizeof(message) - 1);
	_exit(128 + signal_number);
}

static void fork_a_user(void)
{
	int status;

	alarm(PATIENCE_S);
	pid_t child = fork();
	CHECK(child >= 0);
	if (child == 0) {
		prctl(PR_SET_PDEATHSIG, SIGKILL); /* It may hang with all other signals blocked. */
		visit("child");
		_exit(0);
	}
	CHECK(waitpid(child, &status, 0) == child && status == 0);
}

int main(int argc, char **argv)
{
	static char paths[THREADS][8] = { "pools", "one", "two" };
	lfb_pool_options options = { .size_bytes = 1 << 20, .skip_sync = true };
	pthread_t threads[THREADS];

	if (argc == 2 && strcmp(argv[1], "--urcu-handlers") == 0)
		CHECK(pthread_atfork(urcu_bp_before_fork, urcu_bp_after_fork_parent,
				     urcu_bp_after_fork_child) == 0);
	else if (argc != 1)
		errx(2, "usage: %s [--urcu-handlers]", argv[0]);

	signal(SIGALRM, give_up);
	CHECK(lfb_pool_open(&options, &pool) == 0);
	pthread_barrier_init(&started, NULL, THREADS + 1);
	for (int i = 0; i < THREADS; i++)
		CHECK(pthread_create(&threads[i], NULL, churn, paths[i]) == 0);
	pthread_barrier_wait(&started);
	for (int round = 0; round < FORKS; round++)
		fork_a_user();
	done = true;
	for (int i = 0; i < THREADS; i++)
		CHECK(pthread_join(threads[i], NULL) == 0);
	CHECK(lfb_pool_close(pool) == 0);
	return 0;
}
