/*
 * statistics.c - One worker's share, pages read, time spent, and the pool's levels.
 */
#include "job.h"
#include "pool/pool.h"

static lfb_stats stats_of(const lfb_worker *worker)
{
	lfb_stats own;

	assert_ok(lfb_worker_stats(worker, &own));
	return own;
}

TEST(the_library_has_the_version_of_its_header)
{
	assert_int_equal(lfb_version_number(), LFB_VERSION_NUMBER);
}

TEST(a_worker_counts_only_its_own_since_it_opened)
{
	lfb_worker *worker;

	rig_open(.pool.partitions = 4);
	read_range(0, 10);
	for (uint64_t round = 0; round < 2; round++) { /* The second gets the first's counters. */
		assert_ok(lfb_worker_open(rig.pool, &worker));
		lfb_stats own = stats_of(worker);

		assert_memory_equal(&own, &(lfb_stats){ 0 }, sizeof(own));
		assert_ok(try_read(worker, 5, 0, NULL));
		for (uint64_t version = 2; version < 5; version++)
			assert_ok(try_write(worker, 20 + round, 0, version, 0));
		assert_ok(lfb_checkpoint(worker));
		own = stats_of(worker);
		assert_int_equal(own.hits, 3);
		assert_true(own.misses == 1 && own.pages_read == 1 && own.pages_dirtied == 1);
		assert_int_equal(own.writes_by_checkpoint, 1);
		assert_int_equal(own.frames + own.resident_pages + own.dirty_pages, 0);
		assert_ok(lfb_worker_close(worker));
	}
	assert_int_equal(stats_of(rig.worker).misses, 10);
	assert_int_equal(stats_of(rig.worker).hits, 0);
	assert_int_equal(stats().misses, 12);
}

TEST(pages_read_leaves_out_overwrites_and_failed_reads)
{
	lfb_view view;

	rig_open(.frames = 128);
	read_range(0, 3);
	assert_ok(lfb_view_begin(rig.worker, rig.file, 3, &view));
	assert_ok(lfb_prefetch(rig.worker, rig.file, (uint64_t[]){ 3, 4, 5, 6, 40 }, 5));
	assert_int_equal(stats().pages_read, 8);
	assert_ok(try_write(rig.worker, 50, LFB_PIN_OVERWRITE, 2, 0));
	disk_fail(rig.disk, DISK_READ, 1, 1, -EIO);
	assert_error(try_read(rig.worker, 51, 0, NULL), -EIO);
	assert_int_equal(stats().pages_read, 8);
	assert_int_equal(stats().misses, 9);
	assert_int_equal(stats().pages_dirtied, 1);
}

static void assert_levels_match_the_list(void)
{
	uint64_t resident[8] = { 0 }, dirty[8] = { 0 }, all_resident = 0, all_dirty = 0;
	lfb_resident_page page;
	lfb_stats part;

	for (size_t cursor = 0; lfb_next_resident(rig.pool, &cursor, &page);) {
		unsigned partition =
			lfb_partition_of(&rig.pool->residence.frames, (uint32_t)cursor - 1);

		resident[partition]++;
		dirty[partition] += page.dirty;
	}
	for (unsigned i = 0; i < lfb_partition_count(rig.pool); i++) {
		assert_ok(lfb_partition_stats(rig.pool, i, &part));
		assert_int_equal(part.resident_pages, resident[i]);
		assert_int_equal(part.dirty_pages, dirty[i]);
		all_resident += resident[i];
		all_dirty += dirty[i];
	}
	assert_int_equal(stats().resident_pages, all_resident);
	assert_int_equal(stats().dirty_pages, all_dirty);
}

/* The partitions end inside a word of the dirty set, at the end of one, and of a group of them. */
TEST(resident_and_dirty_pages_follow_loads_writes_and_drops)
{
	static const size_t sizes[] = { 70, 3 * 64, 3 * 512, 2000 };
	struct rng rng = { 5 };

	for (size_t i = 0; i < COUNT_OF(sizes); i++) {
		rig_open(.frames = sizes[i], .pages = 2 * sizes[i], .pool.partitions = 3);
		for (int round = 0; round < 12; round++) {
			assert_levels_match_the_list();
			for (size_t left = rig.frames / 2; left > 0; left--) {
				write_page(rng_below(&rng, rig.pages), 2);
				read_page(rng_below(&rng, rig.pages));
			}
			assert_true(stats().dirty_pages > 0);
			if (round % 4 == 2)
				assert_ok(lfb_file_discard(rig.worker, rig.file, 0, rig.frames));
			if (round % 4 == 3)
				assert_ok(lfb_checkpoint(rig.worker));
		}
		assert_int_equal(stats().dirty_pages, 0);
		assert_ok(lfb_file_close(rig.worker, rig.file));
		assert_int_equal(stats().resident_pages, 0);
	}
}

