/*
 * faults.c - The disk fails from the Nth call on, for every N.
 *
 * Whatever reported success must then be in the file, whatever did not must not
 * be, and the pool must agree with the file. Nothing syncs, so no xSync helps.
 */
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/gate.h"
#include "unit.h"

enum { ROWS = 400, NEVER = INT_MAX }; /* More pages than the pool has frames. */

#define BUMP "UPDATE t SET n = n + 1"

static atomic_int writes_left = NEVER, reads_left = NEVER, failure = EIO;
static atomic_bool has_failed;
static void (*_Atomic after_next_read)(void), (*_Atomic before_next_write)(void);

static bool fails(atomic_int *calls_left, int descriptor)
{
	struct stat file, database;

	if (*calls_left == NEVER || fstat(descriptor, &file) || stat(DB, &database) ||
	    file.st_ino != database.st_ino || (*calls_left)-- > 0)
		return false;
	has_failed = true;
	errno = failure;
	return true;
}

static ssize_t failing_write(int descriptor, const void *from, size_t size, off_t offset)
{
	void (*interlude)(void) = atomic_exchange(&before_next_write, NULL);

	if (interlude)
		interlude();
	return fails(&writes_left, descriptor) ? -1 : pwrite(descriptor, from, size, offset);
}

static ssize_t failing_read(int descriptor, void *to, size_t size, off_t offset)
{
	ssize_t result = fails(&reads_left, descriptor) ? -1 : pread(descriptor, to, size, offset);
	void (*interlude)(void) = atomic_exchange(&after_next_read, NULL);

	if (interlude)
		interlude();
	return result;
}

static void replace_system_call(const char *name, const char *name64, sqlite3_syscall_ptr call)
{
	sqlite3_vfs *vfs = sqlite3_vfs_find("unix");

	REQUIRE(vfs->xGetSystemCall(vfs, name) || vfs->xGetSystemCall(vfs, name64));
	vfs->xSetSystemCall(vfs, name, call);
	vfs->xSetSystemCall(vfs, name64, call);
}

static int attempt_failing(sqlite3 *db, const char *sql, atomic_int *calls_left, int calls)
{
	has_failed = false;
	*calls_left = calls;
	int rc = attempt(db, sql);

	*calls_left = NEVER;
	return rc;
}

/* The stock connection goes first, so that it is the one to meet a hot journal. */
static void require_total(sqlite3 *db, int64_t total)
{
	sqlite3 *stock = open_stock(DB);

	assert_int_equal(ask(stock, TOTAL), total);
	require_intact(stock);
	close_db(stock);
	assert_int_equal(ask(db, TOTAL), total);
}

static void check_commits(atomic_int *calls_left, int error, int expected)
{
	sqlite3 *db = open_pooled(DB);
	int64_t total = ROWS;
	int calls = 0, refused = 0;

	failure = error;
	make_table(db, ROWS);
	do {
		int rc = attempt_failing(db, BUMP, calls_left, calls++);

		if (rc == SQLITE_OK)
			total += ROWS;
		else
			assert_int_equal(rc, expected);
		refused += rc != SQLITE_OK;
		if (calls % 2) /* Sometimes we meet the hot journal ourselves. */
			assert_int_equal(ask(db, TOTAL), total);
		require_total(db, total);
	} while (has_failed);
	assert_true(refused > 10 && total > ROWS);
	close_db(db);
}

static void commit_on_a_full_disk(void **state)
{
	check_commits(&writes_left, ENOSPC, SQLITE_FULL);
	assert_true(counter("write_errors") > 0);
}

static void commit_with_failing_writes(void **state)
{
	check_commits(&writes_left, EIO, SQLITE_IOERR);
}

static void commit_with_failing_reads(void **state)
{
	check_commits(&reads_left, EBADF, SQLITE_IOERR);
}

static void mend_reads(void)
{
	reads_left = NEVER;
}

