/*
 * forks.c - A child inherits a pool that holds nothing and does nothing.
 */
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "job.h"
#include "process.h"

static lfb_page held[LFB_EXCLUSIVE + 1];
static lfb_stream *stream;
static lfb_view view;
static const void *stamped_copy;

static void need_wiping(void)
{
	char *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	int status;

	assert_ok(madvise(page, 1, MADV_WIPEONFORK));
	*page = 1;
	if (fork() == 0)
		_exit(*page);
	assert_true(wait(&status) > 0);
	munmap(page, 1);
	if (status)
		skip_because("this system accepts MADV_WIPEONFORK and ignores it");
}

static void try_every_call(void)
{
	lfb_worker *worker = rig.worker;
	lfb_stats numbers;
	lfb_page page;

	assert_false(lfb_view_valid(&view));
	assert_error(lfb_view_pin(worker, &view, LFB_SHARED, &page), -ECHILD);
	assert_contains(lfb_last_error(worker), "fork");
	for (lfb_latch latch = LFB_UNLATCHED; latch <= LFB_EXCLUSIVE; latch++) {
		assert_error(lfb_pin(worker, rig.file, 9, latch, &page), -ECHILD);
		assert_int_equal(version_of(held[latch].data, latch), 0);
		assert_error(lfb_relatch(worker, &held[latch], LFB_SHARED), -ECHILD);
		assert_error(lfb_mark_dirty(worker, &held[latch], 0), -ECHILD);
		assert_error(lfb_detach(worker, &held[latch]), -ECHILD);
		assert_error(lfb_attach(worker, &held[latch]), -ECHILD);
		assert_error(lfb_unpin(worker, &held[latch]), -ECHILD);
	}
	assert_error(lfb_worker_stats(worker, &numbers), -ECHILD);
	assert_int_equal(lfb_pinned_frames(rig.pool, NULL), 0);
	assert_false(lfb_view_valid(&view));
	assert_error(lfb_view_begin(worker, rig.file, 9, &view), -ECHILD);
	assert_error(lfb_stream_next(stream, &page, NULL), -ECHILD);
	lfb_stream_close(stream);
	assert_error(lfb_prefetch(worker, rig.file, (uint64_t[]){ 1 }, 1), -ECHILD);
	assert_error(lfb_file_extend(worker, rig.file, 1, NULL), -ECHILD);
	assert_error(lfb_file_truncate(worker, rig.file, 0), -ECHILD);
	assert_error(lfb_file_discard(worker, rig.file, 0, 1), -ECHILD);
	assert_error(lfb_file_remove(worker, DATA_PATH), -ECHILD);
	assert_error(lfb_file_open(worker, "new", LFB_CREATE, &rig.file), -ECHILD);
	assert_error(lfb_checkpoint(worker), -ECHILD);
	assert_error(lfb_pool_resize(worker, 16 * rig.page_size), -ECHILD);
	assert_error(lfb_write_error(worker), -ECHILD);
	assert_int_equal(lfb_recovery_lsn(rig.pool), 1);
	assert_int_equal(stats().hits, 0);
	assert_error(lfb_partition_stats(rig.pool, 0, &numbers), -ECHILD);
	assert_false(is_resident(9));
	assert_error(lfb_file_close(worker, rig.file), -ECHILD);
	assert_error(lfb_file_abandon(worker, rig.file), -ECHILD);
	assert_error(lfb_worker_open(rig.pool, &worker), -ECHILD);
	assert_error(lfb_worker_close(worker), -ECHILD);
	assert_error(lfb_pool_close(rig.pool), -ECHILD);
}

TEST_EACH_POLICY(in_a_child_every_call_fails_and_nothing_is_written)
{
	lfb_page page;

	need_wiping();
	rig_open(.real_files = true, .frames = 128, .reclaimers = true);
	write_page(9, 2);
	for (lfb_latch latch = LFB_UNLATCHED; latch <= LFB_EXCLUSIVE; latch++)
		held[latch] = pin(latch, latch);
	assert_ok(lfb_view_begin(rig.worker, rig.file, LFB_SHARED, &view));
	assert_ok(lfb_stream_open(rig.worker, rig.file,
				  &(lfb_stream_options){ .first_page = 20, .page_count = 90 },
				  &stream));
	assert_ok(lfb_stream_next(stream, &page, NULL));
	unpin(&page);

	assert_in_child(try_every_call);
	assert_stored(0, rig.pages, 1);
	assert_true(lfb_view_valid(&view));
	assert_int_equal(read_page(9), 2);
	unpin_all(held, COUNT_OF(held));
}

