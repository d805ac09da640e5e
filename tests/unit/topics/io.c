/*
 * io.c - The same results by every route to a real file, and from awkward storage.
 */
#include <fcntl.h>
#include <linux/io_uring.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "job.h"
#include "process.h"
#include "trace.h"

/* The default storage, with a count of the transfers that io_uring did not take. */
static lfb_storage counted_storage;
static atomic_uint plain_reads, plain_writes;
static atomic_bool last_read_was_direct;

static int64_t counted_read(void *arg, void *handle, const struct iovec *parts, int count,
			    uint64_t offset, lfb_advice advice)
{
	int descriptor = lfb_posix_storage.descriptor(arg, handle, advice);

	last_read_was_direct = fcntl(descriptor, F_GETFL) & O_DIRECT;
	plain_reads++;
	return lfb_posix_storage.read(arg, handle, parts, count, offset, advice);
}

static int64_t counted_write(void *arg, void *handle, const struct iovec *parts, int count,
			     uint64_t offset)
{
	plain_writes++;
	return lfb_posix_storage.write(arg, handle, parts, count, offset);
}

/* A function of the host's own is what allows io_uring to go round the two above. */
static int counted_descriptor(void *arg, void *handle, lfb_advice advice)
{
	return lfb_posix_storage.descriptor(arg, handle, advice);
}

static void open_counted(bool no_io_uring, unsigned open_flags)
{
	counted_storage = lfb_posix_storage;
	counted_storage.read = counted_read;
	counted_storage.write = counted_write;
	counted_storage.descriptor = counted_descriptor;
	plain_reads = plain_writes = 0;
	rig_open(.frames = 256, .pages = 600, .real_files = true, .reclaimers = true,
		 .open_flags = open_flags,
		 .pool = { .page_size = 4096,
			   .no_io_uring = no_io_uring,
			   .storage = &counted_storage });
}

/* Updates every other page through a stream, which makes for many separate writes. */
static void update_by_stream(void)
{
	lfb_stream_options options = { .page_count = rig.pages, .latch = LFB_EXCLUSIVE };
	lfb_stream *stream;
	uint64_t page_no;
	lfb_page page;

	assert_ok(lfb_stream_open(rig.worker, rig.file, &options, &stream));
	for (uint64_t i = 0; i < rig.pages; i++) {
		assert_ok(lfb_stream_next(stream, &page, &page_no));
		assert_int_equal(version_of(page.data, i), 1);
		if (page_no % 2) {
			page_fill(page.data, rig.page_size, DATA_FILE_NO, page_no, 2);
			lfb_mark_dirty(rig.worker, &page, 0);
		}
		unpin(&page);
	}
	lfb_stream_close(stream);
}

static void exercise(void)
{
	uint64_t pages[50];

	update_by_stream();
	assert_ok(lfb_checkpoint(rig.worker));
	for (uint64_t page_no = 0; page_no < rig.pages; page_no++)
		assert_int_equal(stored_version(page_no), 1 + page_no % 2);

	assert_ok(lfb_file_discard(rig.worker, rig.file, 0, rig.pages));
	for (size_t i = 0; i < COUNT_OF(pages); i++)
		pages[i] = i * 37 % rig.pages;
	assert_ok(lfb_prefetch(rig.worker, rig.file, pages, COUNT_OF(pages)));
	for (size_t i = 0; i < COUNT_OF(pages); i++) {
		assert_true(is_resident(pages[i]));
		assert_int_equal(read_page(pages[i]), 1 + pages[i] % 2);
	}
}

static void need_io_uring(void)
{
	int ring = (int)syscall(SYS_io_uring_setup, 1, &(struct io_uring_params){ 0 });

	if (ring < 0)
		skip_because("io_uring is not available");
	close(ring);
}

TEST(io_uring_takes_the_reads_of_streams)
{
	need_io_uring();
	open_counted(false, 0);
	exercise();
	assert_true(plain_reads < 50);
	need_direct_io();
	open_counted(false, LFB_DIRECT);
	exercise();
	assert_true(plain_reads < 50);
}

