/*
 * streams.c - Read streams and prefetch, on the in-memory disk.
 */
#include "job.h"
#include "trace.h"

struct list {
	const uint64_t *pages;
	size_t count, next;
};

static bool next_in_list(void *arg, uint64_t *page_no)
{
	struct list *list = arg;

	assert_true(list->next <= list->count); /* It is not asked again after the end. */
	if (list->next++ == list->count)
		return false;
	*page_no = list->pages[list->next - 1];
	return true;
}

#define open_stream(...) open_stream_with((lfb_stream_options){ __VA_ARGS__ })

static lfb_stream *open_stream_with(lfb_stream_options options)
{
	lfb_stream *stream;

	assert_ok(lfb_stream_open(rig.worker, rig.file, &options, &stream));
	return stream;
}

static void expect_page(lfb_stream *stream, uint64_t expected, uint64_t version)
{
	uint64_t page_no;
	lfb_page page;

	assert_ok(lfb_stream_next(stream, &page, &page_no));
	assert_int_equal(page_no, expected);
	assert_int_equal(version_of(page.data, page_no), version);
	unpin(&page);
}

static void expect_range(lfb_stream *stream, uint64_t first_page, uint64_t count)
{
	for (uint64_t i = 0; i < count; i++)
		expect_page(stream, first_page + i, 1);
}

static void expect_error(lfb_stream *stream, uint64_t expected, int error)
{
	uint64_t page_no;
	lfb_page page;

	assert_error(lfb_stream_next(stream, &page, &page_no), error);
	assert_int_equal(page_no, expected);
}

static void expect_end(lfb_stream *stream)
{
	lfb_page page;

	assert_error(lfb_stream_next(stream, &page, NULL), -ENODATA);
	assert_error(lfb_stream_next(stream, &page, NULL), -ENODATA);
	lfb_stream_close(stream);
}

TEST_EACH_POLICY(a_range_is_read_in_merged_reads)
{
	lfb_stream *stream;

	rig_open(.frames = 512);
	stream = open_stream(.first_page = 5, .page_count = 2000);
	expect_range(stream, 5, 2000);
	expect_end(stream);
	assert_true(disk_calls(rig.disk, DISK_READ) < 2000 / 8);
	assert_int_equal(stats().hits, 0);
}

TEST_EACH_POLICY(few_pages_are_evicted_between_their_read_and_their_turn)
{
	struct rng rng = { 5 };
	lfb_stream *stream;
	uint64_t misses;

	if (strcmp(unit_policy(), "lru2") == 0)
		skip_because("LRU-2 by definition evicts new pages before any that was used twice");
	rig_open(.frames = 1024, .pages = 6000);
	for (int i = 0; i < 10000; i++)
		read_page(rng_below(&rng, rng_below(&rng, 2000) + 1));
	misses = stats().misses;
	stream = open_stream(.first_page = 2000, .page_count = 4000);
	expect_range(stream, 2000, 4000);
	expect_end(stream);
	assert_in_range(stats().misses - misses, 4000, 4200);
}

TEST(an_empty_stream_ends_at_once)
{
	struct list list = { 0 };

	rig_open(.pages = 10);
	expect_end(open_stream(.first_page = 50));
	expect_end(open_stream(.page_count = 5, .next_page = next_in_list, .arg = &list));
}

TEST(a_callback_may_jump_go_back_and_repeat)
{
	static const uint64_t pages[] = { 7, 8, 9, 3, 3, 90, 8, 2, 1, 0, 7 };
	struct list list = { pages, COUNT_OF(pages), 0 };
	lfb_stream *stream;

	rig_open(.frames = 256);
	stream = open_stream(.next_page = next_in_list, .arg = &list, .latch = LFB_EXCLUSIVE);
	for (size_t i = 0; i < COUNT_OF(pages); i++)
		expect_page(stream, pages[i], 1);
	expect_end(stream);
	assert_int_equal(stats().misses, 8);
}

