/*
 * probes.c - Contention is counted and timed under its own cause, and fires that cause's probe.
 *
 * Each race is staged at a pause point, so it is lost on any number of cores.
 */
#include "job.h"
#include "pool/pool.h"
#include "sys/probe.h"

#define FIELD(name) offsetof(lfb_stats, name)

enum { LATCH, IO, FRAME, PIN, TABLE, FREELIST, SWEEP, CAUSES, WAIT = CAUSES, FILE_OPEN, PROBES };

static const struct {
	const char *name;
	size_t count, time_ns;
} probes[PROBES] = {
	[LATCH] = { "latch_wait", FIELD(latch_waits), FIELD(latch_wait_ns) },
	[IO] = { "io_wait", FIELD(io_waits), FIELD(io_wait_ns) },
	[FRAME] = { "frame_wait", FIELD(frame_waits), FIELD(frame_wait_ns) },
	[PIN] = { "pin_retry", FIELD(pin_retries), FIELD(pin_retry_ns) },
	[TABLE] = { "table_retry", FIELD(table_retries), FIELD(table_retry_ns) },
	[FREELIST] = { "freelist_retry", FIELD(freelist_retries), FIELD(freelist_retry_ns) },
	[SWEEP] = { "sweep_retry", FIELD(sweep_retries), FIELD(sweep_retry_ns) },
	[WAIT] = { .name = "wait" },
	[FILE_OPEN] = { .name = "file_open" },
};

/* Relaxed throughout: joining a thread orders what it fired, and nothing else may. */
static _Atomic bool watching;
static struct {
	_Atomic uint64_t count, a, b; /* With the last arguments. */
} fired[PROBES];

void lfb_probe_fired(const char *name, uint64_t a, uint64_t b)
{
	for (int i = 0; i < PROBES && load_relaxed(&watching); i++)
		if (strcmp(name, probes[i].name) == 0) {
			add_relaxed(&fired[i].count, 1);
			store_relaxed(&fired[i].a, a);
			store_relaxed(&fired[i].b, b);
		}
}

#define watch_rig(...) (watch(), rig_open(__VA_ARGS__))

static void watch(void)
{
	for (int i = 0; i < PROBES; i++)
		store_relaxed(&fired[i].count, 0);
	store_relaxed(&watching, true);
}

static uint64_t field(const lfb_stats *from, size_t offset)
{
	return *(const uint64_t *)((const char *)from + offset);
}

static void assert_probes_match(const lfb_stats *now)
{
	for (int i = 0; i < CAUSES; i++)
		assert_int_equal(fired[i].count, field(now, probes[i].count));
	assert_int_equal(fired[WAIT].count, now->latch_waits + now->io_waits);
	assert_int_equal(now->cas_retries, fired[PIN].count + fired[TABLE].count +
						   fired[FREELIST].count + fired[SWEEP].count);
}

/* That @cause, and no other, has a count and a time. */
static void assert_only(int cause)
{
	lfb_stats now = stats();

	assert_probes_match(&now);
	for (int i = 0; i < CAUSES; i++) {
		assert_int_equal(field(&now, probes[i].count) > 0, i == cause);
		assert_int_equal(field(&now, probes[i].time_ns) > 0, i == cause);
	}
}

static void assert_names_page(int probe, uint64_t page_no)
{
	assert_int_equal(fired[probe].a, lfb_file_id(rig.file));
	assert_int_equal(fired[probe].b, page_no);
}

TEST_EACH_POLICY(a_lone_thread_meets_no_cause)
{
	watch_rig(0);
	write_range(0, rig.pages, 2);
	read_range(0, rig.pages);
	assert_only(CAUSES);
}

TEST(an_open_gives_the_id_and_the_path)
{
	watch_rig(0);
	assert_int_equal(fired[FILE_OPEN].a, lfb_file_id(rig.file));
	assert_int_equal(fired[FILE_OPEN].b, (uintptr_t)lfb_file_path(rig.file));

	lfb_file *other = open_file("other.db", LFB_CREATE);

	assert_int_equal(fired[FILE_OPEN].count, 2);
	assert_int_equal(fired[FILE_OPEN].a, lfb_file_id(other));
	assert_int_not_equal(lfb_file_id(other), lfb_file_id(rig.file));
	assert_ok(lfb_file_close(rig.worker, other));
}

/* The first sleeps on the frame, and the others in its line. */
TEST(waits_for_a_latch)
{
	struct job *jobs[3];

	watch_rig(0);
	lfb_page page = pin(3, LFB_EXCLUSIVE);

	for (uint64_t i = 0; i < 3; i++) {
		jobs[i] = job_start(writing, .page_no = 3, .version = 2);
		AWAIT(stats().latch_waits > i);
	}
	unpin(&page);
	for (int i = 0; i < 3; i++)
		assert_ok(job_finish(jobs[i]));

	lfb_stats now = stats();

	assert_probes_match(&now);
	assert_true(now.latch_wait_ns > 0);
	assert_int_equal(now.io_wait_ns + now.frame_wait_ns, 0);
	assert_names_page(LATCH, 3);
	assert_names_page(WAIT, 3);
}

TEST(a_spin_that_needs_no_sleep_has_a_time_and_no_count)
{
	watch_rig(0);
	lfb_page page = pin(3, LFB_EXCLUSIVE);
	struct job *job =
		job_start(reading, .page_no = 3, .version = 1, STOP_AT(WAIT_READ_WAKEUPS));

	unpin(&page);
	assert_ok(job_finish(job));
	assert_int_equal(stats().latch_waits + fired[LATCH].count, 0);
	assert_true(stats().latch_wait_ns > 0);
}

