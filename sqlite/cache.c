/*
 * cache.c - Maps byte ranges onto frames, and frames onto SQLite's own file.
 *
 * C1  Only the writer makes dirty pages, and none is written after it ends.
 * C2  A page that is not in the pool is current in the file, so whoever cannot
 *     get a frame goes to the file. That also yields SQLite's own error codes.
 * C3  Write-back stops at the cache's size, which need not end a frame.
 * C4  A miss that evicts another database's page does not wait for that one's file.
 */
#include "cache.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "pool.h"

struct cache {
	lfb_file *frames;
	atomic_uint references;
	_Atomic int64_t size; /* Changed by one connection at a time, under SQLite's locks. */
	bool dirty;	      /* The writer's own. */

	/* Any thread may write back, one at a time, while the writer goes on reading. */
	pthread_mutex_t writer_lock;
	sqlite3_file *writer;
};

/* The storage seam does not say who is calling, but opens and misses run on the caller's thread. */
static _Thread_local struct cache *being_opened;
static _Thread_local const struct cache_user *pinning_user;
static _Thread_local const struct cache *pinning_cache; /* Only during the pin. */

static int64_t lesser(int64_t a, int64_t b)
{
	return a < b ? a : b;
}

static uint64_t frames_for(int64_t size)
{
	return (uint64_t)(size + FRAME_BYTES - 1) / FRAME_BYTES;
}

/* How much of a range lies in its first frame. */
static int64_t first_part(int64_t size, int64_t offset)
{
	return lesser(size, FRAME_BYTES - offset % FRAME_BYTES);
}

/* ---- The file ---------------------------------------------------------- */

static int read_file(struct cache *cache, const struct cache_user *user, void *to, int64_t size,
		     int64_t offset)
{
	bool take_turns = user->is_writer && user->file_seeks;

	if (take_turns)
		pthread_mutex_lock(&cache->writer_lock);
	int rc = user->file->pMethods->xRead(user->file, to, (int)size, offset);

	if (take_turns)
		pthread_mutex_unlock(&cache->writer_lock);
	/* The file may lag the cache's size. A short read has filled in the zeros. */
	return rc == SQLITE_IOERR_SHORT_READ ? SQLITE_OK : rc;
}

static int write_file(struct cache *cache, const struct cache_user *user, const void *from,
		      int64_t size, int64_t offset)
{
	pthread_mutex_lock(&cache->writer_lock);
	int rc = user->file->pMethods->xWrite(user->file, from, (int)size, offset);

	pthread_mutex_unlock(&cache->writer_lock);
	return rc;
}

static int file_size(const struct cache_user *user, int64_t *out)
{
	sqlite3_int64 size = 0;
	int rc = user->file->pMethods->xFileSize(user->file, &size);

	*out = size;
	return rc;
}

/* ---- The storage seam -------------------------------------------------- */

static int storage_open(void *arg, const char *path, unsigned flags, size_t page_size,
			lfb_storage_file *out)
{
	/* Its own identity keeps each version of a file apart from the others. */
	*out = (lfb_storage_file){ .handle = being_opened,
				   .id.inode = (uintptr_t)being_opened,
				   .size_bytes = (uint64_t)being_opened->size };
	return 0;
}

static void storage_close(void *arg, void *handle)
{
}

/* A transfer moves one frame; the pool asks again for the rest. */
static int64_t storage_read(void *arg, void *handle, const struct iovec *parts, int count,
			    uint64_t offset, lfb_advice advice)
{
	int64_t size = lesser((int64_t)parts->iov_len, FRAME_BYTES);

	return read_file(handle, pinning_user, parts->iov_base, size, (int64_t)offset) ? -EIO
										       : size;
}

static int64_t storage_write(void *arg, void *handle, const struct iovec *parts, int count,
			     uint64_t offset)
{
	struct cache *cache = handle;
	int64_t size = lesser((int64_t)parts->iov_len, FRAME_BYTES);
	int rc = SQLITE_OK;

	if (!pinning_cache || pinning_cache == cache)
		pthread_mutex_lock(&cache->writer_lock);
	else if (pthread_mutex_trylock(&cache->writer_lock)) /* C4 */
		return -EBUSY;
	int64_t inside = lesser(size, cache->size - (int64_t)offset); /* C3 */

	if (cache->writer && inside > 0) /* C1 */
		rc = cache->writer->pMethods->xWrite(cache->writer, parts->iov_base, (int)inside,
						     (sqlite3_int64)offset);
	pthread_mutex_unlock(&cache->writer_lock);
	if (rc)
		return rc == SQLITE_FULL ? -ENOSPC : -EIO;
	return size;
}

