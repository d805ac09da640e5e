/*
 * stalls.c - Nothing pool-wide is held across a storage call or a hook.
 *
 * Each is held in turn on one file, by each way that leads to it, while every public call is
 * made on other files. Half of the pool is dirty pages of the stuck file.
 */
#include <stdio.h>

#include "stall_rig.h"

#define HALF (STALL_FRAMES / 2)
#define NEW_PATH "new.db"
#define CLOSED_PATH "closed.db"

/* ---- Ways to get stuck ---- */

static int pinning(struct job *job)
{
	table_read(job->worker, &stuck, HALF);
	return 0;
}

static int viewing(struct job *job)
{
	lfb_view view;

	return lfb_view_begin(job->worker, stuck.file, HALF, &view);
}

static int streaming(struct job *job)
{
	lfb_stream_options options = { HALF, TABLE_PAGES - HALF, .latch = LFB_SHARED };
	lfb_stream *stream;
	lfb_page page;
	int error;

	assert_ok(lfb_stream_open(job->worker, stuck.file, &options, &stream));
	for (uint64_t page_no = HALF; !(error = lfb_stream_next(stream, &page, NULL)); page_no++) {
		assert_int_equal(page_version(page.data, rig.page_size, stuck.file_no, page_no), 1);
		assert_ok(lfb_unpin(job->worker, &page));
	}
	lfb_stream_close(stream);
	return error == -ENODATA ? 0 : error;
}

static int prefetching(struct job *job)
{
	uint64_t pages[HALF];

	for (size_t i = 0; i < COUNT_OF(pages); i++)
		pages[i] = HALF + i;
	return lfb_prefetch(job->worker, stuck.file, pages, COUNT_OF(pages));
}

/* It keeps some pages dirty for a reclaimer to find, but never most of the pool. */
static int evicting(struct job *job)
{
	for (uint64_t visit = HALF; !stall_has_caught(); visit++) {
		if (visit >= STALL_FRAMES && visit % 4 == 0)
			table_write(job->worker, &stuck, visit % TABLE_PAGES, 0);
		else
			table_read(job->worker, &stuck, visit % TABLE_PAGES);
	}
	return 0;
}

/* Pages of the other files share its ring. */
static int bulk_loading(struct job *job)
{
	table_write(job->worker, &bystanders[0], 20, LFB_PIN_BULK_WRITE);
	table_write(job->worker, &bystanders[1], 20, LFB_PIN_BULK_WRITE);
	for (uint64_t page_no = HALF; !stall_has_caught(); page_no++) {
		assert_true(page_no < TABLE_PAGES);
		table_write(job->worker, &stuck, page_no, LFB_PIN_BULK_WRITE);
	}
	return 0;
}

static int checkpointing_stuck(struct job *job)
{
	return lfb_checkpoint_with(job->worker, &(lfb_checkpoint_options){ .file = stuck.file });
}

static int closing_before_a_reader(struct job *job)
{
	lfb_file *reader;

	assert_ok(lfb_file_open(job->worker, STUCK_PATH, LFB_READ_ONLY, &reader));
	assert_ok(lfb_file_close(job->worker, stuck.file));
	stuck.file = reader;
	return 0;
}

static int open_and_check(struct job *job, const char *path, unsigned flags, uint64_t pages)
{
	lfb_file *file;

	assert_ok(lfb_file_open(job->worker, path, flags, &file));
	assert_int_equal(lfb_file_pages(file), pages);
	return lfb_file_abandon(job->worker, file);
}

static int opening(struct job *job)
{
	return open_and_check(job, CLOSED_PATH, 0, 1);
}

static int opening_again(struct job *job)
{
	return open_and_check(job, STUCK_PATH, 0, TABLE_PAGES);
}

static int creating(struct job *job)
{
	return open_and_check(job, NEW_PATH, LFB_CREATE, 0);
}

static int creating_in_vain(struct job *job)
{
	lfb_file *file;

	assert_error(lfb_file_open(job->worker, CLOSED_PATH, LFB_CREATE_NEW, &file), -EEXIST);
	return 0;
}

static int extending(struct job *job)
{
	assert_ok(lfb_file_extend(job->worker, stuck.file, 8, NULL));
	assert_int_equal(lfb_file_pages(stuck.file), TABLE_PAGES + 8);
	return lfb_file_truncate(job->worker, stuck.file, TABLE_PAGES);
}

static int removing_closed(struct job *job)
{
	int error = lfb_file_remove(job->worker, CLOSED_PATH);

	assert_int_equal(disk_fd(rig.disk, CLOSED_PATH), -1);
	return error;
}

/* ---- The sweep ---- */

/* The files' pages alternate in the pool, so that victims found together are a mixture. */
static void dirty_half_the_pool(void)
{
	for (uint64_t page_no = 0; page_no < HALF; page_no++) {
		table_write(rig.worker, &stuck, page_no, 0);
		if (page_no % 4 == 0)
			table_write(rig.worker, &bystanders[page_no / 4 % 2], page_no / 8, 0);
	}
}

