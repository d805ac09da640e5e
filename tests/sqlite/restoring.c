/* restoring.c - A backup is put in the database's place, behind the pool's back. */
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "unit.h"

#define BACKUP "backup.db"

/* The two files have the same size and header, and differ only in their rows. */
enum { ROWS = 1000, LIVE_N = 2, BACKUP_N = 3 };
enum { RECOVER_SLOT = 2, FIRST_READER_SLOT = 3, REGION_BYTES = 32768, INDEX_HEADER_BYTES = 48 };

static atomic_bool clock_is_stopped;
static atomic_int failing_stats;

/* Stands in for a file system whose times are too coarse to tell, or which fails. */
__attribute__((visibility("default"))) int fstat(int fd, struct stat *buf)
{
	if (failing_stats && (fcntl(fd, F_GETFL) & O_PATH)) {
		failing_stats--;
		errno = EIO;
		return -1;
	}
	int result = fstatat(fd, "", buf, AT_EMPTY_PATH);

	if (clock_is_stopped)
		buf->st_mtim = buf->st_ctim = (struct timespec){ 0 };
	return result;
}

static void make_database(const char *path, const char *journal_mode, int n)
{
	sqlite3 *db = open_stock(path);

	make_table(db, ROWS);
	run(db, "UPDATE t SET n = %d; PRAGMA journal_mode=%s", n, journal_mode);
	close_db(db);
	assert_int_equal(utimensat(AT_FDCWD, path, (struct timespec[2]){ 0 }, 0), 0);
}

static sqlite3 *warm_database(const char *journal_mode)
{
	make_database(DB, journal_mode, LIVE_N);
	make_database(BACKUP, journal_mode, BACKUP_N);
	sqlite3 *db = open_pooled(DB);

	assert_int_equal(ask(db, TOTAL), LIVE_N * ROWS);
	return db;
}

/* Takes no lock. It borrows SQLite's descriptor, since closing another would drop locks. */
static void copy_backup(void)
{
	sqlite3 *db;
	FILE *backup = fopen(BACKUP, "r");
	char bytes[4096];

	assert_non_null(backup);
	assert_int_equal(sqlite3_open_v2(DB, &db, SQLITE_OPEN_READWRITE, "unix"), SQLITE_OK);
	sqlite3_file *file = file_of(db);

	for (int64_t at = 0; fread(bytes, sizeof(bytes), 1, backup); at += (int64_t)sizeof(bytes))
		assert_int_equal(file->pMethods->xWrite(file, bytes, sizeof(bytes), at), SQLITE_OK);
	fclose(backup);
	close_db(db);
}

static void set_slots(sqlite3_file *file, int how)
{
	int flags = how | SQLITE_SHM_EXCLUSIVE, readers = SQLITE_SHM_NLOCK - FIRST_READER_SLOT;

	assert_int_equal(file->pMethods->xShmLock(file, RECOVER_SLOT, 1, flags), SQLITE_OK);
	assert_int_equal(file->pMethods->xShmLock(file, FIRST_READER_SLOT, readers, flags), 0);
}

/* Shuts everyone out, and spoils the wal-index so that the next to come rebuilds it. */
static void restore_under_superlock(sqlite3 *locker)
{
	sqlite3_file *file = file_of(locker);
	volatile void *index;

	run(locker, "PRAGMA user_version");
	set_slots(file, SQLITE_SHM_LOCK);
	assert_int_equal(file->pMethods->xShmMap(file, 0, REGION_BYTES, 0, &index), SQLITE_OK);
	for (int i = 0; i < INDEX_HEADER_BYTES; i++)
		((volatile char *)index)[i] = 0;
	copy_backup();
	set_slots(file, SQLITE_SHM_UNLOCK);
	close_db(locker);
}

/* A write on top of stale pages would undo the restore. */
static void require_restored(sqlite3 *db)
{
	assert_int_equal(ask(db, TOTAL), BACKUP_N * ROWS);
	run(db, "UPDATE t SET n = n + 1; PRAGMA wal_checkpoint");
	assert_int_equal(outsider("SELECT expect((" TOTAL ") = %d)", (BACKUP_N + 1) * ROWS), 0);
	close_db(db);
}

static void restore_that_we_recover_from(void **state)
{
	clock_is_stopped = true;
	sqlite3 *db = warm_database("WAL");

	restore_under_superlock(open_stock(DB));
	require_restored(db);
}

