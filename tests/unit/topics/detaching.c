/*
 * detaching.c - A pin that changes workers keeps its page and its latch, and every check.
 */
#include <stdio.h>

#include "job.h"
#include "pool/pool.h"

#define PAGE_NO 3

static lfb_worker *another_worker(void)
{
	lfb_worker *worker;

	assert_ok(lfb_worker_open(rig.pool, &worker));
	return worker;
}

static lfb_page slot_pin(void)
{
	for (int tries = 0;; tries++) {
		lfb_page page = pin(PAGE_NO, LFB_SHARED);

		assert_true(tries < 100000);
		if (lfb_private_in_slot(&rig.worker->hit, &page))
			return page;
		unpin(&page);
	}
}

static bool can_latch(lfb_latch latch)
{
	lfb_page page;
	int error = lfb_pin_with(rig.worker, rig.file, PAGE_NO, latch, LFB_PIN_TRY, &page);

	if (!error)
		unpin(&page);
	return !error;
}

static int attaching_and_unpinning(struct job *job)
{
	assert_ok(lfb_attach(job->worker, job->arg));
	assert_int_equal(lfb_worker_pins(job->worker), 1);
	assert_int_equal(version_of(((lfb_page *)job->arg)->data, PAGE_NO), 1);
	return lfb_unpin(job->worker, job->arg);
}

static void hand_over(lfb_page page, lfb_latch latch)
{
	assert_ok(lfb_detach(rig.worker, &page));
	assert_int_equal(lfb_worker_pins(rig.worker), 0);
	assert_int_equal(lfb_page_number(&page), PAGE_NO);
	read_range(PAGE_NO + 1, rig.pages - PAGE_NO - 1);
	assert_int_equal(residence(PAGE_NO).pins, 1);
	assert_int_equal(can_latch(LFB_SHARED), latch != LFB_EXCLUSIVE);
	assert_int_equal(can_latch(LFB_EXCLUSIVE), latch == LFB_UNLATCHED);
	assert_error(lfb_file_close(rig.worker, rig.file), -EBUSY);
	assert_error(lfb_pool_close(rig.pool), -EBUSY);
	assert_contains(lfb_last_error(rig.worker), "pins still held: 1");
	assert_ok(job_finish(job_start(attaching_and_unpinning, .arg = &page)));
	assert_true(can_latch(LFB_EXCLUSIVE));
}

TEST(each_latch_is_held_all_the_way)
{
	rig_open(0);
	for (lfb_latch latch = LFB_UNLATCHED; latch <= LFB_EXCLUSIVE; latch++)
		hand_over(pin(PAGE_NO, latch), latch);
}

TEST(so_is_a_pin_in_a_slot)
{
	rig_open(0);
	hand_over(slot_pin(), LFB_SHARED);
}

TEST(a_writer_that_sleeps_for_a_slot_waits_on_for_the_new_holder)
{
	rig_open(0);
	lfb_page page = slot_pin();
	struct job *writer = job_start(writing, .page_no = PAGE_NO, .version = 2);

	job_await_blocked(writer);
	assert_ok(lfb_detach(rig.worker, &page));
	job_await_blocked(writer);
	assert_ok(job_finish(job_start(attaching_and_unpinning, .arg = &page)));
	assert_ok(job_finish(writer));
	assert_int_equal(read_page(PAGE_NO), 2);
}

TEST(the_new_worker_may_change_the_page_after_the_old_one_has_closed)
{
	rig_open(0);
	lfb_worker *first = another_worker();
	lfb_page page;

	assert_ok(lfb_pin(first, rig.file, PAGE_NO, LFB_SHARED, &page));
	assert_ok(lfb_detach(first, &page));
	assert_ok(lfb_worker_close(first));
	assert_ok(lfb_attach(rig.worker, &page));
	assert_ok(lfb_relatch(rig.worker, &page, LFB_EXCLUSIVE));
	page_fill(page.data, rig.page_size, DATA_FILE_NO, PAGE_NO, 2);
	assert_ok(lfb_mark_dirty(rig.worker, &page, 0));
	assert_error(lfb_checkpoint(rig.worker), -EDEADLK);
	unpin(&page);
	assert_ok(lfb_checkpoint(rig.worker));
	assert_int_equal(stored_version(PAGE_NO), 2);
}

