/*
 * side_data.c - The host's bytes beside a page, and the hook that hands them back.
 */
#include "job.h"
#include "trace.h"

enum { PAGES = 128 };

struct side {
	uint64_t page_no, mark;
};

static struct heard {
	atomic_uint times[PAGES], total, marked;
	const lfb_file *_Atomic file;
	bool has_side;
	struct gate *_Atomic gate; /* Stops the next call. */
} heard;

static void page_left(void *arg, const lfb_file *file, uint64_t page_no, void *data)
{
	struct gate *gate = atomic_exchange(&heard.gate, NULL);
	const struct side *side = data;

	assert_ptr_equal(arg, &heard);
	heard.times[page_no]++;
	if (gate)
		gate_stop(gate);
	assert_string_equal(lfb_file_path(file), DATA_PATH);
	assert_int_equal(side != NULL, heard.has_side);
	if (side && side->mark) {
		assert_int_equal(side->page_no, page_no);
		heard.marked++;
	}
	heard.file = file;
	heard.total++;
}

static void open_with(struct rig_options options)
{
	rig_close();
	heard = (struct heard){ .has_side = options.pool.side_bytes != 0 };
	options.pages = PAGES;
	options.pool.page_left = page_left;
	options.pool.hook_arg = &heard;
	rig_open_with(options);
}

static void open_hooked(void)
{
	open_with((struct rig_options){ .pool.side_bytes = sizeof(struct side) });
}

/* Returns whether the page was marked already. */
static bool mark(uint64_t page_no)
{
	lfb_page page = pin(page_no, LFB_EXCLUSIVE);
	struct side *side = lfb_page_side(rig.worker, &page);
	bool was_marked = side->mark;

	assert_int_equal(side->page_no, was_marked ? page_no : 0);
	*side = (struct side){ page_no, UINT64_MAX };
	unpin(&page);
	return was_marked;
}

static void mark_range(uint64_t first_page, uint64_t count)
{
	for (uint64_t page_no = first_page; page_no < first_page + count; page_no++)
		assert_false(mark(page_no));
}

static void assert_left_once(uint64_t first_page, uint64_t count)
{
	for (uint64_t page_no = 0; page_no < PAGES; page_no++)
		assert_int_equal(heard.times[page_no], page_no - first_page < count);
	assert_int_equal(heard.marked, count);
}

TEST(a_pin_names_its_file_and_page_until_it_ends)
{
	rig_open(0);
	lfb_file *reader = open_file(DATA_PATH, LFB_READ_ONLY);
	lfb_page first = pin(5, LFB_SHARED), second;

	assert_ok(lfb_pin(rig.worker, reader, 77, LFB_UNLATCHED, &second));
	assert_ptr_equal(lfb_page_file(&first), rig.file);
	assert_ptr_equal(lfb_page_file(&second), reader);
	assert_int_equal(lfb_page_number(&first), 5);
	assert_int_equal(lfb_page_number(&second), 77);
	assert_null(lfb_page_side(rig.worker, &first));
	unpin(&first);
	unpin(&second);
	assert_null(lfb_page_file(&first));
	assert_int_equal(lfb_page_number(&first), UINT64_MAX);
}

TEST_EACH_POLICY(it_lasts_while_the_page_stays_and_is_zero_after_a_load)
{
	rig_open(.pool.side_bytes = sizeof(struct side));
	for (int round = 0; round < 3; round++)
		for (uint64_t page_no = 0; page_no < rig.pages; page_no++) {
			bool was_resident = is_resident(page_no);

			assert_int_equal(mark(page_no), was_resident);
			assert_true(mark(page_no));
		}
	write_page(9, 2);
	mark(9);
	assert_ok(lfb_checkpoint(rig.worker));
	assert_true(mark(9));
	assert_int_equal(stored_version(9), 2);
}

TEST(each_frame_has_its_own_whatever_the_size)
{
	static const size_t sizes[] = { 1, 12, 48, 4096 };
	lfb_page pages[32];

	for (size_t i = 0; i < COUNT_OF(sizes); i++) {
		rig_open(.pool.side_bytes = sizes[i], .pool.partitions = 3);
		pin_range(pages, 0, 32);
		for (int page = 0; page < 32; page++)
			memset(lfb_page_side(rig.worker, &pages[page]), page + 1, sizes[i]);
		for (int page = 0; page < 32; page++) {
			const char *side = lfb_page_side(rig.worker, &pages[page]);

			assert_int_equal((uintptr_t)side % (sizes[i] % 16 ? 8 : 16), 0);
			assert_true(side[0] == page + 1 && side[sizes[i] - 1] == page + 1);
		}
		unpin_all(pages, 32);
		assert_null(lfb_page_side(rig.worker, &pages[0]));
	}
}

TEST(too_many_side_bytes_are_refused)
{
	char error[200];
	lfb_pool_options options = { 1 << 20, .side_bytes = 4097, .error = error,
				     .error_size = sizeof(error) };
	lfb_pool *pool;

	assert_error(lfb_pool_open(&options, &pool), -EINVAL);
	assert_contains(error, "side_bytes");
}

