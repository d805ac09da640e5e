/*
 * resizing.c - Growing and shrinking a pool that is in use, whatever is in the way.
 */
#include <sys/mman.h>
#include <unistd.h>

#include "job.h"
#include "pool/pool.h"
#include "process.h"
#include "support/invariants.h"

#define MIB ((uint64_t)1 << 20)

static int resize_to(size_t frames)
{
	return lfb_pool_resize(rig.worker, frames * rig.page_size);
}

static void resize(size_t frames)
{
	assert_ok(resize_to(frames));
	assert_int_equal(stats().frames, frames);
	require_invariants(rig.pool);
}

/* To page_no frames. */
static int resizing(struct job *job)
{
	return lfb_pool_resize(job->worker, job->page_no * rig.page_size);
}

/* It can hold so many pins at once, and no more. */
static void assert_usable_frames(size_t frames)
{
	lfb_page pages[256];

	pin_range(pages, 0, frames);
	assert_error(lfb_pin(rig.worker, rig.file, frames, LFB_SHARED, &pages[frames]), -ENOBUFS);
	unpin_all(pages, frames);
}

static void heat(uint64_t first_page, uint64_t count)
{
	for (int round = 0; round < 8; round++)
		read_range(first_page, count);
}

/* How much of an array, with @stride bytes for each frame, the system has given to the process. */
static uint64_t backed_part_of(void *array, size_t stride)
{
	static unsigned char pages[1 << 16];
	size_t size = rig.pool->residence.frames.count * stride;
	uint64_t page_size = (uint64_t)sysconf(_SC_PAGESIZE), backed = 0;

	assert_ok(mincore(array, size, pages));
	for (uint64_t i = 0; i < size / page_size; i++)
		backed += pages[i] & 1;
	return backed * page_size;
}

static uint64_t backed_bytes(void)
{
	return backed_part_of(rig.pool->residence.frames.pages, rig.page_size);
}

TEST(sizes_out_of_range_are_refused)
{
	char error[128];
	lfb_pool_options options = { .size_bytes = MIB,
				     .max_size_bytes = MIB - 1,
				     .error = error,
				     .error_size = sizeof(error) };

	assert_error(lfb_pool_open(&options, &rig.pool), -EINVAL);
	assert_contains(error, "max_size_bytes");
	options.max_size_bytes = SIZE_MAX;
	assert_error(lfb_pool_open(&options, &rig.pool), -ENOMEM);

	rig_open(.frames = 64, .pool.partitions = 8);
	assert_error(resize_to(65), -EINVAL);
	assert_contains(lfb_last_error(rig.worker), "max_size_bytes");
	assert_error(resize_to(31), -EINVAL);
	assert_contains(lfb_last_error(rig.worker), "at least 32");
	assert_error(resize_to(0), -EINVAL);
	assert_int_equal(stats().frames, 64);
	resize(32);
	resize(64);
}

TEST_EACH_POLICY(every_size_has_exactly_its_frames_and_each_partition_a_share)
{
	static const size_t sizes[] = { 99, 16, 100, 23, 24, 97, 17 };

	rig_open(.frames = 40, .pages = 300, .pool.partitions = 4,
		 .pool.max_size_bytes = 100 << 10);
	assert_usable_frames(40);
	for (size_t i = 0; i < COUNT_OF(sizes); i++) {
		write_range(0, 300, i + 2);
		resize(sizes[i]);
		for (unsigned partition = 0; partition < 4; partition++) {
			lfb_stats part;

			assert_ok(lfb_partition_stats(rig.pool, partition, &part));
			assert_in_range(part.frames, sizes[i] / 4, sizes[i] / 4 + 1);
		}
		assert_usable_frames(sizes[i]);
		for (uint64_t page_no = 0; page_no < 300; page_no++)
			assert_int_equal(read_page(page_no), i + 2);
	}
}

TEST_EACH_POLICY(new_frames_are_filled_before_anything_is_evicted)
{
	rig_open(.frames = 256, .pool.partitions = 2);
	read_range(0, 256);
	resize(16);
	read_range(300, 16);
	resize(256);
	uint64_t evictions = stats().evictions;

	read_range(400, 240);
	assert_int_equal(stats().evictions, evictions);
}

