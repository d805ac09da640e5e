/* repair.c - What an open makes of a spare: its own, a stored one, or a foreign, cut or damaged
 * one. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "spare/format.h"
#include "spare_rig.h"
#include "support/async.h"
#include "support/disk_transfer.h"

enum { PAGES = 8 };

static void copy_file(const char *from, const char *to)
{
	int source = open(from, O_RDONLY | O_CLOEXEC);
	int target = open(to, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);

	assert_true(source >= 0 && target >= 0);
	assert_int_equal(sendfile(target, source, NULL, pagefile_bytes(source)),
			 pagefile_bytes(source));
	close(source);
	close(target);
}

/* Every page has two copies in force, and is whole at version 11. */
static void leave_a_spare(void)
{
	for (uint64_t lsn = 10; lsn <= 11; lsn++) {
		for (uint64_t page_no = 0; page_no < PAGES; page_no++)
			log_page(page_no, lsn);
		write_back();
	}
	stop_short();
}

/* Returns what a writable open gives, and abandons it. */
static int try_open(const char *path)
{
	lfb_file *file;
	int error = lfb_file_open(rig.worker, path, 0, &file);

	if (error)
		assert_contains(lfb_last_error(rig.worker), LFB_SPARE_SUFFIX);
	return error ? error : lfb_file_abandon(rig.worker, file);
}

TEST(the_checksum_is_xxh64)
{
	unsigned char bytes[512];

	for (size_t i = 0; i < sizeof(bytes); i++)
		bytes[i] = (unsigned char)i;
	assert_int_equal(lfb_spare_checksum(bytes, sizeof(bytes)), UINT64_C(0x7b3bfcaac0348ac0));
}

/* Never make these again: add a pair for each new version. */
TEST(a_spare_of_version_1_still_repairs_its_file)
{
	static const uint64_t versions[PAGES] = { 1, 21, 30, 0, 1, 22, 1, 1 };

	open_logged(.pages = PAGES, .real_files = true, .open_flags = LFB_READ_ONLY);
	assert_ok(lfb_file_close(rig.worker, rig.file));
	copy_file(SAMPLES_PATH "/spare-1/" DATA_PATH, DATA_PATH);
	copy_file(SAMPLES_PATH "/spare-1/" SPARE_PATH, SPARE_PATH);
	assert_int_equal(stored_version(1), PAGE_DAMAGED);
	assert_ok(try_open(DATA_PATH));
	for (uint64_t page_no = 0; page_no < PAGES; page_no++)
		assert_int_equal(stored_version(page_no), versions[page_no]);
}

TEST(any_pool_repairs_and_then_takes_the_spare_away)
{
	open_logged(.pages = PAGES, .real_files = true);
	leave_a_spare();
	tear(rig.fd, 3);
	assert_ok(stranger_try(DATA_PATH, 0));
	assert_stored(0, PAGES, 11);
	assert_false(file_exists(SPARE_PATH));
}

TEST(a_read_only_open_serves_mended_pages_and_writes_nothing)
{
	lfb_stream *stream;
	lfb_page page;

	open_logged(.pages = PAGES, .real_files = true);
	leave_a_spare();
	tear(rig.fd, 3);
	tear(rig.fd, 7);
	rig.file = open_file(DATA_PATH, LFB_READ_ONLY);
	assert_int_equal(read_page(7), 11);
	assert_ok(lfb_stream_open(rig.worker, rig.file,
				  &(lfb_stream_options){ .page_count = PAGES }, &stream));
	for (uint64_t page_no = 0; page_no < PAGES; page_no++) {
		assert_ok(lfb_stream_next(stream, &page, NULL));
		assert_int_equal(version_of(page.data, page_no), 11);
		unpin(&page);
	}
	lfb_stream_close(stream);
	assert_int_equal(stored_version(3), PAGE_DAMAGED);

	rig.file = open_file(DATA_PATH, 0);
	assert_stored(0, PAGES, 11);
	log_page(3, 12);
	assert_ok(lfb_file_truncate(rig.worker, rig.file, 7));
	assert_ok(lfb_file_extend(rig.worker, rig.file, 1, NULL));
	evict_everything();
	assert_int_equal(read_page(3), 12);
	assert_int_equal(read_page(7), 0);
}

TEST(so_do_asynchronous_pins_and_gathered_transfers)
{
	for (int gathers = 0; gathers <= 1; gathers++) {
		lfb_page page;

		rig_close();
		open_logged(.pages = PAGES, .real_files = !gathers,
			    .pool.storage = gathers ? disk_storage_with_transfer() : NULL);
		leave_a_spare();
		for (uint64_t page_no = 1; page_no < PAGES; page_no += 2)
			tear(rig.fd, page_no);
		rig.file = open_file(DATA_PATH, LFB_READ_ONLY);
		assert_ok(pin_patiently(rig.worker, rig.file, 1, LFB_SHARED, LFB_PIN_ASYNC, &page));
		unpin(&page);
		assert_ok(lfb_prefetch(rig.worker, rig.file, (uint64_t[]){ 2, 3, 5, 7 }, 4));
		for (uint64_t page_no = 0; page_no < PAGES; page_no++)
			assert_int_equal(read_page(page_no), 11);
		assert_ok(lfb_worker_close(rig.worker));
		assert_ok(lfb_worker_open(rig.pool, &rig.worker));
	}
}

