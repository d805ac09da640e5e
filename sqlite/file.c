/* file.c - SQLite's file methods: data goes to the cache, and locks to the unix VFS. */
#include "file.h"

#include <sqlite3ext.h>
#include <stddef.h>

#include "database.h"
#include "loans.h"
#include "pool.h"

SQLITE_EXTENSION_INIT3

struct pooled_file {
	sqlite3_file base;
	struct connection connection;

	sqlite3_int64 fetch_limit; /* PRAGMA mmap_size */
	uint64_t uncounted_fetches;
	struct loans *loans; /* Opened at the first. */

	sqlite3_int64 wrapped[]; /* SQLite aligns a file to 8 bytes, and no more. */
};

const int pooled_file_bytes = sizeof(struct pooled_file);

static struct connection *connection_of(sqlite3_file *file)
{
	return &((struct pooled_file *)file)->connection;
}

static sqlite3_file *unwrap(sqlite3_file *file)
{
	return connection_of(file)->user.file;
}

static const sqlite3_io_methods *unix_methods(sqlite3_file *file)
{
	return unwrap(file)->pMethods;
}

static struct loans *open_loans(struct pooled_file *pooled)
{
	if (!pooled->loans)
		pooled->loans = loans_open();
	return pooled->loans;
}

/* ---- Data -------------------------------------------------------------- */

static int file_read(sqlite3_file *file, void *to, int size, sqlite3_int64 offset)
{
	struct cache *cache;
	int rc = database_cache(connection_of(file), &cache);

	if (rc)
		return rc;
	if (!cache)
		return unix_methods(file)->xRead(unwrap(file), to, size, offset);
	return cache_read(cache, &connection_of(file)->user, to, size, offset);
}

static int file_write(sqlite3_file *file, const void *from, int size, sqlite3_int64 offset)
{
	struct cache *cache;
	int rc = database_cache(connection_of(file), &cache);

	if (rc)
		return rc;
	if (!cache)
		return unix_methods(file)->xWrite(unwrap(file), from, size, offset);
	return cache_write(cache, &connection_of(file)->user, from, size, offset);
}

static int write_back(sqlite3_file *file)
{
	struct cache *cache;
	int rc = database_cache(connection_of(file), &cache);

	return cache ? cache_write_back(cache, &connection_of(file)->user) : rc;
}

static int file_truncate(sqlite3_file *file, sqlite3_int64 size)
{
	struct cache *cache;
	int rc = database_cache(connection_of(file), &cache);

	if (rc)
		return rc;
	if (!cache)
		return unix_methods(file)->xTruncate(unwrap(file), size);
	rc = cache_truncate(cache, &connection_of(file)->user, size);

	/*
	 * With no other reader a WAL checkpoint runs to the end, and then truncates.
	 * Under synchronous=OFF that is the last call whose failure keeps the log.
	 */
	return rc ? rc : write_back(file);
}

static int file_sync(sqlite3_file *file, int flags)
{
	int rc = write_back(file);

	return rc ? rc : unix_methods(file)->xSync(unwrap(file), flags);
}

static int file_size(sqlite3_file *file, sqlite3_int64 *out)
{
	struct cache *cache;
	int rc = database_cache(connection_of(file), &cache);

	if (rc)
		return rc;
	if (!cache)
		return unix_methods(file)->xFileSize(unwrap(file), out);
	*out = cache_size(cache);
	return SQLITE_OK;
}

/* ---- Pages without a copy ---------------------------------------------- */

static int file_fetch(sqlite3_file *file, sqlite3_int64 offset, int size, void **out)
{
	struct pooled_file *pooled = (struct pooled_file *)file;
	struct connection *connection = &pooled->connection;
	struct cache *cache;
	int rc = database_cache(connection, &cache);
	lfb_page pin;

	*out = NULL;
	if (!cache || connection->fetched == MAX_LENT_PAGES || offset + size > pooled->fetch_limit)
		return rc;
	if (open_loans(pooled))
		*out = cache_fetch(cache, &connection->user, size, offset, &pin);
	if (*out) {
		loans_lend_page(pooled->loans, *out, (size_t)size, &pin);
		connection->fetched++;
		pooled->uncounted_fetches++;
	}
	return SQLITE_OK;
}

