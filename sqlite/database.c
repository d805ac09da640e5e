/*
 * database.c - Keeps the pool from serving what another process has overwritten.
 *
 * A database has one current cache, labelled with the version of the file that
 * it shows. When the version changes behind it, a fresh cache takes its place.
 * Transactions under way keep the old one, whose pages are still right for them.
 *
 * D1  A connection without a lock uses no cache.
 * D2  Rollback journal: nobody else writes while we hold any lock, so the version
 *     is checked when a connection takes its first.
 * D3  WAL: a checkpoint may run at any time, but writes only pages that readers
 *     take from the log until the version moves. So the version is checked after
 *     a transaction has chosen its frames: at its first access to the file.
 * D4  Pages are dirty only under SQLITE_LOCK_EXCLUSIVE. Other WAL checkpoints write
 *     through, for SQLite announces their pages without a call that can fail.
 * D5  A restore or a copy follows none of SQLite's rules, so either version includes
 *     the file's stamp, and no cache outlives a recovery of the wal-index.
 * D6  A child of fork() inherits neither locks nor dirty pages. Until a connection
 *     has given up the lock that it believes it holds, it may touch nothing.
 */
#include "database.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <sys/stat.h>
#include <unistd.h>

#include "pool.h"
#include "version.h"

/* The wal-index's lock slots. A checkpoint holds the first reader's while it backfills. */
enum { WAL_WRITE_SLOT = 0, WAL_RECOVER_SLOT = 2, WAL_BACKFILL_SLOT = 3 };

enum label { UNLABELLED, JOURNAL_LABEL, WAL_LABEL };

struct database {
	/* Under registry_lock. */
	LIST_ENTRY(database) link;
	dev_t device;
	ino_t inode;
	unsigned connections;

	int descriptor; /* O_PATH, the one kind that can be closed without dropping POSIX locks. */

	pthread_mutex_t lock; /* Guards the rest. */
	unsigned wal_users;
	struct cache *cache;
	enum label label;
	struct file_stamp stamp;
	struct journal_version journal;
	struct wal_version wal;

	/* Who among us is moving the WAL version in a way that keeps the cache right. */
	const struct connection *backfiller, *wal_writer;
	struct wal_version before_write;
};

static pthread_mutex_t registry_lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, database) registry;

/* ---- The current cache; the caller holds the database's lock ----------- */

static void drop_cache(struct connection *connection)
{
	struct database *database = connection->database;

	cache_release(database->cache, &connection->user);
	database->cache = NULL;
	database->label = UNLABELLED;
	database->backfiller = NULL;
}

/* The caller has read the version already, so the cache is at least that new. */
static void renew_cache(struct connection *connection, enum label label,
			const struct file_stamp *stamp)
{
	struct database *database = connection->database;

	if (label != UNLABELLED && label == database->label)
		vfs_counters.invalidations++;
	drop_cache(connection);
	database->cache = cache_open(&connection->user, connection->path, stamp->size);
	database->stamp = *stamp;
	if (database->cache)
		database->label = label;
}

static bool adopt_cache(struct connection *connection)
{
	struct cache *current = connection->database->cache;

	if (current && current != connection->cache && !connection->fetched) {
		cache_release(connection->cache, &connection->user);
		connection->cache = cache_retain(current);
	}
	return current && current == connection->cache;
}

static void check_journal_version(struct connection *connection, const struct journal_version *now,
				  const struct file_stamp *stamp)
{
	struct database *database = connection->database;

	if (database->label == WAL_LABEL) /* Others have the log open, and D3 applies. */
		return;
	if (is_in_wal_mode(now)) {
		drop_cache(connection);
	} else if (database->label != JOURNAL_LABEL || !same_file_stamp(&database->stamp, stamp) ||
		   !same_journal_version(&database->journal, now)) {
		renew_cache(connection, JOURNAL_LABEL, stamp);
		database->journal = *now;
	}
}

/* Moves the label over our own checkpoints and restarts, which need cost us no pages. */
static void follow_own_changes(struct database *database, const struct wal_version *now)
{
	struct wal_version *label = &database->wal;

	if (database->backfiller && label->salt == now->salt)
		label->backfilled = now->backfilled;

	/* A cache that had all of the old log shows the file as the new log finds it. */
	if (database->wal_writer && label->salt != now->salt &&
	    label->salt == database->before_write.salt &&
	    label->backfilled == database->before_write.committed)
		*label = (struct wal_version){ .salt = now->salt, .commits = label->commits };

	/* The further the log is known to have got, the more surely a rebuilt one shows. */
	if (wal_version_holds(label, now))
		*label = *now;
}

/* Our own checkpoint moves the stamp as it goes, and takes a new one at its end. */
static bool stamp_holds(const struct database *database, const struct file_stamp *now)
{
	return database->backfiller || same_file_stamp(&database->stamp, now);
}

