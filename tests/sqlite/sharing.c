/* sharing.c - One file, many users: the pool is shared, and never stale. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "unit.h"

/* The table fits in the pool, so a stale page would be served and not read again. */
enum { ROWS = 1000 };

#define BUMP "UPDATE t SET n = n + 1"

static sqlite3 *warm_database(const char *journal_mode)
{
	sqlite3 *db = open_pooled(DB);

	run(db, "PRAGMA journal_mode=%s", journal_mode);
	make_table(db, ROWS);
	run(db, "PRAGMA wal_checkpoint(TRUNCATE)");
	assert_int_equal(ask(db, TOTAL), ROWS);
	return db;
}

static void require_outsider_total(int total)
{
	assert_int_equal(outsider("SELECT expect((" TOTAL ") = %d)", total), SQLITE_OK);
}

static void check_own_work_keeps_pages(const char *journal_mode)
{
	sqlite3 *writer = warm_database(journal_mode), *reader = open_pooled(DB);
	int64_t misses = counter("misses"), hits = counter("hits");

	for (int round = 2; round < 8; round++) {
		run(writer, BUMP "; PRAGMA wal_checkpoint(%s)", round % 3 ? "PASSIVE" : "TRUNCATE");
		assert_int_equal(ask(reader, TOTAL), round * ROWS);
	}
	assert_in_range(counter("misses") - misses, 0, 2); /* The table grows by a page. */
	assert_true(counter("hits") - hits > 6 * 50);
	close_db(writer);
	close_db(reader);
}

static void own_commits_keep_pages(void **state)
{
	check_own_work_keeps_pages("DELETE");
}

static void own_checkpoints_keep_pages(void **state)
{
	check_own_work_keeps_pages("WAL");
}

static void foreign_commits_are_seen(void **state)
{
	const char *modes[] = { "DELETE", "TRUNCATE", "PERSIST", "MEMORY", "OFF" };
	sqlite3 *db = warm_database("DELETE");
	int64_t invalidations = counter("invalidations");

	for (size_t i = 0; i < COUNT_OF(modes); i++) {
		assert_int_equal(outsider("PRAGMA journal_mode=%s;" BUMP, modes[i]), SQLITE_OK);
		assert_int_equal(ask(db, TOTAL), (i + 2) * ROWS);
	}
	assert_int_equal(counter("invalidations") - invalidations, COUNT_OF(modes));
	close_db(db);
}

/* Neither the file's size nor its time gives this one away. */
static void bump_within_a_clock_tick(void)
{
	struct stat before;

	assert_int_equal(stat(DB, &before), 0);
	assert_int_equal(outsider(BUMP), SQLITE_OK);
	struct timespec times[] = { before.st_atim, before.st_mtim };

	assert_int_equal(utimensat(AT_FDCWD, DB, times, 0), 0);
}

static void foreign_commit_within_a_clock_tick_is_seen(void **state)
{
	sqlite3 *db = warm_database("DELETE");

	run(db, BUMP);
	bump_within_a_clock_tick();
	assert_int_equal(ask(db, TOTAL), 3 * ROWS);
	close_db(db);
}

static void foreign_checkpoints_are_seen(void **state)
{
	const char *modes[] = { "PASSIVE", "PASSIVE", "FULL", "RESTART", "TRUNCATE", "TRUNCATE" };
	sqlite3 *db = warm_database("WAL");

	for (size_t i = 0; i < COUNT_OF(modes); i++) {
		assert_int_equal(outsider(BUMP "; PRAGMA wal_checkpoint(%s)", modes[i]), SQLITE_OK);
		assert_int_equal(ask(db, TOTAL), (i + 2) * ROWS);
	}
	close_db(db);
}