TEST(a_stream_sees_changes_made_before_and_after_its_reads)
{
	lfb_stream *stream;

	rig_open(.frames = 256);
	write_page(2, 2);
	stream = open_stream(.page_count = 6);
	expect_page(stream, 0, 1);
	write_range(3, 2, 3);
	assert_ok(lfb_checkpoint(rig.worker));
	assert_ok(lfb_file_discard(rig.worker, rig.file, 4, 1));
	expect_page(stream, 1, 1);
	expect_page(stream, 2, 2);
	expect_page(stream, 3, 3);
	expect_page(stream, 4, 3);
	expect_page(stream, 5, 1);
	expect_end(stream);
}

TEST(a_stream_takes_the_latch_it_was_asked_for)
{
	lfb_stream *stream;
	lfb_page page;

	rig_open(.pages = 10);
	stream = open_stream(.page_count = 10, .latch = LFB_EXCLUSIVE);
	assert_ok(lfb_stream_next(stream, &page, NULL));
	lfb_stream_close(stream); /* The pin stays good. */
	assert_int_equal(lfb_worker_pins(rig.worker), 1);
	assert_error(try_read(rig.worker, 0, LFB_PIN_TRY, NULL), -EAGAIN);
	page_fill(page.data, rig.page_size, DATA_FILE_NO, 0, 2);
	lfb_mark_dirty(rig.worker, &page, 0);
	unpin(&page);
	assert_true(is_dirty(0));
}

TEST(bad_options_are_refused)
{
	static const lfb_stream_options cases[] = {
		{ .depth = 257 },
		{ .latch = (lfb_latch)3 },
		{ .flags = LFB_PIN_TRY },
		{ .flags = LFB_PIN_BULK_READ | LFB_PIN_BULK_WRITE },
	};
	lfb_stream *stream;

	rig_open(.pages = 10);
	for (size_t i = 0; i < COUNT_OF(cases); i++)
		assert_error(lfb_stream_open(rig.worker, rig.file, &cases[i], &stream), -EINVAL);
}

TEST(a_range_may_run_past_the_end_and_the_file_may_grow_to_meet_it)
{
	lfb_stream *stream;

	rig_open(.pages = 10);
	stream = open_stream(.first_page = 8, .page_count = UINT64_MAX);
	expect_range(stream, 8, 2);
	expect_error(stream, 10, -ERANGE);
	assert_ok(lfb_file_extend(rig.worker, rig.file, 1, &(uint64_t){ 0 }));
	expect_page(stream, 10, 0);
	lfb_stream_close(stream);
}

TEST(a_bad_page_fails_in_its_turn_and_is_tried_again)
{
	lfb_stream *stream;

	rig_open(.frames = 256);
	spoil_page(DISK_READ, 5, -EIO);
	stream = open_stream(.page_count = 20);
	expect_range(stream, 0, 5);
	expect_error(stream, 5, -EIO);
	expect_error(stream, 5, -EIO);
	assert_blames("page 5");
	unspoil();
	expect_range(stream, 5, 15);
	expect_end(stream);
}

TEST(a_truncate_cancels_what_was_read_ahead)
{
	lfb_stream *stream;

	rig_open(.frames = 256);
	stream = open_stream(.page_count = 20);
	expect_range(stream, 0, 2);
	assert_ok(lfb_file_truncate(rig.worker, rig.file, 3));
	assert_ok(lfb_file_extend(rig.worker, rig.file, 1, &(uint64_t){ 0 }));
	expect_page(stream, 2, 1);
	expect_page(stream, 3, 0);
	expect_error(stream, 4, -ERANGE);
	lfb_stream_close(stream);
}