/* The pool has every page that the query needs, so the only read is that of the version. */
static void failed_read_of_the_version_is_reported(void **state)
{
	sqlite3 *db = open_pooled(DB);

	make_table(db, 1);
	assert_int_equal(ask(db, TOTAL), 1);
	failure = EBADF;
	reads_left = 0;
	after_next_read = mend_reads;
	assert_int_equal(attempt(db, TOTAL), SQLITE_IOERR);
	assert_int_equal(outsider(BUMP), SQLITE_OK); /* No lock stays. */
	require_total(db, 2);
	close_db(db);
}

/* With a reader in the way the checkpoint is partial, and only xWrite can report a failure. */
static void check_checkpoints(bool partial)
{
	sqlite3 *db = open_pooled(DB), *reader = open_pooled(DB);
	int64_t total = ROWS;
	int calls = 0;

	run(db, "PRAGMA journal_mode=WAL");
	make_table(db, ROWS);
	do {
		run(db, "PRAGMA wal_checkpoint(TRUNCATE);" BUMP);
		if (partial)
			run(reader, "BEGIN;" TOTAL);
		run(db, BUMP " WHERE id = 1");
		total += ROWS + 1;
		int rc = attempt_failing(db, "PRAGMA wal_checkpoint", &writes_left, calls++);

		assert_int_equal(rc != SQLITE_OK, has_failed);
		require_total(db, total);
		if (partial)
			run(reader, "COMMIT");
	} while (has_failed);
	assert_true(calls > 10);
	close_db(reader);
	close_db(db);
}

static void full_checkpoint_fails(void **state)
{
	check_checkpoints(false);
}

static void partial_checkpoint_fails(void **state)
{
	check_checkpoints(true);
}

/* The last connection checkpoints under an exclusive lock, then deletes the log if it may. */
static void checkpoint_on_close_fails(void **state)
{
	sqlite3 *db = open_pooled(DB);
	int calls = 0;

	run(db, "PRAGMA journal_mode=WAL");
	make_table(db, ROWS);
	do {
		run(db, BUMP);
		has_failed = false;
		writes_left = calls++;
		close_db(db);
		writes_left = NEVER;
		db = open_pooled(DB);
		require_total(db, (calls + 1) * ROWS);
	} while (has_failed);
	assert_true(calls > 10);
	close_db(db);
}

/* Other processes will see the file without it, so we must too. */
static void write_that_fails_at_unlock_is_forgotten(void **state)
{
	sqlite3 *db = open_pooled(DB);
	sqlite3_file *file = file_of(db);
	const sqlite3_io_methods *io = file->pMethods;
	char byte;

	make_table(db, ROWS);
	assert_int_equal(io->xLock(file, SQLITE_LOCK_SHARED), SQLITE_OK);
	assert_int_equal(io->xLock(file, SQLITE_LOCK_EXCLUSIVE), SQLITE_OK);
	writes_left = 0;
	assert_int_equal(io->xWrite(file, "!", 1, 4096), SQLITE_OK);
	assert_int_not_equal(io->xUnlock(file, SQLITE_LOCK_SHARED), SQLITE_OK);
	writes_left = NEVER;
	assert_int_equal(io->xRead(file, &byte, 1, 4096), SQLITE_OK);
	assert_int_not_equal(byte, '!');
	assert_int_equal(io->xUnlock(file, SQLITE_LOCK_NONE), SQLITE_OK);
	run(db, BUMP);
	require_total(db, 2 * ROWS);
	close_db(db);
}

static struct {
	sqlite3_file *file;
	pthread_t thread;
	atomic_bool done;
} backfill;

enum { BACKFILLED_BYTE = 5000 };

static void *write_through(void *arg)
{
	REQUIRE(backfill.file->pMethods->xWrite(backfill.file, "!", 1, BACKFILLED_BYTE) == 0);
	backfill.done = true;
	return NULL;
}

static void overtake_the_read(void)
{
	int64_t waits = counter("io_waits");

	REQUIRE(pthread_create(&backfill.thread, NULL, write_through, NULL) == 0);
	while (!backfill.done && counter("io_waits") == waits)
		sched_yield();
}

