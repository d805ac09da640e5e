/* bench.h - What the SQLite workloads share. Any failure ends the program. */
#ifndef BENCH_SQLITE_BENCH_H
#define BENCH_SQLITE_BENCH_H

#include <sqlite3.h>
#include <stdbool.h>

enum { PAGE_BYTES = 4096 };

/* @amount, or a small part of it in a smoke test: when PAPERS_QUICK is set. */
int shortened(int amount);

struct engine {
	const char *name;
	bool pooled, fetches;
};

/* Loads the extension, whose pool has the size that LFBUF_POOL_SIZE gives. */
void load_extension(void);
/* The same, with a pool of all but the connections' share of @cache_pages. */
void load_pool(int cache_pages);

/* One of @connections that have @cache_pages between them, counting the pool if they use it. */
sqlite3 *connect_to(const char *path, const struct engine *engine, int cache_pages,
		    int connections);
/* Takes a sqlite3_mprintf() format. */
void execute(sqlite3 *db, const char *format, ...);

/* Running totals for the whole process. Pages are those moved by system calls. */
struct meter {
	double seconds, pages_read, pages_written;
};

struct meter read_meter(void);
struct meter meter_since(struct meter start);

/* Each builds its database if @path is missing, then prints one round as tab-separated lines. */
void run_selects(const char *path, int rows, int round);
void run_update(const char *path, int round);
void run_after_commit(const char *path, int round);

#endif