TEST(a_stream_keeps_its_file_open_until_it_or_its_worker_closes)
{
	lfb_stream *stream;

	rig_open(.frames = 256);
	stream = open_stream(.page_count = 100);
	open_stream(.first_page = 500, .page_count = 100);
	expect_range(stream, 0, 2);
	assert_error(lfb_file_close(rig.worker, rig.file), -EBUSY);
	assert_blames("stream");
	lfb_worker_close(rig.worker);
	assert_ok(lfb_worker_open(rig.pool, &rig.worker));
	assert_ok(lfb_file_close(rig.worker, rig.file));
}

static int prefetching(struct job *job)
{
	static const uint64_t pages[] = { 3, 4, 5, 6 };

	return lfb_prefetch(job->worker, rig.file, pages, COUNT_OF(pages));
}

TEST(no_one_waits_for_a_read_ahead_and_its_stale_data_is_not_served)
{
	struct job *prefetch;

	rig_open(.frames = 256);
	prefetch = job_start(prefetching, STOP_AT(LOAD_READ));
	assert_ok(lfb_file_truncate(rig.worker, rig.file, 5));
	assert_ok(lfb_file_extend(rig.worker, rig.file, 2, &(uint64_t){ 0 }));
	write_range(3, 2, 2);
	assert_ok(lfb_checkpoint(rig.worker));
	assert_ok(lfb_file_discard(rig.worker, rig.file, 3, 2));
	assert_ok(job_finish(prefetch));
	for (uint64_t page_no = 3; page_no < 7; page_no++)
		assert_int_equal(read_page(page_no), page_no < 5 ? 2 : 0);
}

TEST(a_stalled_read_ahead_in_the_last_frames_ends_in_an_error_not_a_hang)
{
	struct job *prefetch;
	lfb_page pages[15];

	rig_open(.frames = 16);
	pin_range(pages, 10, 15);
	prefetch = job_start(prefetching, STOP_AT(LOAD_READ));
	assert_error(try_read(rig.worker, 30, 0, NULL), -ENOBUFS);
	assert_ok(job_finish(prefetch));
	assert_int_equal(read_page(30), 1);
	unpin_all(pages, 15);
}

/* Pins page 3 alone, but reads further. */
static int peeking(struct job *job)
{
	lfb_stream_options options = { .first_page = 3, .page_count = 10 };
	lfb_stream *stream;
	lfb_page page;

	assert_ok(lfb_stream_open(job->worker, rig.file, &options, &stream));
	assert_ok(lfb_stream_next(stream, &page, NULL));
	lfb_unpin(job->worker, &page);
	lfb_stream_close(stream);
	return 0;
}

/* Each search takes long, so the second is over after fewer than the usual thousand. */
TEST(the_wait_for_a_stalled_read_ahead_is_no_longer_in_a_large_pool)
{
	const size_t frames = 1 << 18;
	lfb_page *pages = calloc(frames, sizeof(*pages));

	REQUIRE(pages);
	rig_open(.frames = frames, .pages = 100, .pool.page_size = 512);
	assert_ok(lfb_file_extend(rig.worker, rig.file, frames, NULL));
	pin_range(pages, 100, frames - 1);
	struct job *prefetch = job_start(prefetching, STOP_AT(LOAD_READ));

	assert_error(try_read(rig.worker, 30, 0, NULL), -ENOBUFS);
	assert_in_range(stats().frame_waits, 1, 900);
	assert_ok(job_finish(prefetch));
	unpin_all(pages, frames - 1);
	free(pages);
}

TEST(what_was_read_ahead_is_not_spared_for_ever_after_a_failed_truncate)
{
	lfb_stream *stream;
	lfb_page page;

	rig_open(.frames = 256);
	assert_ok(lfb_stream_open(rig.worker, rig.file, &(lfb_stream_options){ .page_count = 8 },
				  &stream));
	assert_ok(lfb_stream_next(stream, &page, NULL));
	unpin(&page);
	disk_fail(rig.disk, DISK_RESIZE, 1, 1, -EIO);
	struct job *truncate = job_start(truncating, STOP_AT(FENCE_HELD_PAGES));

	lfb_stream_close(stream);
	assert_error(job_finish(truncate), -EIO);
	assert_true(is_resident(5));
	for (uint64_t page_no = 108; page_no < rig.pages; page_no++) {
		read_page(page_no);
		read_page(page_no - 100);
	}
	assert_false(is_resident(5));
}

