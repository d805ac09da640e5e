/*
 * internal_dirty.c - The set of dirty frames, and its summary.
 */
#include "job.h"
#include "pool/pool.h"

/* More than one word of the summary. */
#define FRAMES 70000

static bool expected[FRAMES];

static void mark(uint32_t frame_no)
{
	lfb_dirty_mark(&rig.pool->residence.dirty, &rig.pool->residence.frames.headers[frame_no],
		       0);
	expected[frame_no] = true;
}

static void forget(uint32_t frame_no)
{
	lfb_dirty_forget(&rig.pool->residence.dirty, frame_no);
	rig.pool->residence.frames.headers[frame_no].state &= ~STATE_DIRTY;
	expected[frame_no] = false;
}

static int note_visit(void *visited, uint32_t frame_no)
{
	assert_false(((bool *)visited)[frame_no]);
	((bool *)visited)[frame_no] = true;
	return 0;
}

static void assert_members(void)
{
	static bool visited[FRAMES];

	memset(visited, 0, sizeof(visited));
	assert_ok(lfb_dirty_scan(&rig.pool->residence.dirty, 0, note_visit, visited));
	assert_true(memcmp(visited, expected, sizeof(visited)) == 0);
}

static int stop_at_once(void *arg, uint32_t frame_no)
{
	(void)arg;
	return (int)frame_no;
}

TEST(a_scan_visits_each_member_once)
{
	static const uint32_t frames[] = {
		0, 1, 63, 64, 511, 512, 32767, 32768, 65536, FRAMES - 1
	};
	struct rng rng = { test_seed() };

	rig_open(.frames = FRAMES, .pages = 1, .pool.page_size = 512);
	for (int step = 0; step < 300; step++) {
		(rng_one_in(&rng, 2) ? mark : forget)(frames[rng_below(&rng, COUNT_OF(frames))]);
		assert_members();
	}
	for (size_t i = 0; i < COUNT_OF(frames); i++)
		forget(frames[i]);
	assert_members();
	for (size_t word = 0; word < rig.pool->residence.dirty.summary_words; word++)
		assert_int_equal(rig.pool->residence.dirty.summary[word], 0);
}

TEST(a_visitor_can_end_the_scan)
{
	rig_open(.frames = 2048, .pages = 1);
	mark(7);
	mark(2000);
	assert_int_equal(lfb_dirty_scan(&rig.pool->residence.dirty, 0, stop_at_once, NULL), 7);
	forget(7);
	forget(2000);
}

static int scanning(struct job *job)
{
	(void)job;
	return lfb_dirty_scan(&rig.pool->residence.dirty, 0, stop_at_once, NULL);
}

static int marking(struct job *job)
{
	mark((uint32_t)job->page_no);
	return 0;
}

TEST(pruning_the_summary_loses_no_mark_made_meanwhile)
{
	struct job *scanner, *marker;

	rig_open(.frames = 2048, .pages = 1);
	mark(5);
	forget(5);
	scanner = job_start(scanning, STOP_AT(DIRTY_CLEARED_SUMMARY));
	marker = job_start(marking, 6, STOP_AT(DIRTY_SET_BIT));
	job_finish(scanner);
	assert_int_equal(scanning(NULL), 6);
	assert_ok(job_finish(marker));
	assert_members();
	forget(6);
}