static void try_the_slot_pin(void)
{
	lfb_page *page = &held[LFB_SHARED];

	assert_error(lfb_relatch(rig.worker, page, LFB_SHARED), -ECHILD);
	assert_error(lfb_detach(rig.worker, page), -ECHILD);
	assert_error(lfb_unpin(rig.worker, page), -ECHILD);
	assert_error(lfb_unpin(rig.worker, page), -ECHILD);
}

TEST(a_child_has_no_use_of_a_pin_in_a_slot)
{
	lfb_page *page = &held[LFB_SHARED];

	need_wiping();
	rig_open(.pages = 10);
	for (int i = 0; i < 100; i++)
		read_page(3);
	*page = pin(3, LFB_SHARED);
	assert_true(lfb_private_in_slot((struct lfb_private_worker *)rig.worker, page));
	assert_in_child(try_the_slot_pin);
	unpin(page);
}

static void close_the_pool(void)
{
	(void)lfb_pool_close(rig.pool); /* As an exit handler would. */
}

TEST(a_child_that_closes_the_pool_undoes_nothing)
{
	rig_open(.real_files = true);
	write_page(3, 2);
	assert_in_child(close_the_pool);
	assert_int_equal(stored_version(3), 1);
	assert_error(stranger_try(DATA_PATH, 0), -EBUSY);
}

static int note_copy(void *arg, const lfb_file *file, uint64_t page_no, void *copy)
{
	(void)arg, (void)file, (void)page_no;
	stamped_copy = copy;
	return 0;
}

static void assert_wiped_and_not_dumped(const void *address)
{
	FILE *maps = fopen("/proc/self/smaps", "re");
	bool inside = false;
	char line[512], *end;

	while (fgets(line, sizeof(line), maps) && !(inside && strstr(line, "VmFlags:"))) {
		uintptr_t from = strtoull(line, &end, 16);

		if (*end == '-')
			inside = from <= (uintptr_t)address &&
				 (uintptr_t)address < strtoull(end + 1, NULL, 16);
	}
	fclose(maps);
	assert_contains(line, " wf ");
	assert_contains(line, " dd ");
}

TEST(frames_and_stamped_copies_reach_no_child_and_no_core_dump)
{
	need_wiping();
	rig_open(.pool.stamp_page = note_copy);
	lfb_page page = pin(3, LFB_UNLATCHED);
	assert_wiped_and_not_dumped(page.data);
	unpin(&page);
	for (uint64_t pages = 1; pages < 3; pages++) {
		write_range(0, pages, 2);
		assert_ok(lfb_checkpoint(rig.worker));
		assert_wiped_and_not_dumped(stamped_copy);
	}
}

static atomic_bool forks_are_over;

static int opening_and_closing(struct job *job)
{
	while (!forks_are_over) {
		lfb_worker *worker;
		lfb_file *file;

		assert_ok(lfb_worker_open(rig.pool, &worker));
		assert_ok(lfb_file_open(worker, job->arg, LFB_CREATE, &file));
		assert_ok(lfb_file_abandon(worker, file));
		stats();
		assert_ok(lfb_worker_close(worker));
	}
	return 0;
}

static void use_a_pool_of_its_own(void)
{
	alarm(PATIENCE_S);
	assert_ok(stranger_try("the child's", LFB_CREATE));
}

TEST(a_child_opens_a_pool_whenever_it_was_forked)
{
	if (SANITIZED)
		skip_because("a sanitizer's allocator may be locked at the fork");
	rig_open(.real_files = true, .pool.skip_sync = true);
	struct job *jobs[] = { job_start(opening_and_closing, .arg = (char[]){ "a" }),
			       job_start(opening_and_closing, .arg = (char[]){ "b" }) };
	for (int forks = 0; forks < 100; forks++)
		assert_in_child(use_a_pool_of_its_own);
	forks_are_over = true;
	for (size_t i = 0; i < COUNT_OF(jobs); i++)
		assert_ok(job_finish(jobs[i]));
}

static bool handler_opens_a_file;

static void *open_a_file(void *arg)
{
	assert_ok(stranger_try("new", LFB_CREATE));
	return arg;
}

/* As one does that takes a mutex, whose holder is calling the pool. */
static void wait_for_an_open(void)
{
	pthread_t thread;

	if (handler_opens_a_file && pthread_create(&thread, NULL, open_a_file, NULL) == 0)
		pthread_join(thread, NULL);
}

/* Before the library's handlers, so that it runs after them. */
__attribute__((constructor(101))) static void register_the_hosts_handler(void)
{
	pthread_atfork(wait_for_an_open, NULL, NULL);
}

static void do_nothing(void)
{
}

TEST(the_hosts_fork_handler_may_wait_for_a_call)
{
	if (SANITIZED)
		skip_because("a sanitizer holds its own locks across a fork");
	handler_opens_a_file = true;
	assert_in_child(do_nothing);
	handler_opens_a_file = false;
	assert_ok(access("new", F_OK));
}