TEST(a_truncate_is_not_refused_for_a_page_that_is_only_read_ahead)
{
	struct job *reader, *truncate;

	rig_open(.frames = 256);
	read_page(3); /* So that the first page to arrive is one that no caller has reached. */
	reader = job_start(peeking, STOP_AT(LOAD_PUBLISHED));
	truncate = job_start(truncating, .page_no = 4);
	AWAIT(truncate->done || job_is_asleep(truncate));
	assert_ok(job_finish(reader));
	assert_ok(job_finish(truncate));
}

TEST_EACH_POLICY(idle_streams_leave_callers_three_quarters_of_the_frames)
{
	lfb_stream *streams[8];
	lfb_page pages[48];

	rig_open(.frames = 64, .pages = 1000);
	for (uint64_t i = 0; i < 8; i++) {
		streams[i] =
			open_stream(.first_page = 100 + 100 * i, .page_count = 100, .depth = 256);
		expect_range(streams[i], 100 + 100 * i, 3);
	}
	pin_range(pages, 0, 48);
	unpin_all(pages, 48);
	write_range(0, 100, 2); /* Write-back still finds room. */
	assert_ok(lfb_checkpoint(rig.worker));
	for (uint64_t i = 0; i < 8; i++) {
		expect_range(streams[i], 103 + 100 * i, 97);
		expect_end(streams[i]);
	}
}

TEST(prefetch_loads_a_list_and_holds_nothing)
{
	static const uint64_t pages[] = { 40, 7, 8, 9, 7, 99 };

	rig_open(.frames = 256);
	assert_ok(lfb_prefetch(rig.worker, rig.file, NULL, 0));
	trace_start();
	assert_ok(lfb_prefetch(rig.worker, rig.file, pages, COUNT_OF(pages)));
	assert_int_equal(lfb_worker_pins(rig.worker), 0);
	for (size_t i = 0; i < COUNT_OF(pages); i++)
		assert_int_equal(read_page(pages[i]), 1);
	assert_string_equal(trace_text(), "read 40, read 7-9, read 99");
}

TEST(a_full_pool_keeps_what_was_read_ahead_until_its_turn)
{
	const uint64_t frames = 4096, streamed = 2048;
	const lfb_stream_options range = { .first_page = 3 * frames, .page_count = streamed };
	uint64_t pages[400], misses;
	lfb_stream *stream;
	lfb_page page;

	rig_open(.frames = frames);
	read_range(0, 2 * frames);
	for (size_t i = 0; i < COUNT_OF(pages); i++)
		pages[i] = 2 * frames + 2 * i;
	assert_ok(lfb_prefetch(rig.worker, rig.file, pages, COUNT_OF(pages)));
	misses = stats().misses;
	for (size_t i = 0; i < COUNT_OF(pages); i++)
		read_page(pages[i]);
	assert_int_equal(stats().misses, misses);

	assert_ok(lfb_stream_open(rig.worker, rig.file, &range, &stream));
	while (lfb_stream_next(stream, &page, NULL) == 0)
		unpin(&page);
	lfb_stream_close(stream);
	assert_int_equal(stats().misses, misses + streamed);
}

TEST(prefetch_reports_the_first_page_that_fails)
{
	static const uint64_t pages[] = { 1, 2, 3, 77 };

	rig_open(.pages = 10);
	spoil_page(DISK_READ, 2, -EIO);
	assert_error(lfb_prefetch(rig.worker, rig.file, pages, COUNT_OF(pages)), -EIO);
	assert_blames("page 2");
	unspoil();
	assert_error(lfb_prefetch(rig.worker, rig.file, pages, COUNT_OF(pages)), -ERANGE);
}