static lfb_page slot_pin(uint64_t page_no)
{
	for (int tries = 0;; tries++) {
		lfb_page page = pin(page_no, LFB_SHARED);

		assert_true(tries < 100000);
		if (lfb_private_in_slot(&rig.worker->hit, &page))
			return page;
		unpin(&page);
	}
}

TEST(a_frame_is_pinned_once_however_it_is_pinned)
{
	uint64_t by_partition[2], expected[2] = { 0 };

	rig_open(.frames = 70000, .pages = 1, .pool.page_size = 512, .pool.partitions = 2);
	assert_ok(lfb_file_extend(rig.worker, rig.file, rig.frames - 1, NULL));
	read_range(0, rig.frames);
	assert_int_equal(lfb_pinned_frames(rig.pool, NULL), 0);
	write_page(69999, 2); /* A slot also has the frame's version. */
	lfb_page pages[] = { slot_pin(1),	    slot_pin(69999), slot_pin(69950),
			     pin(2, LFB_EXCLUSIVE), slot_pin(1),     pin(1, LFB_UNLATCHED),
			     pin(2, LFB_UNLATCHED) };

	for (size_t i = 0; i < 4; i++) {
		const struct lfb_frames *frames = &rig.pool->residence.frames;

		expected[lfb_partition_of(frames,
					  lfb_frame_number(frames, pages[i].private_frame))]++;
	}
	assert_int_equal(lfb_pinned_frames(rig.pool, by_partition), 4);
	assert_memory_equal(by_partition, expected, sizeof(expected));
	assert_int_equal(stats().dirty_pages, 1);
	unpin_all(pages, COUNT_OF(pages));
	assert_int_equal(lfb_pinned_frames(rig.pool, NULL), 0);
}

/* A read, or with a version a write, that leaves its worker's statistics in arg. */
static int counting(struct job *job)
{
	int error = job->version ? writing(job) : try_read(job->worker, job->page_no, 0, NULL);

	assert_ok(lfb_worker_stats(job->worker, job->arg));
	return error;
}

TEST(a_sleep_for_a_latch_or_a_slot_is_timed)
{
	rig_open(0);
	for (int in_slot = 0; in_slot < 2; in_slot++) {
		lfb_page page = in_slot ? slot_pin(3) : pin(3, LFB_EXCLUSIVE);
		lfb_stats own;
		struct job *writer = job_start(counting, .page_no = 3, .version = 2, .arg = &own);

		job_await_blocked(writer);
		unpin(&page);
		assert_ok(job_finish(writer));
		assert_true(own.latch_waits > 0 && own.latch_wait_ns > 0);
		assert_int_equal(own.io_wait_ns + own.frame_wait_ns, 0);
	}
	assert_int_equal(stats_of(rig.worker).latch_wait_ns, 0);
}

TEST(so_is_one_for_another_thread_s_read)
{
	lfb_stats own;

	rig_open(0);
	struct gate *gate = disk_hold(rig.disk, DISK_READ, DISK_BEFORE);
	struct job *loader = job_start(reading, .page_no = 3, .version = 1);

	gate_await(gate);
	struct job *waiter = job_start(counting, .page_no = 3, .arg = &own);

	job_await_blocked(waiter);
	gate_open(gate);
	assert_ok(job_finish(loader));
	assert_ok(job_finish(waiter));
	assert_true(own.io_waits > 0 && own.io_wait_ns > 0);
	assert_int_equal(own.latch_wait_ns + own.frame_wait_ns + own.pages_read, 0);
	assert_int_equal(stats().io_wait_ns, own.io_wait_ns);
}

TEST(and_one_for_a_frame)
{
	lfb_page pages[32];

	rig_open(0);
	pin_range(pages, 0, 32);
	assert_error(try_read(rig.worker, 40, 0, NULL), -ENOBUFS);
	assert_true(stats_of(rig.worker).frame_wait_ns > 0);
	assert_int_equal(stats().latch_wait_ns + stats().io_wait_ns, 0);
	unpin_all(pages, 32);
}

TEST(reads_and_writes_are_timed_only_on_request)
{
	for (int timed = 0; timed < 2; timed++) {
		rig_open(.pool.time_io = timed);
		write_page(3, 2);
		lfb_stats missed = stats_of(rig.worker);

		assert_int_equal(missed.read_ns > 0, timed);
		assert_int_equal(missed.write_ns, 0);
		read_page(3);
		assert_ok(lfb_checkpoint(rig.worker));
		assert_int_equal(stats().read_ns, missed.read_ns);
		assert_int_equal(stats().write_ns > 0, timed);
		assert_ok(lfb_prefetch(rig.worker, rig.file, (uint64_t[]){ 8, 9 }, 2));
		assert_int_equal(stats().read_ns > missed.read_ns, timed);
	}
}
