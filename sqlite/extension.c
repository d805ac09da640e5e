/* extension.c - The entry point: registers VFS "lfbuf" and the function lfbuf_stats(). */
#include <sqlite3ext.h>
#include <stddef.h>
#include <string.h>
#include <sys/param.h>

#include "file.h"
#include "journal.h"
#include "pool.h"

SQLITE_EXTENSION_INIT1

enum { ERROR_BYTES = 300 };

#define COUNTER(name)                                                                              \
	{                                                                                          \
#name, offsetof(lfb_stats, name)                                                   \
	}

static const struct {
	const char *name;
	size_t offset;
} counters[] = {
	COUNTER(hits),
	COUNTER(misses),
	COUNTER(evictions),
	COUNTER(writes_by_worker),
	COUNTER(writes_by_reclaimer),
	COUNTER(writes_by_checkpoint),
	COUNTER(write_errors),
	COUNTER(frames_swept),
	COUNTER(cas_retries),
	COUNTER(pin_retries),
	COUNTER(pin_retry_ns),
	COUNTER(table_retries),
	COUNTER(table_retry_ns),
	COUNTER(freelist_retries),
	COUNTER(freelist_retry_ns),
	COUNTER(sweep_retries),
	COUNTER(sweep_retry_ns),
	COUNTER(latch_waits),
	COUNTER(latch_wait_ns),
	COUNTER(io_waits),
	COUNTER(io_wait_ns),
	COUNTER(frame_waits),
	COUNTER(frame_wait_ns),
	COUNTER(buffers_alloc),
	COUNTER(buffers_backend_clocksweep),
	COUNTER(buffers_touched_freelist),
	COUNTER(frames),
	COUNTER(trace_dropped),
};

static sqlite3_vfs *unix_vfs;
static sqlite3_vfs vfs;

static void stats_function(sqlite3_context *context, int argc, sqlite3_value **argv)
{
	char error[ERROR_BYTES];
	lfb_pool *pool = process_pool(error, sizeof(error));
	lfb_stats stats;

	if (!pool) {
		sqlite3_result_error(context, error, -1);
		return;
	}
	lfb_pool_stats(pool, &stats);
	sqlite3_str *json = sqlite3_str_new(NULL);

	sqlite3_str_appendall(json, "{");
	for (size_t i = 0; i < sizeof(counters) / sizeof(*counters); i++)
		sqlite3_str_appendf(
			json, "\"%s\":%llu,", counters[i].name,
			(sqlite3_uint64)((
				uint64_t *)&stats)[counters[i].offset / sizeof(uint64_t)]);
	sqlite3_str_appendf(json, "\"fetches\":%llu,\"invalidations\":%llu}",
			    (sqlite3_uint64)vfs_counters.fetches,
			    (sqlite3_uint64)vfs_counters.invalidations);
	char *text = sqlite3_str_finish(json);

	if (text)
		sqlite3_result_text(context, text, -1, sqlite3_free);
	else
		sqlite3_result_error_nomem(context);
}

static int add_stats_function(sqlite3 *db, char **error, const sqlite3_api_routines *api)
{
	return sqlite3_create_function(db, "lfbuf_stats", 0, SQLITE_UTF8, NULL, stats_function,
				       NULL, NULL);
}

/* Only main databases are pooled. Temporary files are the unix VFS's own. */
static int vfs_open(sqlite3_vfs *self, const char *path, sqlite3_file *out, int flags,
		    int *out_flags)
{
	char error[ERROR_BYTES];

	if (flags & (SQLITE_OPEN_MAIN_JOURNAL | SQLITE_OPEN_WAL))
		return journal_open(unix_vfs, path, out, flags, out_flags);
	if (!path || !(flags & SQLITE_OPEN_MAIN_DB))
		return unix_vfs->xOpen(unix_vfs, path, out, flags, out_flags);
	lfb_pool *pool = process_pool(error, sizeof(error));

	if (pool)
		return pooled_file_open(unix_vfs, pool, path, out, flags, out_flags);
	sqlite3_log(SQLITE_CANTOPEN, "%s", error);
	out->pMethods = NULL;
	return SQLITE_CANTOPEN;
}

/* A shim may take the name, but not the function that SQLite's unix VFSes share. */
static bool is_plain_unix(const sqlite3_vfs *candidate)
{
	const sqlite3_vfs *sibling = sqlite3_vfs_find("unix-none");

	return strcmp(candidate->zName, "unix") == 0 &&
	       (!sibling || sibling->xOpen == candidate->xOpen);
}

static int register_vfs(sqlite3_vfs *hosts)
{
	sqlite3_mutex *mutex = sqlite3_mutex_alloc(SQLITE_MUTEX_STATIC_VFS2);

	sqlite3_mutex_enter(mutex);
	if (!unix_vfs) {
		unix_vfs = hosts;
		vfs = *unix_vfs;
		vfs.zName = "lfbuf";
		vfs.szOsFile += MAX(pooled_file_bytes, journal_bytes);
		vfs.xOpen = vfs_open;
	}
	sqlite3_mutex_leave(mutex);
	/* A default that the host has chosen since the first load stays. */
	return hosts == unix_vfs ? sqlite3_vfs_register(&vfs, 1) : SQLITE_OK;
}

/* SQLite derives this name from the file's. */
__attribute__((visibility("default"))) int
sqlite3_lfbufsqlite_init(sqlite3 *db, char **error, const sqlite3_api_routines *api);

int sqlite3_lfbufsqlite_init(sqlite3 *db, char **error, const sqlite3_api_routines *api)
{
	char reason[ERROR_BYTES];

	if (unix_vfs && api != sqlite3_api) {
		*error = api->mprintf("another copy of SQLite in this process has loaded lfbuf");
		return SQLITE_ERROR;
	}
	if (!unix_vfs)
		SQLITE_EXTENSION_INIT2(api)
	sqlite3_vfs *hosts = sqlite3_vfs_find(NULL);

	/* Wrapping another is no safer than going round it: it may count on SQLite's page size. */
	if (!unix_vfs && !is_plain_unix(hosts)) {
		*error = sqlite3_mprintf("lfbuf can only replace SQLite's own unix VFS, and would "
					 "bypass the default VFS, \"%s\"; if that is a shim, "
					 "register it after loading lfbuf",
					 hosts->zName);
		return SQLITE_ERROR;
	}
	if (!process_pool(reason, sizeof(reason))) {
		*error = sqlite3_mprintf("%s", reason);
		return SQLITE_ERROR;
	}
	int rc = register_vfs(hosts);

	if (!rc)
		rc = sqlite3_auto_extension((void (*)(void))add_stats_function);
	if (!rc)
		rc = add_stats_function(db, error, api);
	/* BUSY: the function is there already, and a statement such as load_extension() runs. */
	return rc && rc != SQLITE_BUSY ? rc : SQLITE_OK_LOAD_PERMANENTLY;
}