/* @early is a stamp that was read in this transaction but outside the lock, or NULL. */
static int check_wal_version(struct connection *connection, const struct wal_version *now,
			     const struct file_stamp *early)
{
	struct database *database = connection->database;
	struct file_stamp stamp;

	follow_own_changes(database, now);
	bool holds = database->label == WAL_LABEL && wal_version_holds(&database->wal, now);

	if (holds && early && stamp_holds(database, early))
		return SQLITE_OK;
	int rc = read_file_stamp(database->descriptor, &stamp);

	if (rc == SQLITE_OK && !(holds && stamp_holds(database, &stamp))) {
		renew_cache(connection, WAL_LABEL, &stamp);
		database->wal = *now;
	}
	return rc;
}

static int refresh(struct connection *connection, const struct file_stamp *early)
{
	bool checked = !connection->wal_index && connection->database->label == JOURNAL_LABEL;
	struct wal_version now;
	int rc = SQLITE_OK;

	if (connection->wal_index && read_wal_version(connection->wal_index, &now)) { /* D3 */
		rc = check_wal_version(connection, &now, early);
		checked = rc == SQLITE_OK;
	}
	connection->cache_is_current = checked && adopt_cache(connection);
	return rc;
}

/* An idle connection may keep its lock for ever, and a copy does not wait for it. */
static bool cache_matches_file(struct connection *connection)
{
	struct database *database = connection->database;
	struct journal_version cached;
	int rc = cache_read(connection->cache, &connection->user, cached.header,
			    sizeof(cached.header), 0);

	return (rc == SQLITE_OK || rc == SQLITE_IOERR_SHORT_READ) &&
	       same_journal_version(&cached, &database->journal) &&
	       cache_size(connection->cache) == database->stamp.size;
}

/* Labels the cache with what its only user has made of the file. */
static bool relabel(struct connection *connection)
{
	struct database *database = connection->database;

	database->label = connection->wal_index ? WAL_LABEL : JOURNAL_LABEL;
	if (read_file_stamp(database->descriptor, &database->stamp) ||
	    read_journal_version(connection->user.file, &database->journal) ||
	    !cache_matches_file(connection))
		return false;
	if (connection->wal_index)
		return read_wal_version(connection->wal_index, &database->wal);
	return !is_in_wal_mode(&database->journal);
}

/* ---- Locks on the file ------------------------------------------------- */

/* NULL, with nothing locked, if the connection is unpooled or came through fork(). */
static struct database *enter(const struct connection *connection)
{
	if (!pool_is_ours(connection->pool))
		return NULL;
	pthread_mutex_lock(&connection->database->lock);
	return connection->database;
}

static void leave(struct database *database)
{
	pthread_mutex_unlock(&database->lock);
}

int database_check_lock(const struct connection *connection)
{
	return connection->lock == SQLITE_LOCK_NONE
		       ? SQLITE_OK
		       : check_not_inherited(connection->fork_depth); /* D6 */
}

/* The system call comes first, so that readers do not queue behind each other's. */
static int refresh_for_access(struct connection *connection)
{
	struct database *database = connection->database;
	struct file_stamp stamp;
	int rc = connection->wal_index ? read_file_stamp(database->descriptor, &stamp) : SQLITE_OK;

	if (rc)
		return rc;
	pthread_mutex_lock(&database->lock);
	rc = refresh(connection, connection->wal_index ? &stamp : NULL);
	leave(database);
	return rc;
}

int database_cache(struct connection *connection, struct cache **out)
{
	int rc = database_check_lock(connection);

	*out = NULL;
	if (connection->lock == SQLITE_LOCK_NONE || !pool_is_ours(connection->pool)) /* D1 */
		return rc;
	if (!connection->cache_is_current && connection->lock != SQLITE_LOCK_EXCLUSIVE)
		rc = refresh_for_access(connection);
	if (connection->cache_is_current)
		*out = connection->cache;
	return rc;
}

/* The lock cannot be handed back, so after a failure here the writer uses the file. */
static void begin_exclusive(struct connection *connection)
{
	struct file_stamp stamp;

	refresh(connection, NULL);
	if (!connection->cache_is_current &&
	    read_file_stamp(connection->database->descriptor, &stamp) == SQLITE_OK) {
		renew_cache(connection, UNLABELLED, &stamp);
		connection->cache_is_current = adopt_cache(connection);
	}
	if (connection->cache_is_current)
		cache_begin_writing(connection->cache, &connection->user);
}

/*
 * To roll back a hot journal, a reader goes straight to EXCLUSIVE. If that fails, SQLite
 * 3.40 leaves it PENDING, which the process's other readers take for a live writer's lock:
 * they leave the journal be, and read half a commit. So step back before any can ask.
 */
