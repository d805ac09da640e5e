/*
 * bias.c - Pins in slots keep every promise that counted pins do.
 */
#include "frame/bias.h"

#include "job.h"
#include "pool/pool.h"

#define PAGE_NO 3

static bool in_slot(const lfb_worker *worker, const lfb_page *page)
{
	return lfb_private_in_slot(&worker->hit, page);
}

/* Pins a page again and again, until the pin is in a slot. */
static lfb_page slot_pin_by(lfb_worker *worker, uint64_t page_no)
{
	for (int tries = 0;; tries++) {
		lfb_page page;

		assert_true(tries < 100000);
		assert_ok(lfb_pin(worker, rig.file, page_no, LFB_SHARED, &page));
		if (in_slot(worker, &page))
			return page;
		assert_ok(lfb_unpin(worker, &page));
	}
}

static lfb_page slot_pin(uint64_t page_no)
{
	return slot_pin_by(rig.worker, page_no);
}

static struct lfb_frame *bias_page(uint64_t page_no)
{
	lfb_page page = slot_pin(page_no);

	unpin(&page);
	return page.private_frame;
}

static int try_latch(lfb_latch latch)
{
	lfb_page page;
	int error = lfb_pin_with(rig.worker, rig.file, PAGE_NO, latch, LFB_PIN_TRY, &page);

	if (!error)
		unpin(&page);
	return error;
}

TEST(every_way_to_share_a_hot_page_leaves_its_word_alone)
{
	lfb_page pages[3];
	lfb_view view;

	rig_open(.pages = 10);
	const struct lfb_frame *frame = bias_page(PAGE_NO);
	uint64_t word = frame->state, hits = stats().hits;

	pages[0] = pin(PAGE_NO, LFB_SHARED);
	assert_ok(lfb_pin_with(rig.worker, rig.file, PAGE_NO, LFB_SHARED, LFB_PIN_TRY, &pages[1]));
	assert_ok(lfb_view_begin(rig.worker, rig.file, PAGE_NO, &view));
	assert_ok(lfb_view_pin(rig.worker, &view, LFB_SHARED, &pages[2]));
	assert_int_equal(frame->state, word);
	assert_int_equal(stats().hits, hits + 3);
	assert_int_equal(lfb_worker_pins(rig.worker), 3);
	assert_int_equal(residence(PAGE_NO).pins, 3);
	for (size_t i = 0; i < COUNT_OF(pages); i++)
		assert_int_equal(version_of(pages[i].data, PAGE_NO), 1);
	unpin_all(pages, COUNT_OF(pages));
	assert_int_equal(lfb_worker_pins(rig.worker), 0);
}

TEST(a_slot_pin_keeps_out_writers_drops_and_closes)
{
	rig_open(.pages = 10);
	lfb_page page = slot_pin(PAGE_NO);

	assert_error(try_latch(LFB_EXCLUSIVE), -EAGAIN);
	assert_ok(try_latch(LFB_SHARED));
	assert_error(lfb_file_truncate(rig.worker, rig.file, 1), -EBUSY);
	assert_error(lfb_file_discard(rig.worker, rig.file, 0, 10), -EBUSY);
	assert_error(lfb_file_close(rig.worker, rig.file), -EBUSY);
	assert_error(lfb_worker_close(rig.worker), -EBUSY);
	assert_error(lfb_pool_close(rig.pool), -EBUSY);
	unpin(&page);
	assert_ok(try_latch(LFB_EXCLUSIVE));
	bias_page(PAGE_NO);
	assert_ok(lfb_file_truncate(rig.worker, rig.file, 1));
	assert_false(is_resident(PAGE_NO));
}