TEST(a_page_that_passes_verify_page_is_left_alone)
{
	open_logged(.pages = PAGES, .pool.verify_page = refuse_damage);
	leave_a_spare();
	pagefile_fill(rig.fd, rig.page_size, DATA_FILE_NO, 4);
	tear(rig.fd, 3);
	assert_ok(try_open(DATA_PATH));
	assert_stored(0, 3, 1);
	assert_stored(3, PAGES - 3, 11);
}

TEST(an_empty_file_discards_its_spare)
{
	open_logged(.pages = PAGES);
	leave_a_spare();
	assert_return_code(ftruncate(rig.fd, 0), errno);
	rig.file = open_file(DATA_PATH, 0);
	assert_ok(lfb_file_extend(rig.worker, rig.file, PAGES, NULL));
	stop_short();
	assert_ok(try_open(DATA_PATH));
	assert_stored(0, PAGES, 0);
}

TEST(a_copy_of_both_files_is_repaired_by_any_name)
{
	open_logged(.pages = PAGES, .real_files = true);
	leave_a_spare();
	tear(rig.fd, 3);
	copy_file(DATA_PATH, "copy.db");
	copy_file(SPARE_PATH, SPARE_OF("copy.db"));
	assert_int_equal(version_seen_by_another(NULL, "copy.db", 0, 3), 11);
}

TEST(the_spare_of_another_file_is_ignored_or_if_in_doubt_refused)
{
	char sector[SECTOR_SIZE];

	open_logged(.pages = PAGES, .real_files = true);
	assert_return_code(mkdir("other", 0700), errno);
	copy_file(DATA_PATH, "other/" DATA_PATH);
	copy_file(DATA_PATH, "twin.db");
	leave_a_spare();
	copy_file(SPARE_PATH, "other/" SPARE_PATH);
	assert_int_equal(version_seen_by_another(NULL, "other/" DATA_PATH, 0, 3), 1);

	int twin = open("twin.db", O_RDWR | O_CLOEXEC);

	assert_int_equal(pread(rig.fd, sector, sizeof(sector), 0), sizeof(sector));
	assert_int_equal(pwrite(twin, sector, sizeof(sector), 0), sizeof(sector));
	copy_file(SPARE_PATH, SPARE_OF("twin.db"));
	assert_error(try_open("twin.db"), -EUCLEAN);
	assert_int_equal(pagefile_version(twin, rig.page_size, DATA_FILE_NO, 3), 1);
	close(twin);
}

TEST(another_kind_of_file_is_refused_and_kept)
{
	open_logged(.pages = PAGES, .real_files = true);
	assert_ok(lfb_file_close(rig.worker, rig.file));
	copy_file(DATA_PATH, SPARE_PATH);
	assert_error(try_open(DATA_PATH), -EUCLEAN);
	assert_blames("not a spare");
	assert_ok(stranger_try(DATA_PATH, 0));
	assert_ok(lfb_file_remove(rig.worker, DATA_PATH));
	assert_int_equal(version_seen_by_another(NULL, SPARE_PATH, 0, 3), 1);
}

TEST(so_is_a_later_version_or_another_page_size)
{
	open_logged(.pages = PAGES, .real_files = true, .pool.page_size = 2048);
	leave_a_spare();
	assert_error(stranger_try(DATA_PATH, 0), -EUCLEAN);
	assert_error(stranger_try(DATA_PATH, LFB_READ_ONLY), -EUCLEAN);

	int fd = open(SPARE_PATH, O_RDWR | O_CLOEXEC);

	for (size_t page_no = 0; page_no < SPARE_HEAD_PAGES; page_no++)
		assert_int_equal(
			pwrite(fd, "\2", 1,
			       (off_t)(page_no * 2048 + offsetof(struct lfb_label, version))),
			1);
	close(fd);
	assert_error(try_open(DATA_PATH), -EUCLEAN);
	assert_blames("later release");
}