TEST(a_wait_for_a_read)
{
	watch_rig(0);
	struct job *loader = job_start(reading, .page_no = 3, .version = 1, STOP_AT(LOAD_READ));
	struct job *waiter =
		job_start(reading, .page_no = 3, .version = 1, STOP_AT(WAIT_ANNOUNCED_SLEEP));

	assert_ok(job_finish(loader));
	assert_ok(job_finish(waiter));
	assert_only(IO);
	assert_names_page(IO, 3);
}

TEST(waits_for_a_frame)
{
	lfb_page pages[32];

	watch_rig(0);
	pin_range(pages, 0, 32);
	assert_error(try_read(rig.worker, 40, 0, NULL), -ENOBUFS);
	unpin_all(pages, 32);
	assert_only(FRAME);
	assert_int_equal(fired[FRAME].a, lfb_file_id(rig.file));
}

static int pinning(struct job *job)
{
	lfb_page page;
	lfb_stats own;

	assert_ok(lfb_pin(job->worker, rig.file, job->page_no, LFB_UNLATCHED, &page));
	assert_ok(lfb_worker_stats(job->worker, &own));
	assert_int_equal(own.pin_retries, 1);
	assert_int_equal(own.cas_retries, 1);
	return lfb_unpin(job->worker, &page);
}

/* The second worker inherits the first's counters, and must not report them. */
TEST(a_race_for_a_header)
{
	watch_rig(0);
	read_page(3);
	for (int round = 0; round < 2; round++) {
		struct job *loser = job_start(pinning, .page_no = 3, STOP_AT(PIN_CHECKED_TAG));
		lfb_page page = pin(3, LFB_UNLATCHED);

		assert_ok(job_finish(loser));
		unpin(&page);
	}
	assert_only(PIN);
	assert_names_page(PIN, 3);
}

TEST(a_race_to_enter_the_table)
{
	watch_rig(0);
	struct job *loser =
		job_start(reading, .page_no = 3, .version = 1, STOP_AT(TABLE_FOUND_ABSENT));

	read_page(3);
	assert_ok(job_finish(loser));
	assert_only(TABLE);
	assert_names_page(TABLE, 3);
}

TEST(a_walk_whose_chain_changes)
{
	watch_rig(0);
	read_page(3);
	/* A flag keeps the pin from going by its hint. */
	struct job *loser = job_start(reading, .page_no = 3, .version = 1, .flags = LFB_PIN_TRY,
				      STOP_AT(TABLE_READ_FRAME));

	assert_ok(lfb_file_discard(rig.worker, rig.file, 3, 1));
	assert_ok(job_finish(loser));
	assert_only(TABLE);
	assert_names_page(TABLE, 3);
}

TEST(a_race_to_pop_a_freelist)
{
	watch_rig(.frames = 256, .reclaimers = true, .pool = { .low_mark = 8, .high_mark = 16 });
	read_range(0, rig.frames + 1);
	AWAIT(stats().freelist_depth >= 8);

	struct job *loser =
		job_start(reading, .page_no = 300, .version = 1, STOP_AT(QUEUE_READ_CELLS));

	read_page(301);
	assert_ok(job_finish(loser));

	lfb_stats now = stats();

	assert_probes_match(&now);
	assert_int_equal(now.freelist_retries, 1);
	assert_true(now.freelist_retry_ns > 0);
	assert_false(fired[FREELIST].b);
}

static int pushing(struct job *job)
{
	lfb_queue_push(job->arg, &(uint32_t){ 7 }, 1, job->worker->residence.counts);
	return 0;
}

TEST(a_race_to_push)
{
	struct lfb_queue queue;

	watch_rig(0);
	assert_ok(lfb_queue_open(&queue, 4));
	struct job *loser = job_start(pushing, .arg = &queue, STOP_AT(QUEUE_FOUND_CELL));

	assert_ok(job_finish(job_start(pushing, .arg = &queue)));
	assert_ok(job_finish(loser));
	assert_int_equal(lfb_queue_depth(&queue), 2);
	assert_only(FREELIST);
	assert_int_equal(fired[FREELIST].a, (uintptr_t)&queue);
	assert_true(fired[FREELIST].b);
	lfb_queue_close(&queue);
}

TEST(a_race_for_a_victim)
{
	watch_rig(.pool.policy = "fifo");
	read_range(0, rig.frames);
	struct job *loser =
		job_start(reading, .page_no = 40, .version = 1, STOP_AT(EVICT_CHOSE_VICTIM));
	lfb_page victim = pin(0, LFB_SHARED);

	assert_ok(job_finish(loser));
	unpin(&victim);
	assert_only(SWEEP);
	assert_names_page(SWEEP, 0);
}

static int churning(struct job *job)
{
	for (uint64_t i = 0; i < 2000; i++) {
		lfb_page page;

		assert_ok(lfb_pin(job->worker, rig.file,
				  i % 2 ? 0 : (i * 7 + job->page_no) % rig.pages,
				  i % 3 ? LFB_SHARED : LFB_EXCLUSIVE, &page));
		assert_ok(lfb_unpin(job->worker, &page));
	}
	return 0;
}

TEST_EACH_POLICY(probes_match_counters_whatever_races_a_crowd_has)
{
	watch_rig(.pool.partitions = 2);
	run_jobs(8, churning, NULL);

	lfb_stats now = stats();

	assert_probes_match(&now);
}
