/*
 * after_commit.c - One row by its key, right after another process has changed it.
 *
 * The database has 1 GB, of which few pages are ever in the pool. Only the query is timed.
 *
 * Prints: journal, engine, the pool's frames, median ns, mean ns, invalidations a query.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "bench.h"
#include "kit/memory.h"
#include "kit/rounds.h"
#include "kit/team.h"
#include "writer.h"

/* A row fills a page. In WAL mode the commits stay short of an automatic checkpoint. */
enum { ROWS = 250000, FILLER_BYTES = 4000, CACHE_PAGES = 500, WARM_QUERIES = 25, QUERIES = 200 };

static const struct engine engines[] = { { "stock", .pooled = false },
					 { "lfbuf", .pooled = true } };

/* A commit to the log leaves the file alone, and so the pool's pages. A checkpoint does not. */
static const struct journal {
	const char *name, *mode, *after_commit;
} journals[] = {
	{ "rollback", "DELETE", "" },
	{ "wal", "WAL", "" },
	{ "wal-checkpoint", "WAL", "PRAGMA wal_checkpoint" },
};

struct reader {
	const struct writer *writer;
	const struct journal *journal;
	sqlite3_stmt *query;
	unsigned seed;
};

/* Synced, or the kernel would write it back in the middle of a measurement. */
static void build(const char *path)
{
	sqlite3 *db = connect_to(path, &engines[0], CACHE_PAGES, 1);

	execute(db,
		"PRAGMA synchronous=FULL;"
		"CREATE TABLE accounts(aid INTEGER PRIMARY KEY, abalance, filler);"
		"WITH ids(id) AS (VALUES(1) UNION ALL SELECT id + 1 FROM ids LIMIT %d)"
		"INSERT INTO accounts SELECT id, 0, zeroblob(%d) FROM ids",
		shortened(ROWS), FILLER_BYTES);
	sqlite3_close(db);
}

static sqlite3_stmt *prepare(sqlite3 *db, const char *sql)
{
	sqlite3_stmt *query;

	if (sqlite3_prepare_v2(db, sql, -1, &query, NULL))
		errx(1, "%s: %s", sql, sqlite3_errmsg(db));
	return query;
}

static int64_t first_value(sqlite3_stmt *query)
{
	if (sqlite3_step(query) != SQLITE_ROW)
		errx(1, "%s: %s", sqlite3_sql(query), sqlite3_errmsg(sqlite3_db_handle(query)));

	int64_t value = sqlite3_column_int64(query, 0);

	sqlite3_reset(query);
	return value;
}

static int64_t pool_counter(sqlite3 *db, const char *name)
{
	sqlite3_stmt *query = prepare(db, "SELECT json_extract(lfbuf_stats(), '$.' || ?)");

	sqlite3_bind_text(query, 1, name, -1, SQLITE_STATIC);

	int64_t value = first_value(query);

	sqlite3_finalize(query);
	return value;
}

static double time_query_after_commit(struct reader *reader)
{
	int account = 1 + rand_r(&reader->seed) % shortened(ROWS);
	/* New in every run, since SQLite would not write a row that stays the same. */
	long long balance = (long long)team_clock_ns();

	writer_execute(reader->writer, "UPDATE accounts SET abalance = %lld WHERE aid = %d; %s",
		       balance, account, reader->journal->after_commit);
	sqlite3_bind_int(reader->query, 1, account);

	uint64_t start_ns = team_clock_ns();
	int64_t seen = first_value(reader->query);
	uint64_t spent_ns = team_clock_ns() - start_ns;

	if (seen != balance)
		errx(1, "account %d: the query missed the commit", account);
	return (double)spent_ns;
}

static void measure(const char *path, const struct engine *engine, const struct journal *journal,
		    const struct writer *writer)
{
	/* Leaving WAL mode empties the log, so that each engine starts alike. */
	writer_execute(writer, "PRAGMA journal_mode=DELETE; PRAGMA journal_mode=%s", journal->mode);

	sqlite3 *db = connect_to(path, engine, CACHE_PAGES, 1);
	struct reader reader = { writer, journal,
				 prepare(db, "SELECT abalance FROM accounts WHERE aid = ?"), 1 };
	int queries = shortened(QUERIES);
	double times_ns[QUERIES] = { 0 }, total_ns = 0;

	for (int i = 0; i < shortened(WARM_QUERIES); i++)
		time_query_after_commit(&reader);

	int64_t invalidations = pool_counter(db, "invalidations");

	for (int i = 0; i < queries; i++) {
		times_ns[i] = time_query_after_commit(&reader);
		total_ns += times_ns[i];
	}
	invalidations = pool_counter(db, "invalidations") - invalidations;
	printf("%s\t%s\t%lld\t%.0f\t%.0f\t%.2f\n", journal->name, engine->name,
	       (long long)pool_counter(db, "frames"),
	       times_ns[median_index(times_ns, (size_t)queries)], total_ns / queries,
	       (double)invalidations / queries);
	sqlite3_finalize(reader.query);
	sqlite3_close(db);
}

void run_after_commit(const char *path, int round)
{
	if (access(path, F_OK) != 0)
		build(path);

	struct writer writer = writer_start(path);

	load_extension();
	for (size_t journal = 0; journal < COUNT_OF(journals); journal++)
		for (int i = 0; i < 2; i++)
			measure(path, &engines[(i + round) % 2], &journals[journal], &writer);
	writer_stop(&writer);
}
