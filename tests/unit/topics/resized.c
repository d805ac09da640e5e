/*
 * resized.c - A pool that has been resized works like one that opened at that size.
 */
#include "pool/pool.h"
#include "rig.h"

enum { SMALL = 256, LARGE = 20 * SMALL, PAGE_SIZE = 512 };

/* A host's policy, with a hand of its own and no resized(). */
static uint32_t next_in_turn(struct lfb_ranking *ranking, struct lfb_sweep *sweep, uint64_t *seen)
{
	uint32_t frame_no = sweep->hand->first_frame + sweep->next++ % sweep->hand->frame_count;

	*seen = lfb_ranking_word(ranking, frame_no);
	return lfb_word_empty(*seen) || lfb_word_idle(*seen) ? frame_no : LFB_NO_FRAME;
}

static int expect_greatest_size(struct lfb_ranking *ranking)
{
	ranking->state = ranking;
	assert_int_equal(ranking->hands[0].frame_count + ranking->hands[1].frame_count,
			 ranking->frame_count);
	return 0;
}

static void close_at_greatest_size(struct lfb_ranking *ranking)
{
	expect_greatest_size(ranking);
}

static const struct lfb_policy unaware_policy = {
	.version = LFB_POLICY_VERSION,
	.name = "unaware",
	.first_rank = 1,
	.rank_after_hit = { 1, 1 },
	.nominate = next_in_turn,
	.open = expect_greatest_size,
	.close = close_at_greatest_size,
};

/* Half of the reads go to a set that fits, and the rest to one that does not. */
static void read_at_random(struct rng *rng, uint64_t frames, uint64_t count)
{
	for (uint64_t i = 0; i < count; i++) {
		lfb_page page = pin(rng_below(rng, rng_one_in(rng, 2) ? frames / 2 : 4 * frames),
				    LFB_SHARED);

		unpin(&page);
	}
}

struct cost {
	uint64_t misses, swept, high_mark;
};

static struct cost cost_at(const struct lfb_policy *custom, size_t first, size_t frames)
{
	struct rng rng = { test_seed() };

	rig_open(.frames = first, .pages = 4 * LARGE, .pool.page_size = PAGE_SIZE,
		 .pool.partitions = 2, .pool.custom_policy = custom,
		 .pool.max_size_bytes = (first > frames ? first : frames) * PAGE_SIZE);
	read_at_random(&rng, first, 3 * first);
	assert_ok(lfb_pool_resize(rig.worker, frames * PAGE_SIZE));
	read_at_random(&rng, frames, (first == frames ? 2 : 5) * frames);

	lfb_stats before = stats();
	read_at_random(&rng, frames, 15000);
	lfb_stats after = stats();

	return (struct cost){ after.misses - before.misses,
			      after.frames_swept - before.frames_swept, after.high_mark };
}

static void compare(const struct lfb_policy *custom, size_t first, size_t frames)
{
	struct cost opened = cost_at(custom, frames, frames);
	struct cost resized = cost_at(custom, first, frames);

	print_message("%zu -> %zu frames: %d misses and %d swept; opened so, %d and %d\n", first,
		      frames, (int)resized.misses, (int)resized.swept, (int)opened.misses,
		      (int)opened.swept);
	assert_true(resized.misses <= opened.misses + opened.misses / 16);
	assert_true(resized.swept <= opened.swept + opened.swept / 4);
	assert_int_equal(resized.high_mark, opened.high_mark);
}

TEST_EACH_POLICY(misses_and_sweeps_are_those_of_the_new_size)
{
	compare(NULL, LARGE, SMALL);
	compare(NULL, SMALL, LARGE);
}

TEST(so_are_those_of_a_policy_that_knows_nothing_of_resizing)
{
	compare(&unaware_policy, LARGE, SMALL);
	compare(&unaware_policy, SMALL, LARGE);
}

TEST(fixed_marks_fall_with_a_partition_and_come_back)
{
	rig_open(.frames = 1024, .reclaimers = true, .pool.low_mark = 50, .pool.high_mark = 200);
	read_range(0, 2000);
	assert_ok(lfb_pool_resize(rig.worker, 40 * rig.page_size));
	assert_int_equal(stats().high_mark, 20);
	assert_int_equal(stats().low_mark, 5);
	read_range(0, 2000);
	assert_ok(lfb_pool_resize(rig.worker, 1024 * rig.page_size));
	assert_int_equal(stats().high_mark, 200);
	assert_int_equal(stats().low_mark, 50);
}

static void scan(uint64_t first_page, uint64_t count)
{
	for (uint64_t page_no = first_page; page_no < first_page + count; page_no++)
		assert_ok(try_read(rig.worker, page_no, LFB_PIN_BULK_READ, &(uint64_t){ 0 }));
}

static uint64_t resident_from(uint64_t first_page)
{
	lfb_resident_page page;
	uint64_t count = 0;

	for (size_t cursor = 0; lfb_next_resident(rig.pool, &cursor, &page);)
		count += page.page_no >= first_page;
	return count;
}

TEST(a_ring_takes_its_share_of_the_new_size)
{
	rig_open(.frames = LARGE, .pool.partitions = 2);
	scan(0, 1000);
	assert_ok(lfb_pool_resize(rig.worker, SMALL * rig.page_size));
	read_range(1000, SMALL);
	scan(2000, 1000);
	assert_in_range(resident_from(2000), SMALL / 16, SMALL / 4);
	assert_ok(lfb_pool_resize(rig.worker, LARGE * rig.page_size));
	scan(4000, 1000);
	assert_in_range(resident_from(4000), 250, 260);
}

TEST(a_stream_reads_ahead_by_its_share_of_the_new_size)
{
	lfb_stream_options options = { .page_count = 2000 };
	lfb_stream *stream;
	lfb_page page;

	rig_open(.frames = LARGE);
	assert_ok(lfb_pool_resize(rig.worker, SMALL * rig.page_size));
	assert_ok(lfb_stream_open(rig.worker, rig.file, &options, &stream));
	assert_ok(lfb_stream_next(stream, &page, NULL));
	unpin(&page);
	assert_in_range(resident_from(0), SMALL / 16, SMALL / 8);
	lfb_stream_close(stream);
}
