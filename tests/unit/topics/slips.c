/*
 * slips.c - A host's mistakes, which are refused and harm nothing else.
 *
 * These run against the installed archive, so no assertion helps them.
 */
#include <pthread.h>

#include "rig.h"

static lfb_worker *another_worker(void)
{
	lfb_worker *worker;

	assert_ok(lfb_worker_open(rig.pool, &worker));
	return worker;
}

static void assert_next_checkpoint_fails(void)
{
	assert_error(lfb_checkpoint(rig.worker), -EINVAL);
	assert_contains(lfb_last_error(rig.worker), "lfb_mark_dirty");
	assert_ok(lfb_checkpoint(rig.worker));
}

TEST(a_second_unpin_releases_no_other_pin)
{
	rig_open(.pages = 10);
	for (lfb_latch latch = LFB_UNLATCHED; latch <= LFB_EXCLUSIVE; latch++) {
		lfb_page other = pin(3, LFB_UNLATCHED), same_kind = pin(4, latch);
		lfb_page page = pin(3, latch);

		assert_ok(lfb_unpin(rig.worker, &page));
		assert_error(lfb_unpin(rig.worker, &page), -EINVAL);
		assert_contains(lfb_last_error(rig.worker), "unpin");
		assert_int_equal(residence(3).pins, 1);
		assert_int_equal(lfb_worker_pins(rig.worker), 2);
		unpin(&other);
		unpin(&same_kind);
	}
}

TEST(nor_does_the_unpin_of_a_stale_copy)
{
	lfb_page others;

	rig_open(.pages = 10);
	lfb_worker *other = another_worker();
	assert_ok(lfb_pin(other, rig.file, 3, LFB_UNLATCHED, &others));
	for (lfb_latch latch = LFB_UNLATCHED; latch <= LFB_EXCLUSIVE; latch++) {
		lfb_page page = pin(3, latch), copy = page;

		assert_ok(lfb_unpin(rig.worker, &copy)); /* A pin may be moved. */
		assert_error(lfb_unpin(rig.worker, &page), -EINVAL);
		assert_error(lfb_relatch(rig.worker, &page, LFB_SHARED), -EINVAL);
		assert_int_equal(residence(3).pins, 1);
		assert_int_equal(lfb_worker_pins(rig.worker), 0);
	}
	assert_ok(lfb_unpin(other, &others));
}

TEST(a_pin_goes_back_only_through_its_worker)
{
	lfb_page own, never_pinned = { 0 };

	rig_open(.pages = 10);
	lfb_worker *other = another_worker();
	lfb_page page = pin(3, LFB_SHARED);
	assert_ok(lfb_pin(other, rig.file, 4, LFB_SHARED, &own));
	assert_error(lfb_unpin(other, &page), -EINVAL);
	assert_error(lfb_relatch(other, &page, LFB_UNLATCHED), -EINVAL);
	assert_error(lfb_unpin(other, &never_pinned), -EINVAL);
	assert_int_equal(residence(3).pins, 1);
	assert_ok(lfb_unpin(other, &own));
	assert_ok(lfb_unpin(rig.worker, &page));
}

TEST(no_latch_is_given_after_the_unpin)
{
	rig_open(.pages = 10);
	lfb_page other = pin(4, LFB_UNLATCHED), page = pin(3, LFB_UNLATCHED);
	unpin(&page);
	assert_error(lfb_relatch(rig.worker, &page, LFB_EXCLUSIVE), -EINVAL);
	assert_error(lfb_try_relatch(rig.worker, &page, LFB_SHARED), -EINVAL);
	assert_error(lfb_latch_for_cleanup(rig.worker, &page), -EINVAL);
	assert_ok(try_write(rig.worker, 3, LFB_PIN_TRY, 2, 0));
	unpin(&other);
}

TEST(a_change_without_the_exclusive_latch_fails_the_next_checkpoint)
{
	rig_open(.pages = 10);
	lfb_file *other = open_file("other", LFB_CREATE);
	for (lfb_latch latch = LFB_UNLATCHED; latch < LFB_EXCLUSIVE; latch++) {
		lfb_page page = pin(3, latch);

		assert_error(lfb_mark_dirty(rig.worker, &page, 0), -EINVAL);
		assert_blames("LFB_EXCLUSIVE");
		unpin(&page);
		assert_false(is_dirty(3));
		write_page(4, 2 + latch);
		assert_ok(lfb_checkpoint_with(rig.worker,
					      &(lfb_checkpoint_options){ .file = other }));
		assert_error(lfb_checkpoint(rig.worker), -EINVAL);
		assert_contains(lfb_last_error(rig.worker), "lfb_mark_dirty");
		assert_int_equal(stored_version(4), 2 + latch);
		assert_ok(lfb_checkpoint(rig.worker));
	}
}

