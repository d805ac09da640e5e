/*
 * latches.c - Who waits for whom: latches, upgrades, downgrades and cleanup.
 */
#include "frame/claim.h"
#include "job.h"
#include "pool/pool.h"

#define PAGE_NO 3

static const lfb_latch latches[] = { LFB_UNLATCHED, LFB_SHARED, LFB_EXCLUSIVE };

static bool compatible(lfb_latch a, lfb_latch b)
{
	return a == LFB_UNLATCHED || b == LFB_UNLATCHED || (a == LFB_SHARED && b == LFB_SHARED);
}

static bool could_latch(lfb_latch latch)
{
	lfb_page page;
	int error = lfb_pin_with(rig.worker, rig.file, PAGE_NO, latch, LFB_PIN_TRY, &page);

	if (error)
		assert_error(error, -EAGAIN);
	else
		unpin(&page);
	return !error;
}

static void assert_held_as(lfb_latch held)
{
	for (size_t i = 0; i < COUNT_OF(latches); i++)
		assert_int_equal(could_latch(latches[i]), compatible(held, latches[i]));
}

static struct job *start_waiter(int (*run)(struct job *job), uint64_t version)
{
	uint64_t waits = stats().latch_waits;
	struct job *job = job_start(run, .page_no = PAGE_NO, .version = version);

	AWAIT(stats().latch_waits > waits);
	job_await_blocked(job);
	return job;
}

static void change(lfb_worker *worker, lfb_page *page, uint64_t version)
{
	page_fill(page->data, rig.page_size, DATA_FILE_NO, PAGE_NO, version);
	lfb_mark_dirty(worker, page, 0);
}

TEST(relatch_goes_from_any_latch_to_any_other)
{
	rig_open(.pages = 10);
	for (size_t from = 0; from < COUNT_OF(latches); from++)
		for (size_t to = 0; to < COUNT_OF(latches); to++) {
			lfb_page page = pin(PAGE_NO, latches[from]);

			assert_held_as(latches[from]);
			assert_ok(lfb_relatch(rig.worker, &page, latches[to]));
			assert_held_as(latches[to]);
			assert_ok(lfb_try_relatch(rig.worker, &page, latches[from]));
			assert_held_as(latches[from]);
			assert_error(lfb_relatch(rig.worker, &page, (lfb_latch)3), -EINVAL);
			assert_int_equal(residence(PAGE_NO).pins, 1);
			unpin(&page);
			assert_held_as(LFB_UNLATCHED);
		}
}

TEST(a_failed_try_keeps_the_old_latch)
{
	lfb_page first, second;

	rig_open(.pages = 10);
	first = pin(PAGE_NO, LFB_SHARED);
	second = pin(PAGE_NO, LFB_SHARED);
	assert_error(lfb_try_relatch(rig.worker, &second, LFB_EXCLUSIVE), -EAGAIN);
	unpin(&first);
	assert_held_as(LFB_SHARED);

	first = pin(PAGE_NO, LFB_UNLATCHED);
	assert_error(lfb_try_relatch(rig.worker, &first, LFB_EXCLUSIVE), -EAGAIN);
	assert_ok(lfb_try_relatch(rig.worker, &second, LFB_EXCLUSIVE));
	assert_error(lfb_try_relatch(rig.worker, &first, LFB_SHARED), -EAGAIN);
	unpin(&second);
	assert_held_as(LFB_UNLATCHED);
	unpin(&first);
}

TEST(readers_wait_for_a_writer_and_all_wake)
{
	struct job *readers[4];
	lfb_page page;

	rig_open(.pages = 10);
	page = pin(PAGE_NO, LFB_EXCLUSIVE);
	for (size_t i = 0; i < COUNT_OF(readers); i++)
		readers[i] = start_waiter(reading, 2);
	change(rig.worker, &page, 2);
	unpin(&page);
	for (size_t i = 0; i < COUNT_OF(readers); i++)
		assert_ok(job_finish(readers[i]));
}