/* NULL releases any one. */
static void release_fetch(struct pooled_file *pooled, const void *bytes)
{
	struct connection *connection = &pooled->connection;
	lfb_page pin;

	if (!connection->fetched || !loans_take_page(pooled->loans, bytes, &pin))
		return;
	if (pool_is_ours(connection->pool))
		lfb_unpin(connection->user.worker, &pin);
	if (--connection->fetched == 0) {
		vfs_counters.fetches += pooled->uncounted_fetches;
		pooled->uncounted_fetches = 0;
	}
}

/* NULL asks to drop a mapping that may be stale, and there is none. */
static int file_unfetch(sqlite3_file *file, sqlite3_int64 offset, void *bytes)
{
	if (bytes)
		release_fetch((struct pooled_file *)file, bytes);
	return SQLITE_OK;
}

/* Takes over the limit that the unix VFS has accepted, so that it maps nothing itself. */
static void take_fetch_limit(sqlite3_file *file)
{
	sqlite3_int64 limit = 0;

	unix_methods(file)->xFileControl(unwrap(file), SQLITE_FCNTL_MMAP_SIZE, &limit);
	((struct pooled_file *)file)->fetch_limit = limit;
}

/* Sets the limit unless it is negative, and returns the old one in its place. */
static int exchange_fetch_limit(sqlite3_file *file, sqlite3_int64 *limit)
{
	sqlite3_int64 old = ((struct pooled_file *)file)->fetch_limit;

	if (*limit >= 0) {
		unix_methods(file)->xFileControl(unwrap(file), SQLITE_FCNTL_MMAP_SIZE, limit);
		take_fetch_limit(file);
	}
	*limit = old;
	return SQLITE_OK;
}

/* ---- Locks ------------------------------------------------------------- */

static int file_lock(sqlite3_file *file, int lock)
{
	int rc = database_check_lock(connection_of(file));

	if (!rc)
		rc = database_take_lock(connection_of(file), lock);
	if (rc)
		return rc;
	rc = database_locked(connection_of(file), lock);
	if (rc)
		unix_methods(file)->xUnlock(unwrap(file), SQLITE_LOCK_NONE);
	return rc;
}

static int file_unlock(sqlite3_file *file, int lock)
{
	int written = database_unlocking(connection_of(file), lock);
	int unlocked = unix_methods(file)->xUnlock(unwrap(file), lock);

	return written ? written : unlocked;
}

static int file_check_reserved_lock(sqlite3_file *file, int *out)
{
	return database_check_reserved(connection_of(file), out);
}

static int wal_map(sqlite3_file *file, int region, int size, int extend, void volatile **out)
{
	struct loans *loans = open_loans((struct pooled_file *)file);
	int rc = loans ? database_check_lock(connection_of(file)) : SQLITE_IOERR_NOMEM;

	*out = NULL;
	if (!rc)
		rc = unix_methods(file)->xShmMap(unwrap(file), region, size, extend, out);
	if ((rc != SQLITE_OK && rc != SQLITE_READONLY) || !*out)
		return rc;
	if (region == 0)
		database_wal_mapped(connection_of(file), *out);
	*out = loans_lend_region(loans, *out, (size_t)size);
	return *out ? rc : SQLITE_IOERR_NOMEM;
}

static int wal_lock(sqlite3_file *file, int slot, int count, int flags)
{
	int rc = SQLITE_OK;

	if (flags & SQLITE_SHM_UNLOCK)
		database_wal_unlocking(connection_of(file), slot, flags);
	else
		rc = database_check_lock(connection_of(file));
	if (!rc)
		rc = unix_methods(file)->xShmLock(unwrap(file), slot, count, flags);
	if (rc == SQLITE_OK && (flags & SQLITE_SHM_LOCK))
		database_wal_locked(connection_of(file), slot, count, flags);
	return rc;
}