TEST_EACH_POLICY(the_hook_hears_of_each_eviction_and_of_the_rest_at_the_close)
{
	open_hooked();
	mark_range(0, PAGES);
	for (uint64_t page_no = 0; page_no < PAGES; page_no++)
		assert_int_equal(heard.times[page_no], !is_resident(page_no));
	assert_ptr_equal(heard.file, rig.file);
	rig_close();
	assert_left_once(0, PAGES);
}

static int discarding(struct job *job)
{
	return lfb_file_discard(job->worker, rig.file, job->page_no, PAGES);
}

static int removing(struct job *job)
{
	return lfb_file_remove(job->worker, DATA_PATH);
}

static int closing(struct job *job)
{
	return lfb_file_close(job->worker, rig.file);
}

static int abandoning(struct job *job)
{
	return lfb_file_abandon(job->worker, rig.file);
}

static int (*const drops[])(struct job *job) = { discarding, truncating, removing, closing,
						 abandoning };

TEST(every_drop_reports_its_pages_once_and_a_refused_one_none)
{
	for (size_t i = 0; i < COUNT_OF(drops); i++) {
		open_hooked();
		mark_range(10, 6);
		write_page(12, 2);
		lfb_page held = pin(15, LFB_UNLATCHED);

		assert_error(job_finish(job_start(drops[i])), -EBUSY);
		assert_left_once(0, 0);
		assert_true(mark(10));
		unpin(&held);
		assert_ok(job_finish(job_start(drops[i])));
		assert_left_once(10, 6);
		rig_close();
		assert_left_once(10, 6);
	}
}

TEST(an_abandon_under_readers_reports_only_what_it_drops)
{
	open_hooked();
	open_file(DATA_PATH, LFB_READ_ONLY);
	mark_range(10, 6);
	write_page(12, 2);
	assert_ok(lfb_file_abandon(rig.worker, rig.file));
	assert_left_once(12, 1);
}

TEST(a_pool_that_stays_open_reports_nothing)
{
	open_hooked();
	write_page(3, 2);
	mark(3);
	disk_fail(rig.disk, DISK_WRITE, 1, DISK_FOR_GOOD, -ENOSPC);
	assert_error(lfb_pool_close(rig.pool), -ENOSPC);
	assert_left_once(0, 0);
	rig_close();
	assert_left_once(3, 1);
}

TEST(a_load_that_failed_is_not_reported_and_one_read_ahead_is)
{
	open_with((struct rig_options){ 0 });
	spoil_page(DISK_READ, 4, -EIO);
	assert_error(try_read(rig.worker, 4, 0, NULL), -EIO);
	assert_error(lfb_prefetch(rig.worker, rig.file, (uint64_t[]){ 4, 20 }, 2), -EIO);
	assert_true(is_resident(20));
	rig_close();
	assert_int_equal(heard.times[20], 1);
	assert_int_equal(heard.total, 1);
}

static lfb_file *other_file;

static void page_of_any_file_left(void *arg, const lfb_file *file, uint64_t page_no, void *side)
{
	if (file != other_file)
		page_left(arg, file, page_no, side);
}

static int missing_in_other_file(struct job *job)
{
	lfb_page page;
	int error = lfb_pin(job->worker, other_file, 0, LFB_SHARED, &page);

	return error ? error : lfb_unpin(job->worker, &page);
}

/* Fills the pool, and stops a miss of another file in the hook for its victim, page 0. */
static struct job *stop_an_evictor(struct gate *gate)
{
	rig_close();
	heard = (struct heard){ .has_side = true };
	rig_open(.pages = PAGES, .pool = { .policy = "fifo",
					   .side_bytes = sizeof(struct side),
					   .page_left = page_of_any_file_left,
					   .hook_arg = &heard });
	disk_add_file(rig.disk, "other", rig.page_size, 2, 1);
	other_file = open_file("other", 0);
	mark_range(0, rig.frames);
	gate_init(gate);
	heard.gate = gate;
	struct job *evictor = job_start(missing_in_other_file);

	gate_await(gate);
	assert_int_equal(heard.times[0], 1);
	return evictor;
}

TEST(a_drop_waits_for_the_hook_of_a_page_that_is_being_evicted)
{
	struct gate gate;

	for (size_t i = 0; i < COUNT_OF(drops); i++) {
		struct job *evictor = stop_an_evictor(&gate), *dropper = job_start(drops[i]);

		job_await_blocked(dropper);
		gate_open(&gate);
		assert_ok(job_finish(dropper));
		assert_left_once(0, rig.frames);
		assert_ok(job_finish(evictor));
	}
}

TEST(no_pin_waits_for_the_hook_nor_a_drop_of_other_pages)
{
	struct gate gate;
	struct job *evictor = stop_an_evictor(&gate);

	assert_false(mark(0));
	assert_ok(lfb_file_discard(rig.worker, rig.file, 1, PAGES));
	gate_open(&gate);
	assert_ok(job_finish(evictor));
	assert_true(mark(0));
}
