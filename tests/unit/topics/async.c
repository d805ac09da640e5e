/*
 * async.c - Pins that leave their miss to other threads, and callers who never come back.
 */
#include <fcntl.h>
#include <linux/io_uring.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "job.h"
#include "process.h"
#include "support/async.h"
#include "support/disk_stall.h"
#include "support/page.h"
#include "worker/worker.h"

enum way { TEST_DISK, BUFFERED, DIRECT, NO_IO_URING, WAYS };

static pthread_t caller;
static atomic_uint verified;

static int refuse_page_7(void *arg, const lfb_file *file, uint64_t page_no, const void *data)
{
	(void)arg, (void)file, (void)data;
	verified++;
	return page_no == 7 ? -EBADMSG : 0;
}

static void open_by(enum way way, size_t frames, lfb_pool_options pool)
{
	if (way == DIRECT)
		need_direct_io();
	pool.page_size = 4096;
	pool.no_io_uring = way == NO_IO_URING;
	rig_open(.frames = frames, .real_files = way != TEST_DISK,
		 .open_flags = way == DIRECT ? LFB_DIRECT : 0, .pool = pool);
}

/* The invariants hold only of a quiet pool. */
static void end_errands(void)
{
	assert_ok(lfb_worker_close(rig.worker));
	assert_ok(lfb_worker_open(rig.pool, &rig.worker));
}

static int ask_by(lfb_worker *worker, uint64_t page_no)
{
	uint64_t version = 1;
	int result = try_read(worker, page_no, LFB_PIN_ASYNC, &version);

	assert_int_not_equal(version, PAGE_DAMAGED);
	return result;
}

static int ask(uint64_t page_no)
{
	return ask_by(rig.worker, page_no);
}

static int collect_by(lfb_worker *worker, uint64_t page_no)
{
	int result;

	while ((result = ask_by(worker, page_no)) == -EINPROGRESS)
		async_await(worker);
	return result;
}

static int collect(uint64_t page_no)
{
	return collect_by(rig.worker, page_no);
}

static void abandon_range(uint64_t first_page, uint64_t count)
{
	for (uint64_t page_no = first_page; page_no < first_page + count; page_no++)
		assert_error(ask(page_no), -EINPROGRESS);
}

/* Asks for every page that it still lacks, each time that the eventfd fires. */
static void run_loop(uint64_t count)
{
	bool *done = calloc(count, sizeof(*done));

	REQUIRE(done);
	for (uint64_t left = count; left; left ? async_await(rig.worker) : (void)0)
		for (uint64_t page_no = 0; page_no < count; page_no++) {
			int result = done[page_no] ? -EINPROGRESS : ask(page_no);

			REQUIRE(!result || result == -EINPROGRESS);
			done[page_no] |= !result;
			left -= !result;
		}
	free(done);
}

static lfb_worker *another_worker(void)
{
	lfb_worker *worker;

	assert_ok(lfb_worker_open(rig.pool, &worker));
	return worker;
}

/* ---- Collecting ---- */

TEST(the_same_call_collects_the_page_and_counts_one_miss)
{
	for (enum way way = 0; way < WAYS; way++) {
		int result;

		open_by(way, 32, (lfb_pool_options){ 0 });
		assert_error(ask(3), -EINPROGRESS);
		assert_blames("page 3");
		AWAIT((result = ask(3)) != -EINPROGRESS);
		assert_ok(result);
		end_errands();
		assert_int_equal(stats().misses, 1);
		assert_int_equal(stats().hits, 0);
		assert_ok(ask(3));
		assert_int_equal(stats().hits, 1);
	}
}

static void assert_counted(const lfb_worker *worker, uint64_t hits, uint64_t misses, uint64_t reads)
{
	lfb_stats own;

	assert_ok(lfb_worker_stats(worker, &own));
	assert_int_equal(own.hits, hits);
	assert_int_equal(own.misses, misses);
	assert_int_equal(own.pages_read, reads);
}

