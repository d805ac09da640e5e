/*
 * cache.h - One version of a database file's bytes, held in the pool.
 *
 * A cache is shared by connections and has no descriptor: closing one would drop
 * the process's POSIX locks. A miss reads through the connection that missed, and
 * write-back goes through the one writer. Calls return SQLite's result codes.
 */
#ifndef LFB_SQLITE_CACHE_H
#define LFB_SQLITE_CACHE_H

#include <lfbuf.h>
#include <sqlite3.h>

struct cache;

/* What a connection lends to each call. */
struct cache_user {
	lfb_worker *worker;
	sqlite3_file *file; /* Its file of the unix VFS. */
	bool file_seeks;    /* SQLite was built without pread(), so I/O cannot overlap. */
	bool is_writer;	    /* Between cache_begin_writing() and cache_end_writing(). */
};

extern const lfb_storage cache_storage;

/* An empty cache of a file of @size bytes, with one reference; NULL on failure. */
struct cache *cache_open(const struct cache_user *user, const char *path, int64_t size);
struct cache *cache_retain(struct cache *cache);
void cache_release(struct cache *cache, const struct cache_user *user);

int64_t cache_size(const struct cache *cache);
int cache_read(struct cache *cache, const struct cache_user *user, void *to, int64_t size,
	       int64_t offset);
/* Pins the bytes and points at them, or gives NULL if no single frame can hold them. */
void *cache_fetch(struct cache *cache, const struct cache_user *user, int64_t size, int64_t offset,
		  lfb_page *pin);

/* The writer's bytes wait in the pool. Anyone else's go to the file at once. */
int cache_write(struct cache *cache, const struct cache_user *user, const void *from, int64_t size,
		int64_t offset);
int cache_truncate(struct cache *cache, const struct cache_user *user, int64_t size);
/* SQLITE_FCNTL_SIZE_HINT, which with a chunk size makes the file longer. */
int cache_hint_size(struct cache *cache, const struct cache_user *user, void *hint);

/* Only a connection that has the database to itself may be the writer. */
void cache_begin_writing(struct cache *cache, struct cache_user *user);
int cache_write_back(struct cache *cache, const struct cache_user *user);
/* Writes back. Whatever fails will never reach the file, so then use the cache no more. */
int cache_end_writing(struct cache *cache, struct cache_user *user);

#endif