TEST(a_waiting_writer_holds_off_new_readers)
{
	struct job *writer, *reader;
	lfb_page page;

	rig_open(.pages = 10);
	page = pin(PAGE_NO, LFB_SHARED);
	writer = start_waiter(writing, 2);
	assert_held_as(LFB_EXCLUSIVE);
	reader = start_waiter(reading, 2);
	assert_int_equal(version_of(page.data, PAGE_NO), 1);
	unpin(&page);
	assert_ok(job_finish(writer));
	assert_ok(job_finish(reader));
}

/* Each reads the version that the writer before it in the line left. */
static int taking_a_turn(struct job *job)
{
	bool writes = job->flags;
	lfb_page page;

	assert_ok(lfb_pin(job->worker, rig.file, PAGE_NO, writes ? LFB_EXCLUSIVE : LFB_SHARED,
			  &page));
	assert_int_equal(version_of(page.data, PAGE_NO), job->version);
	if (writes)
		change(job->worker, &page, job->version + 1);
	return lfb_unpin(job->worker, &page);
}

TEST(sleepers_get_the_latch_in_order_and_are_woken_one_at_a_time)
{
	struct job *jobs[30];
	uint64_t version = 1;

	rig_open(.pages = 10);
	lfb_page page = pin(PAGE_NO, LFB_EXCLUSIVE);
	for (size_t i = 0; i < COUNT_OF(jobs); i++) {
		bool writes = i % 5 < 3;

		jobs[i] = job_start(taking_a_turn, .version = version, .flags = writes);
		version += writes;
		AWAIT(stats().latch_waits > i);
	}
	unpin(&page);
	for (size_t i = 0; i < COUNT_OF(jobs); i++)
		assert_ok(job_finish(jobs[i]));
	assert_in_range(stats().latch_waits, COUNT_OF(jobs), 3 * COUNT_OF(jobs));
}

TEST(a_writer_that_lets_go_does_not_pass_a_sleeping_reader)
{
	rig_open(.pages = 10);
	lfb_page page = pin(PAGE_NO, LFB_EXCLUSIVE);
	struct job *reader = start_waiter(reading, 1);

	unpin(&page);
	write_page(PAGE_NO, 2);
	assert_ok(job_finish(reader));
}

TEST(a_downgrade_wakes_readers)
{
	struct job *reader;
	lfb_page page;

	rig_open(.pages = 10);
	page = pin(PAGE_NO, LFB_EXCLUSIVE);
	reader = start_waiter(reading, 2);
	change(rig.worker, &page, 2);
	assert_ok(lfb_relatch(rig.worker, &page, LFB_SHARED));
	assert_ok(job_finish(reader));
	unpin(&page);
}

TEST(no_writer_gets_in_during_a_downgrade_or_an_upgrade)
{
	struct job *writer;
	lfb_page page;

	rig_open(.pages = 10);
	page = pin(PAGE_NO, LFB_EXCLUSIVE);
	writer = start_waiter(writing, 2);
	for (int round = 0; round < 1000; round++) {
		assert_ok(lfb_relatch(rig.worker, &page, round % 2 ? LFB_EXCLUSIVE : LFB_SHARED));
		assert_int_equal(version_of(page.data, PAGE_NO), 1);
	}
	unpin(&page);
	assert_ok(job_finish(writer));
}

static int upgrading(struct job *job)
{
	lfb_page page;

	assert_ok(lfb_pin(job->worker, rig.file, PAGE_NO, LFB_SHARED, &page));
	assert_ok(lfb_relatch(job->worker, &page, LFB_EXCLUSIVE));
	assert_int_equal(version_of(page.data, PAGE_NO), job->version - 1);
	change(job->worker, &page, job->version);
	lfb_unpin(job->worker, &page);
	return 0;
}

TEST(a_second_upgrade_is_told_to_let_go)
{
	struct job *upgrader, *writer;
	lfb_page page;

	rig_open(.pages = 10);
	page = pin(PAGE_NO, LFB_SHARED);
	upgrader = start_waiter(upgrading, 2);
	writer = start_waiter(writing, 3);
	assert_error(lfb_relatch(rig.worker, &page, LFB_EXCLUSIVE), -EDEADLK);
	assert_false(upgrader->done);
	assert_ok(lfb_relatch(rig.worker, &page, LFB_UNLATCHED));
	assert_ok(job_finish(upgrader));
	assert_ok(job_finish(writer));
	unpin(&page);
	assert_int_equal(read_page(PAGE_NO), 3);
}

