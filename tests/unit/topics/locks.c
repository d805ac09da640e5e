/*
 * locks.c - Keeping other pools and processes out of a file, and leaving the host's locks alone.
 */
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "process.h"
#include "rig.h"

static unsigned child_flags;
static int child_expects;

static void open_as_expected(void)
{
	assert_error(stranger_try(DATA_PATH, child_flags), child_expects);
}

/* Both another pool and another process. */
static void assert_others_get(unsigned flags, int expected)
{
	child_flags = flags;
	child_expects = expected;
	open_as_expected();
	assert_in_child(open_as_expected);
}

TEST(a_writable_open_excludes_all_others)
{
	rig_open(.real_files = true);
	struct stranger stranger = stranger_open();
	assert_error(lfb_file_open(stranger.worker, DATA_PATH, 0, &stranger.file), -EBUSY);
	assert_contains(lfb_last_error(stranger.worker), "another process or pool");
	assert_contains(lfb_last_error(stranger.worker), "LFB_NO_LOCK");
	assert_ok(lfb_pool_close(stranger.pool));

	assert_others_get(0, -EBUSY);
	assert_others_get(LFB_READ_ONLY, -EBUSY);
	assert_others_get(LFB_NO_LOCK, 0);
	assert_others_get(0, -EBUSY);
	assert_ok(lfb_file_close(rig.worker, rig.file));
	assert_others_get(0, 0);
}

TEST(read_only_opens_share)
{
	rig_open(.real_files = true, .open_flags = LFB_READ_ONLY);
	assert_others_get(LFB_READ_ONLY, 0);
	assert_others_get(0, -EBUSY);
	assert_others_get(LFB_READ_ONLY, 0);
	for (int round = 0; round < 2; round++) {
		lfb_file *writer = open_file(DATA_PATH, 0);

		assert_others_get(LFB_READ_ONLY, -EBUSY);
		assert_ok(lfb_file_close(rig.worker, writer));
		assert_others_get(LFB_READ_ONLY, 0);
	}
}

TEST(but_not_while_a_pin_can_still_change_a_page)
{
	rig_open(.real_files = true);
	open_file(DATA_PATH, LFB_READ_ONLY);
	lfb_page page = pin(3, LFB_EXCLUSIVE);
	assert_ok(lfb_file_close(rig.worker, rig.file));
	assert_error(stranger_try(DATA_PATH, LFB_READ_ONLY), -EBUSY);
	unpin(&page);
}

TEST(an_open_that_locks_does_so_beside_one_that_did_not)
{
	rig_open(.real_files = true, .open_flags = LFB_NO_LOCK);
	assert_others_get(0, 0);
	open_file(DATA_PATH, 0);
	assert_others_get(0, -EBUSY);
}

/* Another process, which has the file open until it is killed. */
static pid_t start_holder(unsigned flags, void (*then)(struct stranger *holder))
{
	int ready[2];

	assert_ok(pipe(ready));
	pid_t holder = fork();
	if (holder == 0) {
		struct stranger stranger = stranger_open();

		assert_ok(lfb_file_open(stranger.worker, DATA_PATH, flags, &stranger.file));
		if (then)
			then(&stranger);
		assert_int_equal(write(ready[1], "", 1), 1);
		pause();
	}
	close(ready[1]);
	assert_int_equal(read(ready[0], &(char){ 0 }, 1), 1);
	close(ready[0]);
	return holder;
}

static void kill_holder(pid_t holder)
{
	assert_ok(kill(holder, SIGKILL));
	assert_int_equal(waitpid(holder, NULL, 0), holder);
}

TEST(a_refused_upgrade_keeps_the_shared_lock)
{
	lfb_file *writer;

	rig_open(.real_files = true, .open_flags = LFB_READ_ONLY);
	pid_t reader = start_holder(LFB_READ_ONLY, NULL);
	assert_error(lfb_file_open(rig.worker, DATA_PATH, 0, &writer), -EBUSY);
	kill_holder(reader);
	assert_others_get(0, -EBUSY);
	assert_others_get(LFB_READ_ONLY, 0);
	open_file(DATA_PATH, 0);
}