int database_take_lock(struct connection *connection, int lock)
{
	sqlite3_file *file = connection->user.file;
	bool skips_reserved =
		lock == SQLITE_LOCK_EXCLUSIVE && connection->lock == SQLITE_LOCK_SHARED;
	struct database *database = skips_reserved ? enter(connection) : NULL;
	int rc = file->pMethods->xLock(file, lock);

	if (database && rc)
		file->pMethods->xUnlock(file, SQLITE_LOCK_SHARED);
	if (database)
		leave(database);
	return rc;
}

int database_check_reserved(struct connection *connection, int *out)
{
	sqlite3_file *file = connection->user.file;
	struct database *database = enter(connection);
	int rc = file->pMethods->xCheckReservedLock(file, out);

	if (database)
		leave(database);
	return rc;
}

/* D2, which also lets the version be read before the database is entered. */
static int begin_reading(struct connection *connection)
{
	struct database *database = connection->database;
	struct journal_version now;
	struct file_stamp stamp;
	int rc = read_file_stamp(database->descriptor, &stamp);

	if (!rc)
		rc = read_journal_version(connection->user.file, &now);
	if (rc)
		return rc;
	pthread_mutex_lock(&database->lock);
	check_journal_version(connection, &now, &stamp);
	rc = refresh(connection, NULL);
	leave(database);
	return rc;
}

int database_locked(struct connection *connection, int lock)
{
	if (lock <= connection->lock)
		return SQLITE_OK;
	if (connection->lock == SQLITE_LOCK_NONE && pool_is_ours(connection->pool)) {
		int rc = begin_reading(connection);

		if (rc)
			return rc;
	}
	struct database *database = lock == SQLITE_LOCK_EXCLUSIVE ? enter(connection) : NULL;

	if (database) {
		begin_exclusive(connection);
		leave(database);
	}
	connection->lock = lock;
	connection->fork_depth = fork_depth();
	return SQLITE_OK;
}

/* After a failure the journal or the log still has what the file lacks. */
static int end_exclusive(struct connection *connection)
{
	bool was_writer = connection->user.is_writer;
	int rc = was_writer ? cache_end_writing(connection->cache, &connection->user) : SQLITE_OK;

	if (rc || !was_writer || !relabel(connection))
		drop_cache(connection);
	connection->cache_is_current = false;
	return rc;
}

int database_unlocking(struct connection *connection, int lock)
{
	if (lock >= connection->lock)
		return SQLITE_OK;
	struct database *database =
		connection->lock == SQLITE_LOCK_EXCLUSIVE ? enter(connection) : NULL;
	int rc = SQLITE_OK;

	if (database) {
		rc = end_exclusive(connection);
		leave(database);
	}
	connection->lock = lock;
	return rc;
}

/* ---- The wal-index ----------------------------------------------------- */

static void doubt_cache(struct connection *connection)
{
	if (connection->lock != SQLITE_LOCK_EXCLUSIVE)
		connection->cache_is_current = false;
}

void database_wal_mapped(struct connection *connection, const volatile void *wal_index)
{
	struct database *database = connection->wal_index ? NULL : enter(connection);

	if (!database)
		return;
	database->wal_users++;
	connection->wal_index = wal_index;
	doubt_cache(connection);
	leave(database);
}

void database_wal_unmapping(struct connection *connection)
{
	struct database *database = connection->wal_index ? enter(connection) : NULL;

	if (!database)
		return;
	/* An index that nobody maps may be made anew, and repeat a version. */
	if (--database->wal_users == 0)
		database->label = UNLABELLED;
	if (database->backfiller == connection)
		database->backfiller = NULL;
	if (database->wal_writer == connection)
		database->wal_writer = NULL;
	connection->wal_index = NULL;
	doubt_cache(connection);
	leave(database);
}

/* Enters the database for the two locks under which the WAL version moves. */
static struct database *enter_for_slot(const struct connection *connection, int slot, int flags)
{
	bool moves_version = (flags & SQLITE_SHM_EXCLUSIVE) &&
			     (slot == WAL_WRITE_SLOT || slot == WAL_BACKFILL_SLOT);

	if (!moves_version || !connection->wal_index || connection->lock == SQLITE_LOCK_EXCLUSIVE)
		return NULL;
	return enter(connection);
}

/* D5. SQLite takes this lock to rebuild the wal-index, and so does a tool that restores. */
static void drop_cache_for_recovery(struct connection *connection, int slot, int count, int flags)
{
	bool recovers = (flags & SQLITE_SHM_EXCLUSIVE) && slot <= WAL_RECOVER_SLOT &&
			slot + count > WAL_RECOVER_SLOT &&
			connection->lock != SQLITE_LOCK_EXCLUSIVE;
	struct database *database = recovers ? enter(connection) : NULL;

	if (!database)
		return;
	vfs_counters.invalidations += database->label == WAL_LABEL;
	drop_cache(connection);
	leave(database);
}