TEST(a_write_back_admits_readers_but_no_writer)
{
	struct job *checkpoint;
	struct gate *write;
	lfb_page page;

	rig_open(.pages = 10);
	write_page(PAGE_NO, 2);
	write = disk_hold(rig.disk, DISK_WRITE, DISK_BEFORE);
	checkpoint = job_start(checkpointing);
	gate_await(write);
	assert_held_as(LFB_SHARED);
	page = pin(PAGE_NO, LFB_SHARED);
	assert_error(lfb_try_relatch(rig.worker, &page, LFB_EXCLUSIVE), -EAGAIN);
	gate_open(write);
	assert_ok(lfb_relatch(rig.worker, &page, LFB_EXCLUSIVE));
	assert_int_equal(stored_version(PAGE_NO), 2);
	unpin(&page);
	assert_ok(job_finish(checkpoint));
}

static int cleaning_up(struct job *job)
{
	lfb_page page;

	assert_ok(lfb_pin(job->worker, rig.file, PAGE_NO, LFB_UNLATCHED, &page));
	assert_ok(lfb_latch_for_cleanup(job->worker, &page));
	assert_int_equal(residence(PAGE_NO).pins, 1);
	change(job->worker, &page, job->version);
	lfb_unpin(job->worker, &page);
	return 0;
}

TEST(cleanup_waits_to_be_the_only_pin)
{
	struct job *cleaner;
	lfb_page first, second;

	rig_open(.pages = 10);
	first = pin(PAGE_NO, LFB_UNLATCHED);
	cleaner = start_waiter(cleaning_up, 2);
	assert_held_as(LFB_UNLATCHED); /* New pins are not held off. */
	assert_error(lfb_latch_for_cleanup(rig.worker, &first), -EDEADLK);
	second = pin(PAGE_NO, LFB_UNLATCHED);
	unpin(&first);
	job_await_blocked(cleaner);
	assert_int_equal(version_of(second.data, PAGE_NO), 1);
	unpin(&second);
	assert_ok(job_finish(cleaner));
	assert_int_equal(read_page(PAGE_NO), 2);
}

TEST(cleanup_starts_unlatched_and_ends_exclusive)
{
	lfb_page page;

	rig_open(.pages = 10);
	page = pin(PAGE_NO, LFB_SHARED);
	assert_error(lfb_latch_for_cleanup(rig.worker, &page), -EINVAL);
	assert_ok(lfb_relatch(rig.worker, &page, LFB_UNLATCHED));
	assert_ok(lfb_latch_for_cleanup(rig.worker, &page));
	assert_held_as(LFB_EXCLUSIVE);
	unpin(&page);
}

/* Reaches LFB_EXCLUSIVE by one of four routes, or gives up with no pin held. */
static bool latch_somehow(lfb_worker *worker, uint64_t route, lfb_page *page)
{
	lfb_view view;
	int error;

	if (route == 3) {
		assert_ok(lfb_view_begin(worker, rig.file, PAGE_NO, &view));
		return lfb_view_pin(worker, &view, LFB_EXCLUSIVE, page) == 0;
	}
	assert_ok(lfb_pin(worker, rig.file, PAGE_NO, latches[route], page));
	error = route == 0 ? lfb_latch_for_cleanup(worker, page)
			   : lfb_relatch(worker, page, LFB_EXCLUSIVE);
	if (error) {
		assert_error(error, -EDEADLK);
		lfb_unpin(worker, page);
	}
	return !error;
}

static int counting(struct job *job)
{
	struct rng rng = { job->page_no };

	for (int done = 0; done < 2000;) {
		lfb_page page;

		if (!latch_somehow(job->worker, rng_below(&rng, 4), &page))
			continue;
		change(job->worker, &page, version_of(page.data, PAGE_NO) + 1);
		lfb_unpin(job->worker, &page);
		if (++done % 100 == 0)
			assert_ok(lfb_checkpoint(job->worker));
	}
	return 0;
}

