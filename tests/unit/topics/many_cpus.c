/*
 * many_cpus.c - What a pool does only on a large machine, which these tests pretend to be.
 */
#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "job.h"
#include "pool/pool.h"
#include "process.h"
#include "reclaim/reclaimer.h"
#include "storage/shared_file.h"
#include "support/wrap.h"
#include "sys/topology.h"

#define LARGE_BYTES (64 << 20)

/* The other topics see two CPUs on any machine, so that their counts of things are the same. */
static unsigned cpus = 2, this_cpu;
static atomic_bool no_more_threads;

WRAP(lfb_cpu_count);
WRAP(lfb_current_cpu);
WRAP(lfb_thread_start);

unsigned wrap_lfb_cpu_count(void)
{
	return cpus;
}

unsigned wrap_lfb_current_cpu(void)
{
	return this_cpu;
}

int wrap_lfb_thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *arg)
{
	return no_more_threads ? -EAGAIN : real_lfb_thread_start(thread, name, run, arg);
}

/* Returns how many descriptors that took. */
static unsigned grow_large(unsigned cpu_count)
{
	const struct lfb_handle *handle = rig.file->inode->handle;
	unsigned before = open_descriptors();

	if (handle->file->on_overlay)
		skip();
	cpus = cpu_count;
	assert_ok(lfb_file_extend(rig.worker, rig.file, LARGE_BYTES / rig.page_size,
				  &(uint64_t){ 0 }));
	cpus = 2;
	return open_descriptors() - before;
}

TEST(each_eight_cpus_read_a_large_file_through_their_own_descriptor)
{
	rig_open(.real_files = true);
	const struct lfb_handle *handle = rig.file->inode->handle;
	unsigned before = open_descriptors();
	int last = -1;

	assert_int_equal(grow_large(32), 4);
	read_page(1); /* The first goes through the first descriptor. */
	for (this_cpu = 0; this_cpu < 32; this_cpu += 8) {
		int chosen = lfb_readers_choose(&handle->file->readers, handle->descriptor.number,
						rig.page_size);

		assert_int_not_equal(chosen, last);
		assert_int_not_equal(chosen, handle->descriptor.number);
		last = chosen;
		write_range(0, rig.pages, 2 + this_cpu);
		for (uint64_t page_no = 0; page_no < rig.pages; page_no++)
			assert_int_equal(read_page(page_no), 2 + this_cpu);
	}
	this_cpu = 0;
	assert_int_equal(stranger_try(DATA_PATH, LFB_READ_ONLY), -EBUSY);
	assert_ok(lfb_file_close(rig.worker, rig.file));
	assert_int_equal(open_descriptors(), before - 1);

	cpus = 1000;
	rig.file = open_file(DATA_PATH, 0);
	cpus = 2;
	assert_int_equal(open_descriptors(), before + LFB_MOST_READERS);
}

TEST(a_small_machine_needs_one)
{
	rig_open(.real_files = true);
	assert_int_equal(grow_large(15), 1);
}

/* Whether reading @count pages from @first brings an access time of long ago up to date. */
static bool reading_shows(uint64_t first, uint64_t count)
{
	struct stat status;

	assert_ok(futimens(rig.fd,
			   (struct timespec[]){ { .tv_sec = 1 }, { .tv_nsec = UTIME_OMIT } }));
	for (uint64_t page_no = first; page_no < first + count; page_no++) {
		lfb_page page;

		assert_ok(lfb_pin(rig.worker, rig.file, page_no, LFB_SHARED, &page));
		unpin(&page);
	}
	assert_ok(fstat(rig.fd, &status));
	return status.st_atime != 1;
}

/* Cleaners of temporary folders delete what seems unread. */
TEST(a_large_file_that_is_read_keeps_a_fresh_access_time)
{
	rig_open(.real_files = true);
	if (!reading_shows(1, 1))
		skip(); /* The file system keeps none. */
	grow_large(2);
	assert_true(reading_shows(2, 1));
	assert_false(reading_shows(3, 1));
	assert_true(reading_shows(4, 1000));
}

TEST(they_take_a_sixteenth_of_the_limit_at_most)
{
	struct rlimit usual;

	rig_open(.real_files = true);
	assert_ok(getrlimit(RLIMIT_NOFILE, &usual));
	assert_ok(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 100, usual.rlim_max }));
	unsigned taken = grow_large(128);
	assert_ok(setrlimit(RLIMIT_NOFILE, &usual));
	assert_int_equal(taken, 100 / 16);
}

