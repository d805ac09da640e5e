/* version.h - Tells the states of a database file apart, whoever wrote them. */
#ifndef LFB_SQLITE_VERSION_H
#define LFB_SQLITE_VERSION_H

#include <sqlite3.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

/* What the file system says of the file. It gives away writers that are not SQLite. */
struct file_stamp {
	int64_t size;
	struct timespec modified, changed;
};

/* With a rollback journal, each commit changes the header's counter. */
struct journal_version {
	unsigned char header[100];
};

/* With a WAL, SQLite changes the file only by checkpoints, and each moves this position. */
struct wal_version {
	uint64_t salt;	     /* Names the log; changes when it starts again. */
	uint32_t backfilled; /* How many of its frames the file has. */

	/* How many frames and commits it has in all. These matter only if they go back. */
	uint32_t committed, commits;
};

/* Those that return an int give SQLite's result codes. */
int read_file_stamp(int descriptor, struct file_stamp *out);
bool same_file_stamp(const struct file_stamp *a, const struct file_stamp *b);

/* Needs a lock on the file. */
int read_journal_version(sqlite3_file *file, struct journal_version *out);
bool same_journal_version(const struct journal_version *a, const struct journal_version *b);
/* If so, the header's counter need not move, and is no version. */
bool is_in_wal_mode(const struct journal_version *version);

/* Needs no lock. False if a writer is in the middle of changing the wal-index. */
bool read_wal_version(const volatile void *wal_index, struct wal_version *out);
/* False too if the wal-index has visibly been rebuilt, as it is after a restore. */
bool wal_version_holds(const struct wal_version *then, const struct wal_version *now);

#endif