TEST(a_checkpoint_waits_for_a_latch_that_a_deserted_worker_has_given_up)
{
	rig_open(0);
	lfb_worker *first = another_worker();
	lfb_page page;

	assert_ok(lfb_pin(first, rig.file, PAGE_NO, LFB_EXCLUSIVE, &page));
	assert_ok(lfb_mark_dirty(first, &page, 0));
	assert_error(lfb_worker_close(first), -EBUSY);
	assert_ok(lfb_detach(first, &page));
	struct job *checkpoint = job_start(checkpointing);

	job_await_blocked(checkpoint);
	assert_ok(lfb_attach(rig.worker, &page));
	unpin(&page);
	assert_ok(job_finish(checkpoint));
}

TEST(no_worker_may_use_a_detached_pin)
{
	rig_open(.pool.side_bytes = 8);
	lfb_page other = pin(PAGE_NO + 1, LFB_EXCLUSIVE), page = pin(PAGE_NO, LFB_EXCLUSIVE);

	assert_ok(lfb_detach(rig.worker, &page));
	assert_error(lfb_unpin(rig.worker, &page), -EINVAL);
	assert_contains(lfb_last_error(rig.worker), "detached");
	assert_error(lfb_relatch(rig.worker, &page, LFB_SHARED), -EINVAL);
	assert_error(lfb_detach(rig.worker, &page), -EINVAL);
	assert_error(lfb_mark_dirty(rig.worker, &page, 0), -EINVAL);
	assert_null(lfb_page_side(rig.worker, &page));
	assert_ok(lfb_attach(rig.worker, &page));
	unpin(&page);
	unpin(&other);
	assert_error(lfb_checkpoint(rig.worker), -EINVAL); /* For the refused change. */
}

TEST(only_a_detached_pin_of_this_pool_is_attached_and_only_once)
{
	rig_open(0);
	struct stranger stranger = stranger_open();
	lfb_worker *second = another_worker();
	lfb_page page = pin(PAGE_NO, LFB_SHARED), before = page;

	assert_error(lfb_attach(second, &page), -EINVAL);
	assert_error(lfb_attach(second, &(lfb_page){ 0 }), -EINVAL);
	assert_error(lfb_detach(second, &page), -EINVAL);
	assert_ok(lfb_detach(rig.worker, &page));
	assert_error(lfb_unpin(rig.worker, &before), -EINVAL);
	assert_error(lfb_attach(stranger.worker, &page), -EINVAL);
	lfb_page copy = page;

	assert_ok(lfb_attach(second, &page));
	assert_error(lfb_attach(second, &page), -EINVAL);
	assert_error(lfb_attach(rig.worker, &copy), -EINVAL);
	assert_error(lfb_unpin(rig.worker, &page), -EINVAL);
	assert_ok(lfb_unpin(second, &page));
	assert_error(lfb_detach(second, &page), -EINVAL);
	assert_ok(lfb_pool_close(stranger.pool));
}

TEST(a_trace_follows_the_pin)
{
	char text[1024];

	rig_open(.pool.trace_path = "pool.trace");
	lfb_worker *second = another_worker();
	lfb_page page = pin(PAGE_NO, LFB_EXCLUSIVE);

	assert_ok(lfb_detach(rig.worker, &page));
	assert_ok(lfb_attach(second, &page));
	assert_ok(lfb_mark_dirty(second, &page, 0));
	assert_ok(lfb_unpin(second, &page));
	assert_ok(lfb_trace_flush(second));
	FILE *file = fopen("pool.trace", "r");

	REQUIRE(file);
	text[fread(text, 1, sizeof(text) - 1, file)] = '\0';
	fclose(file);
	assert_contains(
		text,
		"pin,1,1,3,0\ndetach,1,1,3,0\nattach,2,1,3,0\ndirty,2,1,3,0\nunpin,2,1,3,0\n");
}
