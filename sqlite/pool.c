/* pool.c - Opens the process's pool, and opens another in a child of fork(). */
#include "pool.h"

#include <locale.h>
#include <pthread.h>
#include <sqlite3ext.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cache.h"

SQLITE_EXTENSION_INIT3

#define SIZE_VARIABLE "LFBUF_POOL_SIZE"
#define TRACE_VARIABLE "LFBUF_TRACE"
#define DEFAULT_SIZE "64MB"

static pthread_mutex_t opening = PTHREAD_MUTEX_INITIALIZER;
static _Atomic(lfb_pool *) the_pool;
static unsigned forks; /* Changes only in a new child, which has one thread. */
struct vfs_counters vfs_counters;

/* Reads "65536", "64k", "64 MB" or "1.5GiB", whatever the host's locale. */
static bool parse_size(const char *text, size_t *bytes)
{
	static const char *const units[][3] = {
		{ "", "B", "B" },     { "K", "KB", "KiB" }, { "M", "MB", "MiB" },
		{ "G", "GB", "GiB" }, { "T", "TB", "TiB" },
	};
	locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
	char *unit;

	if (!plain)
		return false;
	double size = strtod_l(text, &unit, plain);

	freelocale(plain);
	unit += strspn(unit, " ");
	for (size_t i = 0; i < sizeof(units) / sizeof(*units) * 3; i++) {
		double scaled = size * (double)(1ULL << 10 * (i / 3));

		if (strcasecmp(unit, units[i / 3][i % 3]) == 0 && scaled >= 1 && scaled < 0x1p63) {
			*bytes = (size_t)scaled;
			return true;
		}
	}
	return false;
}

static lfb_pool *open_pool(char *error, size_t error_size)
{
	const char *size = getenv(SIZE_VARIABLE), *trace = secure_getenv(TRACE_VARIABLE);
	char reason[200] = "expected a size such as " DEFAULT_SIZE;
	lfb_pool_options options = {
		.page_size = FRAME_BYTES,
		.storage = &cache_storage,
		.skip_sync = true, /* SQLite decides when to sync, and does it itself. */
		.no_io_uring = true,
		.trace_path =
			trace && *trace && !forks ? trace : NULL, /* A child's would spoil it. */
		.error = reason,
		.error_size = sizeof(reason),
	};
	lfb_pool *pool;

	if (!size || !*size)
		size = DEFAULT_SIZE;
	if (parse_size(size, &options.size_bytes) && lfb_pool_open(&options, &pool) == 0)
		return pool;
	snprintf(error, error_size, SIZE_VARIABLE "=%.40s%s: %s", size,
		 options.trace_path ? ", with " TRACE_VARIABLE : "", reason);
	return NULL;
}

/* The parent's pool is never freed here, so no later pool can have its address. */
static void forget_pool_in_child(void)
{
	pthread_mutex_init(&opening, NULL);
	the_pool = NULL;
	forks++;
	vfs_counters = (struct vfs_counters){ 0 };
}

static void watch_forks(void)
{
	pthread_atfork(NULL, NULL, forget_pool_in_child);
}

lfb_pool *process_pool(char *error, size_t error_size)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, watch_forks);
	pthread_mutex_lock(&opening);
	if (!the_pool)
		the_pool = open_pool(error, error_size);
	pthread_mutex_unlock(&opening);
	return the_pool;
}

void flush_trace(lfb_worker *worker)
{
	if (lfb_trace_flush(worker))
		sqlite3_log(SQLITE_WARNING, "lfbuf: %s", lfb_last_error(worker));
}

bool pool_is_ours(const lfb_pool *pool)
{
	/* Relaxed: the pointer is only compared. */
	return pool && pool == atomic_load_explicit(&the_pool, memory_order_relaxed);
}

unsigned fork_depth(void)
{
	return forks;
}

int check_not_inherited(unsigned depth)
{
	if (depth == forks)
		return SQLITE_OK;
	sqlite3_log(SQLITE_IOERR_LOCK, "lfbuf: a lock was lost in fork(); reopen the database");
	return SQLITE_IOERR_LOCK;
}
