/* double_write.c - A spare's life beside its file: copying, retiring, dropping and closing. */
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "spare_rig.h"

static bool is_spare(const struct disk_call *call)
{
	return strcmp(call->path, SPARE_PATH) == 0;
}

static struct tally {
	_Atomic uint64_t spare_syncs, home_syncs, own_home_syncs;
	_Atomic uint64_t failing_page; /* One more than its number. */
	pthread_t tester;
	bool unsynced;
} tally;

static int count_calls(void *arg, const struct disk_call *call)
{
	uint64_t failing = tally.failing_page;

	if (call->op == DISK_SYNC && is_spare(call)) {
		tally.spare_syncs++;
	} else if (call->op == DISK_SYNC) {
		tally.own_home_syncs += pthread_equal(tally.tester, pthread_self()) != 0;
		tally.home_syncs++;
	} else if (call->op == DISK_WRITE && !is_spare(call) && failing &&
		   (failing - 1) * rig.page_size - call->offset < call->bytes) {
		return -EIO;
	}
	return wal_guard(arg, call);
}

static void start_counting(void)
{
	tally = (struct tally){ .tester = pthread_self() };
	disk_set_hook(rig.disk, count_calls, &rig.wal);
}

static uint64_t spare_bytes(void)
{
	return pagefile_bytes(disk_fd(rig.disk, SPARE_PATH));
}

static void reopen(void)
{
	rig.file = open_file(DATA_PATH, 0);
}

TEST(a_torn_page_is_repaired_by_the_next_open)
{
	for (int kind = 0; kind < 3; kind++) {
		if (kind == 2)
			need_direct_io();
		open_logged(.real_files = kind, .open_flags = kind == 2 ? LFB_DIRECT : 0,
			    .pool.page_size = 4096);
		log_page(3, 10);
		write_back();
		log_page(3, 11);
		stop_short();
		tear(rig.fd, 3);
		assert_true(file_exists(SPARE_PATH));
		rig.file = open_file(DATA_PATH, kind == 2 ? LFB_DIRECT : 0);
		assert_int_equal(stored_version(3), 11);
		assert_ok(lfb_file_close(rig.worker, rig.file));
		assert_false(file_exists(SPARE_PATH));
	}
}

TEST(only_a_pool_with_a_log_has_a_spare_unless_it_opts_out)
{
	open_logged(.pool.no_double_write = true);
	assert_false(file_exists(SPARE_PATH));
	open_logged(.pool.skip_sync = true);
	assert_false(file_exists(SPARE_PATH));
	open_logged(.open_flags = LFB_READ_ONLY);
	assert_false(file_exists(SPARE_PATH));
	rig_open(.frames = 32);
	assert_false(file_exists(SPARE_PATH));
}

static int require_spare_first(void *arg, const struct disk_call *call)
{
	if (is_spare(call) && call->offset >= 3 * rig.page_size)
		tally.unsynced = true;
	else if (is_spare(call) && call->op == DISK_SYNC)
		tally.unsynced = false;
	else if (!is_spare(call) && call->op == DISK_WRITE)
		assert_true(!tally.unsynced && tally.spare_syncs);
	return count_calls(arg, call);
}

TEST_EACH_POLICY(a_miss_cleans_a_batch_for_one_sync_and_never_syncs_the_file)
{
	open_logged(.frames = 512, .pages = 4096);
	start_counting();
	disk_set_hook(rig.disk, require_spare_first, &rig.wal);
	for (uint64_t i = 0; i < rig.pages; i++)
		log_page(i * 37 % rig.pages, 2);
	assert_in_range(stats().writes_by_worker, rig.pages - rig.frames, rig.pages);
	assert_in_range(tally.spare_syncs, 1, stats().writes_by_worker / 8);
	assert_int_equal(tally.home_syncs, 0);
}

TEST(the_spare_is_reused_after_each_sync)
{
	open_logged(.frames = 64, .pages = 64);
	for (uint64_t lsn = 2; lsn < 100; lsn++) {
		for (uint64_t page_no = 0; page_no < rig.pages; page_no++)
			log_page(page_no, lsn);
		assert_ok(lfb_checkpoint(rig.worker));
	}
	assert_in_range(spare_bytes() / rig.page_size, rig.pages, 5 * rig.pages);
}