static void reader_keeps_its_snapshot_across_a_foreign_checkpoint(void **state)
{
	sqlite3 *old = warm_database("WAL"), *fresh = open_pooled(DB);
	sqlite3_stmt *cursor;

	assert_int_equal(outsider(BUMP " WHERE id > %d", ROWS / 2), SQLITE_OK);
	run(old, "PRAGMA mmap_size=1000000000");
	sqlite3_prepare_v2(old, "SELECT n FROM t", -1, &cursor, NULL);
	assert_int_equal(sqlite3_step(cursor), SQLITE_ROW); /* It now has pages pinned. */

	assert_int_equal(outsider(BUMP " WHERE id <= %d; PRAGMA wal_checkpoint", 10), SQLITE_OK);
	assert_int_equal(ask(fresh, TOTAL), ROWS * 3 / 2 + 10);
	assert_int_equal(ask(old, TOTAL), ROWS * 3 / 2);
	sqlite3_finalize(cursor);
	assert_int_equal(ask(old, TOTAL), ROWS * 3 / 2 + 10);
	close_db(old);
	close_db(fresh);
}

static void writer_with_pinned_pages_meets_a_foreign_checkpoint(void **state)
{
	sqlite3 *db = warm_database("WAL");
	sqlite3_stmt *cursor;

	run(db, "PRAGMA mmap_size=1000000000; CREATE TABLE copy(n);" BUMP " WHERE id > 900");
	sqlite3_prepare_v2(db, "SELECT n FROM t", -1, &cursor, NULL);
	assert_int_equal(sqlite3_step(cursor), SQLITE_ROW);
	assert_int_equal(outsider("PRAGMA wal_checkpoint"), SQLITE_OK);
	run(db, "INSERT INTO copy SELECT n FROM t");
	assert_int_equal(sqlite3_step(cursor), SQLITE_ROW);
	sqlite3_finalize(cursor);
	assert_int_equal(ask(db, "SELECT total(n) FROM copy"), ROWS + 100);
	close_db(db);
}

/* A checkpoint that a reader cuts short neither truncates nor syncs, yet others rely on it. */
static void partial_checkpoint_reaches_the_file(void **state)
{
	sqlite3 *db = warm_database("WAL"), *reader = open_pooled(DB);
	int logged, backfilled;

	run(db, BUMP);
	run(reader, "BEGIN; " TOTAL);
	run(db, BUMP " WHERE id = 1");
	sqlite3_wal_checkpoint_v2(db, "main", SQLITE_CHECKPOINT_PASSIVE, &logged, &backfilled);
	assert_in_range(backfilled, 1, logged - 1);
	require_outsider_total(2 * ROWS + 1);
	close_db(db);
	close_db(reader);
}

/* The header's counter need not move in WAL mode, and the log is gone by the time we look. */
static void foreign_wal_session_between_ours_is_seen(void **state)
{
	sqlite3 *idle, *db = warm_database("WAL");

	assert_int_equal(sqlite3_open(DB, &idle), SQLITE_OK); /* Keeps the file in the pool. */
	for (int round = 2; round < 5; round++) {
		close_db(db);
		assert_int_equal(outsider(BUMP), SQLITE_OK);
		assert_int_not_equal(access(DB "-wal", F_OK), 0);
		db = open_pooled(DB);
		assert_int_equal(ask(db, TOTAL), round * ROWS);
	}
	close_db(db);
	close_db(idle);
}

/* In exclusive mode from the start, SQLite keeps the wal-index to itself. */
static void foreign_wal_session_between_private_ones_is_seen(void **state)
{
	sqlite3 *idle, *db = warm_database("WAL");

	run(db, BUMP);
	assert_int_equal(sqlite3_open(DB, &idle), SQLITE_OK);
	close_db(db);
	for (int round = 2; round < 5; round++) {
		assert_int_equal(sqlite3_open(DB, &db), SQLITE_OK);
		run(db, "PRAGMA locking_mode=EXCLUSIVE");
		assert_int_equal(ask(db, TOTAL), round * ROWS);
		close_db(db);
		bump_within_a_clock_tick();
	}
	close_db(idle);
}