TEST(io_uring_takes_direct_write_back)
{
	need_io_uring();
	need_direct_io();
	open_counted(false, LFB_DIRECT);
	for (uint64_t i = 0; i < 20; i++)
		write_page(i * 7, 2);
	assert_ok(lfb_checkpoint(rig.worker));
	assert_int_equal(plain_writes, 0);
	for (uint64_t i = 0; i < 20; i++)
		assert_int_equal(stored_version(i * 7), 2);
}

TEST(no_io_uring_opens_no_ring)
{
	unsigned descriptors;

	open_counted(true, 0);
	descriptors = open_descriptors();
	exercise();
	assert_int_equal(open_descriptors(), descriptors);
	assert_true(plain_reads >= 50);
}

struct refusal {
	unsigned system_call, error, open_flags;
};

static void *exercise_without(void *arg)
{
	const struct refusal *refusal = arg;

	if (!forbid_system_call(refusal->system_call, refusal->error))
		return NULL;
	open_counted(false, refusal->open_flags);
	exercise();
	rig_close();
	return arg;
}

static void exercise_forbidding(unsigned system_call, unsigned error, unsigned open_flags)
{
	struct refusal refusal = { system_call, error, open_flags };
	pthread_t thread;
	void *filtered;

	assert_ok(pthread_create(&thread, NULL, exercise_without, &refusal));
	assert_ok(pthread_join(thread, &filtered));
	if (!filtered)
		skip_because("seccomp is not available");
}

TEST(forbidden_io_uring_changes_no_result)
{
	exercise_forbidding(SYS_io_uring_setup, EPERM, 0);
	assert_true(plain_reads >= 50);
}

TEST(a_ring_that_cannot_be_entered_changes_no_result)
{
	exercise_forbidding(SYS_io_uring_enter, EPERM, 0);
	need_direct_io(); /* Cached pages never reach the ring. */
	exercise_forbidding(SYS_io_uring_enter, EPERM, LFB_DIRECT);
	assert_true(plain_reads >= 50);
}

TEST(a_ring_that_is_short_of_memory_changes_no_result)
{
	need_direct_io();
	exercise_forbidding(SYS_io_uring_enter, EAGAIN, LFB_DIRECT);
	assert_true(plain_reads >= 50);
}

TEST(a_kernel_without_preadv2_changes_no_result)
{
	exercise_forbidding(SYS_preadv2, ENOSYS, 0);
}

TEST(a_refused_mbind_changes_no_result)
{
	exercise_forbidding(SYS_mbind, EPERM, 0);
}

static bool every_other_page(void *next, uint64_t *page_no)
{
	*page_no = *(uint64_t *)next += 2;
	return *page_no < rig.pages;
}

TEST(two_of_the_deepest_streams_share_one_workers_queue)
{
	uint64_t next[2] = { 0, 1 }, page_no;
	lfb_stream *streams[2];
	lfb_page page;

	need_direct_io();
	rig_open(.frames = 4096, .pages = 1200, .real_files = true, .open_flags = LFB_DIRECT,
		 .pool.page_size = 4096);
	for (int i = 0; i < 2; i++) {
		lfb_stream_options options = { .next_page = every_other_page,
					       &next[i],
					       .depth = 256 };

		assert_ok(lfb_stream_open(rig.worker, rig.file, &options, &streams[i]));
	}
	for (uint64_t expected = 2; expected < rig.pages; expected++) {
		assert_ok(lfb_stream_next(streams[expected % 2], &page, &page_no));
		assert_int_equal(page_no, expected);
		assert_int_equal(version_of(page.data, page_no), 1);
		unpin(&page);
	}
	for (int i = 0; i < 2; i++)
		lfb_stream_close(streams[i]);
}

static int finishing_stream(struct job *job)
{
	lfb_page page;

	assert_ok(lfb_stream_next(job->arg, &page, NULL));
	assert_int_equal(version_of(page.data, job->page_no), 1);
	unpin(&page);
	return 0;
}

TEST(a_stream_migrates_with_reads_in_flight)
{
	lfb_stream_options options = { .page_count = 100, .depth = 2 };
	lfb_stream *stream;

	need_direct_io();
	open_counted(false, LFB_DIRECT);
	assert_ok(lfb_stream_open(rig.worker, rig.file, &options, &stream));
	for (uint64_t page_no = 0; page_no < 100; page_no++)
		assert_ok(job_finish(job_start(finishing_stream, page_no, .arg = stream)));
	lfb_stream_close(stream);
}

