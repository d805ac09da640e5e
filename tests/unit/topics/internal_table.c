/*
 * internal_table.c - The page table, on pages chosen to share one chain.
 */
#include "job.h"
#include "pool/pool.h"
#include "support/invariants.h"

#define CHAIN 5

static uint64_t chain[CHAIN];

static struct lfb_tag tag_of(uint64_t page_no)
{
	return (struct lfb_tag){ rig.file->id, page_no };
}

static uint32_t find(uint64_t page_no)
{
	return lfb_residence_find(&rig.worker->residence, tag_of(page_no));
}

/* Opens a pool, and loads the first @loaded pages of chain[]. The last is at the head. */
static void open_with_chain(size_t loaded)
{
	const struct lfb_table *table;

	rig_open(.frames = 16, .pages = 500);
	table = &rig.pool->residence.table;
	for (uint64_t page_no = 0, found = 0; found < CHAIN; page_no++)
		if (lfb_table_bucket(table, tag_of(page_no)) == lfb_table_bucket(table, tag_of(0)))
			chain[found++] = page_no;
	for (size_t i = 0; i < loaded; i++)
		read_page(chain[i]);
}

static void drop(uint64_t page_no)
{
	assert_ok(lfb_file_discard(rig.worker, rig.file, page_no, 1));
}

static int finding(struct job *job)
{
	return lfb_residence_find(&job->worker->residence, tag_of(job->page_no)) != LFB_NO_FRAME;
}

static int dropping(struct job *job)
{
	return lfb_file_discard(job->worker, rig.file, job->page_no, 1);
}

static int evicting(struct job *job)
{
	struct lfb_frame *frame = job->arg;
	uint32_t frame_no = lfb_frame_number(&rig.pool->residence.frames, frame);

	assert_true(lfb_residence_claim(&job->worker->residence, frame_no, frame->state, true));
	lfb_residence_drop(&job->worker->residence, frame_no);
	return 0;
}

TEST(any_subset_of_a_chain_can_go)
{
	open_with_chain(0);
	for (unsigned gone = 0; gone < 1 << CHAIN; gone++) {
		for (size_t i = 0; i < CHAIN; i++)
			read_page(chain[i]);
		for (size_t i = 0; i < CHAIN; i++)
			if (gone >> i & 1)
				drop(chain[i]);
		for (size_t i = 0; i < CHAIN; i++)
			assert_int_equal(find(chain[i]) == LFB_NO_FRAME, gone >> i & 1);
		require_invariants(rig.pool);
	}
}

TEST(a_miss_looks_at_no_header_that_the_filter_rules_out)
{
	struct lfb_table *table;
	struct lfb_frame *frame;
	size_t other = 1;

	open_with_chain(1);
	table = &rig.pool->residence.table;
	while (lfb_link_bit(table, tag_of(chain[other])) == lfb_link_bit(table, tag_of(chain[0])))
		assert_true(++other < CHAIN);

	/* A walk that looked would be fooled. */
	frame = &rig.pool->residence.frames.headers[find(chain[0])];
	frame->page_no = chain[other];
	assert_int_equal(find(chain[other]), LFB_NO_FRAME);
	frame->page_no = chain[0];

	/* A head that leaves takes its bit along. */
	read_page(chain[other]);
	drop(chain[other]);
	assert_int_equal(lfb_link_filter(table, *lfb_table_bucket(table, tag_of(chain[0]))),
			 lfb_link_bit(table, tag_of(chain[0])));
}

TEST(a_filter_of_any_width_leaves_the_rest_of_the_link_alone)
{
	for (uint32_t bits = 1; bits <= LINK_TARGET_BITS; bits++) {
		struct lfb_table table = { .frame_bits = bits };
		uint32_t used = 0;

		for (uint64_t page_no = 0; page_no < 1000; page_no++)
			used |= lfb_link_bit(&table, (struct lfb_tag){ 1, page_no });
		assert_int_equal(used, LINK_TARGET - ((1U << bits) - 1));
	}
}

TEST(a_pool_too_large_for_filters_finds_its_pages)
{
	open_with_chain(0);
	rig.pool->residence.table.frame_bits = LINK_TARGET_BITS;
	for (size_t i = 0; i < CHAIN; i++)
		read_page(chain[i]);
	drop(chain[2]);
	for (size_t i = 0; i < CHAIN; i++)
		assert_int_equal(find(chain[i]) == LFB_NO_FRAME, i == 2);
	require_invariants(rig.pool);
}

TEST(of_two_loaders_one_wins)
{
	for (int early = 0; early < 2; early++) {
		struct job *loser;

		open_with_chain(2);
		loser = job_start(reading, chain[2], .version = 2, .stops = true,
				  .stop_point = early ? LFB_PAUSE_LOAD_GOT_FRAME
						      : LFB_PAUSE_TABLE_FOUND_ABSENT);
		write_page(chain[2], 2);
		assert_ok(job_finish(loser));
		assert_int_equal(disk_calls(rig.disk, DISK_READ), 3);
	}
}

TEST(a_walker_is_not_led_astray_by_a_frame_that_is_reused)
{
	static const enum lfb_pause_point points[] = { LFB_PAUSE_TABLE_READ_LINK,
						       LFB_PAUSE_TABLE_READ_FRAME,
						       LFB_PAUSE_TABLE_CHECKED_LINK };

	for (size_t i = 0; i < COUNT_OF(points); i++) {
		struct job *walker;

		open_with_chain(3);
		walker = job_start(finding, chain[0], .stops = true, .stop_point = points[i]);
		drop(chain[2]);
		drop(chain[1]);
		read_range(chain[CHAIN - 1] + 1, 2);
		assert_true(job_finish(walker));
	}
}