TEST(no_cut_and_no_damaged_page_of_a_spare_spoils_a_good_page)
{
	enum { USED = SPARE_HEAD_PAGES + 2 * (PAGES + 2) };

	for (uint64_t place = 0; place < 2 * USED + 2; place++)
		for (int cut = 0; cut <= 1; cut++) {
			open_logged(.pages = PAGES);
			leave_a_spare();
			int fd = disk_fd(rig.disk, SPARE_PATH);
			off_t offset = (off_t)(place * SECTOR_SIZE);

			assert_true(cut ? ftruncate(fd, offset) == 0
					: pwrite(fd, "junk", 4, offset + 40) == 4);
			int error = try_open(DATA_PATH);

			assert_error(error, cut && error ? -EUCLEAN : 0);
			assert_stored(0, PAGES, 11);
		}
}

TEST(a_copy_that_a_crash_tore_gives_way_to_the_one_before)
{
	open_logged(.pages = PAGES);
	leave_a_spare();
	tear(disk_fd(rig.disk, SPARE_PATH), SPARE_HEAD_PAGES + PAGES + 2 + 1 + 3);
	tear(rig.fd, 3);
	assert_ok(try_open(DATA_PATH));
	assert_int_equal(stored_version(3), 10);
}

TEST(a_repair_that_fails_anywhere_can_be_made_again)
{
	for (enum disk_op op = 0; op < DISK_REMOVE; op++)
		for (uint64_t nth = 1;; nth++) {
			open_logged(.pages = PAGES);
			leave_a_spare();
			tear(rig.fd, 3);
			disk_fail(rig.disk, op, nth, 1, -ENXIO);
			int error = lfb_file_open(rig.worker, DATA_PATH, 0, &rig.file);

			disk_heal(rig.disk);
			assert_error(error, disk_failures(rig.disk) ? -ENXIO : 0);
			if (!error)
				break;
			assert_ok(try_open(DATA_PATH));
			assert_stored(0, PAGES, 11);
		}
}

TEST(even_a_pool_that_skips_syncs_makes_its_repair_durable)
{
	struct stranger other;

	open_logged(.pages = PAGES, .crashable = true);
	leave_a_spare();
	assert_ok(lfb_pool_open(&(lfb_pool_options){ .size_bytes = 16 * rig.page_size,
						     .page_size = rig.page_size,
						     .skip_sync = true,
						     .storage = &disk_storage,
						     .storage_arg = rig.disk },
				&other.pool));
	assert_ok(lfb_worker_open(other.pool, &other.worker));
	assert_ok(lfb_file_open(other.worker, DATA_PATH, 0, &other.file));
	assert_ok(lfb_pool_close(other.pool));

	struct disk *remains = disk_crash(rig.disk, NULL);
	int spare = disk_fd(remains, SPARE_PATH);

	assert_int_equal(
		pagefile_version(disk_fd(remains, DATA_PATH), rig.page_size, DATA_FILE_NO, 3), 11);
	assert_true(spare < 0 || !pagefile_bytes(spare));
	disk_destroy(remains);
}

TEST(a_file_that_is_renamed_over_an_open_one_does_not_get_its_spare)
{
	open_logged(.pages = PAGES, .real_files = true);
	log_page(2, 10);
	write_back();
	copy_file(DATA_PATH, "rebuilt.db");
	log_page(3, 11);
	write_back();
	assert_return_code(rename("rebuilt.db", DATA_PATH), errno);
	assert_ok(lfb_file_abandon(rig.worker, rig.file));
	assert_int_equal(version_seen_by_another(NULL, DATA_PATH, 0, 3), 1);
}

TEST(no_damaged_label_brings_back_a_truncated_page)
{
	for (uint64_t place = 0; place < SPARE_HEAD_PAGES; place++) {
		open_logged(.pages = PAGES);
		log_page(7, 10);
		write_back();
		assert_ok(lfb_file_truncate(rig.worker, rig.file, 7));
		assert_ok(lfb_file_extend(rig.worker, rig.file, 1, NULL));
		assert_ok(lfb_checkpoint(rig.worker));
		stop_short();
		tear(disk_fd(rig.disk, SPARE_PATH), place);
		assert_ok(try_open(DATA_PATH));
		assert_stored(7, 1, 0);
	}
}

/* The crash tore the write of version 10, and lost that of 11. */
TEST(a_moved_pair_is_known_by_an_older_copy_too)
{
	char sector[SECTOR_SIZE];

	open_logged(.pages = PAGES, .real_files = true);
	assert_return_code(mkdir("moved", 0700), errno);
	copy_file(DATA_PATH, "moved/" DATA_PATH);
	log_page(0, 10);
	write_back();

	int moved = open("moved/" DATA_PATH, O_RDWR | O_CLOEXEC);

	assert_int_equal(pread(rig.fd, sector, sizeof(sector), 0), sizeof(sector));
	assert_int_equal(pwrite(moved, sector, sizeof(sector), 0), sizeof(sector));
	close(moved);
	log_page(0, 11);
	stop_short();
	copy_file(SPARE_PATH, "moved/" SPARE_PATH);
	assert_int_equal(version_seen_by_another(NULL, "moved/" DATA_PATH, 0, 0), 11);
}