TEST(direct_io_gives_the_same_results)
{
	need_direct_io();
	for (int no_io_uring = 0; no_io_uring < 2; no_io_uring++) {
		open_counted(no_io_uring, LFB_DIRECT);
		exercise();
	}
}

TEST(the_newest_descriptor_decides_on_direct_io)
{
	need_direct_io();
	for (unsigned first = 0; first <= LFB_DIRECT; first += LFB_DIRECT) {
		open_counted(true, first | LFB_READ_ONLY);
		read_page(0);
		assert_int_equal(last_read_was_direct, first != 0);
		rig.file = open_file(DATA_PATH, first ^ LFB_DIRECT);
		open_file(DATA_PATH, first); /* This one brings no descriptor. */
		write_page(1, 2);
		assert_int_equal(last_read_was_direct, first == 0);
	}
}

TEST(direct_io_reads_a_partial_last_page)
{
	static const uint64_t last[] = { 1, 2 };
	lfb_page page;

	need_direct_io();
	rig_open(.real_files = true, .pages = 3, .pool.page_size = 4096);
	assert_ok(lfb_file_close(rig.worker, rig.file));
	assert_ok(ftruncate(rig.fd, 2 * 4096 + SECTOR_SIZE + 1));
	rig.file = open_file(DATA_PATH, LFB_DIRECT);
	for (size_t ahead = 0; ahead <= 2; ahead += 2) {
		assert_ok(lfb_prefetch(rig.worker, rig.file, last, ahead));
		page = pin(2, LFB_SHARED);
		assert_int_equal(page_sector_version(page.data, 0, DATA_FILE_NO, 2), 1);
		assert_int_equal(page_sector_version(page.data, 2, DATA_FILE_NO, 2), 0);
		unpin(&page);
		assert_ok(lfb_file_discard(rig.worker, rig.file, 0, 3));
	}
}

TEST(direct_io_with_small_pages_works_or_is_refused_at_the_open)
{
	int error;

	rig_open(.real_files = true, .pool.page_size = 512);
	assert_ok(lfb_file_close(rig.worker, rig.file));
	error = lfb_file_open(rig.worker, DATA_PATH, LFB_DIRECT, &rig.file);
	if (error) {
		assert_error(error, -EINVAL);
		assert_blames("direct");
		return;
	}
	write_range(0, rig.pages, 2);
	assert_ok(lfb_checkpoint(rig.worker));
	assert_stored(0, rig.pages, 2);
}

TEST(a_file_system_without_direct_io_says_so)
{
	lfb_file *file;

	rig_open(.real_files = true);
	assert_error(
		lfb_file_open(rig.worker, "/proc/self/stat", LFB_DIRECT | LFB_READ_ONLY, &file),
		-EINVAL);
	assert_contains(lfb_last_error(rig.worker), "direct");
}

TEST(short_transfers_and_interruptions_are_continued)
{
	rig_open(.frames = 256, .pages = 600, .reclaimers = true);
	disk_stutter(rig.disk);
	exercise();
	assert_int_equal(stats().write_errors, 0);
}

static int64_t write_nothing(void *arg, void *handle, const struct iovec *parts, int count,
			     uint64_t offset)
{
	(void)arg, (void)handle, (void)parts, (void)count, (void)offset;
	return 0;
}

TEST(a_write_that_makes_no_progress_fails)
{
	static lfb_storage stuck;

	stuck = disk_storage;
	stuck.write = write_nothing;
	rig_open(.pool.storage = &stuck);
	write_page(3, 2);
	assert_true(lfb_checkpoint(rig.worker) < 0);
	assert_true(is_dirty(3));
	assert_ok(lfb_file_abandon(rig.worker, rig.file));
}

TEST(storage_may_leave_out_its_optional_functions)
{
	static lfb_storage bare;

	bare = disk_storage;
	bare.sync_directory = NULL;
	bare.identify = NULL;
	bare.remove = NULL;
	rig_open(.pool.storage = &bare);
	open_file("new", LFB_CREATE);
	write_page(3, 2);
	assert_true(lfb_file_remove(rig.worker, DATA_PATH) < 0);
	assert_int_equal(read_page(3), 2);
}