TEST(a_thread_of_the_pool_syncs_a_file_whose_spare_has_filled)
{
	open_logged(.pages = 300, .reclaimers = true, .pool.page_size = 32768);
	start_counting();
	for (uint64_t page_no = 0; page_no < rig.pages; page_no++)
		assert_ok(try_write(rig.worker, page_no, LFB_PIN_BULK_WRITE, 2, 2));
	AWAIT(tally.home_syncs);
	assert_int_equal(tally.own_home_syncs, 0);
}

TEST(without_threads_a_blocking_call_does)
{
	open_logged(.pages = 300, .pool.page_size = 32768);
	start_counting();
	for (uint64_t page_no = 0; page_no < rig.pages; page_no++)
		log_page(page_no, 2);
	assert_int_equal(tally.home_syncs, 0);
	assert_ok(lfb_file_extend(rig.worker, rig.file, 1, NULL));
	assert_int_equal(tally.home_syncs, 1);
}

TEST(a_frozen_writer_keeps_its_copy_and_holds_up_no_one)
{
	open_logged();
	log_page(3, 10);
	struct job *frozen = job_start(checkpointing, STOP_AT(SPARE_SYNCED));

	for (uint64_t lsn = 11; lsn < 20; lsn++) {
		for (uint64_t page_no = 4; page_no < rig.pages; page_no++)
			log_page(page_no, lsn);
		/* A truncate syncs the file, and waits for no other page. */
		assert_ok(lfb_file_truncate(rig.worker, rig.file, --rig.pages));
	}
	assert_ok(lfb_file_extend(rig.worker, rig.file, 9, NULL));
	tear(rig.fd, 3);
	assert_int_equal(version_seen_by_another(rig.disk, DATA_PATH, LFB_READ_ONLY, 3), 10);
	assert_int_equal(version_seen_by_another(rig.disk, DATA_PATH, LFB_READ_ONLY, rig.pages), 0);
	assert_ok(job_finish(frozen));
}

TEST(a_synced_page_is_not_taken_back_to_its_copy)
{
	open_logged();
	log_page(3, 10);
	assert_ok(lfb_checkpoint(rig.worker));
	assert_ok(lfb_file_abandon(rig.worker, rig.file));
	assert_true(file_exists(SPARE_PATH));
	pagefile_fill(rig.fd, rig.page_size, DATA_FILE_NO, rig.pages);
	reopen();
	assert_int_equal(read_page(3), 1);
}

TEST(a_page_whose_write_failed_keeps_its_copy_but_not_the_older_ones)
{
	open_logged();
	start_counting();
	tally.failing_page = 3 + 1;
	log_page(3, 10);
	for (uint64_t lsn = 11; lsn < 100; lsn++) {
		for (uint64_t page_no = 10; page_no < 30; page_no++)
			log_page(page_no, lsn);
		assert_error(lfb_checkpoint(rig.worker), -EIO);
	}
	assert_in_range(spare_bytes() / rig.page_size, 1, 300);
	tear(rig.fd, 3);
	assert_ok(lfb_file_abandon(rig.worker, rig.file));
	tally.failing_page = 0;
	reopen();
	assert_int_equal(read_page(3), 10);
}

TEST(no_copy_brings_back_a_discarded_change)
{
	open_logged();
	start_counting();
	tally.failing_page = 3 + 1;
	log_page(3, 10);
	assert_error(lfb_checkpoint(rig.worker), -EIO);
	assert_ok(lfb_file_discard(rig.worker, rig.file, 3, 1));
	assert_ok(lfb_file_abandon(rig.worker, rig.file));
	tally.failing_page = 0;
	reopen();
	assert_int_equal(read_page(3), 1);
}

TEST(nor_a_truncated_page)
{
	open_logged();
	log_page(30, 10);
	write_back();
	assert_ok(lfb_file_truncate(rig.worker, rig.file, 20));
	assert_ok(lfb_file_extend(rig.worker, rig.file, 20, NULL));
	stop_short();
	reopen();
	assert_int_equal(read_page(30), 0);
}

TEST(a_spare_goes_with_its_file)
{
	for (int is_open = 0; is_open <= 1; is_open++) {
		open_logged(.real_files = true);
		log_page(3, 10);
		if (is_open)
			write_back();
		else
			stop_short();
		assert_ok(lfb_file_remove(rig.worker, DATA_PATH));
		assert_false(file_exists(SPARE_PATH));
	}
}