/* The file's own number is low, since it was opened early. */
TEST(they_take_none_once_half_of_the_limit_is_in_use)
{
	struct rlimit usual;
	int hosts[50];

	rig_open(.real_files = true);
	for (unsigned i = 0; i < 50; i++)
		hosts[i] = dup(rig.fd);
	assert_ok(getrlimit(RLIMIT_NOFILE, &usual));
	assert_ok(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 100, usual.rlim_max }));
	unsigned taken = grow_large(128);
	assert_ok(setrlimit(RLIMIT_NOFILE, &usual));
	for (unsigned i = 0; i < 50; i++)
		close(hosts[i]);
	assert_int_equal(taken, 0);
}

static void find_no_reader(void)
{
	const struct lfb_handle *handle = rig.file->inode->handle;
	const struct lfb_readers *readers = &handle->file->readers;

	for (unsigned i = 0; i < readers->count; i++)
		assert_true(fcntl(readers->descriptors[i], F_GETFL) & O_PATH);
}

TEST(they_keep_to_a_renamed_file_through_a_truncation_and_reach_no_child)
{
	rig_open(.real_files = true);
	assert_ok(rename(DATA_PATH, "moved"));
	close(creat(DATA_PATH, 0644));
	assert_int_equal(grow_large(16), 2);
	this_cpu = 8;
	assert_int_equal(read_page(5), 1);
	assert_ok(lfb_file_truncate(rig.worker, rig.file, 10));
	assert_int_equal(read_page(9), 1);
	this_cpu = 0;
	assert_in_child(find_no_reader);
}

static struct lfb_deputies *open_with_deputies(unsigned cpu_count)
{
	cpus = cpu_count;
	rig_open(.frames = 1024, .reclaimers = true, .pool = { .low_mark = 100, .high_mark = 200 });
	cpus = 2;
	struct lfb_reclaimer *reclaimer = rig.pool->reclaim.state;

	/* An emulator's own locks make writes seem to sleep, and writers would take the work. */
	reclaimer->writers.most = 0;
	return &reclaimer->deputies;
}

/* The first refill starts from an empty list, so one batch leaves it under its low mark. */
static void fill_the_list_once(bool dirty)
{
	if (dirty)
		write_range(0, rig.frames, 2);
	read_range(0, rig.frames + 1);
	AWAIT(stats().freelist_depth >= stats().low_mark);
}

TEST_EACH_POLICY(deputies_join_a_reclaimer_that_dirty_victims_outrun)
{
	const struct lfb_deputies *deputies = open_with_deputies(8);

	fill_the_list_once(true);
	AWAIT(deputies->count > 0);
	for (uint64_t version = 3; version < 6; version++)
		write_range(0, rig.pages, version);
	assert_in_range(deputies->count, 1, 4);
	assert_ok(lfb_checkpoint(rig.worker));
	assert_stored(0, rig.pages, 5);
}

TEST(clean_victims_and_small_machines_need_no_deputy)
{
	const struct lfb_deputies *deputies = open_with_deputies(8);

	fill_the_list_once(false);
	assert_int_equal(deputies->count, 0);
	deputies = open_with_deputies(2);
	fill_the_list_once(true);
	assert_int_equal(deputies->count, 0);
}

TEST(a_deputy_that_cannot_start_is_done_without_until_it_can)
{
	struct lfb_deputies *deputies = open_with_deputies(8);

	no_more_threads = true;
	fill_the_list_once(true);
	write_range(0, rig.pages, 3);
	assert_int_equal(deputies->count, 0);
	no_more_threads = false;
	AWAIT((write_range(0, rig.pages, 4), deputies->count > 0));
	assert_ok(lfb_checkpoint(rig.worker));
	assert_stored(0, rig.pages, 4);
}

/* It holds a batch of victims, and with adaptive the tickets of more. */
TEST_EACH_POLICY(a_frozen_deputy_strands_no_frame)
{
	struct lfb_deputies *deputies = open_with_deputies(8);
	static lfb_page pages[1024];
	static struct gate gate;

	write_range(0, rig.frames, 2);
	gate_init(&gate);
	stop_anyone_at(LFB_PAUSE_RECLAIM_QUEUED, &gate);
	lfb_deputies_call(&rig.pool->reclaim, deputies); /* The reclaimer has yet to wake. */
	gate_await(&gate);
	pin_range(pages, rig.frames, rig.frames);
	unpin_all(pages, rig.frames);
	write_range(rig.frames, rig.frames, 3);
	gate_open(&gate);
	assert_ok(lfb_checkpoint(rig.worker));
	assert_stored(0, rig.frames, 2);
	assert_stored(rig.frames, rig.frames, 3);
}
