/*
 * scarcity.c - With no memory left, a host can still save or shed its pages.
 */
#include "process.h"
#include "rig.h"
#include "support/wrap.h"
#include "sys/memory.h"

#define FRAMES 4096

static bool memory_is_gone;

WRAP(lfb_alloc);

void *wrap_lfb_alloc(size_t size)
{
	return memory_is_gone ? NULL : real_lfb_alloc(size);
}

static int stamp_nothing(void *arg, const lfb_file *file, uint64_t page_no, void *copy)
{
	(void)arg, (void)file, (void)page_no, (void)copy;
	return 0;
}

/* A file of @pages, whose first FRAMES are dirty. */
static void fill_and_starve(uint64_t pages)
{
	memory_is_gone = false;
	rig_open(.frames = FRAMES, .pages = pages, .pool.stamp_page = stamp_nothing);
	for (uint64_t i = 0; i < FRAMES; i++)
		write_page(i * 7 % FRAMES, 2);
	memory_is_gone = true;
}

TEST(checkpoints_and_closes_write_each_page_once)
{
	for (int way = 0; way < 3; way++) {
		fill_and_starve(way == 2 ? 2 * FRAMES : FRAMES);
		assert_ok(way ? lfb_file_close(rig.worker, rig.file) : lfb_checkpoint(rig.worker));
		assert_stored(0, FRAMES, 2);
		assert_int_equal(stats().writes_by_checkpoint, FRAMES);
	}
	memory_is_gone = false;
}

TEST(pages_can_be_dropped)
{
	for (uint64_t pages = FRAMES; pages <= 4 * FRAMES; pages *= 4) {
		fill_and_starve(pages);
		assert_ok(lfb_file_truncate(rig.worker, rig.file, FRAMES / 4 * 3));
		assert_ok(lfb_file_discard(rig.worker, rig.file, 0, FRAMES / 2));
		assert_int_equal(read_page(0), 1);
		assert_int_equal(read_page(FRAMES / 2), 2);
		assert_ok(lfb_file_abandon(rig.worker, rig.file));
		assert_stored(0, FRAMES / 4 * 3, 1);
	}
	memory_is_gone = false;
}

TEST(an_idle_worker_stays_small)
{
	enum { WORKERS = 500 };
	lfb_worker *worker;

	rig_open(.pool = { .page_size = 8192, .stamp_page = stamp_nothing });
	uint64_t before = resident_bytes(), mapped_kib = process_status("VmData");
	for (int i = 0; i < WORKERS; i++)
		assert_ok(lfb_worker_open(rig.pool, &worker));
	assert_in_range(resident_bytes(), 0, before + WORKERS * (24 << 10));
	assert_in_range(process_status("VmData"), 0, mapped_kib + WORKERS * 64);
}
