/*
 * late_opens.c - An open races the closing or the removal of the same file.
 *
 * One call is held in the storage while the other runs. The other may rightly wait for it, so
 * each test accepts either order.
 */
#include <sys/stat.h>

#include "job.h"
#include "support/disk_stall.h"

#define PAGES 16
#define OTHER_PATH "./" DATA_PATH

/* What varies between the runs of a test. */
static struct {
	bool real_files, was_open;
	const char *late_path;
} setting;

static lfb_file *late_file;

static void open_rig(bool real_files)
{
	rig_close();
	rig_open(.pages = PAGES, .real_files = real_files,
		 .pool.storage = stall_storage(real_files ? &lfb_posix_storage : &disk_storage));
}

static void in_every_setting(void (*test)(unsigned flags), unsigned flags)
{
	for (unsigned bits = 0; bits < 8; bits++) {
		setting.late_path = bits & 1 ? OTHER_PATH : DATA_PATH;
		setting.was_open = bits & 2;
		setting.real_files = bits & 4;
		open_rig(setting.real_files);
		if (!setting.was_open)
			assert_ok(lfb_file_close(rig.worker, rig.file));
		test(flags);
	}
}

/* -1 if the path names no file. */
static int64_t stored_pages(void)
{
	struct stat status;
	int missing = setting.real_files ? stat(DATA_PATH, &status)
					 : fstat(disk_fd(rig.disk, DATA_PATH), &status);

	return missing ? -1 : status.st_size / (int64_t)rig.page_size;
}

static int opening_late(struct job *job)
{
	return lfb_file_open(job->worker, setting.late_path, job->flags, &late_file);
}

/* Lets @second get as far as it can while @first is held, then lets both finish. */
static void overlap(const struct job *first, const struct job *second, int results[2])
{
	struct job *held = job_start_with(first), *other;

	AWAIT(stall_has_caught());
	other = job_start_with(second);
	AWAIT(other->done || job_is_asleep(other));
	stall_end(0);
	AWAIT(held->done && other->done);
	results[0] = job_finish(held);
	results[1] = job_finish(other);
}

/* Returns the result of an open that the storage answered before @meanwhile began. */
static int open_overtaken_by(int (*meanwhile)(struct job *job), unsigned flags)
{
	int results[2];

	stall_begin(STALL_OPEN, setting.late_path, .moment = DISK_AFTER);
	overlap(&(struct job){ opening_late, .flags = flags }, &(struct job){ .run = meanwhile },
		results);
	assert_ok(results[1]);
	return results[0];
}

/* ---- The length changes ---- */

static void open_unless_open(struct job *job)
{
	if (!setting.was_open)
		assert_ok(lfb_file_open(job->worker, DATA_PATH, 0, &rig.file));
}

static int extending_and_closing(struct job *job)
{
	open_unless_open(job);
	assert_ok(lfb_file_extend(job->worker, rig.file, 1, NULL));
	assert_ok(try_write(job->worker, PAGES, 0, 2, 0));
	return lfb_file_close(job->worker, rig.file);
}

static int truncating_and_closing(struct job *job)
{
	open_unless_open(job);
	assert_ok(lfb_file_truncate(job->worker, rig.file, 1));
	return lfb_file_close(job->worker, rig.file);
}

static void check_growth(unsigned flags)
{
	assert_ok(open_overtaken_by(extending_and_closing, flags));
	rig.file = late_file;
	assert_int_equal(lfb_file_pages(rig.file), PAGES + 1);
	assert_int_equal(read_page(PAGES), 2);
}

static void check_shrinkage(unsigned flags)
{
	assert_ok(open_overtaken_by(truncating_and_closing, flags));
	rig.file = late_file;
	assert_int_equal(lfb_file_pages(rig.file), 1);
	assert_int_equal(read_page(0), 1);
}

TEST(a_late_open_sees_pages_that_were_added_before_the_last_close)
{
	in_every_setting(check_growth, 0);
	in_every_setting(check_growth, LFB_READ_ONLY);
}

TEST(a_late_open_does_not_see_pages_that_were_cut_before_the_last_close)
{
	in_every_setting(check_shrinkage, 0);
	in_every_setting(check_shrinkage, LFB_READ_ONLY);
}

/* ---- The file is removed ---- */

static int removing(struct job *job)
{
	return lfb_file_remove(job->worker, DATA_PATH);
}

static int removing_and_closing(struct job *job)
{
	assert_ok(removing(job));
	return setting.was_open ? lfb_file_close(job->worker, rig.file) : 0;
}

static int replacing(struct job *job)
{
	assert_ok(removing_and_closing(job));
	assert_ok(lfb_file_open(job->worker, DATA_PATH, LFB_CREATE, &rig.file));
	assert_ok(lfb_file_extend(job->worker, rig.file, 3, NULL));
	return lfb_file_close(job->worker, rig.file);
}

/* The open failed, or has a file that is known to be removed, or has the one at its path. */
static void require_no_ghost(int result, unsigned flags)
{
	if (result) {
		assert_error(result, flags & LFB_CREATE ? 0 : -ENOENT);
		return;
	}
	int error = lfb_file_extend(rig.worker, late_file, 1, NULL);

	assert_error(error, error ? -ENOENT : 0);
	assert_int_equal(lfb_file_pages(late_file), error ? 0 : stored_pages());
	assert_true(lfb_file_pages(late_file) < PAGES);
}

