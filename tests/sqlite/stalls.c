/*
 * stalls.c - A system call on one database does not return, and the others carry on.
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/gate.h"
#include "unit.h"

#define STUCK_DB "stuck.db"

/* The pool has 64 frames, and a page about 18 rows. */
#define POOL_SIZE "256kB"
enum { HALF_THE_POOL = 550, ROWS = 2500 };

enum call { NO_CALL, READ, WRITE, SYNC, TRUNCATE };

/* ---- Holding system calls ---- */

static struct {
	pthread_mutex_t lock;
	pthread_cond_t ended;
	_Atomic enum call call;
	bool for_good; /* Every such call is held, and not only the first. */
	ino_t inode;
	atomic_bool caught;
} stall = { .lock = PTHREAD_MUTEX_INITIALIZER, .ended = PTHREAD_COND_INITIALIZER };

static void pass(enum call call, int descriptor)
{
	struct stat file;

	if (stall.call != call || fstat(descriptor, &file))
		return;
	pthread_mutex_lock(&stall.lock);
	if (file.st_ino == stall.inode && (!atomic_exchange(&stall.caught, true) || stall.for_good))
		while (stall.call == call)
			pthread_cond_wait(&stall.ended, &stall.lock);
	pthread_mutex_unlock(&stall.lock);
}

static void set_stall(enum call call, bool for_good)
{
	struct stat file;

	REQUIRE(stat(STUCK_DB, &file) == 0);
	pthread_mutex_lock(&stall.lock);
	stall.inode = file.st_ino;
	stall.for_good = for_good;
	stall.caught = false;
	stall.call = call;
	pthread_cond_broadcast(&stall.ended);
	pthread_mutex_unlock(&stall.lock);
}

static ssize_t stalling_read(int descriptor, void *to, size_t size, off_t offset)
{
	pass(READ, descriptor);
	return pread(descriptor, to, size, offset);
}

static ssize_t stalling_write(int descriptor, const void *from, size_t size, off_t offset)
{
	pass(WRITE, descriptor);
	return pwrite(descriptor, from, size, offset);
}

static int stalling_truncate(int descriptor, off_t size)
{
	pass(TRUNCATE, descriptor);
	return ftruncate(descriptor, size);
}

/* SQLite has no way to replace its syncs, so these stand in for the C library's. */
int stalling_fsync(int descriptor) __asm__("fsync");
int stalling_fdatasync(int descriptor) __asm__("fdatasync");

int stalling_fsync(int descriptor)
{
	pass(SYNC, descriptor);
	return 0;
}

int stalling_fdatasync(int descriptor)
{
	return stalling_fsync(descriptor);
}

static void replace_system_calls(void)
{
	sqlite3_vfs *vfs = sqlite3_vfs_find("unix");

	vfs->xSetSystemCall(vfs, "pread", (sqlite3_syscall_ptr)stalling_read);
	vfs->xSetSystemCall(vfs, "pread64", (sqlite3_syscall_ptr)stalling_read);
	vfs->xSetSystemCall(vfs, "pwrite", (sqlite3_syscall_ptr)stalling_write);
	vfs->xSetSystemCall(vfs, "pwrite64", (sqlite3_syscall_ptr)stalling_write);
	vfs->xSetSystemCall(vfs, "ftruncate", (sqlite3_syscall_ptr)stalling_truncate);
}

/* ---- The two threads ---- */

static _Atomic(const char *) awaited; /* NULL once the bystander has finished. */

static void *scan_and_commit(void *db)
{
	run(db, TOTAL "; COMMIT; PRAGMA wal_checkpoint");
	return NULL;
}

static void *commit_at_once(void *db)
{
	run(db, "COMMIT; PRAGMA wal_checkpoint");
	return NULL;
}

static void *stand_by(void *db)
{
	run(db, "UPDATE t SET n = n + 1 WHERE id = 1; PRAGMA wal_checkpoint");
	awaited = "the end of a query";
	REQUIRE(ask(db, TOTAL) == ROWS + 1);
	awaited = "the end of a large commit";
	run(db, "UPDATE t SET n = n + 1; PRAGMA wal_checkpoint");
	awaited = "the end of an open";
	sqlite3 *fresh = open_pooled("fresh.db");

	make_table(fresh, 100);
	awaited = "the end of a close";
	close_db(fresh);
	close_db(db);
	awaited = "the end of a second open";
	db = open_pooled(DB);
	REQUIRE(ask(db, TOTAL) == 2 * ROWS + 1);
	close_db(db);
	awaited = "the end of lfbuf_stats()";
	counter("misses");
	awaited = NULL;
	return NULL;
}

