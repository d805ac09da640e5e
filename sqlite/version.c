/*
 * version.c - Reads the file's status, the database header and the wal-index header.
 *
 * Both layouts are part of SQLite's published file formats, which every release
 * that shares a database must follow.
 */
#include "version.h"

#include <string.h>
#include <sys/stat.h>

/* A byte of the database header, and its value in WAL mode. */
enum { READ_FORMAT = 19, WAL_FORMAT = 2 };

/* The wal-index, in 32-bit words: two copies of its header, then the checkpoint's state. */
enum { FORMAT = 0, COMMITS = 2, COMMITTED = 4, SALT = 8 };
enum { HEADER_WORDS = 12, BACKFILLED = 2 * HEADER_WORDS };
enum { KNOWN_FORMAT = 3007000, READ_ATTEMPTS = 4 };

int read_file_stamp(int descriptor, struct file_stamp *out)
{
	struct stat status;

	if (fstat(descriptor, &status))
		return SQLITE_IOERR_FSTAT;
	*out = (struct file_stamp){ status.st_size, status.st_mtim, status.st_ctim };
	return SQLITE_OK;
}

static bool same_time(struct timespec a, struct timespec b)
{
	return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

bool same_file_stamp(const struct file_stamp *a, const struct file_stamp *b)
{
	return a->size == b->size && same_time(a->modified, b->modified) &&
	       same_time(a->changed, b->changed);
}

int read_journal_version(sqlite3_file *file, struct journal_version *out)
{
	int rc = file->pMethods->xRead(file, out->header, sizeof(out->header), 0);

	return rc == SQLITE_IOERR_SHORT_READ ? SQLITE_OK : rc;
}

bool same_journal_version(const struct journal_version *a, const struct journal_version *b)
{
	return memcmp(a->header, b->header, sizeof(a->header)) == 0;
}

bool is_in_wal_mode(const struct journal_version *version)
{
	return version->header[READ_FORMAT] == WAL_FORMAT;
}

/* Acquire keeps the loads in order. It pairs with the xShmBarrier between SQLite's two copies. */
static void load_words(const volatile uint32_t *from, uint32_t *to, int count)
{
	for (int i = 0; i < count; i++)
		to[i] = __atomic_load_n(&from[i], __ATOMIC_ACQUIRE);
}

/* A writer changes the second copy first, so if they agree neither changed in between. */
static bool try_read_wal_version(const volatile uint32_t *index, struct wal_version *out)
{
	uint32_t first[HEADER_WORDS], second[HEADER_WORDS];

	load_words(index, first, HEADER_WORDS);
	load_words(index + BACKFILLED, &out->backfilled, 1);
	load_words(index + HEADER_WORDS, second, HEADER_WORDS);
	out->committed = first[COMMITTED];
	out->commits = first[COMMITS];
	memcpy(&out->salt, &first[SALT], sizeof(out->salt));

	/* A restart of the log writes the header before it clears the backfill count. */
	return first[FORMAT] == KNOWN_FORMAT && memcmp(first, second, sizeof(first)) == 0 &&
	       out->backfilled <= out->committed;
}

bool read_wal_version(const volatile void *wal_index, struct wal_version *out)
{
	for (int attempt = 0; attempt < READ_ATTEMPTS; attempt++)
		if (try_read_wal_version(wal_index, out))
			return true;
	return false;
}

bool wal_version_holds(const struct wal_version *then, const struct wal_version *now)
{
	return then->salt == now->salt && then->backfilled == now->backfilled &&
	       then->committed <= now->committed && then->commits <= now->commits;
}
