/*
 * hosts.c - Daemons, cancelled threads, sandboxes and file systems that lack things.
 */
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "job.h"
#include "pool/pool.h"
#include "process.h"
#include "support/wrap.h"

static void run_with_standard_descriptors_closed(void)
{
	struct stranger own = stranger_open();
	lfb_page page;
	bool taken = false;

	for (int fd = 0; fd < 3; fd++)
		close(fd);
	assert_ok(lfb_file_open(own.worker, "daemon.db", LFB_CREATE, &own.file));
	assert_ok(lfb_file_extend(own.worker, own.file, 8, NULL));
	lfb_set_kernel_readahead(own.worker, false);
	assert_ok(lfb_pin(own.worker, own.file, 0, LFB_SHARED, &page));
	assert_ok(lfb_prefetch(own.worker, own.file, (uint64_t[]){ 2, 4 }, 2));
	for (int fd = 0; fd < 3; fd++)
		taken |= fcntl(fd, F_GETFD) >= 0;
	assert_false(taken);
}

TEST(no_descriptor_is_below_three)
{
	assert_in_child(run_with_standard_descriptors_closed);
}

static atomic_int openers;

static void *open_again_and_again(void *path)
{
	struct stranger own = stranger_open();

	for (int round = 0; round < 3000; round++) {
		assert_ok(lfb_file_open(own.worker, path, 0, &own.file));
		assert_ok(lfb_file_abandon(own.worker, own.file));
	}
	openers--;
	return NULL;
}

static void warn_while_threads_open_files(void)
{
	static char paths[][2] = { "a", "b" };
	pthread_t thread;

	close(STDERR_FILENO);
	for (size_t i = 0; i < COUNT_OF(paths); i++) {
		assert_ok(mknod(paths[i], S_IFREG | 0644, 0));
		assert_ok(truncate(paths[i], 1024));
		openers++;
		assert_ok(pthread_create(&thread, NULL, open_again_and_again, paths[i]));
		assert_ok(pthread_detach(thread));
	}
	/* The race for the descriptor is the point, and ThreadSanitizer would report write(). */
	while (openers)
		assert_int_equal(syscall(SYS_write, STDERR_FILENO, "!", 1), -1);
}

TEST(not_even_for_a_moment)
{
	assert_in_child(warn_while_threads_open_files);
}

TEST(only_its_owner_may_write_a_new_file)
{
	static const mode_t masks[] = { 0, 027 };
	struct stat status;

	for (size_t i = 0; i < COUNT_OF(masks); i++) {
		mode_t before = umask(masks[i]);

		assert_ok(stranger_try("new", LFB_CREATE));
		umask(before);
		assert_ok(stat("new", &status));
		assert_int_equal(status.st_mode & 0777, 0644 & ~masks[i]);
		assert_ok(unlink("new"));
	}
}

/* ---- Cancellation ---- */

/* With a cancellation pending, every system call that can act on it would. */
static void *live_cancelled(void *finished)
{
	lfb_worker *worker;
	lfb_file *file;

	pthread_cancel(pthread_self());
	assert_ok(lfb_worker_open(rig.pool, &worker));
	assert_ok(lfb_file_open(worker, "new", LFB_CREATE, &file));
	assert_ok(lfb_file_extend(worker, file, 8, NULL));
	assert_ok(lfb_file_truncate(worker, file, 4));
	for (uint64_t page_no = 0; page_no < rig.pages; page_no++)
		assert_ok(try_write(worker, page_no, 0, 2, 0));
	assert_ok(lfb_view_begin(worker, rig.file, 0, &(lfb_view){ 0 }));
	assert_ok(lfb_prefetch(worker, rig.file, (uint64_t[]){ 2, 4, 6 }, 3));
	assert_ok(lfb_checkpoint_with(worker, &(lfb_checkpoint_options){ .pages_per_sec = 2000 }));
	assert_ok(lfb_file_remove(worker, "new"));
	assert_ok(lfb_file_close(worker, file));
	assert_ok(lfb_file_open(worker, "new", LFB_CREATE, &file));
	assert_ok(lfb_file_abandon(worker, file));
	assert_ok(lfb_worker_close(worker));
	assert_ok(lfb_pool_close(rig.pool));
	assert_ok(lfb_pool_open(&(lfb_pool_options){ .size_bytes = 1 << 20 }, &rig.pool));
	*(bool *)finished = true;
	pthread_testcancel();
	return NULL;
}