static void restore_that_another_process_recovers_from(void **state)
{
	sqlite3 *db = warm_database("WAL");

	restore_under_superlock(open_stock(DB));
	assert_int_equal(outsider(TOTAL), SQLITE_OK);
	run(db, "PRAGMA shrink_memory");
	require_restored(db);
}

static void restore_under_our_own_superlock(void **state)
{
	sqlite3 *db = warm_database("WAL");

	restore_under_superlock(open_pooled(DB));
	assert_int_equal(outsider(TOTAL), SQLITE_OK);
	run(db, "PRAGMA shrink_memory");
	require_restored(db);
}

/* The rebuilt index has the old salt and frames. Only its count of commits starts again. */
static void restore_that_keeps_the_log(void **state)
{
	clock_is_stopped = true;
	sqlite3 *db = warm_database("WAL");

	run(db, "PRAGMA user_version=1");
	restore_under_superlock(open_stock(DB));
	assert_int_equal(outsider(TOTAL), SQLITE_OK);
	require_restored(db);
}

static void copy_over_an_idle_wal_database(void **state)
{
	sqlite3 *idle = warm_database("WAL");

	copy_backup();
	require_restored(open_pooled(DB));
	close_db(idle);
}

static void copy_before_our_own_checkpoint(void **state)
{
	sqlite3 *db = warm_database("WAL");

	run(db, "PRAGMA user_version=1");
	copy_backup();
	run(db, "PRAGMA wal_checkpoint; PRAGMA shrink_memory");
	require_restored(db);
}

/* As cp -p does. */
static void copy_that_keeps_the_modification_time(void **state)
{
	sqlite3 *idle = warm_database("DELETE");
	struct stat before, after;

	assert_int_equal(stat(DB, &before), 0);
	copy_backup();
	do { /* A coarse clock must tick first. */
		assert_int_equal(utimensat(AT_FDCWD, DB, (struct timespec[2]){ 0 }, 0), 0);
		assert_int_equal(stat(DB, &after), 0);
	} while (memcmp(&before.st_ctim, &after.st_ctim, sizeof(after.st_ctim)) == 0);
	require_restored(open_pooled(DB));
	close_db(idle);
}

static void copy_while_an_idle_connection_keeps_a_shared_lock(void **state)
{
	sqlite3 *idle = warm_database("DELETE");

	run(idle, "PRAGMA locking_mode=EXCLUSIVE;" TOTAL);
	copy_backup();
	sqlite3 *fresh = open_pooled(DB);

	assert_int_equal(ask(fresh, TOTAL), BACKUP_N * ROWS);
	close_db(idle);
	require_restored(fresh);
}

static void copy_while_an_idle_connection_keeps_an_exclusive_lock(void **state)
{
	sqlite3 *db = warm_database("DELETE"), *idle = open_pooled(DB);

	run(idle, "PRAGMA locking_mode=EXCLUSIVE; PRAGMA user_version=1");
	copy_backup();
	close_db(idle);
	run(db, "PRAGMA shrink_memory");
	require_restored(db);
}

static void check_failed_stat(const char *journal_mode)
{
	sqlite3 *db = warm_database(journal_mode);

	failing_stats = 1;
	assert_int_equal(attempt(db, TOTAL), SQLITE_IOERR);
	assert_int_equal(sqlite3_extended_errcode(db), SQLITE_IOERR_FSTAT);
	assert_int_equal(outsider("UPDATE t SET n = %d", BACKUP_N), SQLITE_OK); /* No lock stays. */
	require_restored(db);
}

static void failed_stat_is_reported_with_a_journal(void **state)
{
	check_failed_stat("DELETE");
}

static void failed_stat_is_reported_with_a_log(void **state)
{
	check_failed_stat("WAL");
}

static int enter(void **state)
{
	clock_is_stopped = false;
	failing_stats = 0;
	return enter_scratch(state);
}

#define TEST(test) cmocka_unit_test_setup_teardown(test, enter, leave_scratch)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(restore_that_we_recover_from),
		TEST(restore_that_another_process_recovers_from),
		TEST(restore_under_our_own_superlock),
		TEST(restore_that_keeps_the_log),
		TEST(copy_over_an_idle_wal_database),
		TEST(copy_before_our_own_checkpoint),
		TEST(copy_that_keeps_the_modification_time),
		TEST(copy_while_an_idle_connection_keeps_a_shared_lock),
		TEST(copy_while_an_idle_connection_keeps_an_exclusive_lock),
		TEST(failed_stat_is_reported_with_a_journal),
		TEST(failed_stat_is_reported_with_a_log),
	};

	load_extension("8MB");
	return cmocka_run_group_tests(tests, NULL, NULL);
}