TEST(every_route_to_the_exclusive_latch_excludes_the_others)
{
	rig_open(.pages = 10);
	run_jobs(8, counting, NULL);
	assert_int_equal(read_page(PAGE_NO), 1 + 8 * 2000);
}

/* ---- Frozen wakers ---- */

static struct lfb_frame *frame_of(uint64_t page_no)
{
	uint32_t frame_no = lfb_residence_find(&rig.worker->residence,
					       (struct lfb_tag){ rig.file->id, page_no });

	assert_int_not_equal(frame_no, LFB_NO_FRAME);
	return &rig.worker->frames->headers[frame_no];
}

/* Returns the frame's number. The caller then owns it. */
static uint32_t evict(struct lfb_frame *frame)
{
	uint32_t frame_no = lfb_frame_number(rig.worker->frames, frame);

	assert_true(lfb_residence_claim(&rig.worker->residence, frame_no, frame->state, true));
	return frame_no;
}

static void go_to_next_stop(struct job *job)
{
	gate_open(&job->gate);
	gate_await(&job->gate);
}

static void assert_finishes(struct job *job)
{
	AWAIT(job->done);
	assert_ok(job_finish(job));
}

static int viewing(struct job *job)
{
	lfb_view view;

	return lfb_view_begin(job->worker, rig.file, PAGE_NO, &view);
}

/* By an upgrade, or else by a cleanup. */
static int strengthen(struct job *job, lfb_latch first)
{
	lfb_page page;

	assert_ok(lfb_pin(job->worker, rig.file, PAGE_NO, first, &page));
	assert_ok(first == LFB_SHARED ? lfb_relatch(job->worker, &page, LFB_EXCLUSIVE)
				      : lfb_latch_for_cleanup(job->worker, &page));
	return lfb_unpin(job->worker, &page);
}

static int getting_an_upgrade(struct job *job)
{
	return strengthen(job, LFB_SHARED);
}

static int getting_a_cleanup(struct job *job)
{
	return strengthen(job, LFB_UNLATCHED);
}

/* Stops with the latch, then before its signal, and then after it. */
static int waking_in_steps(struct job *job)
{
	lfb_page page;

	assert_ok(lfb_pin(job->worker, rig.file, PAGE_NO, LFB_EXCLUSIVE, &page));
	gate_stop(&job->gate);
	stop_self_at(LFB_PAUSE_WAKE_SAW_SLEEPERS, &job->gate);
	stop_self_at(LFB_PAUSE_WAKE_SIGNALLED, &job->gate);
	return lfb_unpin(job->worker, &page);
}

/* A writer that has let go, and has yet to wake @viewer. */
static struct job *start_late_waker(struct job **viewer)
{
	struct job *waker = job_start(waking_in_steps);

	gate_await(&waker->gate);
	*viewer = start_waiter(viewing, 0);
	go_to_next_stop(waker);
	return waker;
}

TEST(a_frozen_waker_costs_no_later_holder_its_wake_up)
{
	struct job *viewer;

	rig_open(.pages = 10);
	struct job *waker = start_late_waker(&viewer);
	lfb_page page = pin(PAGE_NO, LFB_EXCLUSIVE);
	struct job *reader = start_waiter(reading, 1);

	go_to_next_stop(waker);
	unpin(&page);
	assert_finishes(reader);
	assert_finishes(viewer);
	assert_ok(job_finish(waker));
}

TEST(a_waker_that_thaws_leaves_later_sleepers_their_bit)
{
	static const struct {
		lfb_latch held;
		int (*run)(struct job *job);
	} waits[] = {
		{ LFB_EXCLUSIVE, viewing },
		{ LFB_EXCLUSIVE, reading },
		{ LFB_SHARED, writing },
		{ LFB_SHARED, getting_an_upgrade },
		{ LFB_UNLATCHED, getting_a_cleanup },
	};

	rig_open(.pages = 10);
	for (size_t i = 0; i < COUNT_OF(waits); i++) {
		struct job *viewer, *waker = start_late_waker(&viewer);

		go_to_next_stop(waker);
		assert_finishes(viewer);
		lfb_page page = pin(PAGE_NO, waits[i].held);
		struct job *sleeper = start_waiter(waits[i].run, 1);

		assert_ok(job_finish(waker));
		assert_true(frame_of(PAGE_NO)->state & STATE_SLEEPERS);
		unpin(&page);
		assert_finishes(sleeper);
		assert_false(frame_of(PAGE_NO)->state & STATE_SLEEPERS);
	}
}