TEST(a_failure_of_the_spare_keeps_pages_dirty_and_can_be_retried)
{
	for (enum disk_op op = DISK_WRITE; op <= DISK_SYNC; op += DISK_SYNC - DISK_WRITE) {
		open_logged(.crashable = true);
		log_page(3, 10);
		disk_fail(rig.disk, op, 1, 1, -ENOSPC);
		assert_error(lfb_checkpoint(rig.worker), -ENOSPC);
		assert_blames("spare");
		assert_int_equal(stored_version(3), 1);
		assert_int_equal(lfb_recovery_lsn(rig.pool), 10);
		assert_ok(lfb_file_close(rig.worker, rig.file));
		assert_int_equal(stored_version(3), 10);
		assert_false(file_exists(SPARE_PATH));
	}
}

TEST(after_a_failed_sync_the_repair_writes_even_what_reads_well)
{
	open_logged(.crashable = true);
	log_page(3, 10);
	write_back();
	disk_fail(rig.disk, DISK_SYNC, 1, 1, -EIO);
	assert_error(lfb_file_close(rig.worker, rig.file), -EIO);
	assert_ok(lfb_file_abandon(rig.worker, rig.file));
	reopen();

	struct disk *remains = disk_crash(rig.disk, NULL);

	assert_int_equal(version_seen_by_another(remains, DATA_PATH, 0, 3), 10);
	disk_destroy(remains);
}

TEST(readers_who_outlast_an_abandon_get_no_torn_page)
{
	open_logged();
	lfb_file *writer = rig.file, *reader = open_file(DATA_PATH, LFB_READ_ONLY);

	log_page(3, 10);
	write_back();
	disk_fail(rig.disk, DISK_SYNC, 1, 1, -EIO);
	assert_error(lfb_checkpoint(rig.worker), -EIO);
	tear(rig.fd, 3);
	assert_ok(lfb_file_abandon(rig.worker, writer));
	rig.file = reader;
	assert_int_equal(read_page(3), 10);
	reopen();
	assert_int_equal(stored_version(3), 10);
	assert_ok(lfb_file_close(rig.worker, rig.file));
	assert_ok(lfb_file_close(rig.worker, reader));
	assert_false(file_exists(SPARE_PATH));
}

static int stamp_one_older(void *arg, const lfb_file *file, uint64_t page_no, void *copy)
{
	(void)arg, (void)file;
	page_fill(copy, rig.page_size, DATA_FILE_NO, page_no, version_of(copy, page_no) - 1);
	return 0;
}

TEST(the_copy_is_the_stamped_page)
{
	open_logged(.pool.stamp_page = stamp_one_older);
	log_page(3, 10);
	stop_short();
	tear(rig.fd, 3);
	reopen();
	assert_int_equal(stored_version(3), 9);
}

TEST(short_transfers_change_nothing)
{
	open_logged();
	disk_set_hook(rig.disk, NULL, NULL);
	disk_stutter(rig.disk);
	log_page(3, 10);
	stop_short();
	tear(rig.fd, 3);
	reopen();
	assert_int_equal(read_page(3), 10);
}

static int open_the_only_file(void *arg, const char *path, unsigned flags, size_t page_size,
			      lfb_storage_file *out)
{
	(void)path;
	return disk_storage.open(arg, DATA_PATH, flags, page_size, out);
}

TEST(a_storage_that_ignores_paths_needs_the_option)
{
	static lfb_storage storage;
	lfb_file *file;

	storage = disk_storage;
	storage.open = open_the_only_file;
	storage.identify = NULL;
	storage.remove = NULL;
	open_logged(.open_flags = LFB_READ_ONLY, .pool.storage = &storage);
	assert_error(lfb_file_open(rig.worker, DATA_PATH, 0, &file), -EINVAL);
	assert_blames("no_double_write");
	assert_stored(0, rig.pages, 1);
	open_logged(.pool = { .storage = &storage, .no_double_write = true });
}

TEST(a_spare_that_cannot_be_made_fails_the_open)
{
	open_logged(.real_files = true, .open_flags = LFB_READ_ONLY);
	assert_return_code(mkdir(SPARE_PATH, 0700), errno);
	for (int again = 0; again <= 1; again++) {
		assert_error(lfb_file_open(rig.worker, DATA_PATH, 0, &(lfb_file *){ NULL }),
			     -EISDIR);
		assert_blames("no_double_write");
	}
	assert_return_code(rmdir(SPARE_PATH), errno);
	assert_return_code(symlink("elsewhere", SPARE_PATH), errno);
	assert_error(lfb_file_open(rig.worker, DATA_PATH, 0, &(lfb_file *){ NULL }), -ELOOP);
	assert_return_code(unlink(SPARE_PATH), errno);
	reopen();
	log_page(3, 10);
}

