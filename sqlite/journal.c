/*
 * journal.c - Keeps a child of fork() out of its parent's journals and logs.
 *
 * They are open under a lock that the child does not inherit. It could otherwise
 * commit to a log, or play back and delete a journal, without touching the database.
 */
#include "journal.h"

#include "pool.h"

struct journal {
	sqlite3_file base;
	unsigned fork_depth;
	sqlite3_int64 wrapped[];
};

const int journal_bytes = sizeof(struct journal);

static sqlite3_file *unwrap(sqlite3_file *file)
{
	return (sqlite3_file *)((struct journal *)file)->wrapped;
}

static const sqlite3_io_methods *unix_methods(sqlite3_file *file)
{
	return unwrap(file)->pMethods;
}

static int check_owner(sqlite3_file *file)
{
	return check_not_inherited(((struct journal *)file)->fork_depth);
}

static int journal_read(sqlite3_file *file, void *to, int size, sqlite3_int64 offset)
{
	int rc = check_owner(file);

	return rc ? rc : unix_methods(file)->xRead(unwrap(file), to, size, offset);
}

static int journal_write(sqlite3_file *file, const void *from, int size, sqlite3_int64 offset)
{
	int rc = check_owner(file);

	return rc ? rc : unix_methods(file)->xWrite(unwrap(file), from, size, offset);
}

static int journal_truncate(sqlite3_file *file, sqlite3_int64 size)
{
	int rc = check_owner(file);

	return rc ? rc : unix_methods(file)->xTruncate(unwrap(file), size);
}

static int journal_size(sqlite3_file *file, sqlite3_int64 *out)
{
	int rc = check_owner(file);

	return rc ? rc : unix_methods(file)->xFileSize(unwrap(file), out);
}

static int journal_sync(sqlite3_file *file, int flags)
{
	return unix_methods(file)->xSync(unwrap(file), flags);
}

static int journal_lock(sqlite3_file *file, int lock)
{
	return unix_methods(file)->xLock(unwrap(file), lock);
}

static int journal_unlock(sqlite3_file *file, int lock)
{
	return unix_methods(file)->xUnlock(unwrap(file), lock);
}

static int journal_check_reserved_lock(sqlite3_file *file, int *out)
{
	return unix_methods(file)->xCheckReservedLock(unwrap(file), out);
}

static int journal_control(sqlite3_file *file, int op, void *arg)
{
	return unix_methods(file)->xFileControl(unwrap(file), op, arg);
}

static int journal_sector_size(sqlite3_file *file)
{
	return unix_methods(file)->xSectorSize(unwrap(file));
}

static int journal_characteristics(sqlite3_file *file)
{
	return unix_methods(file)->xDeviceCharacteristics(unwrap(file));
}

static int journal_close(sqlite3_file *file)
{
	return unix_methods(file)->xClose(unwrap(file));
}

static const sqlite3_io_methods methods = {
	.iVersion = 1,
	.xClose = journal_close,
	.xRead = journal_read,
	.xWrite = journal_write,
	.xTruncate = journal_truncate,
	.xSync = journal_sync,
	.xFileSize = journal_size,
	.xLock = journal_lock,
	.xUnlock = journal_unlock,
	.xCheckReservedLock = journal_check_reserved_lock,
	.xFileControl = journal_control,
	.xSectorSize = journal_sector_size,
	.xDeviceCharacteristics = journal_characteristics,
};

int journal_open(sqlite3_vfs *wrapped, const char *path, sqlite3_file *out, int flags,
		 int *out_flags)
{
	int rc = wrapped->xOpen(wrapped, path, unwrap(out), flags, out_flags);

	((struct journal *)out)->fork_depth = fork_depth();
	out->pMethods = rc ? NULL : &methods;
	return rc;
}