TEST(its_loads_count_for_the_worker_that_asked_and_once_for_the_pool)
{
	for (enum way way = 0; way < WAYS; way++) {
		open_by(way, 64, (lfb_pool_options){ 0 });
		lfb_worker *second = another_worker();

		run_loop(8);
		assert_counted(rig.worker, 0, 8, 8);
		assert_ok(ask_by(second, 0));
		assert_error(ask_by(second, 8), -EINPROGRESS);
		async_await(second);
		assert_counted(second, 1, 1, 1);
		assert_ok(lfb_worker_close(second));
		end_errands();
		assert_counted(rig.worker, 0, 0, 0);
		assert_true(stats().hits == 1 && stats().misses == 9 && stats().pages_read == 9);
	}
}

TEST(a_miss_is_counted_by_the_time_that_it_is_collected)
{
	struct gate gate;

	rig_open(0);
	gate_init(&gate);
	stop_anyone_at(LFB_PAUSE_LOAD_PUBLISHED, &gate);
	assert_error(ask(3), -EINPROGRESS);
	gate_await(&gate);
	int result = ask(3);

	gate_open(&gate);
	assert_ok(result);
	assert_counted(rig.worker, 0, 1, 1);
	end_errands();
}

TEST(the_eventfd_fires_when_the_read_ends_and_not_before)
{
	rig_open(0);
	struct gate *read = disk_hold(rig.disk, DISK_READ, DISK_BEFORE);

	assert_error(ask(3), -EINPROGRESS);
	gate_await(read);
	assert_error(ask(3), -EINPROGRESS);
	assert_false(async_has_fired(rig.worker, 0));
	gate_open(read);
	async_await(rig.worker);
	assert_ok(ask(3));
	assert_int_equal(disk_calls(rig.disk, DISK_READ), 1);
}

TEST(a_hit_opens_no_descriptor_and_a_close_leaves_none)
{
	for (enum way way = 0; way < WAYS; way++) {
		open_by(way, 32, (lfb_pool_options){ 0 });
		read_page(0);
		unsigned descriptors = open_descriptors();

		assert_ok(ask(0));
		assert_int_equal(open_descriptors(), descriptors);
		assert_ok(collect(1));
		assert_true(open_descriptors() > descriptors);
		end_errands();
		assert_int_equal(open_descriptors(), descriptors);
	}
}

TEST_EACH_POLICY(a_loop_may_want_more_pages_than_the_pool_holds)
{
	for (enum way way = 0; way < WAYS; way++) {
		open_by(way, 16, (lfb_pool_options){ 0 });
		run_loop(rig.pages);
		end_errands();
	}
}

TEST(a_loop_may_want_more_pages_than_there_are_errands)
{
	rig_open(.frames = 4096, .pages = 3000, .real_files = true);
	run_loop(rig.pages);
	end_errands();
	assert_int_equal(stats().misses, rig.pages);
}

TEST_EACH_POLICY(a_page_that_was_lost_once_is_kept_the_next_time)
{
	rig_open(0);
	for (int tries = 0; tries < 2; tries++) {
		assert_error(ask(0), -EINPROGRESS);
		async_await(rig.worker);
		if (!tries)
			assert_ok(lfb_file_discard(rig.worker, rig.file, 0, 1));
	}
	for (int lap = 0; lap < 8; lap++)
		read_range(1, rig.pages - 1);
	assert_ok(ask(0));
	evict_everything();
	assert_false(is_resident(0));
}

static atomic_uint readers;

static int wait_for_eight(void *arg, const struct disk_call *call)
{
	(void)arg;
	REQUIRE(call->op != DISK_READ || !pthread_equal(pthread_self(), caller));
	readers += call->op == DISK_READ;
	AWAIT(readers >= 8);
	return 0;
}

TEST(a_storage_with_no_descriptor_gets_many_reads_at_once)
{
	rig_open(.frames = 64);
	caller = pthread_self();
	readers = 0;
	disk_set_hook(rig.disk, wait_for_eight, NULL);
	run_loop(8);
	end_errands();
}

static void loop_with_no_submissions(void)
{
	skip_in_child_unless(forbid_system_call(SYS_io_uring_enter, EPERM));
	open_by(BUFFERED, 64, (lfb_pool_options){ 0 });
	run_loop(rig.pages);
	end_errands();
	rig_close();
}

TEST(a_ring_that_refuses_reads_loses_none)
{
	assert_in_child(loop_with_no_submissions);
}