TEST(a_file_that_others_hold_is_not_removed)
{
	rig_open(.real_files = true, .open_flags = LFB_READ_ONLY);
	struct stranger stranger = stranger_open();
	assert_error(lfb_file_remove(stranger.worker, DATA_PATH), -EBUSY);
	assert_contains(lfb_last_error(stranger.worker), "another process or pool");
	assert_ok(lfb_pool_close(stranger.pool));

	pid_t reader = start_holder(LFB_READ_ONLY, NULL);
	assert_error(lfb_file_remove(rig.worker, DATA_PATH), -EBUSY);
	assert_int_equal(read_page(3), 1);
	assert_ok(lfb_file_close(rig.worker, rig.file));
	assert_error(lfb_file_remove(rig.worker, DATA_PATH), -EBUSY);
	kill_holder(reader);
	assert_ok(lfb_file_remove(rig.worker, DATA_PATH));
	assert_int_equal(access(DATA_PATH, F_OK), -1);
}

static void start_reading(struct stranger *holder)
{
	lfb_stream_options options = { .page_count = lfb_file_pages(holder->file) };
	lfb_stream *stream;
	lfb_page page;

	assert_ok(lfb_stream_open(holder->worker, holder->file, &options, &stream));
	assert_ok(lfb_stream_next(stream, &page, NULL));
}

TEST(a_restart_is_not_refused_for_the_reads_of_the_dead)
{
	rig_open(.real_files = true);
	assert_ok(lfb_file_close(rig.worker, rig.file));
	for (int round = 0; round < 20; round++) {
		assert_ok(fdatasync(rig.fd));
		assert_ok(posix_fadvise(rig.fd, 0, 0, POSIX_FADV_DONTNEED));
		kill_holder(start_holder(0, start_reading));
		assert_ok(stranger_try(DATA_PATH, 0));
	}
}

static int orphan_lives[2];

static void leave_an_orphan(struct stranger *holder)
{
	(void)holder;
	if (fork() == 0) {
		close(orphan_lives[1]);
		_exit((int)read(orphan_lives[0], &(char){ 0 }, 1));
	}
}

TEST(nor_for_a_child_that_outlives_its_parent)
{
	rig_open(.real_files = true);
	assert_ok(lfb_file_close(rig.worker, rig.file));
	assert_ok(pipe(orphan_lives));
	kill_holder(start_holder(0, leave_an_orphan));
	assert_ok(stranger_try(DATA_PATH, 0));
	close(orphan_lives[0]);
	close(orphan_lives[1]);
}

/* ---- The host's own locks ---- */

static void host_locks(short type, off_t bytes)
{
	assert_ok(fcntl(rig.fd, F_SETLK, &(struct flock){ .l_type = type, .l_len = bytes }));
}

static void assert_host_has_lock(void)
{
	struct flock lock = { .l_type = F_WRLCK, .l_len = 1 };

	assert_ok(fcntl(rig.fd, F_OFD_GETLK, &lock));
	assert_int_equal(lock.l_pid, getpid());
}

TEST(the_hosts_lock_outlives_every_call_but_the_last_close)
{
	lfb_file *file;

	rig_open(.real_files = true, .open_flags = LFB_READ_ONLY);
	host_locks(F_WRLCK, 100);
	assert_ok(lfb_file_close(rig.worker, open_file(DATA_PATH, LFB_READ_ONLY)));
	assert_host_has_lock();
	assert_ok(lfb_file_close(rig.worker, open_file(DATA_PATH, 0)));
	assert_ok(lfb_file_abandon(rig.worker, open_file("./" DATA_PATH, 0)));
	assert_error(lfb_file_open(rig.worker, DATA_PATH, LFB_CREATE_NEW, &file), -EEXIST);
	assert_error(stranger_try(DATA_PATH, 0), -EBUSY);
	assert_ok(stranger_try(DATA_PATH, LFB_NO_LOCK));
	lfb_set_kernel_readahead(rig.worker, false);
	read_page(3);
	assert_host_has_lock();
}

