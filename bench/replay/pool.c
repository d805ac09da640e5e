/* pool.c - Play a tape's requests through the real pool. */
#include "replay/play.h"

#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "kit/progress.h"
#include "kit/team.h"
#include "replay/stage.h"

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
	struct stage stage;
	lfb_file *file;
	/* These order nothing, so they are relaxed. */
	_Atomic uint64_t next_request, log_end;
};

static int flush_whole_log(void *arg, uint64_t lsn)
{
	struct run *run = arg;

	(void)lsn;
	lfb_log_durable(run->stage.pool, atomic_load_explicit(&run->log_end, memory_order_relaxed));
	return 0;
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
	stage_check(worker, result);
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
	lfb_worker *worker = stage_worker(&run->stage);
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

struct play_result play_pool(const struct tape *tape, const struct play_setup *setup)
{
	struct run run = { .tape = tape, .setup = setup };

	if (tape->calls && !tape->recorded.dropped && setup->threads == 1)
		return play_calls(tape, setup);
	stage_open(&run.stage, setup,
		   (lfb_pool_options){ .page_size = PAGE_BYTES,
				       .flush_log = flush_whole_log,
				       .no_double_write = true,
				       .hook_arg = &run });
	run.file = stage_file(&run.stage, stage_worker(&run.stage), 0, tape->pages, 0);
	play_on_threads(&run);
	return stage_close(&run.stage);
}
