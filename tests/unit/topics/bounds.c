/*
 * bounds.c - Work that must not grow with the pool or with a file's length.
 */
#include "rig.h"
#include "support/rng.h"

#define LONG_FILE (UINT64_C(1) << 24)

static void open_long_file(size_t frames)
{
	rig_open(.frames = frames, .pages = 1, .pool.page_size = 512);
	assert_ok(lfb_file_extend(rig.worker, rig.file, LONG_FILE - 1, NULL));
}

static uint64_t scattered(uint64_t i)
{
	return 1 + i * 2654435761U % (LONG_FILE - 1);
}

TEST(a_drop_or_a_close_costs_what_the_file_has_had_resident)
{
	for (uint64_t pages = 1; pages <= 1000; pages *= 10) {
		for (int call = 0; call < 4; call++) {
			open_long_file(1 << 16);
			for (uint64_t i = 0; i < pages; i++)
				write_page(scattered(i), 2);
			assert_ok(call == 0   ? lfb_file_close(rig.worker, rig.file)
				  : call == 1 ? lfb_file_abandon(rig.worker, rig.file)
				  : call == 2
					  ? lfb_file_truncate(rig.worker, rig.file, 1)
					  : lfb_file_discard(rig.worker, rig.file, 0, LONG_FILE));
			assert_in_range(stats().frames_visited, pages, 3 * pages);
			assert_int_equal(stats().writes_by_checkpoint, call ? 0 : pages);
			assert_false(lfb_next_resident(rig.pool, &(size_t){ 0 },
						       &(lfb_resident_page){ 0 }));
		}
	}
}

TEST(a_file_that_was_much_missed_while_short_is_cheap_again_when_long)
{
	rig_open(.frames = 1 << 16, .pages = 200, .pool.page_size = 512);
	read_range(0, 200);
	assert_ok(lfb_file_extend(rig.worker, rig.file, LONG_FILE, NULL));
	write_page(LONG_FILE, 2);
	assert_ok(lfb_file_abandon(rig.worker, rig.file));
	assert_in_range(stats().frames_visited, 201, 3 * 201);
}

/* Frames come to be listed twice, the list overflows, and the file outgrows that. */
TEST(a_drop_finds_every_page_however_the_file_has_been_used)
{
	for (uint64_t seed = 0; seed < 24; seed++) {
		struct rng rng = { test_seed() + seed };
		lfb_resident_page page;

		rig_open(.frames = (size_t)64 << seed % 7, .pages = 1, .pool.page_size = 512);
		for (int round = 0; round < 12; round++) {
			assert_ok(lfb_file_extend(rig.worker, rig.file,
						  rng_below(&rng, UINT64_C(8) << round), NULL));
			uint64_t pages = lfb_file_pages(rig.file), first = rng_below(&rng, pages);
			uint64_t count = rng_below(&rng, pages);

			for (uint64_t i = rng_below(&rng, 4 * seed + 4); i > 0; i--)
				write_page(rng_below(&rng, pages), 2);
			assert_ok(lfb_file_discard(rig.worker, rig.file, first, count));
			for (size_t cursor = 0; lfb_next_resident(rig.pool, &cursor, &page);)
				assert_true(page.page_no - first >= count);
		}
	}
}

static uint64_t longest_search(size_t frames, bool half_pinned, bool prefer_clean)
{
	size_t pinned = half_pinned ? frames / 2 : 0;
	lfb_page *pins = calloc(frames, sizeof(*pins));
	uint64_t longest = 0;

	REQUIRE(pins);
	rig_open(.frames = frames, .pages = 1,
		 .pool = { .page_size = 512, .prefer_clean = prefer_clean });
	assert_ok(lfb_file_extend(rig.worker, rig.file, 2 * frames, NULL));
	for (int pass = 0; pass < 4; pass++)
		read_range(0, frames);
	if (prefer_clean)
		write_range(0, frames, 2);
	pin_range(pins, 0, pinned);
	for (uint64_t page_no = frames; page_no < frames + 200; page_no++) {
		uint64_t before = stats().frames_swept;

		read_page(page_no);
		longest = stats().frames_swept - before > longest ? stats().frames_swept - before
								  : longest;
	}
	unpin_all(pins, pinned);
	free(pins);
	return longest;
}

TEST(a_miss_among_hot_pages_searches_no_further_in_a_larger_pool)
{
	for (size_t frames = 1 << 13; frames <= 1 << 16; frames *= 8) {
		assert_in_range(longest_search(frames, false, false), 1, 2048);
		assert_in_range(longest_search(frames, true, false), 1, 2048);
		assert_in_range(longest_search(frames, false, true), 1, 4096);
	}
}

TEST(nor_does_one_that_finds_half_of_the_pool_unwritable)
{
	const uint64_t frames = 1 << 15;

	rig_open(.frames = frames, .pages = 1, .pool.page_size = 512);
	assert_ok(lfb_file_extend(rig.worker, rig.file, 2 * frames, NULL));
	lfb_log_durable(rig.pool, 1);
	read_range(0, frames / 2);
	for (uint64_t page_no = frames / 2; page_no < frames; page_no++)
		log_page(page_no, 5);
	for (uint64_t page_no = frames; page_no < 2 * frames; page_no++) {
		read_page(page_no - 200);
		uint64_t before = stats().frames_swept;

		read_page(page_no);
		assert_in_range(stats().frames_swept - before, 0, 2048);
	}
	lfb_log_durable(rig.pool, 5);
}

TEST(one_flush_of_the_log_serves_a_checkpoint_of_many_files)
{
	rig_open(.logged = true);
	for (char path[] = "a"; *path < 'k'; ++*path) {
		lfb_file *file = open_file(path, LFB_CREATE);
		lfb_page page;

		assert_ok(lfb_file_extend(rig.worker, file, 1, NULL));
		assert_ok(lfb_pin(rig.worker, file, 0, LFB_EXCLUSIVE, &page));
		assert_ok(lfb_mark_dirty(rig.worker, &page, wal_append(&rig.wal)));
		unpin(&page);
	}
	assert_ok(lfb_checkpoint(rig.worker));
	assert_int_equal(stats().writes_by_checkpoint, 10);
	assert_int_equal(stats().log_flushes, 1);
}