/* Every index of an empty log has the same version. */
static void wal_index_made_anew_is_not_trusted(void **state)
{
	sqlite3 *late;

	close_db(warm_database("WAL"));
	sqlite3 *db = open_pooled(DB);

	assert_int_equal(ask(db, TOTAL), ROWS);
	assert_int_equal(sqlite3_open(DB, &late), SQLITE_OK);
	/* As if it had stalled between its lock and its mapping. */
	assert_int_equal(file_of(late)->pMethods->xLock(file_of(late), SQLITE_LOCK_SHARED), 0);
	close_db(db);
	assert_int_equal(outsider(BUMP "; PRAGMA wal_checkpoint(TRUNCATE)"), SQLITE_OK);
	assert_int_equal(ask(late, TOTAL), 2 * ROWS);
	close_db(late);
}

/* Writing a small page into an old frame would take its neighbours back in time. */
static void last_checkpoint_keeps_what_others_checkpointed(void **state)
{
	assert_int_equal(outsider("PRAGMA page_size=512; VACUUM"), SQLITE_OK);
	sqlite3 *db = warm_database("WAL");

	assert_int_equal(outsider(BUMP "; PRAGMA wal_checkpoint;" BUMP " WHERE id = 500"), 0);
	close_db(db);
	require_outsider_total(2 * ROWS + 1);
}

static void foreign_change_of_journal_mode_is_seen(void **state)
{
	sqlite3 *db = warm_database("DELETE");

	assert_int_equal(outsider("PRAGMA journal_mode=WAL;" BUMP "; PRAGMA journal_mode=DELETE"),
			 SQLITE_OK);
	assert_int_equal(ask(db, TOTAL), 2 * ROWS);
	assert_int_equal(outsider("PRAGMA journal_mode=WAL;" BUMP), SQLITE_OK);
	assert_int_equal(ask(db, TOTAL), 3 * ROWS);
	run(db, BUMP "; PRAGMA journal_mode=DELETE;" BUMP);
	require_outsider_total(5 * ROWS);
	close_db(db);
}

static void exclusive_locking_mode_hands_back_a_current_file(void **state)
{
	const char *modes[] = { "DELETE", "WAL" };
	sqlite3 *db = warm_database("DELETE");
	int bumps = 1;

	for (size_t i = 0; i < COUNT_OF(modes); i++, bumps += 4) {
		run(db, "PRAGMA journal_mode=%s;" TOTAL, modes[i]);
		assert_int_equal(outsider(BUMP "; PRAGMA wal_checkpoint"), SQLITE_OK);
		run(db, "PRAGMA locking_mode=EXCLUSIVE;" BUMP "; PRAGMA wal_checkpoint");
		assert_int_equal(outsider(TOTAL), SQLITE_BUSY);
		run(db, BUMP "; PRAGMA wal_checkpoint; PRAGMA locking_mode=NORMAL;" BUMP);
		require_outsider_total((bumps + 4) * ROWS);
	}
	close_db(db);
}

static void hot_journal_is_rolled_back(void **state)
{
	sqlite3 *db = warm_database("DELETE");

	assert_int_equal(outsider("BEGIN;" BUMP "; INSERT INTO t SELECT NULL, n, padding FROM t;"
				  "SELECT crash()"),
			 -SIGKILL);
	assert_int_equal(access(DB "-journal", F_OK), 0);
	assert_int_equal(ask(db, TOTAL), ROWS);
	assert_int_not_equal(access(DB "-journal", F_OK), 0);
	require_outsider_total(ROWS);
	require_intact(db);
	close_db(db);
}

/* Opening reads the header without a lock, in the middle of whatever others are doing. */
static void opening_during_a_foreign_write_caches_nothing(void **state)
{
	sqlite3 *db = warm_database("DELETE"), *stock = open_stock(DB), *late;

	run(stock, "BEGIN;" BUMP);
	assert_int_equal(sqlite3_open(DB, &late), SQLITE_OK);
	assert_int_equal(attempt(late, TOTAL), SQLITE_BUSY);
	run(stock, "CREATE TABLE more(x); COMMIT");
	assert_int_equal(ask(late, TOTAL), 2 * ROWS);
	assert_int_equal(ask(late, "SELECT count(*) FROM more"), 0);
	close_db(late);
	close_db(stock);
	close_db(db);
}