static void require_service(sqlite3 *db)
{
	pthread_t thread;
	long since = 0;

	awaited = "the end of a small commit";
	REQUIRE(pthread_create(&thread, NULL, stand_by, db) == 0);
	for (const char *wish; (wish = awaited);)
		await_more(&since, __FILE__, __LINE__, wish);
	REQUIRE(pthread_join(thread, NULL) == 0);
}

/* ---- The tests ---- */

static sqlite3 *make_database(const char *path, const char *journal_mode)
{
	sqlite3 *db = open_pooled(path);

	run(db, "PRAGMA auto_vacuum=FULL; PRAGMA journal_mode=%s", journal_mode);
	make_table(db, ROWS);
	close_db(db); /* Which leaves the pool empty. */
	db = open_pooled(path);
	run(db, "PRAGMA synchronous=FULL");
	return db;
}

static void require_total(const char *path, int64_t total)
{
	sqlite3 *stock = open_stock(path);

	assert_int_equal(ask(stock, TOTAL), total);
	require_intact(stock);
	close_db(stock);
}

static void check_stall(enum call call, const char *journal_mode, int changed_rows)
{
	sqlite3 *stuck = make_database(STUCK_DB, journal_mode);
	sqlite3 *other = make_database(DB, journal_mode);
	int deleted_rows = call == TRUNCATE ? 100 : 0;
	pthread_t thread;

	run(stuck, "BEGIN; DELETE FROM t WHERE id > %d; UPDATE t SET n = n + 1 WHERE id <= %d",
	    ROWS - deleted_rows, changed_rows);
	/* If all of the pool is dirty, some of its writes must succeed to free a frame. */
	set_stall(call, changed_rows <= HALF_THE_POOL);
	REQUIRE(pthread_create(&thread, NULL, call == READ ? scan_and_commit : commit_at_once,
			       stuck) == 0);
	AWAIT(stall.caught);
	require_service(other);
	set_stall(NO_CALL, false);
	REQUIRE(pthread_join(thread, NULL) == 0);

	assert_int_equal(ask(stuck, TOTAL), ROWS - deleted_rows + changed_rows);
	close_db(stuck);
	require_total(STUCK_DB, ROWS - deleted_rows + changed_rows);
	require_total(DB, 2 * ROWS + 1);
}

static void others_do_not_wait_for_reads(void **state)
{
	check_stall(READ, "delete", HALF_THE_POOL);
}

static void others_do_not_wait_for_writes(void **state)
{
	check_stall(WRITE, "delete", HALF_THE_POOL);
}

static void others_do_not_wait_for_one_write_of_a_database_that_fills_the_pool(void **state)
{
	check_stall(WRITE, "delete", ROWS);
}

static void others_do_not_wait_for_a_sync(void **state)
{
	check_stall(SYNC, "delete", HALF_THE_POOL);
}

static void others_do_not_wait_for_a_truncate(void **state)
{
	check_stall(TRUNCATE, "delete", HALF_THE_POOL);
}

static void others_do_not_wait_for_reads_in_wal_mode(void **state)
{
	check_stall(READ, "wal", HALF_THE_POOL);
}

static void others_do_not_wait_for_writes_in_wal_mode(void **state)
{
	check_stall(WRITE, "wal", HALF_THE_POOL);
}

static void others_do_not_wait_for_a_sync_in_wal_mode(void **state)
{
	check_stall(SYNC, "wal", HALF_THE_POOL);
}

static void others_do_not_wait_for_a_truncate_in_wal_mode(void **state)
{
	check_stall(TRUNCATE, "wal", HALF_THE_POOL);
}

/* An argument is a pattern for the names of the tests to run. */
int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(others_do_not_wait_for_reads),
		SCRATCH_TEST(others_do_not_wait_for_writes),
		SCRATCH_TEST(others_do_not_wait_for_one_write_of_a_database_that_fills_the_pool),
		SCRATCH_TEST(others_do_not_wait_for_a_sync),
		SCRATCH_TEST(others_do_not_wait_for_a_truncate),
		SCRATCH_TEST(others_do_not_wait_for_reads_in_wal_mode),
		SCRATCH_TEST(others_do_not_wait_for_writes_in_wal_mode),
		SCRATCH_TEST(others_do_not_wait_for_a_sync_in_wal_mode),
		SCRATCH_TEST(others_do_not_wait_for_a_truncate_in_wal_mode),
	};

	if (argc > 1)
		cmocka_set_test_filter(argv[1]);
	replace_system_calls();
	load_extension(POOL_SIZE);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