void database_wal_locked(struct connection *connection, int slot, int count, int flags)
{
	doubt_cache(connection);
	drop_cache_for_recovery(connection, slot, count, flags);

	/* Whoever takes several slots at once is neither a writer nor a checkpoint. */
	struct database *database = count == 1 ? enter_for_slot(connection, slot, flags) : NULL;

	if (!database)
		return;
	if (slot == WAL_BACKFILL_SLOT) {
		refresh(connection, NULL); /* After a failure, the first access tries again. */
		database->backfiller = connection->cache_is_current ? connection : NULL;
	} else if (read_wal_version(connection->wal_index, &database->before_write)) {
		database->wal_writer = connection;
	}
	leave(database);
}

void database_wal_unlocking(struct connection *connection, int slot, int flags)
{
	struct database *database = enter_for_slot(connection, slot, flags);
	struct wal_version now;

	if (!database)
		return;
	if (read_wal_version(connection->wal_index, &now))
		follow_own_changes(database, &now);
	if (slot == WAL_BACKFILL_SLOT && database->backfiller &&
	    read_file_stamp(database->descriptor, &database->stamp))
		drop_cache(connection);
	*(slot == WAL_BACKFILL_SLOT ? &database->backfiller : &database->wal_writer) = NULL;
	leave(database);
}

/* ---- Finding a file's other connections -------------------------------- */

/* A host that has closed a standard descriptor may reopen it, or close it again. */
static int open_path(const char *path)
{
	int descriptor = open(path, O_PATH | O_CLOEXEC);

	if (descriptor < 0 || descriptor > STDERR_FILENO)
		return descriptor;
	int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);

	close(descriptor);
	return moved;
}

/* The unix VFS hides its descriptor, so go by the path, unless it has just changed hands. */
static bool identify(const struct connection *connection, int descriptor, struct stat *out)
{
	sqlite3_file *file = connection->user.file;
	struct stat again;
	int moved = 1;

	return fstat(descriptor, out) == 0 && S_ISREG(out->st_mode) &&
	       file->pMethods->xFileControl(file, SQLITE_FCNTL_HAS_MOVED, &moved) == SQLITE_OK &&
	       !moved && stat(connection->path, &again) == 0 && again.st_ino == out->st_ino;
}

/* A new database keeps @descriptor. */
static struct database *find_or_add(const struct stat *status, int descriptor)
{
	struct database *database;

	for (database = LIST_FIRST(&registry); database; database = LIST_NEXT(database, link))
		if (database->device == status->st_dev && database->inode == status->st_ino)
			return database;
	database = malloc(sizeof(*database));
	if (database) {
		*database = (struct database){ .device = status->st_dev,
					       .inode = status->st_ino,
					       .descriptor = descriptor };
		pthread_mutex_init(&database->lock, NULL);
		LIST_INSERT_HEAD(&registry, database, link);
	}
	return database;
}

static void forget_databases_in_child(void)
{
	pthread_mutex_init(&registry_lock, NULL);
	LIST_INIT(&registry);
}

static void watch_forks(void)
{
	pthread_atfork(NULL, NULL, forget_databases_in_child);
}

static void join(struct connection *connection, lfb_pool *pool, int descriptor)
{
	struct stat status;

	if (!identify(connection, descriptor, &status) ||
	    lfb_worker_open(pool, &connection->user.worker))
		return;
	pthread_mutex_lock(&registry_lock);
	connection->database = find_or_add(&status, descriptor);
	if (connection->database) {
		connection->database->connections++;
		connection->pool = pool;
	}
	pthread_mutex_unlock(&registry_lock);
	if (!connection->pool)
		lfb_worker_close(connection->user.worker);
}

void database_join(struct connection *connection, lfb_pool *pool)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	int descriptor = open_path(connection->path);

	if (descriptor < 0)
		return;
	pthread_once(&once, watch_forks);
	join(connection, pool, descriptor);
	if (!connection->database || connection->database->descriptor != descriptor)
		close(descriptor);
}

/* The file is still open, so its inode cannot be reused while the registry lists it. */
void database_leave(struct connection *connection)
{
	struct database *database = connection->database;

	if (!pool_is_ours(connection->pool))
		return;
	pthread_mutex_lock(&registry_lock);
	bool last = --database->connections == 0;

	if (last)
		LIST_REMOVE(database, link);
	pthread_mutex_unlock(&registry_lock);
	if (last) {
		drop_cache(connection);
		close(database->descriptor);
		pthread_mutex_destroy(&database->lock);
		free(database);
	}
	cache_release(connection->cache, &connection->user);
	flush_trace(connection->user.worker);
	lfb_worker_close(connection->user.worker);
}