static void wal_barrier(sqlite3_file *file)
{
	unix_methods(file)->xShmBarrier(unwrap(file));
}

static int wal_unmap(sqlite3_file *file, int delete_index)
{
	struct loans *loans = ((struct pooled_file *)file)->loans;

	if (loans)
		loans_take_regions(loans);
	database_wal_unmapping(connection_of(file));
	return unix_methods(file)->xShmUnmap(unwrap(file), delete_index);
}

/* ---- The rest ---------------------------------------------------------- */

static int hint_size(sqlite3_file *file, void *size)
{
	struct cache *cache;
	int rc = database_cache(connection_of(file), &cache);

	if (rc)
		return rc;
	return cache ? cache_hint_size(cache, &connection_of(file)->user, size)
		     : unix_methods(file)->xFileControl(unwrap(file), SQLITE_FCNTL_SIZE_HINT, size);
}

static int file_control(sqlite3_file *file, int op, void *arg)
{
	switch (op) {
	case SQLITE_FCNTL_SYNC: /* Comes before the journal goes, even if no xSync does. */
		return write_back(file);
	case SQLITE_FCNTL_SIZE_HINT:
		return hint_size(file, arg);
	case SQLITE_FCNTL_MMAP_SIZE:
		return exchange_fetch_limit(file, arg);
	case SQLITE_FCNTL_VFSNAME:
		*(char **)arg = sqlite3_mprintf("lfbuf/unix");
		return SQLITE_OK;
	default:
		return unix_methods(file)->xFileControl(unwrap(file), op, arg);
	}
}

static int file_sector_size(sqlite3_file *file)
{
	return unix_methods(file)->xSectorSize(unwrap(file));
}

/* A batch would end before the pool had written its pages. */
static int file_characteristics(sqlite3_file *file)
{
	return unix_methods(file)->xDeviceCharacteristics(unwrap(file)) &
	       ~SQLITE_IOCAP_BATCH_ATOMIC;
}

static int file_close(sqlite3_file *file)
{
	struct pooled_file *pooled = (struct pooled_file *)file;

	while (pooled->connection.fetched)
		release_fetch(pooled, NULL);
	if (pooled->loans)
		loans_close(pooled->loans);
	database_wal_unmapping(&pooled->connection);
	int written = database_unlocking(&pooled->connection, SQLITE_LOCK_NONE);

	database_leave(&pooled->connection);
	int closed = unix_methods(file)->xClose(unwrap(file));

	return written ? written : closed;
}

static const sqlite3_io_methods methods = {
	.iVersion = 3,
	.xClose = file_close,
	.xRead = file_read,
	.xWrite = file_write,
	.xTruncate = file_truncate,
	.xSync = file_sync,
	.xFileSize = file_size,
	.xLock = file_lock,
	.xUnlock = file_unlock,
	.xCheckReservedLock = file_check_reserved_lock,
	.xFileControl = file_control,
	.xSectorSize = file_sector_size,
	.xDeviceCharacteristics = file_characteristics,
	.xShmMap = wal_map,
	.xShmLock = wal_lock,
	.xShmBarrier = wal_barrier,
	.xShmUnmap = wal_unmap,
	.xFetch = file_fetch,
	.xUnfetch = file_unfetch,
};

int pooled_file_open(sqlite3_vfs *wrapped, lfb_pool *pool, const char *path, sqlite3_file *out,
		     int flags, int *out_flags)
{
	struct pooled_file *pooled = (struct pooled_file *)out;
	sqlite3_file *file = (sqlite3_file *)pooled->wrapped;

	*pooled = (struct pooled_file){ .connection = { .user.file = file, .path = path } };
	int rc = wrapped->xOpen(wrapped, path, file, flags, out_flags);

	if (rc)
		return rc;
	out->pMethods = &methods;
	pooled->connection.user.file_seeks = !wrapped->xGetSystemCall(wrapped, "pread") &&
					     !wrapped->xGetSystemCall(wrapped, "pread64");
	take_fetch_limit(out);
	database_join(&pooled->connection, pool);
	return SQLITE_OK;
}
