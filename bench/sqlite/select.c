/*
 * select.c - pgbench's select-only: a thread a connection, a random account a transaction.
 *
 * Prints: connections, engine, queries a second, pages read a query.
 */
#include <err.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "bench.h"
#include "kit/team.h"

enum { CACHE_PAGES = 8192, MAX_CONNECTIONS = 64, WARM_QUERIES = 6 * CACHE_PAGES, RUN_US = 250000 };

static const struct engine engines[] = {
	{ "stock", .pooled = false },
	{ "lfbuf", .pooled = true },
	{ "lfbuf-fetch", .pooled = true, .fetches = true },
	{ "stock-mmap", .fetches = true }, /* Its cache is the kernel's, and has no limit. */
};

enum { ENGINES = sizeof(engines) / sizeof(*engines) };

struct run {
	int rows, connections;
	atomic_bool stop;
};

struct client {
	struct run *run;
	sqlite3 *db;
	unsigned seed;
	long queries;
};

static void build(const char *path, int rows)
{
	sqlite3 *db = connect_to(path, &engines[0], CACHE_PAGES, 1);

	execute(db,
		"CREATE TABLE accounts(aid INTEGER PRIMARY KEY, bid, abalance, filler);"
		"WITH ids(id) AS (VALUES(1) UNION ALL SELECT id + 1 FROM ids LIMIT %d)"
		"INSERT INTO accounts SELECT id, id / 100000, id, printf('%%84s', '') FROM ids;"
		"PRAGMA journal_mode=WAL",
		rows);
	sqlite3_close(db);
}

static void select_one(sqlite3_stmt *query, int account)
{
	sqlite3_bind_int(query, 1, account);
	if (sqlite3_step(query) != SQLITE_ROW || sqlite3_column_int(query, 0) != account)
		errx(1, "account %d: %s", account, sqlite3_errmsg(sqlite3_db_handle(query)));
	sqlite3_reset(query);
}

static void run_client(struct team *team, void *arg)
{
	struct client *client = arg;
	struct run *run = client->run;
	unsigned seed = client->seed;
	sqlite3_stmt *query;
	long queries = 0;

	sqlite3_prepare_v2(client->db, "SELECT abalance FROM accounts WHERE aid = ?", -1, &query,
			   NULL);
	for (int i = shortened(WARM_QUERIES) / run->connections; i > 0; i--)
		select_one(query, 1 + rand_r(&seed) % run->rows);
	team_meet(team); /* All are warm, */
	team_meet(team); /* and the meter has been read. */
	for (; !run->stop; queries++)
		select_one(query, 1 + rand_r(&seed) % run->rows);
	client->queries = queries;
	sqlite3_finalize(query);
}

static void measure(const char *path, const struct engine *engine, int rows, int connections)
{
	struct run run = { .rows = rows, .connections = connections };
	struct client clients[MAX_CONNECTIONS];
	double queries = 0;

	for (int i = 0; i < connections; i++) {
		clients[i] = (struct client){ .run = &run, .seed = (unsigned)i };
		clients[i].db = connect_to(path, engine, CACHE_PAGES, connections);
	}
	struct team *team =
		team_start("client", (unsigned)connections, run_client, clients, sizeof(*clients));

	if (!team)
		err(1, "cannot start a thread");
	team_meet(team);
	struct meter used = read_meter();

	team_meet(team);
	team_sleep((uint64_t)shortened(RUN_US) * 1000);
	run.stop = true;
	team_join(team);
	used = meter_since(used);
	for (int i = 0; i < connections; i++) {
		queries += (double)clients[i].queries;
		sqlite3_close(clients[i].db);
	}
	printf("%d\t%s\t%.0f\t%.3f\n", connections, engine->name, queries / used.seconds,
	       queries > 0 ? used.pages_read / queries : 0);
}

void run_selects(const char *path, int rows, int round)
{
	if (access(path, F_OK) != 0)
		build(path, rows);
	load_pool(CACHE_PAGES);
	for (int connections = 8; connections <= MAX_CONNECTIONS; connections *= 2)
		for (int i = 0; i < ENGINES; i++)
			measure(path, &engines[(i + round) % ENGINES], rows, connections);
}