/* The file grows by being written, and cache_truncate() shortens it. */
static int storage_resize(void *arg, void *handle, uint64_t old_bytes, uint64_t new_bytes)
{
	return 0;
}

static int storage_sync(void *arg, void *handle)
{
	return 0;
}

const lfb_storage cache_storage = {
	.open = storage_open,
	.close = storage_close,
	.read = storage_read,
	.write = storage_write,
	.resize = storage_resize,
	.sync = storage_sync,
};

/* ---- Lifetime ---------------------------------------------------------- */

static void free_cache(struct cache *cache)
{
	pthread_mutex_destroy(&cache->writer_lock);
	free(cache);
}

struct cache *cache_open(const struct cache_user *user, const char *path, int64_t size)
{
	struct cache *cache = malloc(sizeof(*cache));

	if (!cache)
		return NULL;
	*cache = (struct cache){ .references = 1, .size = size };
	pthread_mutex_init(&cache->writer_lock, NULL);
	being_opened = cache;
	/* SQLite's own locks keep other writers out. */
	if (lfb_file_open(user->worker, path, LFB_NO_LOCK, &cache->frames) == 0)
		return cache;
	free_cache(cache);
	return NULL;
}

struct cache *cache_retain(struct cache *cache)
{
	cache->references++;
	return cache;
}

void cache_release(struct cache *cache, const struct cache_user *user)
{
	if (cache && --cache->references == 0 && lfb_file_abandon(user->worker, cache->frames) == 0)
		free_cache(cache);
}

/* ---- Reading ----------------------------------------------------------- */

/* Points at the byte at @offset, or gives NULL: see C2. */
static char *pin_at(struct cache *cache, const struct cache_user *user, int64_t offset,
		    lfb_latch latch, unsigned flags, lfb_page *pin)
{
	pinning_user = user;
	pinning_cache = cache;
	int error = lfb_pin_with(user->worker, cache->frames, (uint64_t)offset / FRAME_BYTES, latch,
				 flags, pin);

	pinning_cache = NULL;
	return error ? NULL : (char *)pin->data + offset % FRAME_BYTES;
}

int64_t cache_size(const struct cache *cache)
{
	return cache->size;
}

static int read_part(struct cache *cache, const struct cache_user *user, void *to, int64_t size,
		     int64_t offset)
{
	lfb_page pin;
	const char *bytes = pin_at(cache, user, offset, LFB_SHARED, 0, &pin);

	if (!bytes)
		return read_file(cache, user, to, size, offset);
	memcpy(to, bytes, (size_t)size);
	lfb_unpin(user->worker, &pin);
	return SQLITE_OK;
}

int cache_read(struct cache *cache, const struct cache_user *user, void *to, int64_t size,
	       int64_t offset)
{
	int64_t present = lesser(size, cache->size - offset), done = 0;

	while (done < present) {
		int64_t part = first_part(present - done, offset + done);
		int rc = read_part(cache, user, (char *)to + done, part, offset + done);

		if (rc)
			return rc;
		done += part;
	}
	memset((char *)to + done, 0, (size_t)(size - done));
	return done == size ? SQLITE_OK : SQLITE_IOERR_SHORT_READ;
}

void *cache_fetch(struct cache *cache, const struct cache_user *user, int64_t size, int64_t offset,
		  lfb_page *pin)
{
	if (first_part(size, offset) < size || offset + size > cache->size)
		return NULL;
	/* No latch: SQLite's locks keep others off these bytes, but not off the rest of the frame.
	 */
	return pin_at(cache, user, offset, LFB_UNLATCHED, 0, pin);
}

/* ---- Writing ----------------------------------------------------------- */

static int grow_to(struct cache *cache, const struct cache_user *user, int64_t size)
{
	uint64_t have = lfb_file_pages(cache->frames), want = frames_for(size), first;

	if (want > have && lfb_file_extend(user->worker, cache->frames, want - have, &first))
		return SQLITE_IOERR_WRITE;
	if (size > cache->size)
		cache->size = size;
	return SQLITE_OK;
}

/*
 * Brings a frame in line with the file. LFB_PIN_RESIDENT would spare a read, but
 * would overlook another thread's miss that has just read the old bytes.
 */
