/* pool.h - The one pool of the process, sized by LFBUF_POOL_SIZE. */
#ifndef LFB_SQLITE_POOL_H
#define LFB_SQLITE_POOL_H

#include <lfbuf.h>

/* SQLite's default page size. Smaller pages share a frame; larger ones span several. */
enum { FRAME_BYTES = 4096 };

/* Opens the pool at the first call in each process. NULL, with the reason, on failure. */
lfb_pool *process_pool(char *error, size_t error_size);

/* False in a child of fork() for the pool that it inherited, which it must leave alone. */
bool pool_is_ours(const lfb_pool *pool);

/* How many forks lie between this process and the one that loaded the extension. */
unsigned fork_depth(void);
/* SQLITE_IOERR_LOCK, with a line in SQLite's log, for a lock taken at another depth. */
int check_not_inherited(unsigned depth);

/* What the VFS counts beside the pool's own counters. */
extern struct vfs_counters {
	_Atomic uint64_t fetches;	/* Pages served without a copy. */
	_Atomic uint64_t invalidations; /* Caches dropped because the file changed behind them. */
} vfs_counters;

/* For a connection that closes, since the pool itself never does. */
void flush_trace(lfb_worker *worker);

#endif
