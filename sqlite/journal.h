/* journal.h - A rollback journal or a log: the unix VFS's, for the process that opened it. */
#ifndef LFB_SQLITE_JOURNAL_H
#define LFB_SQLITE_JOURNAL_H

#include <sqlite3.h>

/* How many bytes a journal takes, beyond the file that it wraps. */
extern const int journal_bytes;

/* As xOpen. */
int journal_open(sqlite3_vfs *wrapped, const char *path, sqlite3_file *out, int flags,
		 int *out_flags);

#endif