TEST(a_slot_pin_keeps_its_page_and_a_bias_alone_does_not)
{
	static const char *const policies[] = { "adaptive", "clock", "fifo" };

	for (size_t i = 0; i < COUNT_OF(policies); i++) {
		rig_open(.pool.policy = policies[i], .reclaimers = i % 2);
		lfb_page page = slot_pin(PAGE_NO);

		for (int lap = 0; lap < 20; lap++)
			read_range(PAGE_NO + 1, rig.pages - PAGE_NO - 1);
		assert_int_equal(version_of(page.data, PAGE_NO), 1);
		unpin(&page);
		bias_page(PAGE_NO);
		evict_everything();
		assert_false(is_resident(PAGE_NO));
	}
}

TEST(frames_held_only_by_slots_give_enobufs)
{
	lfb_page pages[16], another;
	lfb_worker *second;

	rig_open(.frames = COUNT_OF(pages));
	assert_ok(lfb_worker_open(rig.pool, &second));
	for (size_t i = 0; i < COUNT_OF(pages); i++)
		pages[i] = slot_pin_by(i % 2 ? second : rig.worker, i);
	assert_error(lfb_pin(rig.worker, rig.file, 20, LFB_SHARED, &another), -ENOBUFS);
	for (size_t i = 0; i < COUNT_OF(pages); i++) {
		assert_int_equal(version_of(pages[i].data, i), 1);
		assert_ok(lfb_unpin(i % 2 ? second : rig.worker, &pages[i]));
		assert_int_equal(read_page(20 + i), 1);
	}
}

TEST(the_limit_on_shared_latches_counts_slots)
{
	static lfb_page pages[16383];
	lfb_page one_more;

	rig_open(.pages = 10);
	bias_page(PAGE_NO);
	for (size_t i = 0; i < COUNT_OF(pages); i++)
		pages[i] = pin(PAGE_NO, LFB_SHARED);
	assert_true(in_slot(rig.worker, &pages[LFB_PRIVATE_SLOTS - 1]));
	assert_error(lfb_pin(rig.worker, rig.file, PAGE_NO, LFB_SHARED, &one_more), -EOVERFLOW);
	assert_int_equal(residence(PAGE_NO).pins, COUNT_OF(pages));
	unpin(&pages[0]);
	pages[0] = pin(PAGE_NO, LFB_SHARED);
	assert_error(lfb_pin(rig.worker, rig.file, PAGE_NO, LFB_SHARED, &one_more), -EOVERFLOW);
	unpin_all(pages, COUNT_OF(pages));
}

TEST(a_slot_pin_changes_its_latch)
{
	rig_open(.pages = 10);
	lfb_page first = slot_pin(PAGE_NO), second = slot_pin(PAGE_NO);

	assert_error(lfb_try_relatch(rig.worker, &first, LFB_EXCLUSIVE), -EAGAIN);
	assert_ok(lfb_relatch(rig.worker, &second, LFB_UNLATCHED));
	assert_int_equal(residence(PAGE_NO).pins, 2);
	assert_ok(lfb_relatch(rig.worker, &first, LFB_EXCLUSIVE));
	assert_error(try_latch(LFB_SHARED), -EAGAIN);
	unpin(&first);
	unpin(&second);
	assert_int_equal(residence(PAGE_NO).pins, 0);
}

static int upgrading(struct job *job)
{
	lfb_page page = slot_pin_by(job->worker, PAGE_NO);

	assert_ok(lfb_relatch(job->worker, &page, LFB_EXCLUSIVE));
	return lfb_unpin(job->worker, &page);
}

static int cleaning_up(struct job *job)
{
	lfb_page page;

	assert_ok(lfb_pin(job->worker, rig.file, PAGE_NO, LFB_UNLATCHED, &page));
	assert_ok(lfb_latch_for_cleanup(job->worker, &page));
	return lfb_unpin(job->worker, &page);
}