static void closing_one_connection_keeps_the_locks_of_another(void **state)
{
	sqlite3 *first = warm_database("DELETE"), *second = open_pooled(DB);

	run(second, "BEGIN;" BUMP);
	close_db(first);
	assert_int_equal(outsider(BUMP), SQLITE_BUSY);
	run(second, BUMP "; COMMIT");
	require_outsider_total(3 * ROWS);
	close_db(second);
}

/* The extension has a descriptor of its own, which goes with the last pooled connection. */
static void closing_the_last_connection_keeps_the_locks_of_a_stock_one(void **state)
{
	sqlite3 *db = warm_database("DELETE"), *stock = open_stock(DB);

	run(stock, "BEGIN;" BUMP);
	close_db(db);
	assert_int_equal(outsider(BUMP), SQLITE_BUSY);
	close_db(stock);
}

static void closed_standard_descriptor_is_not_taken(void **state)
{
	sqlite3 *stock = open_stock(DB), *db;
	int saved = dup(STDIN_FILENO);

	/* SQLite keeps a descriptor that it cannot close yet, and so need not open one. */
	make_table(stock, ROWS);
	db = open_stock(DB);
	run(stock, "BEGIN;" TOTAL);
	close_db(db);
	close(STDIN_FILENO);
	db = open_pooled(DB);
	int flags = fcntl(STDIN_FILENO, F_GETFL);

	assert_int_equal(dup2(saved, STDIN_FILENO), STDIN_FILENO);
	close(saved);
	assert_int_equal(flags, -1);
	close_db(db);
	close_db(stock);
}

static void read_only_connection_may_come_first(void **state)
{
	close_db(warm_database("DELETE"));
	sqlite3 *reader = open_pooled("file:" DB "?mode=ro");

	assert_int_equal(ask(reader, TOTAL), ROWS);
	sqlite3 *writer = open_pooled(DB);

	run(writer, BUMP);
	assert_int_equal(attempt(reader, BUMP), SQLITE_READONLY);
	close_db(writer);
	assert_int_equal(ask(reader, TOTAL), 2 * ROWS);
	require_outsider_total(2 * ROWS);
	close_db(reader);
}

static void connection_without_locks_goes_past_the_pool(void **state)
{
	sqlite3 *db = warm_database("DELETE"), *lockless = open_pooled("file:" DB "?nolock=1");
	int64_t hits = counter("hits");

	run(lockless, BUMP);
	assert_int_equal(counter("hits"), hits);
	assert_int_equal(ask(db, TOTAL), 2 * ROWS);
	close_db(lockless);
	close_db(db);
}

static void another_name_shares_the_pages(void **state)
{
	sqlite3 *db = warm_database("DELETE");

	assert_int_equal(link(DB, "alias.db"), 0);
	run(db, "PRAGMA shrink_memory;" TOTAL); /* To the file's stamp, a link is a change. */
	int64_t misses = counter("misses");
	sqlite3 *alias = open_pooled("alias.db");

	assert_int_equal(ask(alias, TOTAL), ROWS);
	assert_int_equal(counter("misses"), misses);
	close_db(alias);
	close_db(db);
}

static void recreated_database_is_another_database(void **state)
{
	sqlite3 *old = warm_database("DELETE");

	for (int round = 1; round < 4; round++) { /* Later rounds may reuse an inode. */
		assert_int_equal(unlink(DB), 0);
		sqlite3 *fresh = open_pooled(DB);

		make_table(fresh, round * 100);
		assert_int_equal(ask(fresh, TOTAL), round * 100);
		assert_int_equal(ask(old, TOTAL), ROWS);
		close_db(fresh);
		require_outsider_total(round * 100);
	}
	close_db(old);
}

