/* database.h - Gives each connection a cache that is safe to use, or none. */
#ifndef LFB_SQLITE_DATABASE_H
#define LFB_SQLITE_DATABASE_H

#include "cache.h"

/* One open of a main database file. One thread at a time uses it. */
struct connection {
	struct cache_user user;
	const char *path;
	lfb_pool *pool; /* NULL if the file is not pooled. */
	struct database *database;

	int lock;			/* SQLITE_LOCK_* */
	unsigned fork_depth;		/* Of the process that took the lock. */
	const volatile void *wal_index; /* Its first region, while mapped. */

	struct cache *cache; /* The last one that it used. */
	bool cache_is_current;
	unsigned fetched; /* Pins that xFetch holds in that cache. */
};

/* Joins the other connections to the same file. On failure the connection stays unpooled. */
void database_join(struct connection *connection, lfb_pool *pool);
void database_leave(struct connection *connection);

/* Fails from a fork() that finds the connection holding a lock, until it gives that up. */
int database_check_lock(const struct connection *connection);

/* Gives the cache to read and write through, or NULL to use the file. */
int database_cache(struct connection *connection, struct cache **out);

/* The unix VFS's xLock and xCheckReservedLock, less a race between the two. */
int database_take_lock(struct connection *connection, int lock);
int database_check_reserved(struct connection *connection, int *out);

/*
 * Call each after taking the lock or mapping, and before giving it up. Only a
 * connection's first lock can fail here, and must then be given up.
 */
int database_locked(struct connection *connection, int lock);
int database_unlocking(struct connection *connection, int lock);
void database_wal_mapped(struct connection *connection, const volatile void *wal_index);
void database_wal_unmapping(struct connection *connection);
void database_wal_locked(struct connection *connection, int slot, int count, int flags);
void database_wal_unlocking(struct connection *connection, int slot, int flags);

#endif