TEST(the_next_unpin_does_a_frozen_wakers_work_and_later_ones_do_not)
{
	rig_open(.pages = 10);
	for (size_t i = 0; i < COUNT_OF(latches); i++) {
		struct job *viewer, *waker = start_late_waker(&viewer);
		lfb_page page = pin(PAGE_NO, latches[i]);

		unpin(&page);
		assert_finishes(viewer);

		uint32_t signals = lfb_event_read(&frame_of(PAGE_NO)->wakeups);
		for (int reads = 0; reads < 100; reads++)
			read_page(PAGE_NO);
		assert_int_equal(lfb_event_read(&frame_of(PAGE_NO)->wakeups), signals);
		go_to_next_stop(waker);
		assert_ok(job_finish(waker));
	}
}

static struct job *start_io_waiter(int (*run)(struct job *job))
{
	uint64_t waits = stats().io_waits;
	struct job *job = job_start(run, .page_no = PAGE_NO, .version = 1);

	AWAIT(stats().io_waits > waits);
	job_await_blocked(job);
	return job;
}

TEST(the_next_unpin_wakes_those_that_a_frozen_loader_has_not)
{
	rig_open(.pages = 10);
	struct job *loader =
		job_start(reading, .page_no = PAGE_NO, .version = 1, STOP_AT(LOAD_READ));
	struct job *sleeper = start_io_waiter(reading);

	stop_anyone_at(LFB_PAUSE_LOAD_PUBLISHED, &loader->gate);
	go_to_next_stop(loader);
	read_page(PAGE_NO);
	assert_finishes(sleeper);
	assert_ok(job_finish(loader));
}

TEST(an_eviction_wakes_those_that_a_frozen_write_back_has_not)
{
	rig_open(.pages = 10);
	write_page(PAGE_NO, 2);
	struct lfb_frame *frame = frame_of(PAGE_NO);
	struct job *waker = job_start(checkpointing, STOP_AT(WRITE_RETURNED));
	struct job *sleeper = start_io_waiter(truncating);

	stop_anyone_at(LFB_PAUSE_WAKE_SAW_SLEEPERS, &waker->gate);
	go_to_next_stop(waker);
	lfb_residence_drop(&rig.worker->residence, evict(frame));
	assert_finishes(sleeper);
	assert_ok(job_finish(waker));
}

/* ---- Checkpoints that race for a page ---- */

TEST(a_checkpoint_claims_a_page_whose_word_never_holds_still)
{
	lfb_page pages[100];
	size_t tries = 0;

	rig_open(.pages = 10);
	write_page(PAGE_NO, 2);
	struct job *job = job_start(checkpointing, STOP_AT(CHECKPOINT_CHOSE_PAGE));

	stop_anyone_at(LFB_PAUSE_WRITE_CLAIMED, &job->gate);
	while (tries < COUNT_OF(pages) && !(frame_of(PAGE_NO)->state & STATE_WRITING)) {
		pages[tries++] = pin(PAGE_NO, LFB_UNLATCHED);
		stop_anyone_at(LFB_PAUSE_CHECKPOINT_CHOSE_PAGE, &job->gate);
		go_to_next_stop(job);
	}
	stop_anyone_at(LFB_PAUSE_CHECKPOINT_CHOSE_PAGE, NULL);
	assert_int_equal(tries, 1);
	assert_ok(job_finish(job));
	assert_stored(PAGE_NO, 1, 2);
	unpin_all(pages, tries);
}