static void patch_part(struct cache *cache, const struct cache_user *user, const void *from,
		       int64_t size, int64_t offset)
{
	lfb_page pin;
	char *bytes = pin_at(cache, user, offset, LFB_EXCLUSIVE, 0, &pin);

	if (bytes) {
		memcpy(bytes, from, (size_t)size);
		lfb_unpin(user->worker, &pin);
	}
}

static int write_part(struct cache *cache, const struct cache_user *user, const void *from,
		      int64_t size, int64_t offset)
{
	unsigned flags = size == FRAME_BYTES ? LFB_PIN_OVERWRITE : 0;
	lfb_page pin;
	char *bytes = pin_at(cache, user, offset, LFB_EXCLUSIVE, flags, &pin);

	if (!bytes)
		return write_file(cache, user, from, size, offset);
	memcpy(bytes, from, (size_t)size);
	lfb_mark_dirty(user->worker, &pin, 0);
	lfb_unpin(user->worker, &pin);
	cache->dirty = true;
	return SQLITE_OK;
}

int cache_write(struct cache *cache, const struct cache_user *user, const void *from, int64_t size,
		int64_t offset)
{
	int rc = user->is_writer ? SQLITE_OK : write_file(cache, user, from, size, offset);

	if (!rc)
		rc = grow_to(cache, user, offset + size);
	for (int64_t done = 0, part; !rc && done < size; done += part) {
		part = first_part(size - done, offset + done);
		if (user->is_writer)
			rc = write_part(cache, user, (const char *)from + done, part,
					offset + done);
		else
			patch_part(cache, user, (const char *)from + done, part, offset + done);
	}
	return rc;
}

/* Makes the frames past the cache's size read as zeros, should it grow again. */
static void clear_tail(struct cache *cache, const struct cache_user *user, int64_t old_size)
{
	static const char zeros[FRAME_BYTES];
	int64_t size = cache->size;

	if (lfb_file_truncate(user->worker, cache->frames, frames_for(size)) == 0)
		old_size = lesser(old_size, (int64_t)frames_for(size) * FRAME_BYTES);
	/* That leaves part of the last frame, or everything if xFetch had a page pinned. */
	for (int64_t at = size, part; at < old_size; at += part) {
		part = first_part(old_size - at, at);
		patch_part(cache, user, zeros, part, at);
	}
}

int cache_truncate(struct cache *cache, const struct cache_user *user, int64_t size)
{
	int64_t old_size = cache->size, real_size;

	pthread_mutex_lock(&cache->writer_lock);
	int rc = user->file->pMethods->xTruncate(user->file, size);

	/* A chunk size rounds the length up. */
	if (!rc && file_size(user, &real_size) == SQLITE_OK)
		size = real_size;
	if (!rc)
		cache->size = lesser(size, old_size);
	pthread_mutex_unlock(&cache->writer_lock);
	if (rc)
		return rc;
	if (size < old_size)
		clear_tail(cache, user, old_size);
	return grow_to(cache, user, size);
}

int cache_hint_size(struct cache *cache, const struct cache_user *user, void *hint)
{
	int64_t size;

	/* SQLite writes zeros past the end that it saw, so no write-back may move that end. */
	pthread_mutex_lock(&cache->writer_lock);
	int hinted = user->file->pMethods->xFileControl(user->file, SQLITE_FCNTL_SIZE_HINT, hint);

	pthread_mutex_unlock(&cache->writer_lock);
	/* A hint that failed may have made the file longer too. */
	int rc = file_size(user, &size);

	if (!rc)
		rc = grow_to(cache, user, size);
	return hinted ? hinted : rc;
}

static void set_writer(struct cache *cache, struct cache_user *user, bool is_writer)
{
	pthread_mutex_lock(&cache->writer_lock);
	cache->writer = is_writer ? user->file : NULL;
	pthread_mutex_unlock(&cache->writer_lock);
	user->is_writer = is_writer;
}

void cache_begin_writing(struct cache *cache, struct cache_user *user)
{
	set_writer(cache, user, true);
}

int cache_write_back(struct cache *cache, const struct cache_user *user)
{
	if (!user->is_writer || !cache->dirty)
		return SQLITE_OK;
	lfb_checkpoint_options only_this = { .file = cache->frames, .write_only = true };
	int error = lfb_checkpoint_with(user->worker, &only_this);

	if (error)
		return error == -ENOSPC ? SQLITE_FULL : SQLITE_IOERR_WRITE;
	cache->dirty = false;
	return SQLITE_OK;
}

int cache_end_writing(struct cache *cache, struct cache_user *user)
{
	int rc = cache_write_back(cache, user);

	set_writer(cache, user, false);
	return rc;
}