TEST(a_partial_last_page_ends_in_zeros)
{
	lfb_page page;

	open_by(BUFFERED, 32, (lfb_pool_options){ 0 });
	assert_ok(lfb_file_close(rig.worker, rig.file));
	assert_ok(ftruncate(rig.fd, 4096 + 512));
	rig.file = open_file(DATA_PATH, 0);
	assert_ok(pin_patiently(rig.worker, rig.file, 1, LFB_SHARED, LFB_PIN_ASYNC, &page));
	assert_int_equal(page_sector_version(page.data, 0, DATA_FILE_NO, 1), 1);
	assert_int_equal(page_sector_version(page.data, 1, DATA_FILE_NO, 1), 0);
	unpin(&page);
	end_errands();
}

/* ---- Other threads ---- */

TEST(askers_share_one_read_and_each_is_told)
{
	rig_open(0);
	lfb_worker *second = another_worker();
	struct gate *read = disk_hold(rig.disk, DISK_READ, DISK_BEFORE);

	assert_error(ask(3), -EINPROGRESS);
	gate_await(read);
	assert_error(ask_by(second, 3), -EINPROGRESS);
	AWAIT(stats().io_waits == 1);
	struct job *plain = job_start(reading, .page_no = 3, .version = 1);

	job_await_blocked(plain);
	gate_open(read);
	assert_ok(job_finish(plain));
	async_await(rig.worker);
	async_await(second);
	assert_ok(ask_by(second, 3));
	assert_ok(ask(3));
	assert_int_equal(disk_calls(rig.disk, DISK_READ), 1);
	assert_int_equal(stats().hits, 2);
}

TEST(it_is_told_of_a_plain_pins_read_and_takes_over_if_that_fails)
{
	rig_open(.pool.storage = stall_storage(&disk_storage));
	stall_begin(STALL_READ, DATA_PATH, .moment = DISK_BEFORE);
	struct job *plain = job_start(reading, .page_no = 3, .version = 1);

	AWAIT(stall_has_caught());
	assert_error(ask(3), -EINPROGRESS);
	AWAIT(stats().io_waits == 1);
	stall_end(-EIO);
	assert_error(job_finish(plain), -EIO);
	async_await(rig.worker);
	assert_ok(ask(3));
}

TEST_EACH_POLICY(abandoned_pins_hold_no_frame)
{
	for (enum way way = 0; way < WAYS; way++) {
		lfb_page pages[32];

		open_by(way, COUNT_OF(pages), (lfb_pool_options){ 0 });
		lfb_worker *owner = rig.worker;

		abandon_range(16, rig.pages - 16);
		rig.worker = another_worker();
		pin_range(pages, 0, COUNT_OF(pages));
		unpin_all(pages, COUNT_OF(pages));
		assert_ok(lfb_worker_close(owner));
	}
}

TEST(reads_that_hang_hold_a_quarter_of_the_frames_and_one_a_worker)
{
	lfb_worker *workers[4];
	lfb_page pages[32 - 8 - COUNT_OF(workers)];

	rig_open(.pool.storage = stall_storage(&disk_storage));
	disk_add_file(rig.disk, "hung.db", rig.page_size, 2, 64);
	lfb_file *hung = open_file("hung.db", 0);

	stall_begin(STALL_READ, "hung.db", DISK_BEFORE, .for_good = true);
	for (uint64_t page_no = 0; page_no < 64; page_no++) {
		if (page_no < COUNT_OF(workers))
			workers[page_no] = another_worker();
		assert_error(lfb_pin_with(workers[page_no % COUNT_OF(workers)], hung, page_no,
					  LFB_SHARED, LFB_PIN_ASYNC, pages),
			     -EINPROGRESS);
	}
	/* One worker may have all eight of its threads within the quarter. */
	AWAIT(stats().buffers_alloc >= 8 + COUNT_OF(workers) - 1);
	pin_range(pages, 0, COUNT_OF(pages));
	unpin_all(pages, COUNT_OF(pages));
	assert_ok(collect(100));
	stall_end(0);
	for (size_t i = 0; i < COUNT_OF(workers); i++)
		assert_ok(lfb_worker_close(workers[i]));
	end_errands();
}

static struct gate *_Atomic hook_gate; /* Stops the next hook. */