TEST(a_storage_that_cannot_remove_has_it_emptied)
{
	static lfb_storage storage;

	storage = disk_storage;
	storage.identify = NULL;
	storage.remove = NULL;
	open_logged(.pool.storage = &storage);
	log_page(3, 10);
	assert_ok(lfb_file_close(rig.worker, rig.file));
	assert_int_equal(spare_bytes(), 0);
}

TEST(a_spare_is_as_private_as_its_file_and_lies_beside_it)
{
	struct stat status;

	open_logged(.real_files = true);
	assert_ok(lfb_file_close(rig.worker, rig.file));
	assert_return_code(symlink(DATA_PATH, "link"), errno);
	for (mode_t mode = 0600; mode <= 0660; mode += 020) {
		assert_return_code(chmod(DATA_PATH, mode), errno);
		rig.file = open_file("link", 0);
		assert_return_code(stat(SPARE_PATH, &status), errno);
		assert_int_equal(status.st_mode & 0777, mode);
		assert_ok(lfb_file_close(rig.worker, rig.file));
	}
}

TEST(an_unlocked_open_leaves_a_spare_in_use_alone)
{
	open_logged(.real_files = true);
	log_page(3, 10);
	write_back();
	assert_ok(stranger_try(DATA_PATH, LFB_NO_LOCK));
	assert_true(file_exists(SPARE_PATH));
}

TEST(a_new_file_does_not_share_the_spare_of_one_that_was_renamed)
{
	open_logged(.real_files = true);
	lfb_file *renamed = rig.file;

	log_page(3, 10);
	write_back();
	assert_return_code(rename(DATA_PATH, "old.db"), errno);
	rig.file = open_file(DATA_PATH, LFB_CREATE);
	assert_ok(lfb_file_extend(rig.worker, rig.file, 8, NULL));
	log_page(3, 20);
	stop_short();
	assert_ok(lfb_file_close(rig.worker, renamed));

	int fd = open(DATA_PATH, O_RDWR | O_CLOEXEC);

	tear(fd, 3);
	close(fd);
	assert_int_equal(version_seen_by_another(NULL, DATA_PATH, 0, 3), 20);
}

TEST(a_limit_on_file_sizes_fails_the_spare_without_a_signal)
{
	struct rlimit limit;

	open_logged(.pages = 8, .real_files = true);
	log_page(3, 10);
	assert_return_code(getrlimit(RLIMIT_FSIZE, &limit), errno);
	assert_return_code(
		setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 8 * rig.page_size, limit.rlim_max }),
		errno);
	int error = lfb_checkpoint(rig.worker);

	assert_return_code(setrlimit(RLIMIT_FSIZE, &limit), errno);
	assert_error(error, -EFBIG);
	assert_blames("spare");
}

static int open_in_folder(void *arg, const char *path, unsigned flags, size_t page_size,
			  lfb_storage_file *out)
{
	char joined[PATH_MAX];

	snprintf(joined, sizeof(joined), "./%s", path);
	return lfb_posix_storage.open(arg, joined, flags, page_size, out);
}

TEST(a_storage_that_has_a_folder_of_its_own_gets_the_path_as_given)
{
	static lfb_storage storage;

	storage = lfb_posix_storage;
	storage.open = open_in_folder;
	open_logged(.real_files = true, .pool.storage = &storage);
	assert_true(file_exists(SPARE_PATH));
}

static int error_for_other_names;

static int open_one_name(void *arg, const char *path, unsigned flags, size_t page_size,
			 lfb_storage_file *out)
{
	return strcmp(path, DATA_PATH) ? error_for_other_names
				       : disk_storage.open(arg, path, flags, page_size, out);
}

TEST(a_storage_that_refuses_other_names_serves_a_pool_with_no_log)
{
	static const int errors[] = { -ENOENT, -EINVAL, -EPERM, -ENODEV, -EBADF, -ENOSYS };
	static lfb_storage storage;

	storage = disk_storage;
	storage.open = open_one_name;
	storage.identify = NULL;
	storage.remove = NULL;
	for (size_t i = 0; i < sizeof(errors) / sizeof(*errors); i++) {
		error_for_other_names = errors[i];
		rig_open(.pool.storage = &storage);
		assert_ok(lfb_file_close(rig.worker, rig.file));
	}
	error_for_other_names = -EIO; /* There may be one. */
	assert_error(lfb_file_open(rig.worker, DATA_PATH, 0, &rig.file), -EIO);
}