static bool delays_durability(enum stall_call call)
{
	return call == STALL_WRITE || call == STALL_SYNC || call == STALL_FLUSH_LOG ||
	       call == STALL_STAMP_PAGE;
}

static void run_case(struct stall plan, int (*way)(struct job *job), bool reclaimers)
{
	char circumstances[80];
	struct job *job;

	stall_rig_open(plan.call, reclaimers);
	disk_add_file(rig.disk, CLOSED_PATH, rig.page_size, 0, 1);
	dirty_half_the_pool();
	stall_begin_with(plan);
	job = job_start(way, .page_no = HALF / 2);
	AWAIT(stall_has_caught());

	snprintf(circumstances, sizeof(circumstances), "%s reclaimers, %s held",
		 reclaimers ? "with" : "without", plan.for_good ? "every call" : "one call");
	require_service(circumstances);
	if (delays_durability(plan.call))
		assert_int_not_equal(lfb_recovery_lsn(rig.pool), 0);

	stall_end(0);
	AWAIT(job->done);
	assert_ok(job_finish(job));
	stall_rig_close();
}

static void sweep(struct stall plan, int (*way)(struct job *job))
{
	for (int for_good = 0; for_good <= 1; for_good++) {
		plan.for_good = for_good;
		if (!plan.in_background)
			run_case(plan, way, false);
		run_case(plan, way, true);
	}
}

#define SWEEP_WITH(what, way, ...)                                                                 \
	TEST(others_do_not_wait_for_##what)                                                        \
	{                                                                                          \
		sweep((struct stall){ __VA_ARGS__ }, way);                                         \
	}
#define SWEEP_PATH(what, kind, name, way)                                                          \
	SWEEP_WITH(what, way, .call = STALL_##kind, .path = (name))
#define SWEEP(what, call, way) SWEEP_PATH(what, call, STUCK_PATH, way)

#define SWEEP_READS(what, call)                                                                    \
	SWEEP(what##_in_a_pin, call, pinning)                                                      \
	SWEEP(what##_in_a_view, call, viewing)                                                     \
	SWEEP(what##_in_a_stream, call, streaming)                                                 \
	SWEEP(what##_in_a_prefetch, call, prefetching)

#define SWEEP_SAVES(what, call)                                                                    \
	SWEEP(what##_in_a_checkpoint_of_one_file, call, checkpointing_stuck)                       \
	SWEEP(what##_in_a_checkpoint_of_all, call, checkpointing)                                  \
	SWEEP(what##_in_the_last_close, call, closing_stuck)                                       \
	SWEEP(what##_in_an_earlier_close, call, closing_before_a_reader)

#define SWEEP_WRITES(what, call)                                                                   \
	SWEEP(what##_in_an_eviction, call, evicting)                                               \
	SWEEP(what##_in_a_ring, call, bulk_loading)                                                \
	SWEEP_WITH(what##_in_a_reclaimer, evicting, STALL_##call, STUCK_PATH,                      \
		   .in_background = true)                                                          \
	SWEEP_SAVES(what, call)

#define SWEEP_REMOVALS(what, call)                                                                 \
	SWEEP(what##_in_the_removal_of_an_open_file, call, removing_stuck)                         \
	SWEEP_PATH(what##_in_the_removal_of_a_closed_file, call, CLOSED_PATH, removing_closed)

SWEEP_READS(a_read, READ)
SWEEP_READS(verify_page, VERIFY_PAGE)

SWEEP_WRITES(a_write, WRITE)
SWEEP_WRITES(flush_log, FLUSH_LOG)
SWEEP_WRITES(stamp_page, STAMP_PAGE)
SWEEP_SAVES(a_sync, SYNC)

SWEEP(a_resize_in_an_extend, GROW, extending)
SWEEP(a_resize_in_a_truncate, SHRINK, truncating_stuck)

SWEEP_PATH(a_first_open, OPEN, CLOSED_PATH, opening)
SWEEP(a_second_open, OPEN, opening_again)
SWEEP_PATH(an_open_in_a_creation, OPEN, NEW_PATH, creating)
SWEEP_PATH(a_directory_sync_in_a_creation, SYNC_DIRECTORY, NEW_PATH, creating)

SWEEP(a_close_in_the_last_close, CLOSE, closing_stuck)
SWEEP_PATH(a_close_in_an_abandon, CLOSE, CLOSED_PATH, opening)
SWEEP(a_close_in_a_second_open, CLOSE, opening_again)
SWEEP_PATH(a_close_in_a_refused_open, CLOSE, CLOSED_PATH, creating_in_vain)

SWEEP_REMOVALS(identify, IDENTIFY)
SWEEP_REMOVALS(an_unlink, REMOVE)
SWEEP_REMOVALS(a_directory_sync, SYNC_DIRECTORY)