TEST(or_the_close_if_that_comes_first)
{
	rig_open(.pages = 10);
	assert_ok(lfb_checkpoint(rig.worker));
	lfb_page page = pin(3, LFB_SHARED);
	assert_error(lfb_mark_dirty(rig.worker, &page, 0), -EINVAL);
	unpin(&page);
	assert_error(lfb_file_close(rig.worker, rig.file), -EINVAL);
	assert_error(lfb_mark_dirty(rig.worker, &page, 0), -EINVAL);
	assert_error(lfb_file_close(rig.worker, rig.file), -EINVAL);
	assert_error(lfb_mark_dirty(rig.worker, &page, 0), -EINVAL);
	assert_error(lfb_pool_close(rig.pool), -EINVAL);
}

TEST(and_so_does_a_change_after_the_unpin)
{
	rig_open(.pages = 10);
	lfb_page other = pin(4, LFB_EXCLUSIVE), page = pin(3, LFB_EXCLUSIVE), copy = page;
	unpin(&page);
	assert_error(lfb_mark_dirty(rig.worker, &page, 7), -EINVAL);
	assert_error(lfb_mark_dirty(rig.worker, &copy, 7), -EINVAL);
	assert_error(lfb_unpin(rig.worker, &copy), -EINVAL);
	unpin(&other);
	assert_false(is_dirty(3));
	assert_ok(lfb_file_close(rig.worker, open_file("unrelated", LFB_CREATE)));
	assert_next_checkpoint_fails();
}

TEST(a_copy_of_a_readers_ended_pin_ends_no_other)
{
	rig_open(.pages = 10);
	for (lfb_latch latch = LFB_UNLATCHED; latch <= LFB_SHARED; latch++) {
		lfb_page other = pin(4, latch), page = pin(3, latch), copy = page;
		unpin(&page);
		assert_error(lfb_unpin(rig.worker, &copy), -EINVAL);
		unpin(&other);
		page = pin(3, LFB_EXCLUSIVE);
		unpin(&page);
	}
}

TEST(each_file_answers_for_its_own_refused_changes)
{
	lfb_file *files[3];

	rig_open(.pages = 10);
	for (size_t i = 0; i < COUNT_OF(files); i++) {
		rig.file = files[i] = open_file((char[]){ (char)('a' + i), 0 }, LFB_CREATE);
		assert_ok(lfb_file_extend(rig.worker, rig.file, 1, NULL));
		lfb_page page = pin(0, LFB_SHARED);
		assert_error(lfb_mark_dirty(rig.worker, &page, 0), -EINVAL);
		unpin(&page);
	}
	assert_ok(lfb_file_close(rig.worker, open_file("unrelated", LFB_CREATE)));
	assert_error(lfb_file_close(rig.worker, files[0]), -EINVAL);
	assert_ok(lfb_file_close(rig.worker, files[0]));
	assert_ok(lfb_file_remove(rig.worker, "b"));
	open_file("c", LFB_READ_ONLY);
	assert_ok(lfb_file_abandon(rig.worker, files[2]));
	assert_ok(lfb_checkpoint(rig.worker));
}

TEST(or_one_to_a_read_only_file)
{
	rig_open(.pages = 10, .open_flags = LFB_READ_ONLY);
	lfb_page page = pin(3, LFB_SHARED);
	assert_error(lfb_mark_dirty(rig.worker, &page, 0), -EINVAL);
	unpin(&page);
	assert_next_checkpoint_fails();
}

static void *expect_deadlock(void *worker)
{
	assert_error(lfb_checkpoint(worker), -EDEADLK);
	return NULL;
}

TEST(a_refused_close_ends_the_wait_of_a_checkpoint)
{
	pthread_t thread;

	rig_open(.pages = 10);
	lfb_page page = pin(3, LFB_EXCLUSIVE);
	assert_ok(lfb_mark_dirty(rig.worker, &page, 0));
	assert_ok(pthread_create(&thread, NULL, expect_deadlock, another_worker()));
	AWAIT(stats().latch_waits);
	assert_error(lfb_worker_close(rig.worker), -EBUSY);
	assert_ok(pthread_join(thread, NULL));
	unpin(&page);
}

