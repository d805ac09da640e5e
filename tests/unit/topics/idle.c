/*
 * idle.c - The pool never polls, backs off when no thread starts, and is not held up by onlookers.
 */
#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "job.h"
#include "support/wrap.h"
#include "sys/thread.h"

#define FRAMES 256
#define PAGES 1024
/* Consecutive visits this far apart reach every page, and never a neighbour. */
#define SCATTERED 77
#define WRITE_NS 20000
#define OBSERVATION_NS (NS_PER_SEC / 4)

/* ---- The pool's threads, as the kernel sees them ---- */

struct census {
	unsigned threads, awake;
	uint64_t switches;
};

static void count_thread(struct census *census, const char *id, const char *prefix)
{
	char path[300], line[256];
	bool counts = false;
	FILE *status;

	snprintf(path, sizeof(path), "/proc/self/task/%s/status", id);
	status = fopen(path, "re");
	if (!status)
		return;
	while (fgets(line, sizeof(line), status)) {
		const char *value = strchr(line, '\t');

		if (!value++)
			continue;
		if (strncmp(line, "Name:", 5) == 0)
			counts = strncmp(value, prefix, strlen(prefix)) == 0;
		else if (counts && strncmp(line, "State:", 6) == 0)
			census->awake += *value != 'S';
		else if (counts && strstr(line, "ctxt_switches:"))
			census->switches += strtoull(value, NULL, 10);
	}
	census->threads += counts;
	fclose(status);
}

/* Of the threads whose names start with @prefix. */
static struct census take_census(const char *prefix)
{
	DIR *tasks = opendir("/proc/self/task");
	struct census census = { 0 };

	REQUIRE(tasks);
	for (struct dirent *task; (task = readdir(tasks));)
		if (task->d_name[0] != '.')
			count_thread(&census, task->d_name, prefix);
	closedir(tasks);
	return census;
}

static bool has_writers(void)
{
	return take_census("lfb-write").threads > 0;
}

/* ---- A disk whose writes sleep, for the pool's own threads ---- */

static struct {
	pthread_t caller;
	atomic_bool slow;
	atomic_uint sleeping;
	_Atomic uint64_t slow_writes;
	uint64_t visits;
} load;

static int delay_write(void *arg, const struct disk_call *call)
{
	(void)arg;
	if (call->op != DISK_WRITE || pthread_equal(pthread_self(), load.caller))
		return 0;
	load.sleeping++;
	if (load.slow) {
		lfb_sleep(WRITE_NS);
		load.slow_writes++;
	}
	load.sleeping--;
	return 0;
}

static void open_with_marks(unsigned high_mark)
{
	rig_open(.frames = FRAMES, .pages = PAGES, .reclaimers = true, .logged = true,
		 .pool.high_mark = high_mark);
	memset(&load, 0, sizeof(load));
	load.caller = pthread_self();
	disk_set_hook(rig.disk, delay_write, NULL);
}

static int try_update(void)
{
	uint64_t lsn = wal_append(&rig.wal);

	return try_write(rig.worker, load.visits++ * SCATTERED % PAGES, 0, lsn, lsn);
}

static void update(unsigned count)
{
	while (count--)
		assert_ok(try_update());
}

/* ---- Wake-ups ---- */

/* One census is not one instant: a thread seen asleep may be woken by one that is seen later. */
static bool all_sleep(uint64_t *switches)
{
	struct census first = take_census("lfb-");
	bool in_a_write = load.sleeping;
	struct census second = take_census("lfb-");

	assert_true(second.threads > 0);
	*switches = second.switches;
	return !first.awake && !in_a_write && !second.awake && first.switches == second.switches;
}

static void require_no_wake_ups(void)
{
	uint64_t switches;

	load.slow = false;
	AWAIT(all_sleep(&switches));
	if (!switches)
		skip_because("this kernel does not count context switches");
	lfb_sleep(OBSERVATION_NS);
	assert_int_equal(take_census("lfb-").switches, switches);
}

static void update_until_nothing_can_be_evicted(void)
{
	AWAIT(try_update() == -EIO);
	assert_error(lfb_write_error(rig.worker), -EIO);
}

TEST(a_pool_of_clean_pages_makes_no_wake_ups)
{
	open_with_marks(0);
	read_range(0, PAGES);
	require_no_wake_ups();
}

TEST(a_pool_of_dirty_pages_makes_no_wake_ups)
{
	open_with_marks(0);
	update(PAGES);
	require_no_wake_ups();
	assert_int_not_equal(lfb_recovery_lsn(rig.pool), 0);
}

static bool stays_asleep(void)
{
	uint64_t switches;

	if (!all_sleep(&switches))
		return false;
	lfb_sleep(OBSERVATION_NS);
	return take_census("lfb-").switches == switches;
}

/* It lingers once after the last record. */
TEST(the_writer_of_a_trace_comes_to_rest)
{
	memset(&load, 0, sizeof(load));
	rig_open(.pool.trace_path = "pool.trace");
	read_range(0, rig.pages);
	AWAIT(stays_asleep());
}

