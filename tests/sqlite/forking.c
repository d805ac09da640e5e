/* forking.c - A child of fork() has its parent's connections, but not their locks or pages. */
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "unit.h"

/* SQLite spills a change of every row, and the pool has room to keep it from the file. */
enum { ROWS = 5000 };

#define BUMP "UPDATE t SET n = n + 1"

static void require_success(pid_t child)
{
	int status;

	REQUIRE(waitpid(child, &status, 0) > 0);
	assert_int_equal(status, 0);
}

static void make_database(const char *journal_mode)
{
	sqlite3 *db = open_stock(DB);

	make_table(db, ROWS);
	run(db, "PRAGMA journal_mode=%s", journal_mode);
	close_db(db);
}

static void require_total(int total)
{
	sqlite3 *db = open_stock(DB);

	assert_int_equal(ask(db, TOTAL), total);
	require_intact(db);
	close_db(db);
}

/* Returns in the child, once the parent and its locks are gone. */
static void daemonize(void)
{
	int gone[2];
	char byte;

	REQUIRE(pipe(gone) == 0);
	if (fork())
		_exit(0);
	close(gone[1]);
	REQUIRE(read(gone[0], &byte, 1) == 0);
}

static void check_daemon(const char *journal_mode, const char *before, const char *after)
{
	make_database(journal_mode);
	pid_t host = fork();

	if (host == 0) {
		sqlite3 *db = open_pooled(DB);

		run(db, "PRAGMA journal_mode=%s; %s", journal_mode, before);
		daemonize();
		int rc = attempt(db, after);

		close_db(db);
		_exit(rc);
	}
	int status;

	require_success(host);
	assert_true(wait(&status) > 0); /* The daemon, which we have adopted. */
	assert_true(WIFEXITED(status));
	require_total(WEXITSTATUS(status) == SQLITE_OK ? 2 * ROWS : ROWS);
	assert_int_equal(WEXITSTATUS(status), SQLITE_IOERR);
}

static void daemon_cannot_commit_part_of_a_transaction(void **state)
{
	check_daemon("DELETE", "BEGIN;" BUMP, "COMMIT");
}

static void daemon_cannot_commit_to_a_kept_journal(void **state)
{
	check_daemon("PERSIST", "PRAGMA locking_mode=EXCLUSIVE; BEGIN;" BUMP, "COMMIT");
}

static void daemon_cannot_commit_to_a_log_that_it_has_not_locked(void **state)
{
	check_daemon("WAL", "BEGIN;" BUMP, "COMMIT");
}

/* Even when idle, it relies on a lock to keep others from deleting the log. */
static void daemon_cannot_use_an_idle_wal_connection(void **state)
{
	check_daemon("WAL", TOTAL, BUMP);
}

/* As an exit handler would. */
static void close_in_child(sqlite3 *db)
{
	pid_t child = fork();

	if (child == 0)
		_exit(sqlite3_close(db));
	require_success(child);
}

static void closing_in_a_child_leaves_the_parents_transaction(void **state)
{
	make_database("DELETE");
	sqlite3 *db = open_pooled(DB);

	run(db, "BEGIN;" BUMP " WHERE id = 1");
	close_in_child(db);
	assert_int_equal(access(DB "-journal", F_OK), 0);
	run(db, BUMP);
	close_in_child(db);
	run(db, "COMMIT");
	close_db(db);
	require_total(2 * ROWS + 1);
}

/* A rollback strikes the frames that were spilled from the wal-index, which is shared memory. */
static void closing_in_a_child_leaves_the_parents_wal_index(void **state)
{
	make_database("WAL");
	sqlite3 *db = open_pooled(DB);

	run(db, BUMP " WHERE id = 1; BEGIN;" BUMP); /* An empty log is spared. */
	close_in_child(db);
	run(db, "COMMIT");
	close_db(db);
	require_total(2 * ROWS + 1);
}

/* With the file to itself, a connection that closes would checkpoint and delete the log. */
static void closing_in_a_child_leaves_the_parents_log(void **state)
{
	make_database("WAL");
	sqlite3 *db = open_pooled(DB);

	run(db, "PRAGMA locking_mode=EXCLUSIVE;" BUMP);
	close_in_child(db);
	assert_int_equal(access(DB "-wal", F_OK), 0);
	run(db, BUMP);
	close_db(db);
	require_total(3 * ROWS);
}

static void read_on_in_child(sqlite3 *db, sqlite3_stmt *cursor)
{
	int id = 1, rc;

	while ((rc = sqlite3_step(cursor)) == SQLITE_ROW) {
		REQUIRE(sqlite3_column_int(cursor, 0) == ++id);
		REQUIRE(sqlite3_column_int(cursor, 1) == 1);
	}
	REQUIRE(id > 1 && rc == SQLITE_IOERR);
	sqlite3_finalize(cursor);
	REQUIRE(ask(db, TOTAL) == ROWS); /* Under a lock of its own. */
	close_db(db);
}

static void cursor_on_fetched_pages_gives_true_rows_or_fails(void **state)
{
	make_database("DELETE");
	sqlite3 *db = open_pooled(DB);
	sqlite3_stmt *cursor;
	int64_t fetches = counter("fetches");

	run(db, "PRAGMA mmap_size=1000000000");
	sqlite3_prepare_v2(db, "SELECT id, n FROM t", -1, &cursor, NULL);
	assert_int_equal(sqlite3_step(cursor), SQLITE_ROW);
	for (int twice = 0; twice < 2; twice++) {
		pid_t child = fork();

		if (child == 0) {
			if (twice)
				daemonize();
			read_on_in_child(db, cursor);
			_exit(0);
		}
		require_success(child);
	}
	require_success(-1);
	assert_int_equal(sqlite3_step(cursor), SQLITE_ROW);
	assert_int_equal(sqlite3_column_int(cursor, 0), 2);
	sqlite3_finalize(cursor);
	assert_true(counter("fetches") > fetches);
	close_db(db);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(daemon_cannot_commit_part_of_a_transaction),
		SCRATCH_TEST(daemon_cannot_commit_to_a_kept_journal),
		SCRATCH_TEST(daemon_cannot_commit_to_a_log_that_it_has_not_locked),
		SCRATCH_TEST(daemon_cannot_use_an_idle_wal_connection),
		SCRATCH_TEST(closing_in_a_child_leaves_the_parents_transaction),
		SCRATCH_TEST(closing_in_a_child_leaves_the_parents_wal_index),
		SCRATCH_TEST(closing_in_a_child_leaves_the_parents_log),
		SCRATCH_TEST(cursor_on_fetched_pages_gives_true_rows_or_fails),
	};

	/* ThreadSanitizer cannot follow threads that start after a fork() among threads. */
	if (getenv("LFB_TEST_UNDER_TSAN"))
		cmocka_set_skip_filter("daemon_*");
	REQUIRE(prctl(PR_SET_CHILD_SUBREAPER, 1) == 0);
	load_extension("8MB");
	return cmocka_run_group_tests(tests, NULL, NULL);
}