static void check_removal(unsigned flags)
{
	require_no_ghost(open_overtaken_by(removing, flags), flags);
}

static void check_removal_and_close(unsigned flags)
{
	require_no_ghost(open_overtaken_by(removing_and_closing, flags), flags);
}

static void check_replacement(unsigned flags)
{
	require_no_ghost(open_overtaken_by(replacing, flags), flags);
}

TEST(a_late_open_never_keeps_a_removed_file_alive)
{
	in_every_setting(check_removal, 0);
	in_every_setting(check_removal, LFB_CREATE);
	in_every_setting(check_removal_and_close, 0);
	in_every_setting(check_removal_and_close, LFB_CREATE);
}

TEST(a_late_open_does_not_mistake_a_removed_file_for_its_successor)
{
	in_every_setting(check_replacement, 0);
}

static void open_during_removal(unsigned flags)
{
	int results[2];

	overlap(&(struct job){ .run = removing }, &(struct job){ opening_late, .flags = flags },
		results);
	assert_ok(results[0]);
	require_no_ghost(results[1], flags);
}

static void check_open_after_identify(unsigned flags)
{
	stall_begin(STALL_IDENTIFY, DATA_PATH, .moment = DISK_AFTER);
	open_during_removal(flags);
}

static void check_open_before_unlink(unsigned flags)
{
	stall_begin(STALL_REMOVE, DATA_PATH, .moment = DISK_BEFORE);
	open_during_removal(flags);
}

static void check_open_after_unlink(unsigned flags)
{
	stall_begin(STALL_REMOVE, DATA_PATH, .moment = DISK_AFTER);
	open_during_removal(flags);
}

TEST(nor_does_an_open_in_the_middle_of_a_removal)
{
	in_every_setting(check_open_after_identify, 0);
	in_every_setting(check_open_before_unlink, 0);
	in_every_setting(check_open_after_unlink, LFB_CREATE);
}

/* ---- The lock changes hands ---- */

static int closing(struct job *job)
{
	return lfb_file_close(job->worker, rig.file);
}

static void require_the_write_lock(void)
{
	rig.file = late_file;
	assert_error(stranger_try(DATA_PATH, LFB_READ_ONLY), -EBUSY);
	write_page(0, 3);
	assert_ok(lfb_file_close(rig.worker, rig.file));
	assert_int_equal(stored_version(0), 3);
	assert_ok(stranger_try(DATA_PATH, LFB_READ_ONLY));
}

static void open_real_file(const char *late_path, bool with_reader)
{
	open_rig(true);
	setting.late_path = late_path;
	if (with_reader)
		open_file(DATA_PATH, LFB_READ_ONLY);
	write_page(0, 2);
}

static void close_during_open(const char *late_path, bool with_reader)
{
	open_real_file(late_path, with_reader);
	assert_ok(open_overtaken_by(closing, 0));
	require_the_write_lock();
}

static void open_during_close(enum stall_call call, bool with_reader)
{
	int results[2];

	open_real_file(OTHER_PATH, with_reader);
	stall_begin(call, DATA_PATH, .moment = DISK_BEFORE);
	overlap(&(struct job){ .run = closing }, &(struct job){ .run = opening_late }, results);
	assert_ok(results[0]);
	assert_ok(results[1]);
	require_the_write_lock();
}

TEST(an_open_that_the_last_writers_close_overtakes_has_the_write_lock)
{
	close_during_open(DATA_PATH, true);
	close_during_open(OTHER_PATH, true);
	close_during_open(OTHER_PATH, false);
}

TEST(an_open_in_the_middle_of_the_last_writers_close_has_the_write_lock)
{
	open_during_close(STALL_SYNC, true);
	open_during_close(STALL_CLOSE, false);
}

/* ---- Three parties ---- */

static int creating_and_filling(struct job *job)
{
	assert_ok(lfb_file_open(job->worker, setting.late_path, LFB_CREATE, &late_file));
	int error = lfb_file_extend(job->worker, late_file, 1, NULL);

	return error == -ENOENT ? 0 : error;
}

static void create_during_removal(unsigned flags)
{
	int results[2];

	(void)flags;
	assert_ok(removing_and_closing(&(struct job){ .worker = rig.worker }));
	stall_begin(STALL_IDENTIFY, DATA_PATH, .moment = DISK_AFTER);
	overlap(&(struct job){ .run = removing }, &(struct job){ .run = creating_and_filling },
		results);
	assert_ok(results[0]);
	assert_ok(results[1]);
	assert_int_equal(lfb_file_pages(late_file), stored_pages() < 0 ? 0 : 1);
}

TEST(the_removal_of_a_missing_file_spares_one_that_is_created_meanwhile)
{
	in_every_setting(create_during_removal, 0);
}

TEST(a_refused_writer_leaves_a_reader_no_write_lock)
{
	open_rig(true);
	assert_ok(lfb_file_close(rig.worker, rig.file));
	setting.late_path = OTHER_PATH;
	stall_begin(STALL_OPEN, OTHER_PATH, .moment = DISK_AFTER);
	struct job *writer = job_start(opening_late, .flags = LFB_CREATE_NEW);

	AWAIT(stall_has_caught());
	rig.file = open_file(DATA_PATH, LFB_READ_ONLY);
	stall_end(0);
	assert_error(job_finish(writer), -EEXIST);
	assert_ok(stranger_try(DATA_PATH, LFB_READ_ONLY));
	assert_error(stranger_try(DATA_PATH, 0), -EBUSY);
}
