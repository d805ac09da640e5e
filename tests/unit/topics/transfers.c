/*
 * transfers.c - Many reads or writes in one call of a storage, and streams that start at their
 * open.
 */
#include "rig.h"
#include "support/disk_transfer.h"
#include "support/page.h"

static struct {
	size_t calls[2], transfers[2]; /* By is_write. */
	uint64_t named, read_ns;
} seen;

static void count_call(bool is_write, size_t count)
{
	seen.calls[is_write]++;
	seen.transfers[is_write] += count;
}

static void counting(void *disk, void *handle, bool is_write, lfb_transfer *transfers, size_t count,
		     lfb_advice advice)
{
	count_call(is_write, count);
	disk_transfer(disk, handle, is_write, transfers, count, advice);
}

/* It leaves everything to read() and write(), and says so in two ways. */
static void shirking(void *arg, void *handle, bool is_write, lfb_transfer *transfers, size_t count,
		     lfb_advice advice)
{
	(void)arg, (void)handle, (void)advice;
	count_call(is_write, count);
	transfers->moved = (size_t)-EIO;
}

static void open_counting(void)
{
	static lfb_storage storage;

	rig_close();
	storage = disk_storage;
	storage.transfer = counting;
	memset(&seen, 0, sizeof(seen));
	rig_open(.frames = 1024, .pages = 512, .pool.storage = &storage);
}

static bool scattered(void *count, uint64_t *page_no)
{
	*page_no = *(uint64_t *)count * 37 % rig.pages;
	return (*(uint64_t *)count)++ < rig.pages;
}

static lfb_stream *open_stream(lfb_file *file, uint64_t *count, bool start_at_open)
{
	lfb_stream_options options = { .next_page = scattered,
				       .arg = count,
				       .start_at_open = start_at_open };
	lfb_stream *stream;

	*count = 0;
	assert_ok(lfb_stream_open(rig.worker, file, &options, &stream));
	return stream;
}

static void take_page(lfb_stream *stream, uint64_t file_no)
{
	uint64_t page_no;
	lfb_page page;

	assert_ok(lfb_stream_next(stream, &page, &page_no));
	assert_int_equal(page_version(page.data, rig.page_size, file_no, page_no), 1);
	unpin(&page);
}

static void stream_all(bool start_at_open)
{
	lfb_stream *stream = open_stream(rig.file, &seen.named, start_at_open);

	for (uint64_t i = 0; i < rig.pages; i++)
		take_page(stream, DATA_FILE_NO);
	assert_error(lfb_stream_next(stream, &(lfb_page){ 0 }, NULL), -ENODATA);
	lfb_stream_close(stream);
}

static int checkpoint_scattered(void)
{
	for (uint64_t page_no = 0; page_no < 200; page_no += 2)
		write_page(page_no, 2);
	return lfb_checkpoint(rig.worker);
}

static void assert_checkpointed(void)
{
	for (uint64_t page_no = 0; page_no < 200; page_no++)
		assert_int_equal(stored_version(page_no), 2 - page_no % 2);
}

TEST(a_streams_reads_go_together_to_its_end)
{
	open_counting();
	stream_all(false);
	assert_int_equal(disk_calls(rig.disk, DISK_READ), rig.pages);
	assert_int_equal(seen.transfers[false], rig.pages);
	assert_int_equal(seen.calls[false], rig.pages / 32);
}

TEST(a_checkpoints_writes_go_together)
{
	open_counting();
	assert_ok(checkpoint_scattered());
	assert_checkpointed();
	assert_int_equal(disk_calls(rig.disk, DISK_WRITE), 100);
	assert_int_equal(seen.transfers[true], 100);
	assert_int_equal(seen.calls[true], 2);
}

