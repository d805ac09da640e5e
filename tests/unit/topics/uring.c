/*
 * uring.c - A host sees nothing of io_uring: no EINTR, low descriptor, mapping or lost transfer.
 */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "job.h"
#include "process.h"

/* Long enough for reads to end and a ring to be torn down. Too short a wait could only pass. */
#define QUIET_NS 200000000

static void open_real(unsigned open_flags, const lfb_storage *storage)
{
	if (open_flags & LFB_DIRECT)
		need_direct_io();
	rig_open(.frames = 4096, .pages = 2048, .real_files = true, .open_flags = open_flags,
		 .pool = { .page_size = 4096, .storage = storage });
	assert_ok(fdatasync(rig.fd));
	assert_ok(posix_fadvise(rig.fd, 0, 0, POSIX_FADV_DONTNEED));
}

/* The kernel restarts this call no more than epoll_wait(), or recv() with a timeout. */
static void assert_undisturbed(void)
{
	sigset_t none;

	sigemptyset(&none);
	assert_int_equal(sigtimedwait(&none, NULL, &(struct timespec){ 0, QUIET_NS }), -1);
	assert_error(-errno, -EAGAIN);
}

static bool scattered(void *count, uint64_t *page_no)
{
	*page_no = *(uint64_t *)count * 37 % rig.pages;
	return (*(uint64_t *)count)++ < rig.pages;
}

static lfb_stream *open_stream(void)
{
	static uint64_t count;
	lfb_stream_options options = { .next_page = scattered, .arg = &count, .depth = 128 };
	lfb_stream *stream;

	count = 0;
	assert_ok(lfb_stream_open(rig.worker, rig.file, &options, &stream));
	return stream;
}

static void take_pages(lfb_stream *stream, unsigned count)
{
	uint64_t page_no;
	lfb_page page;

	while (count--) {
		assert_ok(lfb_stream_next(stream, &page, &page_no));
		assert_int_equal(version_of(page.data, page_no), 1);
		unpin(&page);
	}
}

static void stream_pages(unsigned count)
{
	lfb_stream *stream = open_stream();

	take_pages(stream, count);
	lfb_stream_close(stream);
}

static void checkpoint_scattered(void)
{
	for (uint64_t i = 0; i < 20; i++)
		write_page(i * 7, 2);
	assert_ok(lfb_checkpoint(rig.worker));
}

TEST(reads_in_flight_do_not_interrupt_the_host)
{
	for (unsigned flags = 0; flags <= LFB_DIRECT; flags += LFB_DIRECT) {
		open_real(flags, NULL);
		lfb_stream *stream = open_stream();

		for (int i = 0; i < 3; i++) {
			take_pages(stream, 129);
			assert_undisturbed();
		}
		lfb_stream_close(stream);
	}
}

static int waiting_between_pages(struct job *job)
{
	take_pages(job->arg, 129);
	assert_undisturbed();
	take_pages(job->arg, 129);
	return 0;
}

TEST(a_stream_interrupts_no_thread_that_it_visits)
{
	open_real(LFB_DIRECT, NULL);
	lfb_stream *stream = open_stream();

	for (int i = 0; i < 3; i++) {
		take_pages(stream, 129);
		assert_ok(job_finish(job_start(waiting_between_pages, .arg = stream)));
	}
	lfb_stream_close(stream);
	rig_close();
	assert_undisturbed();
}

TEST(closing_a_worker_that_prefetched_does_not_interrupt_the_host)
{
	static const uint64_t pages[] = { 1, 500, 1000 };
	lfb_worker *worker;

	open_real(0, NULL);
	assert_ok(lfb_worker_open(rig.pool, &worker));
	assert_ok(lfb_prefetch(worker, rig.file, pages, COUNT_OF(pages)));
	lfb_worker_close(worker);
	assert_undisturbed();
}

TEST(closing_a_pool_that_wrote_a_direct_file_does_not_interrupt_the_host)
{
	open_real(LFB_DIRECT, NULL);
	checkpoint_scattered();
	rig_close();
	assert_undisturbed();
}

static void stream_as_a_daemon(void)
{
	open_real(0, NULL);
	for (int standard = 0; standard <= STDERR_FILENO; standard++)
		close(standard);
	stream_pages(10);
	for (int standard = 0; standard <= STDERR_FILENO; standard++)
		REQUIRE(fcntl(standard, F_GETFD) < 0);
	rig_close();
}

TEST(a_ring_takes_no_standard_descriptor)
{
	assert_int_equal(run_in_child(stream_as_a_daemon, NULL, 0), 0);
}

static bool maps_a_ring(void)
{
	FILE *maps = fopen("/proc/self/maps", "re");
	char line[512];
	bool found = false;

	REQUIRE(maps);
	while (fgets(line, sizeof(line), maps))
		found |= strstr(line, "[io_uring]") != NULL;
	fclose(maps);
	return found;
}

static void require_no_ring(void)
{
	REQUIRE(!maps_a_ring());
}

TEST(a_child_does_not_map_its_parents_ring)
{
	open_real(0, NULL);
	lfb_stream *stream = open_stream();

	take_pages(stream, 10);
	if (!maps_a_ring())
		skip_because("io_uring is not available");
	assert_int_equal(run_in_child(require_no_ring, NULL, 0), 0);
	take_pages(stream, 1000);
	lfb_stream_close(stream);
}

static _Atomic int64_t bytes_seen;

static int64_t seen(int64_t bytes)
{
	bytes_seen += bytes;
	return bytes;
}

static int64_t watched_read(void *arg, void *handle, const struct iovec *parts, int count,
			    uint64_t offset, lfb_advice advice)
{
	return seen(lfb_posix_storage.read(arg, handle, parts, count, offset, advice));
}

static int64_t watched_write(void *arg, void *handle, const struct iovec *parts, int count,
			     uint64_t offset)
{
	return seen(lfb_posix_storage.write(arg, handle, parts, count, offset));
}

TEST(a_replaced_read_sees_every_byte)
{
	static lfb_storage watched;

	watched = lfb_posix_storage;
	watched.read = watched_read;
	for (unsigned flags = 0; flags <= LFB_DIRECT; flags += LFB_DIRECT) {
		open_real(flags, &watched);
		read_range(0, 100);
		assert_ok(lfb_file_discard(rig.worker, rig.file, 0, 100));
		bytes_seen = 0;
		stream_pages((unsigned)rig.pages);
		assert_int_equal(bytes_seen, rig.pages * rig.page_size);
	}
}

TEST(a_replaced_write_sees_every_byte)
{
	static lfb_storage watched;

	watched = lfb_posix_storage;
	watched.write = watched_write;
	open_real(LFB_DIRECT, &watched);
	bytes_seen = 0;
	checkpoint_scattered();
	assert_int_equal(bytes_seen, 20 * rig.page_size);
}