TEST(a_pool_of_unwritable_pages_makes_no_wake_ups)
{
	open_with_marks(0);
	disk_fail(rig.disk, DISK_WRITE, 1, DISK_FOR_GOOD, -EIO);
	update_until_nothing_can_be_evicted();
	require_no_wake_ups();
}

TEST(a_pool_whose_log_is_down_makes_no_wake_ups)
{
	open_with_marks(0);
	rig.wal.error = -EIO;
	update_until_nothing_can_be_evicted();
	require_no_wake_ups();
	rig.wal.error = 0;
}

TEST(idle_writers_make_no_wake_ups_even_if_their_writes_failed)
{
	open_with_marks(32);
	load.slow = true;
	AWAIT((update(16), has_writers()));
	update(FRAMES);
	require_no_wake_ups();
	disk_fail(rig.disk, DISK_WRITE, 1, DISK_FOR_GOOD, -EIO);
	update_until_nothing_can_be_evicted();
	require_no_wake_ups();
}

/* ---- At the limit on threads ---- */

static atomic_bool at_thread_limit;
static atomic_uint refused_threads;

WRAP(pthread_create);

int wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
			void *arg)
{
	if (!atomic_load_explicit(&at_thread_limit, memory_order_relaxed))
		return real_pthread_create(thread, attributes, run, arg);
	refused_threads++;
	return EAGAIN;
}

static void refuse_threads_for(uint64_t slow_writes)
{
	refused_threads = 0;
	at_thread_limit = true;
	load.slow = true;
	AWAIT((update(4), load.slow_writes >= slow_writes));
}

TEST(writers_that_cannot_start_are_seldom_tried_and_start_when_they_can)
{
	enum { BATCH = 4, BATCHES = 2000 };

	open_with_marks(BATCH);
	refuse_threads_for(BATCH * BATCHES);
	at_thread_limit = false;
	assert_in_range(refused_threads, 1, 48);
	AWAIT((update(16), has_writers()));
}

TEST(streams_do_without_a_thread_that_cannot_start_and_do_not_keep_asking)
{
	lfb_stream *stream;
	lfb_page page;

	rig_open(.frames = FRAMES, .pages = PAGES, .real_files = true);
	refused_threads = 0;
	at_thread_limit = true;
	for (uint64_t first = 0; first < PAGES; first += 64) {
		assert_ok(lfb_stream_open(rig.worker, rig.file,
					  &(lfb_stream_options){ first, .page_count = 64 },
					  &stream));
		for (uint64_t page_no = first; !lfb_stream_next(stream, &page, NULL); page_no++) {
			assert_int_equal(version_of(page.data, page_no), 1);
			unpin(&page);
		}
		lfb_stream_close(stream);
	}
	at_thread_limit = false;
	assert_int_equal(stats().misses, PAGES);
	assert_int_equal(refused_threads, 1);
}

TEST(a_pool_that_could_not_start_writers_makes_no_wake_ups)
{
	open_with_marks(32);
	refuse_threads_for(1);
	AWAIT((update(4), refused_threads > 0));
	at_thread_limit = false;
	require_no_wake_ups();
}

/* ---- Onlookers ---- */

static struct gate frozen;
static _Atomic uint64_t polls;
static atomic_bool polling_is_over;

static void freeze(int signal_no)
{
	int saved = errno;

	(void)signal_no;
	gate_stop(&frozen);
	errno = saved;
}

static int polling(struct job *job)
{
	(void)job;
	while (!polling_is_over) {
		stats();
		polls++;
	}
	return 0;
}

static void use_new_workers(unsigned count)
{
	while (count--) {
		lfb_worker *worker;

		assert_ok(lfb_worker_open(rig.pool, &worker));
		assert_ok(try_read(worker, 0, 0, NULL));
		assert_ok(lfb_worker_close(worker));
	}
}

/* With so many workers to sum, the poller is nearly always in the middle of them. */
static struct job *start_polling(void)
{
	lfb_worker *worker;

	rig_open(.pages = 1);
	for (int i = 0; i < 2000; i++)
		assert_ok(lfb_worker_open(rig.pool, &worker));
	polling_is_over = false;
	return job_start(polling);
}

static void stop_polling(struct job *poller)
{
	polling_is_over = true;
	assert_ok(job_finish(poller));
}

TEST(workers_come_and_go_while_a_thread_is_frozen_in_the_statistics)
{
	enum { ROUNDS = 10, WORKERS = 10 };
	struct sigaction action = { .sa_handler = freeze }, usual;
	struct job *poller = start_polling();

	gate_init(&frozen);
	assert_ok(sigaction(SIGUSR1, &action, &usual));
	for (int round = 0; round < ROUNDS; round++) {
		uint64_t before = polls;

		AWAIT(polls > before);
		assert_ok(pthread_kill(poller->thread, SIGUSR1));
		gate_await(&frozen);
		use_new_workers(WORKERS);
		gate_open(&frozen);
	}
	stop_polling(poller);
	assert_ok(sigaction(SIGUSR1, &usual, NULL));
	assert_int_equal(stats().hits + stats().misses, ROUNDS * WORKERS);
}