static int stop_in_hook(void)
{
	struct gate *gate = atomic_exchange(&hook_gate, NULL);

	if (gate)
		gate_stop(gate);
	return 0;
}

static int slow_verify(void *arg, const lfb_file *file, uint64_t page_no, const void *data)
{
	(void)arg, (void)file, (void)page_no, (void)data;
	return stop_in_hook();
}

static int slow_decode(void *arg, const lfb_file *file, uint64_t page_no, void *data)
{
	return slow_verify(arg, file, page_no, data);
}

TEST(a_hook_that_hangs_holds_up_no_other_read)
{
	static const lfb_pool_options hooked[] = { { .verify_page = slow_verify },
						   { .decode_page = slow_decode } };
	struct gate gate;

	gate_init(&gate);
	for (enum way way = 0; way < WAYS; way++)
		for (size_t i = 0; i < COUNT_OF(hooked); i++) {
			open_by(way, 64, hooked[i]);
			hook_gate = &gate;
			abandon_range(0, 8);
			gate_await(&gate);
			AWAIT(stats().misses == 7);
			assert_ok(collect(100));
			gate_open(&gate);
			run_loop(8);
			end_errands();
		}
}

static int silent_pipe[2];
static atomic_int ring_thread;

/* The first read goes to a pipe, and so hangs in the ring. */
static int pipe_at_first(void *arg, void *handle, lfb_advice advice)
{
	if (ring_thread)
		return lfb_posix_storage.descriptor(arg, handle, advice);
	stop_in_hook();
	ring_thread = (int)syscall(SYS_gettid);
	return silent_pipe[0];
}

TEST(the_ring_sees_the_allowance_come_back_though_its_reads_hang)
{
	static lfb_storage storage;
	int ring = (int)syscall(SYS_io_uring_setup, 1, &(struct io_uring_params){ 0 });
	uint32_t reserved = 0;
	struct gate gate;

	if (ring < 0)
		skip_because("io_uring is not available");
	close(ring);
	storage = lfb_posix_storage;
	storage.descriptor = pipe_at_first;
	open_by(BUFFERED, 32, (lfb_pool_options){ .storage = &storage });
	assert_ok(pipe2(silent_pipe, O_CLOEXEC));
	gate_init(&gate);
	hook_gate = &gate;
	assert_error(ask(0), -EINPROGRESS);
	gate_await(&gate);
	while (lfb_io_reserve_frame(&rig.worker->io)) /* As a checkpoint might. */
		reserved++;
	assert_error(ask(1), -EINPROGRESS);
	gate_open(&gate);
	AWAIT(ring_thread && thread_is_asleep(ring_thread));
	lfb_io_return_frames(&rig.worker->io, reserved);
	assert_ok(collect(1));
	close(silent_pipe[1]);
	assert_ok(collect(0));
	close(silent_pipe[0]);
	end_errands();
}

/* ---- Victims ---- */

static int refuse_the_callers_io(void *arg, const struct disk_call *call)
{
	(void)arg;
	REQUIRE(call->op > DISK_WRITE || !pthread_equal(pthread_self(), caller));
	return 0;
}

TEST_EACH_POLICY(in_a_dirty_pool_it_starts_the_cleaning)
{
	for (int reclaimers = 0; reclaimers <= 1; reclaimers++) {
		rig_open(.reclaimers = reclaimers);
		write_range(64, rig.frames, 2);
		end_errands();
		run_loop(64);
		end_errands();
		for (uint64_t page_no = 64; page_no < 64 + rig.frames; page_no++)
			assert_int_equal(read_page(page_no), 2);
	}
}

TEST(the_caller_neither_reads_nor_writes)
{
	rig_open(0);
	write_range(64, rig.frames, 2);
	caller = pthread_self();
	disk_set_hook(rig.disk, refuse_the_callers_io, NULL);
	run_loop(64);
	end_errands();
	disk_set_hook(rig.disk, NULL, NULL);
	assert_true(disk_calls(rig.disk, DISK_WRITE) > 0);
}

TEST(a_clean_victim_serves_while_writes_hang)
{
	rig_open(.pool = { .policy = "fifo", .storage = stall_storage(&disk_storage) });
	write_range(0, 4, 2);
	read_range(4, rig.frames - 4);
	stall_begin(STALL_WRITE, DATA_PATH, DISK_BEFORE, .for_good = true);
	assert_ok(collect(100));
	AWAIT(stall_has_caught());
	stall_end(0);
	AWAIT(!is_dirty(0));
	end_errands();
}