enum { UPDATERS = 4, LARGE = 20480, SMALL = 1024 };
static atomic_bool stopping;
static _Atomic uint64_t updates;
static uint64_t versions[LARGE]; /* Each under its page's latch. */

static int updating(struct job *job)
{
	struct rng rng = { test_seed() + job->page_no };

	while (!stopping) {
		uint64_t page_no = rng_below(&rng, rng_one_in(&rng, 2) ? 64 : LARGE);
		lfb_page page;

		assert_ok(lfb_pin(job->worker, rig.file, page_no, LFB_EXCLUSIVE, &page));
		assert_int_equal(version_of(page.data, page_no), 1 + versions[page_no]);
		page_fill(page.data, rig.page_size, DATA_FILE_NO, page_no, 1 + ++versions[page_no]);
		lfb_mark_dirty(job->worker, &page, 0);
		lfb_unpin(job->worker, &page);
		updates++;
	}
	return 0;
}

static void await_updates(uint64_t count)
{
	for (uint64_t goal = updates + count; updates < goal;)
		usleep(1000);
}

TEST(from_160_mib_to_8_and_back_under_four_updating_threads)
{
	struct job *jobs[UPDATERS];

	rig_open(.frames = LARGE, .pages = LARGE, .reclaimers = true, .pool.page_size = 8192,
		 .pool.partitions = 2);
	read_range(0, LARGE);
	assert_int_equal(backed_bytes(), 160 * MIB);
	for (unsigned i = 0; i < UPDATERS; i++)
		jobs[i] = job_start(updating, .page_no = i);
	await_updates(LARGE / 2);

	assert_ok(resize_to(SMALL));
	assert_int_equal(stats().frames, SMALL);
	await_updates(4 * SMALL);
	assert_in_range(backed_bytes(), 7 * MIB, 9 * MIB);

	assert_ok(resize_to(LARGE));
	assert_int_equal(stats().frames, LARGE);
	await_updates(LARGE / 2);
	stopping = true;
	for (unsigned i = 0; i < UPDATERS; i++)
		assert_ok(job_finish(jobs[i]));
	for (uint64_t page_no = 0; page_no < LARGE; page_no++)
		assert_int_equal(read_page(page_no), 1 + versions[page_no]);
	assert_in_range(backed_bytes(), 159 * MIB, 160 * MIB);
}

