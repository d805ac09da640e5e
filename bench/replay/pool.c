/* pool.c - Play a tape through the real pool, on storage that does nothing. */
#include "replay/play.h"

#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <lfbuf.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "kit/memory.h"
#include "kit/policy.h"
#include "kit/progress.h"
#include "kit/team.h"

enum {
	PAGE_BYTES = 512,
	/* Threads take short turns at the tape, so that together they keep close to its order. */
	SHARED_TURN = 256,
	LONE_TURN = 1 << 13,
	PROGRESS_EVERY = 1 << 22,
};

struct run {
	const struct tape *tape;
	const struct play_setup *setup;
	lfb_pool *pool;
	lfb_file *file;
	/* These order nothing, so they are relaxed. */
	_Atomic uint64_t next_request, log_end;
};

/* ---- Storage and log --------------------------------------------------- */

static int open_nothing(void *arg, const char *path, unsigned flags, size_t page_size,
			lfb_storage_file *out)
{
	const struct run *run = arg;

	(void)path, (void)flags;
	*out = (lfb_storage_file){ .handle = arg, .size_bytes = run->tape->pages * page_size };
	return 0;
}

static void close_nothing(void *arg, void *handle)
{
	(void)arg, (void)handle;
}

static int64_t write_nothing(void *arg, void *handle, const struct iovec *parts, int count,
			     uint64_t offset)
{
	int64_t bytes = 0;

	(void)arg, (void)handle, (void)offset;
	for (int i = 0; i < count; i++)
		bytes += (int64_t)parts[i].iov_len;
	return bytes;
}

static int64_t read_nothing(void *arg, void *handle, const struct iovec *parts, int count,
			    uint64_t offset, lfb_advice advice)
{
	(void)advice;
	return write_nothing(arg, handle, parts, count, offset);
}

static int resize_nothing(void *arg, void *handle, uint64_t old_bytes, uint64_t new_bytes)
{
	(void)arg, (void)handle, (void)old_bytes, (void)new_bytes;
	return 0;
}

static int sync_nothing(void *arg, void *handle)
{
	(void)arg, (void)handle;
	return 0;
}

static const lfb_storage null_storage = {
	.open = open_nothing,
	.close = close_nothing,
	.read = read_nothing,
	.write = write_nothing,
	.resize = resize_nothing,
	.sync = sync_nothing,
};

static int flush_whole_log(void *arg, uint64_t lsn)
{
	struct run *run = arg;

	(void)lsn;
	lfb_log_durable(run->pool, atomic_load_explicit(&run->log_end, memory_order_relaxed));
	return 0;
}

/* ---- Playing ----------------------------------------------------------- */

static lfb_worker *open_worker(const struct run *run)
{
	lfb_worker *worker = NULL;

	lfb_worker_open(run->pool, &worker);
	return must(worker);
}

static void check(const lfb_worker *worker, int result)
{
	if (result < 0)
		errx(EXIT_FAILURE, "%s", lfb_last_error(worker));
}

static void play_request(struct run *run, lfb_worker *worker, struct tape_request request,
			 uint64_t lsn)
{
	lfb_latch latch = request.write ? LFB_EXCLUSIVE : LFB_UNLATCHED;
	lfb_page page;
	int result;

	/* More threads than frames can hold them all, for a moment. */
	while ((result = lfb_pin(worker, run->file, request.page, latch, &page)) == -ENOBUFS)
		sched_yield();
	check(worker, result);
	if (request.write) {
		atomic_store_explicit(&run->log_end, lsn, memory_order_relaxed);
		lfb_mark_dirty(worker, &page, lsn);
	}
	lfb_unpin(worker, &page);
}

static void play_turns(struct run *run, bool show_progress)
{
	size_t turn = run->setup->threads > 1 ? SHARED_TURN : LONE_TURN, count;
	struct tape_request requests[LONE_TURN];
	lfb_worker *worker = open_worker(run);
	uint64_t next_progress = PROGRESS_EVERY;

	do {
		uint64_t first =
			atomic_fetch_add_explicit(&run->next_request, turn, memory_order_relaxed);

		count = tape_read(run->tape, first, requests, turn);
		for (size_t i = 0; i < count; i++)
			play_request(run, worker, requests[i], first + i + 1);
		if (show_progress && count && first >= next_progress) {
			progress_show("%s, %" PRIu64 " pages: %" PRIu64 "%%", run->setup->policy,
				      run->setup->pool_pages, first * 100 / run->tape->requests);
			next_progress = first + PROGRESS_EVERY;
		}
	} while (count);
	lfb_worker_close(worker);
}

static void play_quietly(struct team *team, void *run)
{
	(void)team;
	play_turns(run, false);
}

static void play_on_threads(struct run *run)
{
	struct team *others = team_start("player", run->setup->threads - 1, play_quietly, run, 0);

	if (!others)
		err(EXIT_FAILURE, "cannot start a thread");
	play_turns(run, true);
	team_join(others);
	progress_clear();
}

static void open_pool(struct run *run)
{
	char error[256];
	lfb_pool_options options = {
		.size_bytes = run->setup->pool_pages * PAGE_BYTES,
		.page_size = PAGE_BYTES,
		.flush_log = flush_whole_log,
		.hook_arg = run,
		.policy = run->setup->policy,
		.partitions = run->setup->partitions,
		.no_background_threads = !run->setup->reclaimers,
		.prefer_clean = run->setup->prefer_clean,
		.no_io_uring = true,
		.storage = &null_storage,
		.storage_arg = run,
		.error = error,
		.error_size = sizeof(error),
	};

	policy_resolve(&options);
	if (lfb_pool_open(&options, &run->pool) < 0)
		errx(EXIT_FAILURE, "cannot open a pool of %" PRIu64 " pages: %s",
		     run->setup->pool_pages, error);
}

static struct play_result count_results(lfb_pool *pool)
{
	struct play_result result = { 0 };
	lfb_resident_page page;
	lfb_stats stats;

	lfb_pool_stats(pool, &stats);
	result.misses = stats.misses;
	result.writes = stats.writes_by_worker + stats.writes_by_reclaimer;
	result.log_flushes = stats.log_flushes;
	for (size_t cursor = 0; lfb_next_resident(pool, &cursor, &page);)
		result.dirty_at_end += page.dirty;
	return result;
}

struct play_result play_pool(const struct tape *tape, const struct play_setup *setup)
{
	struct run run = { .tape = tape, .setup = setup };
	struct play_result result;
	lfb_worker *worker;

	open_pool(&run);
	worker = open_worker(&run);
	check(worker, lfb_file_open(worker, "trace", 0, &run.file));
	play_on_threads(&run);
	result = count_results(run.pool);
	check(worker, lfb_file_abandon(worker, run.file));
	check(worker, lfb_pool_close(run.pool));
	return result;
}