TEST(a_writer_is_told_when_a_write_back_ends)
{
	rig_open(0);
	write_page(3, 2);
	struct gate *write = disk_hold(rig.disk, DISK_WRITE, DISK_BEFORE);
	struct job *checkpoint = job_start(checkpointing);

	gate_await(write);
	assert_ok(ask(3));
	assert_error(try_write(rig.worker, 3, LFB_PIN_ASYNC, 3, 0), -EINPROGRESS);
	AWAIT(stats().io_waits == 1);
	assert_false(async_has_fired(rig.worker, 0));
	gate_open(write);
	async_await(rig.worker);
	assert_ok(try_write(rig.worker, 3, LFB_PIN_ASYNC, 3, 0));
	assert_ok(job_finish(checkpoint));
}

/* ---- Errors ---- */

TEST(a_failed_read_reaches_the_caller_once)
{
	rig_open(0);
	disk_fail(rig.disk, DISK_READ, 1, 1, -ENXIO);
	assert_error(collect(3), -ENXIO);
	assert_blames(DATA_PATH ": page 3: cannot read");
	assert_ok(collect(3));
	end_errands();
}

static void abandon_a_failure(uint64_t page_no)
{
	disk_fail(rig.disk, DISK_READ, 1, 1, -ENXIO);
	assert_error(ask(page_no), -EINPROGRESS);
	async_await(rig.worker);
}

static void pin_others_for_long(void)
{
	for (int i = 0; i < 20000; i++)
		assert_ok(ask(0));
}

TEST(an_old_error_is_not_given_for_a_resident_page)
{
	rig_open(0);
	abandon_a_failure(3);
	write_page(3, 2);
	struct gate *write = disk_hold(rig.disk, DISK_WRITE, DISK_BEFORE);
	struct job *checkpoint = job_start(checkpointing);

	gate_await(write);
	int result = try_write(rig.worker, 3, LFB_PIN_ASYNC, 3, 0);

	gate_open(write);
	assert_ok(job_finish(checkpoint));
	assert_error(result, -EINPROGRESS);
	async_await(rig.worker);
	assert_ok(try_write(rig.worker, 3, LFB_PIN_ASYNC, 3, 0));
}

TEST(nor_after_a_drop_or_a_reopening_or_many_other_pins)
{
	rig_open(0);
	abandon_a_failure(3);
	assert_ok(lfb_file_close(rig.worker, rig.file));
	rig.file = open_file(DATA_PATH, 0);
	assert_ok(collect(3));
	end_errands();

	abandon_a_failure(4);
	assert_ok(lfb_file_discard(rig.worker, rig.file, 4, 1));
	assert_ok(collect(4));
	end_errands();

	read_page(0);
	abandon_a_failure(5);
	pin_others_for_long();
	assert_ok(collect(5));
	end_errands();
}

TEST(a_lasting_error_reaches_even_a_caller_who_is_always_late)
{
	rig_open(0);
	read_page(0);
	disk_fail(rig.disk, DISK_READ, 1, DISK_FOR_GOOD, -ENXIO);
	for (int tries = 0; tries < 2; tries++) {
		assert_error(ask(3), -EINPROGRESS);
		async_await(rig.worker);
		pin_others_for_long();
	}
	assert_error(ask(3), -ENXIO);
}

TEST(no_error_passes_for_a_pin_in_progress)
{
	rig_open(0);
	disk_fail(rig.disk, DISK_READ, 1, 1, -EINPROGRESS);
	assert_error(ask(3), -EINPROGRESS);
	async_await(rig.worker);
	assert_error(ask(3), -EIO);
	assert_blames("page 3: cannot read");
}

TEST(a_refused_page_reaches_the_caller)
{
	for (enum way way = 0; way < WAYS; way++) {
		open_by(way, 32, (lfb_pool_options){ .verify_page = refuse_page_7 });
		verified = 0;
		assert_error(collect(7), -EBADMSG);
		assert_blames("page 7: cannot verify");
		assert_int_equal(verified, 1);
		assert_false(is_resident(7));
		end_errands();
	}
}