TEST(a_worker_with_pins_does_not_close_and_hangs_no_checkpoint)
{
	lfb_page page;

	rig_open(.pages = 10);
	lfb_worker *other = another_worker();
	write_page(4, 2);
	assert_ok(lfb_pin(other, rig.file, 3, LFB_EXCLUSIVE, &page));
	assert_ok(lfb_mark_dirty(other, &page, 0));
	assert_error(lfb_worker_close(other), -EBUSY);
	assert_contains(lfb_last_error(other), "pin");
	assert_error(lfb_checkpoint(rig.worker), -EDEADLK);
	assert_blames("page 3");
	assert_int_equal(stored_version(4), 2);

	assert_ok(lfb_unpin(other, &page));
	assert_ok(lfb_worker_close(other));
	assert_ok(lfb_checkpoint(rig.worker));
}

TEST(a_checkpoint_does_not_wait_for_its_own_latch)
{
	rig_open(.pages = 10);
	lfb_page page = pin(3, LFB_EXCLUSIVE);
	assert_ok(lfb_mark_dirty(rig.worker, &page, 0));
	assert_error(lfb_checkpoint(rig.worker), -EDEADLK);
	assert_ok(lfb_relatch(rig.worker, &page, LFB_SHARED));
	assert_ok(lfb_checkpoint(rig.worker));
	unpin(&page);
}

TEST(another_pools_file_is_refused_by_every_call)
{
	lfb_stream *stream;
	lfb_view view;
	lfb_page page;

	rig_open(.pages = 10);
	struct stranger stranger = stranger_open();
	lfb_worker *worker = stranger.worker;
	assert_ok(lfb_file_open(worker, "twin", LFB_CREATE, &stranger.file));
	assert_ok(lfb_file_extend(worker, stranger.file, 10, NULL));
	for (int hits = 0; hits < 8; hits++) { /* The twin's page 3 has the same tag. */
		assert_ok(lfb_pin(worker, stranger.file, 3, LFB_SHARED, &page));
		assert_ok(lfb_unpin(worker, &page));
		for (lfb_latch latch = LFB_UNLATCHED; latch <= LFB_EXCLUSIVE; latch++)
			assert_error(lfb_pin(worker, rig.file, 3, latch, &page), -EINVAL);
		assert_error(lfb_view_begin(worker, rig.file, 3, &view), -EINVAL);
	}
	assert_contains(lfb_last_error(worker), "another pool");
	assert_error(lfb_pin_with(worker, rig.file, 4, LFB_SHARED, LFB_PIN_TRY, &page), -EINVAL);
	assert_error(lfb_stream_open(worker, rig.file, &(lfb_stream_options){ 0 }, &stream),
		     -EINVAL);
	assert_error(lfb_prefetch(worker, rig.file, (uint64_t[]){ 1 }, 1), -EINVAL);
	assert_error(lfb_file_extend(worker, rig.file, 1, NULL), -EINVAL);
	assert_error(lfb_file_truncate(worker, rig.file, 1), -EINVAL);
	assert_error(lfb_file_discard(worker, rig.file, 0, 1), -EINVAL);
	assert_error(lfb_checkpoint_with(worker, &(lfb_checkpoint_options){ .file = rig.file }),
		     -EINVAL);
	assert_error(lfb_file_close(worker, rig.file), -EINVAL);
	assert_error(lfb_file_abandon(worker, rig.file), -EINVAL);
	assert_ok(lfb_view_begin(rig.worker, rig.file, 3, &view));
	assert_error(lfb_view_pin(worker, &view, LFB_SHARED, &page), -EINVAL);
	assert_ok(lfb_pool_close(stranger.pool));
}

TEST(a_view_copies_nothing_from_outside_its_page)
{
	char bytes[2] = { 7, 7 };
	lfb_view view;

	rig_open(.pages = 10);
	assert_ok(lfb_view_begin(rig.worker, rig.file, 3, &view));
	assert_false(lfb_view_copy(&view, rig.page_size - 1, bytes, 2));
	assert_false(lfb_view_copy(&view, SIZE_MAX, bytes, 2));
	assert_memory_equal(bytes, "\7\7", 2);
	assert_true(lfb_view_copy(&view, rig.page_size - 2, bytes, 2));
}

TEST(an_open_is_not_undone_twice)
{
	rig_open(.pages = 10);
	lfb_file *reader = open_file(DATA_PATH, LFB_READ_ONLY);
	write_page(3, 2);
	assert_ok(lfb_file_close(rig.worker, reader));
	assert_error(lfb_file_abandon(rig.worker, reader), -EINVAL);
	assert_error(lfb_file_close(rig.worker, reader), -EINVAL);
	assert_int_equal(read_page(3), 2);
}
