/*
 * many_cpus.c - What a pool does only on a large machine, which these tests pretend to be.
 */
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "job.h"
#include "pool/pool.h"
#include "reclaim/reclaimer.h"
#include "storage/shared_file.h"
#include "support/wrap.h"
#include "sys/topology.h"

#define LARGE_BYTES (64 << 20)

/* The other topics see two CPUs on any machine, so that their counts of things are the same. */
static unsigned cpus = 2, this_cpu;

WRAP(lfb_cpu_count);
WRAP(lfb_current_cpu);

unsigned wrap_lfb_cpu_count(void)
{
	return cpus;
}

unsigned wrap_lfb_current_cpu(void)
{
	return this_cpu;
}

static unsigned open_descriptors(void)
{
	unsigned count = 0;

	for (int descriptor = 0; descriptor < 1024; descriptor++)
		count += fcntl(descriptor, F_GETFD) >= 0;
	return count;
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

	assert_int_equal(grow_large(32), 3);
	for (this_cpu = 0; this_cpu < 32; this_cpu += 8) {
		int chosen = lfb_readers_choose(&handle->file->readers, handle->descriptor.number);

		assert_int_not_equal(chosen, last);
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

TEST(a_small_machine_needs_no_more)
{
	rig_open(.real_files = true);
	assert_int_equal(grow_large(15), 0);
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

static const struct lfb_deputies *open_with_deputies(unsigned cpu_count)
{
	cpus = cpu_count;
	rig_open(.frames = 1024, .reclaimers = true, .pool = { .low_mark = 100, .high_mark = 200 });
	cpus = 2;
	return &((struct lfb_reclaimer *)rig.pool->reclaim.state)->deputies;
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