TEST(and_every_open_that_fails)
{
	lfb_file *file;

	rig_open(.real_files = true);
	assert_ok(lfb_file_close(rig.worker, rig.file));
	unsigned descriptors = open_descriptors();
	pid_t holder = start_holder(0, NULL);
	host_locks(F_WRLCK, 100);
	assert_error(lfb_file_open(rig.worker, DATA_PATH, 0, &file), -EBUSY);
	assert_error(lfb_file_remove(rig.worker, DATA_PATH), -EBUSY);
	kill_holder(holder);
	for (int i = 0; i < 10; i++)
		assert_error(lfb_file_open(rig.worker, DATA_PATH, LFB_CREATE_NEW, &file), -EEXIST);
	assert_host_has_lock();
	assert_in_range(open_descriptors(), descriptors, descriptors + 1);

	host_locks(F_UNLCK, 0);
	assert_ok(lfb_file_close(rig.worker, open_file("other", LFB_CREATE)));
	assert_int_equal(open_descriptors(), descriptors);
}

TEST(a_host_that_locks_the_whole_file_opts_out)
{
	rig_open(.real_files = true);
	assert_ok(lfb_file_close(rig.worker, rig.file));
	host_locks(F_WRLCK, 0);
	assert_error(lfb_file_open(rig.worker, DATA_PATH, 0, &rig.file), -EBUSY);
	assert_blames("LFB_NO_LOCK");
	rig.file = open_file(DATA_PATH, LFB_NO_LOCK);
	assert_host_has_lock();
	assert_ok(lfb_file_remove(rig.worker, DATA_PATH));
}

/* ---- overlayfs ---- */

static void make_file(const char *path)
{
	int fd = creat(path, 0644);

	pagefile_fill(fd, 1024, DATA_FILE_NO, 4);
	close(fd);
}

static void assert_second_is_refused(const char *first, unsigned flags, const char *second)
{
	struct stranger own = stranger_open();
	lfb_file *file;

	assert_ok(lfb_file_open(own.worker, first, flags, &own.file));
	for (int tries = 0; tries < 2; tries++)
		assert_error(lfb_file_open(own.worker, second, LFB_NO_LOCK, &file), -EBUSY);
	assert_contains(lfb_last_error(own.worker), "overlayfs");
	assert_ok(lfb_pool_close(own.pool));
	assert_ok(stranger_try(second, 0));
}

static void open_twice_on_an_overlay(void)
{
	static const char *const folders[] = { "lower", "upper", "work", "merged" };
	lfb_file *file, *again;

	skip_in_child_unless(
		(unshare(CLONE_NEWNS) == 0 || unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0) &&
		mount("none", "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0);
	for (size_t i = 0; i < COUNT_OF(folders); i++)
		assert_ok(mkdir(folders[i], 0755));
	make_file("lower/old");
	make_file("lower/plain");
	make_file("lower/linked");
	assert_ok(link("lower/linked", "lower/link"));
	skip_in_child_unless(mount("overlay", "merged", "overlay", 0,
				   "lowerdir=lower,upperdir=upper,workdir=work,index=off") == 0);
	make_file("merged/new");

	assert_second_is_refused("merged/new", 0, "upper/new");
	assert_second_is_refused("upper/new", LFB_READ_ONLY, "merged/new");
	assert_second_is_refused("merged/old", 0, "upper/old");
	/* The copy that a writable open makes of this one has a new inode number. */
	assert_second_is_refused("merged/linked", LFB_READ_ONLY, "merged/linked");

	struct stranger own = stranger_open();
	assert_ok(lfb_file_open(own.worker, "merged/plain", LFB_READ_ONLY, &file));
	assert_ok(lfb_file_open(own.worker, "merged/plain", 0, &again));
	assert_ptr_equal(lfb_file_path(file), lfb_file_path(again));
	for (int i = 0; i < 50; i++) { /* Files that are merely of an age are not taken for one. */
		char inside[32], outside[32];

		snprintf(inside, sizeof(inside), "merged/%d", i);
		snprintf(outside, sizeof(outside), "%d", i);
		make_file(inside);
		make_file(outside);
		assert_ok(lfb_file_open(own.worker, inside, 0, &file));
		assert_ok(lfb_file_open(own.worker, outside, 0, &file));
	}
	assert_ok(lfb_pool_close(own.pool));
}

TEST(two_names_on_overlayfs_never_get_two_caches)
{
	assert_in_child(open_twice_on_an_overlay);
}
