/*
 * partitions.c - How many a pool gets, and that having many costs it nothing.
 */
#include "job.h"
#include "policy/adaptive/parts.h"
#include "pool/pool.h"

static unsigned wanted(size_t frames, unsigned nodes, unsigned cpus, unsigned high_mark)
{
	lfb_pool_options options = { frames * 512, 512, .high_mark = high_mark };

	return lfb_partitions_wanted(&options, nodes, cpus);
}

TEST(a_large_pool_gets_a_partition_for_every_eight_cpus)
{
	assert_int_equal(wanted(1 << 20, 0, 2, 0), 1);
	assert_int_equal(wanted(1 << 20, 0, 16, 0), 2);
	assert_int_equal(wanted(1 << 20, 2, 2, 0), 2);
	assert_int_equal(wanted(1 << 20, 2, 128, 0), 16);
	assert_int_equal(wanted(1 << 20, 3, 128, 0), 15);
	assert_int_equal(wanted(1 << 30, 8, 8192, 0), LFB_MAX_PARTITIONS);
}

TEST(a_small_pool_gets_few_on_any_machine)
{
	assert_int_equal(wanted(16, 8, 128, 0), 1);
	assert_int_equal(wanted(2047, 2, 128, 0), 1);
	assert_int_equal(wanted(2048, 2, 128, 0), 2);
	assert_int_equal(wanted(2047, 0, 128, 0), 1);
	assert_int_equal(wanted(4096, 2, 128, 0), 4);
}

TEST(fixed_marks_still_fit_a_partition)
{
	assert_int_equal(wanted(1 << 17, 2, 128, 1 << 15), 2);
	assert_int_equal(wanted(1 << 17, 2, 128, 1 << 13), 8);
}

/* Other workers that open in between, and never miss here, must not skew them. */
TEST(workers_that_miss_take_homes_in_turn)
{
	unsigned homes = 0;

	rig_open(.frames = 64, .pool.partitions = 4);
	for (unsigned i = 0; i < 8; i++) {
		lfb_worker *worker;

		assert_ok(lfb_worker_open(rig.pool, &worker));
		if (i % 2)
			continue;
		assert_ok(try_read(worker, i, 0, NULL));
		homes |= 1U << worker->residence.home;
	}
	if (rig.pool->residence.node_limit == 1)
		assert_int_equal(homes, 15);
}

static unsigned partitions_in_use(void)
{
	unsigned count = 0;
	lfb_stats part;

	for (unsigned i = 0; lfb_partition_stats(rig.pool, i, &part) == 0; i++)
		count += part.buffers_alloc > 0;
	return count;
}

/* The first page in each touches a huge page of memory. */
TEST(a_few_pages_lie_in_a_few_partitions_and_many_in_all)
{
	rig_open(.frames = 4096, .pages = 4096, .pool.partitions = 16);
	read_range(0, 64);
	assert_int_equal(partitions_in_use(), 2);
	read_range(64, 4096 - 64);
	assert_int_equal(partitions_in_use(), 16);
	assert_int_equal(stats().evictions, 0);
}

TEST(dropped_frames_are_used_again_before_any_partition_grows)
{
	rig_open(.frames = 4096, .pages = 64, .pool.partitions = 16);
	for (int round = 0; round < 20; round++) {
		read_range(0, 64);
		assert_ok(lfb_file_discard(rig.worker, rig.file, 0, 64));
	}
	assert_int_equal(partitions_in_use(), 2);
}

TEST(one_worker_can_have_the_whole_allowance_and_no_more)
{
	uint32_t reserved = 0;

	rig_open(.frames = 103, .pool.partitions = 7);
	while (lfb_io_reserve_frame(&rig.worker->io))
		reserved++;
	assert_int_equal(reserved, 103 / 4);
	lfb_io_return_frames(&rig.worker->io, reserved);
}

/* The giver has queued the frame, and not yet told of it. */
TEST_EACH_POLICY(a_frame_whose_giver_is_frozen_is_still_found)
{
	lfb_page pages[64];

	rig_open(.frames = 64, .pool.partitions = 4);
	pin_range(pages, 0, 63);
	read_page(rig.pages - 1);
	struct job *giver = job_start(truncating, rig.pages - 1, STOP_AT(QUEUE_FILLED_CELL));

	pin_range(pages + 63, 63, 1);
	assert_ok(job_finish(giver));
	assert_error(try_read(rig.worker, 64, 0, NULL), -ENOBUFS);
	unpin_all(pages, 64);
}

TEST(every_partition_hears_of_the_time_and_the_target)
{
	rig_open(.frames = 1024, .pool = { .partitions = 4, .policy = "adaptive" });
	const struct adaptive *adaptive = rig.pool->residence.ranking.state;
	uint32_t first_target = lfb_target_pages(&adaptive->target);

	for (uint64_t page_no = 0; page_no < rig.pages; page_no++) {
		read_page(page_no);
		if (page_no % 2) /* Were all used again, the policy would have no credit. */
			read_page(page_no - min_u32((uint32_t)page_no, 100));
	}
	assert_true(adaptive->now > 0 && adaptive->main_now > 0);
	assert_int_not_equal(lfb_target_pages(&adaptive->target), first_target);
	for (unsigned i = 0; i < 4; i++) {
		assert_int_equal(adaptive->queues[i].now, adaptive->now);
		assert_int_equal(adaptive->queues[i].main_now, adaptive->main_now);
		assert_int_equal(adaptive->queues[i].target_pages,
				 lfb_target_pages(&adaptive->target));
	}
}
