/*
 * merges.c - Many streams or files in turn: no page is read twice, and writes stay long.
 */
#include <stdio.h>

#include "rig.h"
#include "support/page.h"
#include "support/rng.h"

#define FRAMES 4096U
#define PAGES (4 * FRAMES)
#define MOST_STREAMS 64U
#define FILES 64U

static int count_pages_read(void *pages, const struct disk_call *call)
{
	if (call->op == DISK_READ)
		*(_Atomic uint64_t *)pages += (uint64_t)call->part_count;
	return 0;
}

struct input {
	lfb_stream *stream;
	lfb_page page; /* A merge holds one page of each. */
	bool holds, ended;
};

static void advance(struct input *input)
{
	uint64_t page_no;

	if (input->holds)
		unpin(&input->page);
	int error = lfb_stream_next(input->stream, &input->page, &page_no);

	input->ended = error == -ENODATA;
	input->holds = !input->ended;
	if (input->ended)
		return;
	assert_ok(error);
	assert_int_equal(version_of(input->page.data, page_no), 1);
}

/* With @skewed, the first stream has half of the pages and the others come at random. */
static void merge(unsigned count, unsigned flags, bool skewed)
{
	struct input inputs[MOST_STREAMS] = { 0 };
	uint64_t first = FRAMES, each = skewed ? PAGES / 2 / (count - 1) : PAGES / count;
	struct rng rng = { test_seed() + count };

	for (unsigned i = 0; i < count; i++) {
		lfb_stream_options options = { first, skewed && !i ? PAGES / 2 : each,
					       .flags = flags };

		assert_ok(lfb_stream_open(rig.worker, rig.file, &options, &inputs[i].stream));
		advance(&inputs[i]);
		first += options.page_count;
	}
	for (unsigned ended = 0, turn = 0; ended < count; turn++) {
		struct input *input =
			&inputs[skewed ? (turn % 2 ? rng_below(&rng, count) : 0) : turn % count];

		if (!input->ended) {
			advance(input);
			ended += input->ended;
		}
	}
	for (unsigned i = 0; i < count; i++)
		lfb_stream_close(inputs[i].stream);
}

static void assert_merges_waste_nothing(unsigned flags, bool reclaimers)
{
	static _Atomic uint64_t pages_read;

	for (unsigned count = 2; count <= MOST_STREAMS; count *= count == 2 ? 4 : 8) {
		for (int skewed = 0; skewed < 2; skewed++) {
			rig_open(.frames = FRAMES, .pages = FRAMES + PAGES,
				 .reclaimers = reclaimers, .pool.page_size = 512);
			disk_set_hook(rig.disk, count_pages_read, &pages_read);
			read_range(0, FRAMES);
			pages_read = 0;
			uint64_t reads = disk_calls(rig.disk, DISK_READ);

			merge(count, flags, skewed);
			assert_in_range(pages_read, PAGES - count, PAGES + PAGES / 100);
			assert_in_range(disk_calls(rig.disk, DISK_READ) - reads, 1, PAGES / 3);
		}
	}
}

TEST_EACH_POLICY(a_merge_of_plain_streams_reads_each_page_once)
{
	assert_merges_waste_nothing(0, false);
}

TEST_EACH_POLICY(a_merge_of_bulk_streams_reads_each_page_once)
{
	assert_merges_waste_nothing(LFB_PIN_BULK_READ, false);
}

TEST(reclaimers_too_spare_what_was_read_ahead)
{
	assert_merges_waste_nothing(0, true);
	assert_merges_waste_nothing(LFB_PIN_BULK_READ, true);
}

TEST(a_merge_spares_the_hot_set)
{
	for (unsigned flags = 0; flags <= LFB_PIN_BULK_READ; flags += LFB_PIN_BULK_READ) {
		unsigned lost = 0;

		rig_open(.frames = FRAMES, .pages = FRAMES + PAGES, .pool.page_size = 512);
		read_range(0, FRAMES);
		read_range(0, FRAMES / 2);
		read_range(0, FRAMES / 2);
		merge(MOST_STREAMS, flags, true);
		for (uint64_t page_no = 0; page_no < FRAMES / 2; page_no++)
			lost += try_read(rig.worker, page_no, LFB_PIN_RESIDENT, NULL) != 0;
		assert_in_range(lost, 0, FRAMES / 64);
	}
}