TEST(each_file_of_a_merge_gets_calls_of_its_own)
{
	uint64_t counts[2];

	open_counting();
	disk_add_file(rig.disk, "other.db", rig.page_size, 2, rig.pages);
	lfb_stream *first = open_stream(rig.file, &counts[0], false);
	lfb_stream *second = open_stream(open_file("other.db", 0), &counts[1], false);

	for (uint64_t i = 0; i < rig.pages / 2 + 5; i++) {
		take_page(first, DATA_FILE_NO);
		take_page(second, 2);
	}
	assert_true(seen.transfers[false] >= 16 * seen.calls[false] && seen.calls[false]);
	assert_ok(checkpoint_scattered()); /* Past their gathered reads. */
	assert_checkpointed();
	lfb_stream_close(first);
	lfb_stream_close(second);
}

TEST(short_transfers_are_finished_and_only_plain_errors_count)
{
	open_counting();
	disk_stutter(rig.disk);
	stream_all(false);
	disk_heal(rig.disk);
	disk_fail(rig.disk, DISK_WRITE, 1, DISK_FOR_GOOD, -ENOSPC);
	assert_error(checkpoint_scattered(), -ENOSPC);
	assert_true(is_dirty(0));
	disk_heal(rig.disk);
	disk_stutter(rig.disk);
	assert_ok(lfb_checkpoint(rig.worker));
	assert_checkpointed();
}

TEST(a_copy_of_the_default_storage_keeps_its_transfer_from_io_uring)
{
	static lfb_storage storage;

	need_direct_io();
	assert_null(lfb_posix_storage.transfer);
	storage = lfb_posix_storage;
	storage.transfer = shirking;
	memset(&seen, 0, sizeof(seen));
	rig_open(.frames = 1024, .pages = 256, .real_files = true, .open_flags = LFB_DIRECT,
		 .pool = { .page_size = 4096, .storage = &storage });
	stream_all(false);
	assert_ok(checkpoint_scattered());
	assert_checkpointed();
	assert_int_equal(seen.transfers[false], rig.pages);
	assert_int_equal(seen.transfers[true], 100);
}

TEST(a_stream_reads_from_its_opening_only_if_asked)
{
	for (int gathers = 0; gathers <= 1; gathers++) {
		if (gathers)
			open_counting();
		else
			rig_open(.frames = 1024, .pages = 512);
		lfb_stream_close(open_stream(rig.file, &seen.named, false));
		assert_int_equal(seen.named + disk_calls(rig.disk, DISK_READ), 0);

		lfb_stream *stream = open_stream(rig.file, &seen.named, true);

		assert_int_equal(disk_calls(rig.disk, DISK_READ), 32);
		lfb_stream_close(stream);
		stream_all(true);
		assert_int_equal(disk_calls(rig.disk, DISK_READ), rig.pages);
	}
}

TEST(a_stream_over_a_range_always_does)
{
	lfb_stream *stream;

	rig_open(.frames = 1024, .pages = 256);
	assert_ok(lfb_stream_open(rig.worker, rig.file, &(lfb_stream_options){ .page_count = 8 },
				  &stream));
	assert_true(is_resident(0) && is_resident(7) && !is_resident(8));
	lfb_stream_close(stream);
}

static void noting_the_time(void *disk, void *handle, bool is_write, lfb_transfer *transfers,
			    size_t count, lfb_advice advice)
{
	seen.read_ns = stats().read_ns;
	counting(disk, handle, is_write, transfers, count, advice);
}

TEST(time_io_counts_the_transfer_at_an_opening)
{
	static lfb_storage storage;

	storage = disk_storage;
	storage.transfer = noting_the_time;
	rig_open(.frames = 1024, .pages = 512, .pool = { .storage = &storage, .time_io = true });
	lfb_stream *stream = open_stream(rig.file, &seen.named, true);

	assert_true(seen.read_ns > 0 && stats().read_ns > seen.read_ns);
	lfb_stream_close(stream);
}

TEST(such_a_stream_has_reads_in_flight_and_may_close_at_once)
{
	need_direct_io();
	rig_open(.frames = 1024, .pages = 256, .real_files = true, .open_flags = LFB_DIRECT,
		 .pool.page_size = 4096);
	lfb_stream_close(open_stream(rig.file, &seen.named, true));
	assert_int_equal(stats().misses, 32);
	stream_all(true);
}