/* As when a backup is restored with cp: the header is the same, and the rows are not. */
static void file_changed_in_place_is_seen(void **state)
{
	sqlite3 *db = warm_database("DELETE");
	FILE *file = fopen(DB, "r+");

	assert_non_null(file);
	assert_int_equal(fseek(file, -1, SEEK_END), 0);
	assert_int_equal(fputc('x', file), 'x');
	assert_int_equal(fclose(file), 0);
	assert_int_equal(utimensat(AT_FDCWD, DB, (struct timespec[2]){ 0 }, 0), 0);
	sqlite3 *fresh = open_pooled(DB);

	assert_int_equal(ask(fresh, "SELECT count(*) FROM t WHERE padding GLOB '*x'"), 1);
	close_db(fresh);
	close_db(db);
}

/* Two readers find a hot journal. If one seemed a live writer, the other would not roll back. */
static void failed_rollback_does_not_pass_for_a_writer(void **state)
{
	sqlite3 *first = warm_database("delete"), *second = open_pooled(DB);
	sqlite3_file *rolling_back = file_of(first), *asking = file_of(second);
	int reserved = -1;

	assert_int_equal(rolling_back->pMethods->xLock(rolling_back, SQLITE_LOCK_SHARED),
			 SQLITE_OK);
	assert_int_equal(asking->pMethods->xLock(asking, SQLITE_LOCK_SHARED), SQLITE_OK);
	assert_int_equal(rolling_back->pMethods->xLock(rolling_back, SQLITE_LOCK_EXCLUSIVE),
			 SQLITE_BUSY);
	assert_int_equal(asking->pMethods->xCheckReservedLock(asking, &reserved), SQLITE_OK);
	assert_int_equal(reserved, 0);
	close_db(first);
	close_db(second);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(own_commits_keep_pages),
		SCRATCH_TEST(own_checkpoints_keep_pages),
		SCRATCH_TEST(foreign_commits_are_seen),
		SCRATCH_TEST(foreign_commit_within_a_clock_tick_is_seen),
		SCRATCH_TEST(foreign_checkpoints_are_seen),
		SCRATCH_TEST(reader_keeps_its_snapshot_across_a_foreign_checkpoint),
		SCRATCH_TEST(writer_with_pinned_pages_meets_a_foreign_checkpoint),
		SCRATCH_TEST(partial_checkpoint_reaches_the_file),
		SCRATCH_TEST(foreign_wal_session_between_ours_is_seen),
		SCRATCH_TEST(foreign_wal_session_between_private_ones_is_seen),
		SCRATCH_TEST(wal_index_made_anew_is_not_trusted),
		SCRATCH_TEST(last_checkpoint_keeps_what_others_checkpointed),
		SCRATCH_TEST(foreign_change_of_journal_mode_is_seen),
		SCRATCH_TEST(exclusive_locking_mode_hands_back_a_current_file),
		SCRATCH_TEST(hot_journal_is_rolled_back),
		SCRATCH_TEST(failed_rollback_does_not_pass_for_a_writer),
		SCRATCH_TEST(opening_during_a_foreign_write_caches_nothing),
		SCRATCH_TEST(closing_one_connection_keeps_the_locks_of_another),
		SCRATCH_TEST(closing_the_last_connection_keeps_the_locks_of_a_stock_one),
		SCRATCH_TEST(closed_standard_descriptor_is_not_taken),
		SCRATCH_TEST(read_only_connection_may_come_first),
		SCRATCH_TEST(connection_without_locks_goes_past_the_pool),
		SCRATCH_TEST(another_name_shares_the_pages),
		SCRATCH_TEST(recreated_database_is_another_database),
		SCRATCH_TEST(file_changed_in_place_is_seen),
	};

	load_extension("8MB");
	return cmocka_run_group_tests(tests, NULL, NULL);
}