TEST(every_way_to_the_exclusive_latch_waits_for_a_slot)
{
	int (*const ways[])(struct job *) = { writing, upgrading, cleaning_up };

	for (size_t i = 0; i < COUNT_OF(ways); i++) {
		rig_open(.pages = 10);
		lfb_page page = slot_pin(PAGE_NO);
		struct job *waiter = job_start(ways[i], .page_no = PAGE_NO, .version = 2);

		AWAIT(stats().latch_waits > 0);
		assert_false(waiter->done);
		assert_int_equal(try_latch(LFB_SHARED), ways[i] == cleaning_up ? 0 : -EAGAIN);
		uint32_t wakeups = page.private_frame->wakeups.count;
		unpin(&page);
		assert_ok(job_finish(waiter));
		assert_int_not_equal(page.private_frame->wakeups.count, wakeups);
	}
}

static int discarding(struct job *job)
{
	return lfb_file_discard(job->worker, rig.file, PAGE_NO, 1);
}

TEST(a_stopped_scanner_strands_nothing_and_misses_no_pin)
{
	rig_open(.pages = 10);
	const struct lfb_frame *frame = bias_page(PAGE_NO);
	struct job *scanner = job_start(discarding, STOP_AT(BIAS_SCANNED));

	write_page(PAGE_NO, 2);
	for (int i = 0; i < 10000; i++)
		read_page(PAGE_NO);
	assert_int_equal(frame->state & STATE_BIAS, BIAS_PLAIN); /* B3 */

	lfb_page page = pin(PAGE_NO, LFB_SHARED);
	assert_error(job_finish(scanner), -EBUSY);
	unpin(&page);
	bias_page(PAGE_NO);
}

TEST(a_pin_that_fills_its_slot_late_backs_out)
{
	rig_open(.pages = 10);
	bias_page(PAGE_NO);
	struct job *reader = job_start(reading, PAGE_NO, 2, STOP_AT(SLOT_CHOSEN));
	lfb_page page = pin(PAGE_NO, LFB_EXCLUSIVE);

	gate_open(&reader->gate);
	AWAIT(stats().latch_waits > 0);
	page_fill(page.data, rig.page_size, DATA_FILE_NO, PAGE_NO, 2);
	lfb_mark_dirty(rig.worker, &page, 0);
	unpin(&page);
	assert_ok(job_finish(reader));
}

TEST(a_late_slot_does_not_hold_up_the_frames_next_page)
{
	rig_open(.pages = 10);
	struct lfb_frame *frame = bias_page(PAGE_NO);
	struct job *reader = job_start(reading, PAGE_NO, 1, STOP_AT(SLOT_CHOSEN));
	uintptr_t late = lfb_private_slot_value(frame, frame->version);

	assert_ok(lfb_file_discard(rig.worker, rig.file, PAGE_NO, 1));
	assert_ptr_equal(bias_page(PAGE_NO + 1), frame);
	reader->worker->hit.slots[0] = late; /* Its next step. */
	assert_ok(lfb_file_discard(rig.worker, rig.file, PAGE_NO + 1, 1));
	reader->worker->hit.slots[0] = 0; /* So that it can take that step itself. */
	assert_ok(job_finish(reader));
}

static int reading_through(struct job *job)
{
	assert_ok(lfb_pin(job->worker, rig.file, PAGE_NO, (lfb_latch)job->flags, job->arg));
	return lfb_unpin(job->worker, job->arg);
}

TEST(an_unpin_is_done_with_its_handle_before_it_lets_go)
{
	lfb_page handle;

	rig_open(.pages = 10);
	read_page(PAGE_NO);
	struct job *job = job_start(reading_through, .flags = LFB_EXCLUSIVE, .arg = &handle,
				    STOP_AT(LATCH_RELEASED));

	handle = pin(PAGE_NO, LFB_EXCLUSIVE);
	assert_ok(job_finish(job));
	assert_ok(lfb_unpin(rig.worker, &handle));
}