TEST(a_cancellation_waits_for_the_end_of_the_call)
{
	for (int no_io_uring = 0; no_io_uring < 2; no_io_uring++) {
		bool finished = false;
		pthread_t thread;
		void *result;

		rig_open(.real_files = true, .reclaimers = true, .pool.no_io_uring = no_io_uring);
		assert_ok(pthread_create(&thread, NULL, live_cancelled, &finished));
		assert_ok(pthread_join(thread, &result));
		assert_true(finished);
		assert_ptr_equal(result, PTHREAD_CANCELED);
		assert_stored(0, rig.pages, 2);
	}
}

/* ---- What the system refuses ---- */

static void live_without_membarrier(void)
{
	assert_ok(stranger_try("before", LFB_CREATE));
	skip_in_child_unless(forbid_system_call(SYS_membarrier, EPERM));
	assert_ok(stranger_try("after", LFB_CREATE));
}

TEST(a_sandbox_may_forbid_membarrier_at_any_time)
{
	assert_in_child(live_without_membarrier);
}

static void extend_without_fallocate(void)
{
	struct stat status;

	skip_in_child_unless(forbid_system_call(SYS_fallocate, EOPNOTSUPP));
	for (unsigned flags = 0; flags <= LFB_DIRECT; flags += LFB_DIRECT) {
		rig_open(.real_files = true, .pages = 4, .open_flags = flags,
			 .pool.page_size = 4096);
		assert_ok(lfb_file_extend(rig.worker, rig.file, 1000, NULL));
		assert_ok(fstat(rig.fd, &status));
		assert_int_equal(status.st_size, 1004 * rig.page_size);
		assert_true(status.st_blocks * 512 >= status.st_size);
		assert_stored(0, 4, 1);
		assert_stored(4, 1000, 0);
	}
}

TEST(a_file_grows_where_there_is_no_fallocate)
{
	need_direct_io();
	assert_in_child(extend_without_fallocate);
}

static bool disk_fills_halfway;

WRAP(fallocate64);

/* As XFS does: the length stays, and so do the blocks. */
int wrap_fallocate64(int fd, int mode, off64_t offset, off64_t bytes)
{
	if (!disk_fills_halfway)
		return real_fallocate64(fd, mode, offset, bytes);
	assert_ok(real_fallocate64(fd, FALLOC_FL_KEEP_SIZE, offset, bytes / 2));
	errno = ENOSPC;
	return -1;
}

TEST(a_failed_extend_gives_its_space_back)
{
	struct stat status;

	rig_open(.real_files = true, .pages = 4);
	disk_fills_halfway = true;
	assert_error(lfb_file_extend(rig.worker, rig.file, 16384, NULL), -ENOSPC);
	disk_fills_halfway = false;
	assert_ok(fstat(rig.fd, &status));
	assert_int_equal(status.st_size, 4 * rig.page_size);
	assert_in_range(status.st_blocks * 512, 0, 1 << 20);
}

static void extend_past_the_size_limit(void)
{
	rig_open(.real_files = true, .pages = 4);
	assert_ok(setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 1 << 20, 1 << 20 }));
	assert_error(lfb_file_extend(rig.worker, rig.file, 1021, NULL), -EFBIG);
	assert_ok(lfb_file_extend(rig.worker, rig.file, 1020, NULL));
}

TEST(the_limit_on_file_size_gives_an_error_and_no_signal)
{
	assert_in_child(extend_past_the_size_limit);
}