TEST(a_cut_file_fails_the_pin)
{
	open_by(BUFFERED, 32, (lfb_pool_options){ 0 });
	assert_ok(ftruncate(rig.fd, 4096));
	assert_error(collect(3), -EIO);
	assert_blames("cut short");
	assert_ok(lfb_file_abandon(rig.worker, rig.file));
	end_errands();
}

TEST(a_want_of_frames_reaches_the_caller)
{
	lfb_page pages[32];

	rig_open(0);
	pin_range(pages, 0, COUNT_OF(pages));
	assert_error(collect(100), -ENOBUFS);
	unpin_all(pages, COUNT_OF(pages));
	write_range(0, rig.frames, 2);
	disk_fail(rig.disk, DISK_WRITE, 1, DISK_FOR_GOOD, -ENOSPC);
	assert_error(collect(100), -ENOSPC);
	assert_blames("to make room");
	disk_heal(rig.disk);
	end_errands();
}

TEST(what_is_known_at_once_is_said_at_once)
{
	static const unsigned conflicts[] = { LFB_PIN_RESIDENT, LFB_PIN_OVERWRITE,
					      LFB_PIN_BULK_READ, LFB_PIN_BULK_WRITE };

	rig_open(0);
	assert_error(ask(rig.pages), -ERANGE);
	for (size_t i = 0; i < COUNT_OF(conflicts); i++)
		assert_error(try_write(rig.worker, 0, LFB_PIN_ASYNC | conflicts[i], 2, 0), -EINVAL);
	lfb_page held = pin(0, LFB_EXCLUSIVE);

	assert_error(try_write(rig.worker, 0, LFB_PIN_ASYNC | LFB_PIN_TRY, 2, 0), -EAGAIN);
	unpin(&held);
}

/* ---- Closing ---- */

static int closing(struct job *job)
{
	return lfb_file_close(job->worker, rig.file);
}

static int removing(struct job *job)
{
	return lfb_file_remove(job->worker, DATA_PATH);
}

static int closing_the_asker(struct job *job)
{
	return lfb_worker_close(job->arg);
}

TEST(a_close_a_truncate_and_a_removal_wait_for_its_read)
{
	int (*const calls[])(struct job *) = { closing, truncating, removing, closing_the_asker };

	for (size_t i = 0; i < COUNT_OF(calls); i++) {
		rig_open(0);
		lfb_worker *asker = another_worker();
		struct gate *read = disk_hold(rig.disk, DISK_READ, DISK_BEFORE);

		assert_error(ask_by(asker, 3), -EINPROGRESS);
		gate_await(read);
		struct job *job = job_start(calls[i], .arg = asker);

		job_await_blocked(job);
		gate_open(read);
		assert_ok(job_finish(job));
		if (calls[i] == truncating || calls[i] == removing)
			assert_error(ask_by(asker, 3), -ERANGE);
		if (calls[i] != closing_the_asker)
			assert_ok(lfb_worker_close(asker));
	}
}

TEST(a_read_that_has_not_begun_never_touches_a_closed_file)
{
	struct gate gate;

	rig_open(0);
	gate_init(&gate);
	read_range(0, rig.frames);
	stop_anyone_at(LFB_PAUSE_EVICT_UNLINKED, &gate);
	assert_error(ask(100), -EINPROGRESS);
	gate_await(&gate);
	assert_ok(lfb_file_close(rig.worker, rig.file));
	gate_open(&gate);
	async_await(rig.worker);
	assert_int_equal(disk_calls(rig.disk, DISK_READ), rig.frames);
}

TEST(files_workers_and_pools_close_with_many_in_flight)
{
	for (enum way way = 0; way < WAYS; way++) {
		open_by(way, 256, (lfb_pool_options){ 0 });
		for (int round = 0; round < 8; round++) {
			abandon_range(0, 200);
			if (round % 2)
				end_errands();
			assert_ok(lfb_file_close(rig.worker, rig.file));
			rig.file = open_file(DATA_PATH, way == DIRECT ? LFB_DIRECT : 0);
		}
		abandon_range(0, rig.pages);
		assert_ok(lfb_pool_close(rig.pool));
		rig.pool = NULL;
	}
}