/* With small pages, a reader may be loading the frame that a checkpoint is changing. */
static void slow_miss_does_not_hide_a_write(void **state)
{
	sqlite3 *db = open_stock(DB);
	char byte;

	make_table(db, ROWS);
	close_db(db);
	sqlite3 *reader = open_pooled(DB), *writer = open_pooled(DB);
	sqlite3_file *file = file_of(reader);

	backfill.file = file_of(writer);
	assert_int_equal(file->pMethods->xLock(file, SQLITE_LOCK_SHARED), SQLITE_OK);
	assert_int_equal(file->pMethods->xLock(backfill.file, SQLITE_LOCK_SHARED), SQLITE_OK);
	after_next_read = overtake_the_read;
	assert_int_equal(file->pMethods->xRead(file, &byte, 1, BACKFILLED_BYTE + 1024), SQLITE_OK);
	assert_int_equal(pthread_join(backfill.thread, NULL), 0);
	assert_int_equal(file->pMethods->xRead(file, &byte, 1, BACKFILLED_BYTE), SQLITE_OK);
	assert_int_equal(byte, '!');
	close_db(reader);
	close_db(writer);
}

static struct {
	sqlite3 *db;
	pthread_t thread;
	atomic_int thread_id;
	atomic_bool done;
} scan;

static void *fill_the_pool(void *arg)
{
	scan.thread_id = gettid();
	for (int pass = 0; pass < 4; pass++)
		ask(scan.db, TOTAL);
	scan.done = true;
	return NULL;
}

static void evict_meanwhile(void)
{
	REQUIRE(pthread_create(&scan.thread, NULL, fill_the_pool, NULL) == 0);
	AWAIT(scan.done || thread_is_asleep(scan.thread_id));
}

/* SQLite grows a file by reading its length, and then writing a zero in each block past that. */
static void size_hint_spares_a_page_that_is_written_back_meanwhile(void **state)
{
	sqlite3 *db = open_pooled(DB);
	sqlite3_file *file = file_of(db);
	const sqlite3_io_methods *io = file->pMethods;
	int chunk = 65536;
	sqlite3_int64 size = chunk;
	char written[4096], found[4096];

	make_table(db, 1);
	scan.db = open_pooled("other.db");
	make_table(scan.db, 10 * ROWS);
	memset(written, '!', sizeof(written));
	assert_int_equal(io->xLock(file, SQLITE_LOCK_SHARED), SQLITE_OK);
	assert_int_equal(io->xLock(file, SQLITE_LOCK_EXCLUSIVE), SQLITE_OK);
	assert_int_equal(io->xFileControl(file, SQLITE_FCNTL_CHUNK_SIZE, &chunk), SQLITE_OK);
	assert_int_equal(io->xWrite(file, written, sizeof(written), chunk / 2), SQLITE_OK);
	before_next_write = evict_meanwhile;
	assert_int_equal(io->xFileControl(file, SQLITE_FCNTL_SIZE_HINT, &size), SQLITE_OK);
	if (atomic_exchange(&before_next_write, NULL))
		fill_the_pool(NULL); /* This SQLite has posix_fallocate(). */
	else
		assert_int_equal(pthread_join(scan.thread, NULL), 0);
	assert_int_equal(io->xRead(file, found, sizeof(found), chunk / 2), SQLITE_OK);
	assert_memory_equal(found, written, sizeof(found));
	close_db(scan.db);
	close_db(db);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(commit_on_a_full_disk),
		SCRATCH_TEST(commit_with_failing_writes),
		SCRATCH_TEST(commit_with_failing_reads),
		SCRATCH_TEST(failed_read_of_the_version_is_reported),
		SCRATCH_TEST(full_checkpoint_fails),
		SCRATCH_TEST(partial_checkpoint_fails),
		SCRATCH_TEST(checkpoint_on_close_fails),
		SCRATCH_TEST(write_that_fails_at_unlock_is_forgotten),
		SCRATCH_TEST(slow_miss_does_not_hide_a_write),
		SCRATCH_TEST(size_hint_spares_a_page_that_is_written_back_meanwhile),
	};

	replace_system_call("pwrite", "pwrite64", (sqlite3_syscall_ptr)failing_write);
	replace_system_call("pread", "pread64", (sqlite3_syscall_ptr)failing_read);
	load_extension("64kB");
	return cmocka_run_group_tests(tests, NULL, NULL);
}