TEST(others_finish_a_stopped_evictors_unlinking)
{
	static const enum lfb_pause_point points[] = { LFB_PAUSE_EVICT_CLAIMED,
						       LFB_PAUSE_TABLE_MARKED,
						       LFB_PAUSE_EVICT_UNLINKED };

	for (size_t i = 0; i < COUNT_OF(points); i++)
		for (size_t victim = 0; victim < 3; victim++) {
			struct job *evictor;
			lfb_view view;

			open_with_chain(3);
			assert_ok(lfb_view_begin(rig.worker, rig.file, chain[victim], &view));
			evictor = job_start(evicting, .arg = view.private_frame, .stops = true,
					    .stop_point = points[i]);
			write_page(chain[victim], 2);
			assert_false(lfb_view_valid(&view));
			drop(chain[(victim + 1) % 3]);
			read_page(chain[3]);
			assert_ok(job_finish(evictor));
			assert_int_equal(read_page(chain[victim]), 2);
		}
}

TEST(a_page_that_displaces_another_gets_its_hint_from_its_first_hit)
{
	rig_open(.frames = 16);
	const struct lfb_table *table = &rig.pool->residence.table;
	struct lfb_tag first = { rig.file->id, 5 }, late = { rig.file->id, 20 };

	read_range(0, 16);
	assert_int_equal(lfb_table_hint(table, first),
			 lfb_residence_find(&rig.worker->residence, first));
	uint32_t before = lfb_table_hint(table, late);
	read_page(20);
	assert_int_equal(lfb_table_hint(table, late), before);
	read_page(20);
	assert_int_equal(lfb_table_hint(table, late),
			 lfb_residence_find(&rig.worker->residence, late));
}

TEST(a_wrong_hint_is_harmless)
{
	open_with_chain(CHAIN);
	struct lfb_tag tag = { rig.file->id, chain[1] };

	/* Every frame, and then numbers that are no frame's. */
	for (uint64_t hint = 0; hint <= UINT32_MAX; hint += hint < 17 ? 1 : hint) {
		lfb_view view;

		lfb_table_set_hint(&rig.pool->residence.table, tag, (uint32_t)hint);
		assert_int_equal(read_page(chain[1]), 1);
		lfb_table_set_hint(&rig.pool->residence.table, tag, (uint32_t)hint);
		assert_ok(lfb_view_begin(rig.worker, rig.file, chain[1], &view));
		assert_ptr_equal(view.data,
				 lfb_frame_data(&rig.pool->residence.frames,
						lfb_table_hint(&rig.pool->residence.table, tag)));
	}
	assert_int_equal(stats().misses, CHAIN);
}

static int reading_by_table(struct job *job)
{
	job->flags = LFB_PIN_TRY;
	return reading(job);
}

/* Stops @run at @point, gives page 0's frame to page 1, and puts the old word back. */
static void wrap_generation_under(int (*run)(struct job *job), enum lfb_pause_point point)
{
	struct lfb_frame *frame;
	struct job *job;
	uint64_t seen;

	open_with_chain(1);
	frame = &rig.pool->residence.frames.headers[find(0)];
	seen = frame->state;
	job = job_start(run, 0, .version = 1, .stops = true, .stop_point = point);
	assert_ok(job_finish(job_start(evicting, .arg = frame)));
	read_page(1);
	assert_ptr_equal(&rig.pool->residence.frames.headers[find(1)], frame);
	frame->state = seen; /* As a full circle of reuses would leave it. */
	assert_ok(job_finish(job));
	assert_true(is_resident(1));
}

TEST(a_generation_that_wraps_gives_no_one_a_strangers_page)
{
	wrap_generation_under(reading, LFB_PAUSE_PIN_CHECKED_TAG);
	wrap_generation_under(reading_by_table, LFB_PAUSE_PIN_CHECKED_TAG);
	wrap_generation_under(dropping, LFB_PAUSE_FENCE_CHECKED_TAG);
}

TEST(a_fence_stops_loads_in_its_range_and_no_others)
{
	struct job *dropper, *reader;

	open_with_chain(0);
	dropper = job_start(dropping, 3, STOP_AT(FENCE_HELD_PAGES));
	assert_error(try_read(rig.worker, 3, LFB_PIN_TRY, NULL), -EAGAIN);
	reader = job_start(reading, 3, .version = 1);
	job_await_blocked(reader);
	read_range(4, 100);
	read_page(2);
	assert_ok(job_finish(dropper));
	assert_ok(job_finish(reader));
}

static void assert_noticed(_Atomic uint64_t *word, uint64_t wrong, const char *complaint)
{
	uint64_t right = atomic_exchange(word, wrong);
	const char *problem = broken_invariant(rig.pool);

	assert_contains(problem ? problem : "", complaint);
	*word = right;
}

TEST(the_invariant_checker_notices_damage)
{
	struct lfb_frame *frame;
	uint64_t state;

	open_with_chain(3);
	frame = &rig.pool->residence.frames.headers[find(chain[1])];
	state = frame->state;
	assert_noticed(&frame->state, state + STATE_PIN, "pin");
	assert_noticed(&frame->state, state | STATE_DIRTY, "dirty set");
	assert_noticed(&frame->state, state_claimed(state), "lost");
	assert_noticed(&frame->state, state_reset(state, PHASE_EMPTY), "more entries");
	assert_noticed(&frame->page_no, chain[0], "same page");
	assert_noticed(&frame->page_no, rig.pages, "no open file");
	assert_noticed(&frame->next, 0, "missing");
	assert_noticed(&frame->next, frame->next & lfb_link_frame_mask(&rig.pool->residence.table),
		       "missing");
}