TEST(a_checkpoint_holds_no_other_page_for_a_writer_that_slipped_in)
{
	rig_open(.pages = 10);
	write_range(PAGE_NO - 1, 2, 2);
	struct job *job = job_start(checkpointing, STOP_AT(WRITE_CLAIMED));

	stop_anyone_at(LFB_PAUSE_CHECKPOINT_CHOSE_PAGE, &job->gate);
	go_to_next_stop(job);
	lfb_page page = pin(PAGE_NO, LFB_EXCLUSIVE);

	gate_open(&job->gate);
	write_page(PAGE_NO - 1, 3);
	change(rig.worker, &page, 3);
	unpin(&page);
	assert_finishes(job);
	assert_stored(PAGE_NO, 1, 3);
}

static bool claim(struct lfb_frame *frame, uint64_t page_no)
{
	return lfb_frame_claim_for_checkpoint(frame, (struct lfb_tag){ rig.file->id, page_no });
}

static void assert_claim_refused(struct lfb_frame *frame, uint64_t page_no)
{
	uint64_t before = frame->state;

	assert_false(claim(frame, page_no));
	assert_int_equal(frame->state, before);
}

TEST(a_refused_claim_leaves_the_word_as_it_was)
{
	rig_open(.pages = 10);
	read_page(PAGE_NO);
	struct lfb_frame *frame = frame_of(PAGE_NO);

	assert_claim_refused(frame, PAGE_NO);
	write_page(PAGE_NO, 2);
	assert_claim_refused(frame, PAGE_NO + 1);
	assert_true(claim(frame, PAGE_NO));
	assert_claim_refused(frame, PAGE_NO);
	lfb_frame_end_io(frame, 0);

	struct job *job = job_start(truncating, .page_no = PAGE_NO, STOP_AT(FENCE_HELD_PAGES));

	assert_claim_refused(frame, PAGE_NO);
	assert_ok(job_finish(job));
	assert_claim_refused(frame, PAGE_NO);
}

static int claiming(struct job *job)
{
	return claim(job->arg, PAGE_NO);
}

/* It has raised WRITING on a frame that lost its page, and which the next miss will take. */
static struct job *start_stale_claim(void)
{
	read_page(PAGE_NO);
	struct lfb_frame *frame = frame_of(PAGE_NO);
	uint32_t frame_no = evict(frame);
	struct job *job = job_start(claiming, .arg = frame, STOP_AT(CHECKPOINT_RAISED_WRITING));

	lfb_residence_drop(&rig.worker->residence, frame_no);
	return job;
}

TEST(a_stale_claim_stays_its_own_through_the_frames_next_life)
{
	rig_open(.pages = 10);
	for (uint64_t page_no = PAGE_NO + 1; page_no >= PAGE_NO; page_no--) {
		struct job *job = start_stale_claim();
		struct lfb_frame *frame = job->arg;

		write_page(page_no, 2);
		assert_ptr_equal(frame_of(page_no), frame);
		assert_claim_refused(frame, page_no);
		assert_int_equal(job_finish(job), page_no == PAGE_NO);
		if (page_no == PAGE_NO)
			lfb_frame_end_io(frame, 0);
		assert_false(frame->state & STATE_WRITING);
	}
}

TEST(a_read_ahead_does_not_share_a_stale_claim)
{
	rig_open(.pages = 10);
	struct job *job = start_stale_claim();
	struct lfb_frame *frame = job->arg;

	assert_ok(lfb_prefetch(rig.worker, rig.file, &(uint64_t){ PAGE_NO + 1 }, 1));
	assert_true(frame->state & STATE_WRITING);
	assert_int_equal(read_page(PAGE_NO + 1), 1);
	assert_false(job_finish(job));
}

TEST(a_stale_claim_does_not_cost_a_miss_its_empty_frame)
{
	rig_open(.pages = 10);
	read_page(PAGE_NO);
	struct lfb_frame *frame = frame_of(PAGE_NO);

	lfb_residence_drop(&rig.worker->residence, evict(frame));
	struct job *reader =
		job_start(reading, .page_no = PAGE_NO, .version = 1, STOP_AT(EVICT_CHOSE_VICTIM));
	struct job *job = job_start(claiming, .arg = frame, STOP_AT(CHECKPOINT_RAISED_WRITING));

	assert_ok(job_finish(reader));
	assert_ptr_equal(frame_of(PAGE_NO), frame);
	assert_false(job_finish(job));
}