TEST(a_stream_gives_up_its_share_to_later_ones)
{
	struct input inputs[16] = { 0 };

	rig_open(.frames = FRAMES, .pages = PAGES, .pool.page_size = 512);
	for (unsigned i = 0; i < 16; i++) {
		assert_ok(lfb_stream_open(
			rig.worker, rig.file,
			&(lfb_stream_options){ i * PAGES / 16, .page_count = PAGES / 16 },
			&inputs[i].stream));
		advance(&inputs[i]);
		assert_in_range(stats().misses - i - 1, 0, FRAMES / 4);
	}
	for (unsigned step = 0; step < 16 * 256; step++)
		advance(&inputs[step % 16]);
	for (unsigned i = 0; i < 16; i++) {
		uint64_t next = i * PAGES / 16 + 257, due = FRAMES / 8 / 16;

		assert_true(is_resident(next + due / 4));
		assert_false(is_resident(next + due));
		unpin(&inputs[i].page);
		lfb_stream_close(inputs[i].stream);
	}
}

TEST(read_ahead_that_is_never_used_is_counted)
{
	struct input input = { 0 };

	rig_open(.frames = 512);
	assert_ok(lfb_stream_open(rig.worker, rig.file, &(lfb_stream_options){ .page_count = 20 },
				  &input.stream));
	advance(&input);
	assert_int_equal(stats().misses, 20);
	assert_ok(lfb_file_discard(rig.worker, rig.file, 1, 1));
	assert_int_equal(stats().unused_read_ahead, 0);
	advance(&input);
	advance(&input);
	assert_int_equal(stats().unused_read_ahead, 1);
	unpin(&input.page);
	lfb_stream_close(input.stream);
	assert_int_equal(stats().unused_read_ahead, 1 + 17);
}

/* Returns the pages of an average write. */
static uint64_t load_files_in_turn(bool backward)
{
	const uint64_t pages = 8 * FRAMES / FILES;
	lfb_file *files[FILES];
	char path[16];

	rig_open(.frames = FRAMES, .pages = 1, .logged = true, .pool.page_size = 512);
	for (unsigned i = 0; i < FILES; i++) {
		snprintf(path, sizeof(path), "part-%u", i);
		files[i] = open_file(path, LFB_CREATE);
		assert_ok(lfb_file_extend(rig.worker, files[i], pages, NULL));
	}
	for (uint64_t step = 0; step < pages * FILES; step++) {
		uint64_t page_no = backward ? pages - 1 - step / FILES : step / FILES;
		uint64_t lsn = wal_append(&rig.wal);
		lfb_page page;

		assert_ok(lfb_pin_with(rig.worker, files[step % FILES], page_no, LFB_EXCLUSIVE,
				       LFB_PIN_BULK_WRITE | LFB_PIN_OVERWRITE, &page));
		page_fill(page.data, rig.page_size, DATA_FILE_NO, page_no, lsn);
		assert_ok(lfb_mark_dirty(rig.worker, &page, lsn));
		unpin(&page);
	}
	assert_in_range(stats().writes_by_ring, pages * FILES - FRAMES / 4, pages * FILES);
	assert_in_range(stats().log_flushes, 1, pages * FILES / 256);
	return stats().writes_by_ring / disk_calls(rig.disk, DISK_WRITE);
}

TEST(a_bulk_write_of_many_files_in_turn_is_merged)
{
	assert_in_range(load_files_in_turn(false), 12, 64);
	assert_in_range(load_files_in_turn(true), 12, 64);
}

static uint64_t flushes_of_a_pass_that_changes_a_few(unsigned flags)
{
	rig_open(.frames = FRAMES, .pages = 2 * PAGES, .logged = true, .pool.page_size = 512);
	for (uint64_t page_no = 0; page_no < rig.pages; page_no++) {
		uint64_t lsn = page_no % 64 ? 0 : wal_append(&rig.wal);

		assert_ok(lsn ? try_write(rig.worker, page_no, flags, lsn, lsn)
			      : try_read(rig.worker, page_no, flags, NULL));
	}
	return stats().log_flushes;
}

TEST(a_bulk_read_leaves_pages_that_would_force_the_log)
{
	assert_int_equal(flushes_of_a_pass_that_changes_a_few(LFB_PIN_BULK_READ), 0);
	assert_int_equal(stats().writes_by_ring, 0);
	assert_ok(lfb_checkpoint(rig.worker));
	assert_int_equal(stats().log_flushes, 1);
	assert_int_equal(stats().writes_by_checkpoint, rig.pages / 64);
}
