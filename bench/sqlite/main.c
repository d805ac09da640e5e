/*
 * main.c - SQLite on lfbuf beside stock SQLite, at equal total cache memory.
 *
 * One call measures each engine once, in an order that turns with ROUND.
 * papers/experiments/sqlite*.sh repeat it and take the medians.
 */
#include <err.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench.h"
#include "kit/team.h"

/* On lfbuf, SQLite's own caches keep one page in this many. It cannot work with none. */
enum { PRIVATE_SHARE = 8 };

int shortened(int amount)
{
	const char *quick = getenv("PAPERS_QUICK");

	return quick && *quick ? amount / 25 : amount;
}

void execute(sqlite3 *db, const char *format, ...)
{
	va_list values;

	va_start(values, format);
	char *sql = sqlite3_vmprintf(format, values);

	va_end(values);
	if (sqlite3_exec(db, sql, NULL, NULL, NULL))
		errx(1, "%s: %s", sql, sqlite3_errmsg(db));
	sqlite3_free(sql);
}

static sqlite3 *open_database(const char *path, const char *vfs)
{
	int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
	sqlite3 *db;

	if (sqlite3_open_v2(path, &db, flags, vfs))
		errx(1, "%s: %s", path, sqlite3_errmsg(db));
	return db;
}

void load_extension(void)
{
	sqlite3 *db = open_database(":memory:", NULL);

	sqlite3_enable_load_extension(db, 1);
	execute(db, "SELECT load_extension('%q')", EXTENSION);
	sqlite3_close(db);
}

void load_pool(int cache_pages)
{
	char size[32];

	snprintf(size, sizeof(size), "%d",
		 (cache_pages - cache_pages / PRIVATE_SHARE) * PAGE_BYTES);
	setenv("LFBUF_POOL_SIZE", size, 1);
	load_extension();
}

sqlite3 *connect_to(const char *path, const struct engine *engine, int cache_pages, int connections)
{
	sqlite3 *db = open_database(path, engine->pooled ? "lfbuf" : "unix");

	sqlite3_busy_timeout(db, 10000);
	execute(db, "PRAGMA page_size=%d; PRAGMA synchronous=OFF", PAGE_BYTES);
	execute(db, "PRAGMA cache_size=%d; PRAGMA mmap_size=%d",
		cache_pages / (engine->pooled ? PRIVATE_SHARE : 1) / connections,
		engine->fetches << 30);
	return db;
}

struct meter read_meter(void)
{
	FILE *counts = fopen("/proc/self/io", "r");
	double bytes_read, bytes_written;

	if (!counts || fscanf(counts, "rchar: %lf wchar: %lf", &bytes_read, &bytes_written) != 2)
		errx(1, "cannot read /proc/self/io");
	fclose(counts);
	return (struct meter){ (double)team_clock_ns() / 1e9, bytes_read / PAGE_BYTES,
			       bytes_written / PAGE_BYTES };
}

struct meter meter_since(struct meter start)
{
	struct meter now = read_meter();

	return (struct meter){ now.seconds - start.seconds, now.pages_read - start.pages_read,
			       now.pages_written - start.pages_written };
}

int main(int argc, char **argv)
{
	const char *workload = argc == 4 ? argv[1] : "";
	int round = argc == 4 ? (int)(strtoul(argv[3], NULL, 10) % 1000) : 0;

	/* Otherwise every allocation takes one global mutex, under either engine. */
	sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
	if (strcmp(workload, "select-small") == 0)
		run_selects(argv[2], shortened(250000), round);
	else if (strcmp(workload, "select-large") == 0)
		run_selects(argv[2], shortened(1250000), round);
	else if (strcmp(workload, "update") == 0)
		run_update(argv[2], round);
	else if (strcmp(workload, "after-commit") == 0)
		run_after_commit(argv[2], round);
	else
		errx(2, "usage: %s select-small|select-large|update|after-commit DATABASE ROUND",
		     argv[0]);
	return 0;
}