/* qemu-user keeps a record of every page that is mapped. */
static void need_free_address_space(void)
{
	uint64_t before = resident_bytes();
	void *space = mmap(NULL, 4096 * MIB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	assert_true(space != MAP_FAILED);
	munmap(space, 4096 * MIB);
	if (resident_bytes() > before + MIB)
		skip_because("an emulator takes memory for untouched mappings");
}

TEST(the_resident_size_follows_and_a_large_maximum_costs_little)
{
	need_free_address_space();
	uint64_t before = resident_bytes();

	rig_open(.frames = SMALL, .pages = 1, .reclaimers = true, .pool.page_size = 8192,
		 .pool.partitions = 4, .pool.max_size_bytes = 256 * MIB << 10);
	assert_ok(lfb_file_extend(rig.worker, rig.file, 8 * SMALL, &(uint64_t){ 0 }));
	heat(0, 2 * SMALL);
	assert_in_range(resident_bytes(), before + 7 * MIB, before + 14 * MIB);
	assert_ok(resize_to(8 * SMALL));
	read_range(0, 8 * SMALL);
	assert_in_range(resident_bytes(), before + 63 * MIB, before + 74 * MIB);
	assert_ok(resize_to(SMALL));
	assert_in_range(resident_bytes(), before + 7 * MIB, before + 14 * MIB);
	assert_ok(lfb_pool_close(rig.pool)); /* The rig would check 32 million headers. */
	rig.pool = NULL;
}

TEST(side_data_goes_with_its_frames)
{
	enum { SIDE = 3000, FRAMES = 4096 };

	rig_open(.frames = FRAMES, .pages = FRAMES, .pool.partitions = 2, .pool.side_bytes = SIDE);
	read_range(0, FRAMES);
	lfb_page stray = pin(FRAMES - 100, LFB_SHARED);
	char *side = memset(lfb_page_side(rig.worker, &stray), 7, SIDE);

	assert_ok(resize_to(64));
	assert_in_range(backed_part_of(rig.pool->residence.side.bytes, SIDE), 0,
			64 * SIDE + 4 * (uint64_t)sysconf(_SC_PAGESIZE));
	assert_true(side[0] == 7 && side[SIDE - 1] == 7);
	unpin(&stray);
}

TEST(side_data_for_a_large_maximum_is_only_address_space)
{
	need_free_address_space();
	uint64_t before = resident_bytes();

	rig_open(.frames = 256, .pool.page_size = 8192, .pool.partitions = 16,
		 .pool.side_bytes = 4096, .pool.max_size_bytes = 256 * MIB << 10);
	read_range(0, 512);
	assert_in_range(resident_bytes(), before, before + 24 * MIB);
	assert_ok(lfb_pool_close(rig.pool)); /* As above. */
	rig.pool = NULL;
}

TEST(no_pin_waits_wherever_a_shrink_stops)
{
	static const enum lfb_pause_point points[] = {
		LFB_PAUSE_EVICT_CLAIMED, LFB_PAUSE_EVICT_UNLINKED, LFB_PAUSE_MOVE_COPIED_PAGE,
		LFB_PAUSE_LOAD_INSERTED, LFB_PAUSE_LOAD_READ,	   LFB_PAUSE_LOAD_PUBLISHED,
	};

	for (size_t i = 0; i < COUNT_OF(points); i++) {
		rig_open(.frames = 64, .pool.policy = "clock");
		read_range(0, 64);
		heat(60, 4);
		struct job *shrink =
			job_start(resizing, .page_no = 16, .stops = true, .stop_point = points[i]);

		write_range(0, 64, 2);
		assert_ok(job_finish(shrink));
		for (uint64_t page_no = 64; page_no-- > 0;)
			assert_int_equal(read_page(page_no), 2);
	}
}

TEST(pages_are_hit_while_a_shrink_waits_for_the_disk)
{
	rig_open(.frames = 64);
	write_range(0, 64, 2);
	struct gate *gate = disk_hold(rig.disk, DISK_WRITE, DISK_BEFORE);
	struct job *shrink = job_start(resizing, .page_no = 16);

	gate_await(gate);
	struct job *growth = job_start(resizing, .page_no = 40);

	job_await_blocked(growth);
	read_range(0, 64);
	assert_int_equal(stats().misses, 64);
	assert_int_equal(stats().frames, 64);
	gate_open(gate);
	assert_ok(job_finish(shrink));
	assert_ok(job_finish(growth));
	assert_int_equal(stats().frames, 40);
}

TEST(hot_pages_are_kept_without_a_read)
{
	static const char *const policies[] = { "adaptive", "clock" };

	for (size_t i = 0; i < COUNT_OF(policies); i++) {
		rig_open(.frames = 2560, .pool.policy = policies[i], .pool.partitions = 2);
		write_range(0, 2560, 2);
		heat(1500, 48);
		resize(128);
		read_range(3000, 10);
		for (uint64_t page_no = 1500; page_no < 1548; page_no++)
			assert_int_equal(read_page(page_no), 2);
		assert_int_equal(disk_calls(rig.disk, DISK_READ), 2560 + 10);
	}
}

static struct job *stop_moving_page_63(void)
{
	rig_open(.frames = 64, .pool.policy = "clock");
	read_range(0, 64);
	heat(63, 1);
	return job_start(resizing, .page_no = 16, STOP_AT(MOVE_COPIED_PAGE));
}

/* Z5 */
TEST(a_copy_is_dropped_if_its_page_has_come_and_gone)
{
	struct job *shrink = stop_moving_page_63();

	write_page(63, 2);
	for (uint64_t page_no = 64; is_resident(63); page_no++)
		read_page(page_no);
	assert_ok(job_finish(shrink));
	assert_int_equal(read_page(63), 2);
}

/* Z5 */
TEST(a_truncate_waits_for_a_page_that_is_between_frames)
{
	struct job *shrink = stop_moving_page_63();
	struct job *truncate = job_start(truncating, .page_no = 10);

	job_await_blocked(truncate);
	assert_ok(job_finish(shrink));
	assert_ok(job_finish(truncate));
	assert_ok(lfb_file_extend(rig.worker, rig.file, 60, &(uint64_t){ 0 }));
	assert_int_equal(read_page(63), 0);
}

TEST_EACH_POLICY(long_pins_keep_their_frames_and_others_go_instead)
{
	rig_open(.frames = 256, .pool.page_size = 512);
	write_range(0, 256, 2);
	heat(100, 1);
	lfb_page pages[] = { pin(255, LFB_EXCLUSIVE), pin(100, LFB_SHARED), pin(41, LFB_UNLATCHED),
			     pin(22, LFB_SHARED) };

	assert_ok(resize_to(24));
	assert_true(backed_bytes() <= 7 * (uint64_t)sysconf(_SC_PAGESIZE));
	assert_int_equal(version_of(pages[0].data, 255), 2);
	assert_int_equal(version_of(pages[1].data, 100), 2);
	assert_int_equal(version_of(pages[2].data, 41), 2);
	unpin_all(pages, COUNT_OF(pages));

	read_range(300, 200);
	assert_false(is_resident(255) || is_resident(100) || is_resident(41));
	assert_usable_frames(24);
	resize(24);
	assert_int_equal(rig.pool->residence.strays.count, 0);
	assert_usable_frames(24);
	assert_ok(lfb_checkpoint(rig.worker));
	assert_stored(0, 256, 2);
}

TEST(a_pin_in_a_slot_keeps_its_frame)
{
	rig_open(.frames = 64, .pool.policy = "clock");
	read_range(0, 64);
	heat(63, 1);
	lfb_page page = pin(63, LFB_SHARED);

	assert_int_equal(state_pins(page.private_frame->state), 0);
	assert_ok(resize_to(16));
	assert_int_equal(version_of(page.data, 63), 1);
	unpin(&page);
	resize(50);
	assert_usable_frames(50);
}

TEST(too_many_pins_refuse_a_shrink_and_change_nothing)
{
	lfb_page pages[20];

	rig_open(.frames = 64, .pool.partitions = 4);
	pin_range(pages, 0, 20);
	write_range(20, 44, 2);
	assert_error(resize_to(19), -EBUSY);
	assert_contains(lfb_last_error(rig.worker), "pinned");
	assert_int_equal(stats().frames, 64);
	assert_int_equal(rig.pool->residence.strays.count, 0);
	assert_ok(resize_to(20));
	assert_int_equal(stats().frames, 20);
	unpin_all(pages, 20);
	assert_usable_frames(20);
	assert_stored(20, 44, 2);
}

TEST(a_shrink_waits_for_pins_that_it_cannot_do_without)
{
	lfb_page pages[20];

	rig_open(.frames = 64);
	pin_range(pages, 0, 20);
	struct job *shrink = job_start(resizing, .page_no = 16);

	job_await_blocked(shrink);
	unpin_all(pages, 20);
	assert_ok(job_finish(shrink));
	assert_usable_frames(16);
}

TEST(a_shrink_that_pins_will_refuse_leaves_frames_for_misses)
{
	lfb_page pages[20];

	rig_open(.frames = 64);
	pin_range(pages, 0, 20);
	struct job *shrink = job_start(resizing, .page_no = 16);

	job_await_blocked(shrink);
	read_range(100, 10);
	assert_error(job_finish(shrink), -EBUSY);
	unpin_all(pages, 20);
	assert_usable_frames(64);
}

TEST(an_idle_stream_keeps_its_frames_and_goes_on)
{
	lfb_stream_options options = { .first_page = 1000, .page_count = 500, .depth = 4 };
	lfb_worker *other;
	lfb_stream *stream;
	lfb_page page;

	need_direct_io();
	rig_open(.frames = 1024, .real_files = true, .open_flags = LFB_DIRECT,
		 .pool.page_size = 4096);
	read_range(0, 500);
	assert_ok(lfb_worker_open(rig.pool, &other));
	assert_ok(lfb_stream_open(other, rig.file, &options, &stream));
	for (uint64_t page_no = 1000; page_no < 1500; page_no++) {
		assert_ok(lfb_stream_next(stream, &page, NULL));
		assert_int_equal(version_of(page.data, page_no), 1);
		lfb_unpin(other, &page);
		if (page_no == 1016) {
			assert_ok(resize_to(64));
			assert_int_equal(stats().frames, 64);
			read_range(0, 100);
		}
	}
	assert_ok(lfb_worker_close(other));
	assert_usable_frames(64);
}

TEST(fenced_pages_stay_until_their_truncate_ends)
{
	rig_open(.frames = 64, .pages = 64);
	write_range(0, 64, 2);
	struct job *truncate = job_start(truncating, .page_no = 60, STOP_AT(FENCE_HELD_PAGES));

	assert_ok(resize_to(16));
	assert_ok(job_finish(truncate));
	assert_usable_frames(16);
	assert_ok(lfb_file_close(rig.worker, rig.file));
	assert_stored(0, 60, 2);
}

TEST(a_view_of_a_retired_frame_is_readable_and_invalid)
{
	lfb_view view;
	lfb_page page;
	char copy[8];

	rig_open(.frames = 64, .pool.page_size = 4096);
	read_range(0, 64);
	assert_ok(lfb_view_begin(rig.worker, rig.file, 63, &view));
	resize(16);
	assert_false(lfb_view_copy(&view, 0, copy, sizeof(copy)));
	assert_error(lfb_view_pin(rig.worker, &view, LFB_SHARED, &page), -ESTALE);
	resize(64);
	read_range(0, 64);
	assert_false(lfb_view_valid(&view));
}

TEST(dirty_pages_go_out_in_batches_behind_one_flush_of_the_log)
{
	rig_open(.frames = 1024, .logged = true, .pool.policy = "fifo",
		 .pool.no_double_write = true);
	for (uint64_t i = 0; i < 1024; i++)
		log_page(i < 64 ? i : 64 + i * 7 % 960, wal_append(&rig.wal));
	resize(64);
	assert_int_equal(stats().log_flushes, 1);
	assert_int_equal(disk_calls(rig.disk, DISK_WRITE), 960 / 64);
}

TEST(pages_that_cannot_be_written_refuse_a_shrink_only_if_they_are_many)
{
	rig_open(.frames = 256);
	read_range(0, 256);
	write_range(250, 3, 2);
	disk_fail(rig.disk, DISK_WRITE, 1, DISK_FOR_GOOD, -ENOSPC);
	resize(128);
	assert_true(is_dirty(250) && is_dirty(251) && is_dirty(252));

	write_range(0, 100, 2);
	assert_error(resize_to(32), -ENOSPC);
	assert_blames("write");
	assert_int_equal(stats().frames, 128);
	disk_heal(rig.disk);
	assert_usable_frames(128);
	resize(32);
	assert_ok(lfb_checkpoint(rig.worker));
	assert_stored(0, 100, 2);
	assert_stored(250, 3, 2);
}

/* Were they met one at a time, each would cost a write and a search of the pool. */
TEST(a_small_shrink_passes_many_unwritable_pages_at_once)
{
	rig_open(.frames = 4096, .pages = 4096, .pool.policy = "fifo");
	read_range(0, 4096);
	write_range(2048, 2048, 2);
	disk_fail(rig.disk, DISK_WRITE, 1, DISK_FOR_GOOD, -ENOSPC);
	resize(4095);
	assert_in_range(disk_calls(rig.disk, DISK_WRITE), 1, 2048 / 8);
	disk_heal(rig.disk);
	assert_ok(lfb_checkpoint(rig.worker));
	assert_stored(2048, 2048, 2);
}