TEST(slips_with_a_slot_pin_are_refused)
{
	lfb_worker *other;

	rig_open(.pages = 10);
	assert_ok(lfb_worker_open(rig.pool, &other));
	bias_page(0);
	lfb_page page = slot_pin(PAGE_NO), copy = page;

	assert_error(lfb_unpin(other, &page), -EINVAL);
	assert_contains(lfb_last_error(other), "this worker did not pin it");
	assert_error(lfb_latch_for_cleanup(rig.worker, &page), -EINVAL);
	assert_error(lfb_mark_dirty(rig.worker, &page, 0), -EINVAL);
	assert_error(lfb_checkpoint(rig.worker), -EINVAL);
	unpin(&page);
	assert_error(lfb_unpin(rig.worker, &page), -EINVAL);

	page = slot_pin(0); /* The same slot. */
	assert_error(lfb_unpin(rig.worker, &copy), -EINVAL);
	assert_error(lfb_relatch(rig.worker, &copy, LFB_UNLATCHED), -EINVAL);
	assert_contains(lfb_last_error(rig.worker), "it is not pinned");
	assert_int_equal(residence(0).pins, 1);
	unpin(&page);
}

TEST(a_closed_workers_slots_go_to_the_next_and_its_hits_stay_counted)
{
	rig_open(.pages = 10);
	bias_page(PAGE_NO);
	uint64_t hits = stats().hits;

	for (unsigned i = 0; i <= LFB_SLOT_ROWS; i++) {
		lfb_worker *worker;
		lfb_stats own;
		lfb_page page;

		assert_ok(lfb_worker_open(rig.pool, &worker));
		assert_ok(lfb_pin(worker, rig.file, PAGE_NO, LFB_SHARED, &page));
		assert_true(in_slot(worker, &page));
		assert_ok(lfb_worker_stats(worker, &own));
		assert_int_equal(own.hits, 1);
		if (i == LFB_SLOT_ROWS)
			assert_error(try_latch(LFB_EXCLUSIVE), -EAGAIN);
		assert_ok(lfb_unpin(worker, &page));
		assert_ok(lfb_worker_close(worker));
		assert_int_equal(stats().hits, ++hits);
	}
}

TEST(workers_past_the_last_row_count_their_pins)
{
	lfb_worker *worker = NULL;
	lfb_page page;

	rig_open(.pages = 10);
	bias_page(PAGE_NO);
	for (unsigned i = 0; i < LFB_SLOT_ROWS; i++)
		assert_ok(lfb_worker_open(rig.pool, &worker));
	assert_ok(lfb_pin(worker, rig.file, PAGE_NO, LFB_SHARED, &page));
	assert_false(in_slot(worker, &page));
	assert_int_equal(lfb_worker_pins(worker), 1);
	assert_error(try_latch(LFB_EXCLUSIVE), -EAGAIN);
	assert_ok(lfb_unpin(worker, &page));
	assert_ok(lfb_worker_close(worker));
}

TEST(a_page_that_is_often_written_is_seldom_biased)
{
	rig_open(.pages = 10);
	for (uint64_t round = 0; round < 2000; round++) {
		for (int i = 0; i < 10; i++)
			read_page(PAGE_NO);
		write_page(PAGE_NO, round + 2);
	}
	assert_in_range(rig.pool->residence.frames.bias->scans, 1, 100);
}

TEST(hot_pages_that_share_a_hint_seldom_take_it_from_each_other)
{
	rig_open(.frames = 16, .pages = 64);
	struct lfb_table *table = &rig.pool->residence.table;
	const uint64_t pages[] = { 0, table->hint_mask + 1 };
	const _Atomic uint32_t *hint = &table->hints[rig.file->id & table->hint_mask];
	unsigned changes = 0;
	lfb_view view;

	bias_page(pages[0]);
	bias_page(pages[1]);
	for (unsigned i = 0; i < 1000; i++) {
		uint32_t before = *hint;

		assert_ok(lfb_view_begin(rig.worker, rig.file, pages[i % 2], &view));
		assert_int_equal(version_of(view.data, pages[i % 2]), 1);
		changes += *hint != before;
	}
	assert_in_range(changes, 1, 10);
}
