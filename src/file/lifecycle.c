/* lifecycle.c - Opening, closing and removing files. */
#include "file/checkpoint.h"
#include "file/range.h"
#include "file/sync.h"
#include "pool/error.h"
#include "pool/worker.h"

#define CREATE_FLAGS ((unsigned)(LFB_CREATE | LFB_CREATE_NEW))
#define KNOWN_FLAGS (CREATE_FLAGS | LFB_READ_ONLY | LFB_DIRECT | LFB_NO_LOCK)

const char *lfb_file_path(const lfb_file *file)
{
	return file->inode->path;
}

static int check_open(lfb_worker *worker, const char *path, unsigned flags)
{
	if (!path)
		return lfb_fail(worker, -EINVAL, "cannot open a file: the path is NULL");
	if (flags & ~KNOWN_FLAGS)
		return lfb_fail(worker, -EINVAL, "%s: cannot open: unknown flags %#x", path,
				flags & ~KNOWN_FLAGS);
	if ((flags & LFB_READ_ONLY) && (flags & CREATE_FLAGS))
		return lfb_fail(worker, -EINVAL, "%s: cannot create a file read-only", path);
	return 0;
}

/* Finds or makes the inode for a handle just opened. Returns 1 if it kept the handle. */
static int adopt(lfb_worker *worker, const char *path, unsigned flags,
		 const lfb_storage_file *opened, struct lfb_inode **out)
{
	lfb_pool *pool = worker->pool;
	struct lfb_inode *inode = *out = lfb_registry_find(&pool->files, opened->id);
	/* An empty file may be what a crash left of a creation, so it is treated as new. */
	bool is_new = (flags & CREATE_FLAGS) &&
		      (inode ? lfb_inode_pages(inode) : opened->size_bytes) == 0;

	if ((flags & LFB_CREATE_NEW) && !is_new)
		return lfb_fail(worker, -EEXIST,
				"%s: cannot create: the file exists and is not empty", path);
	int error = is_new ? lfb_sync_directory(worker, path) : 0;
	if (error)
		return error;

	if (!inode) {
		error = lfb_registry_add(pool, path, flags, opened, out);
		if (error)
			return lfb_fail_file(worker, error, path, "open");
		if (is_new)
			lfb_sync_note_change(*out, 0);
		return 1;
	}
	if ((flags & LFB_READ_ONLY) || atomic_load(&inode->writable))
		return 0;
	inode->outgrown_handle = atomic_exchange(&inode->handle, opened->handle);
	inode->has_outgrown_handle = true;
	lfb_inode_set_mode(pool, inode, flags);
	atomic_store(&inode->writable, true);
	return 1;
}

/* The lock covers the storage's open too, or the length it reports could be stale. */
static int open_locked(lfb_worker *worker, const char *path, unsigned flags, lfb_file **out)
{
	const lfb_pool_options *options = &worker->pool->options;
	lfb_storage_file opened = { 0 };
	struct lfb_inode *inode;
	int error = lfb_as_error(options->storage->open(options->storage_arg, path, flags,
							options->page_size, &opened));

	if (error && opened.problem)
		return lfb_fail(worker, error, "%s: cannot open: %s", path, opened.problem);
	if (error)
		return lfb_fail_file(worker, error, path, "open");

	int kept = adopt(worker, path, flags, &opened, &inode);
	if (kept <= 0)
		options->storage->close(options->storage_arg, opened.handle);
	if (kept < 0)
		return kept;
	inode->opens++;
	*out = flags & LFB_READ_ONLY ? &inode->read_only : &inode->read_write;
	return 0;
}

int lfb_file_open(lfb_worker *worker, const char *path, unsigned flags, lfb_file **out)
{
	pthread_mutex_t *lock = &worker->pool->files.lock;
	int error = check_open(worker, path, flags);

	if (error)
		return error;
	pthread_mutex_lock(lock);
	error = open_locked(worker, path, flags, out);
	pthread_mutex_unlock(lock);
	return error;
}

/* Returns 1, and does nothing, if this is the last open and it must be written first. */
static int close_locked(lfb_worker *worker, struct lfb_inode *inode, bool keep_changes)
{
	struct lfb_fence fence;

	if (inode->opens > 1) {
		inode->opens--;
		return 0;
	}
	if (atomic_load(&inode->streams))
		return lfb_fail(worker, -EBUSY, "%s: cannot close: a stream is reading it",
				inode->path);
	int error = lfb_fence_raise(worker, inode, 0, UINT64_MAX, "close", &fence);
	if (error)
		return error;
	if (lfb_roster_yields_on(&worker->pool->roster, inode->read_only.id)) { /* O4 */
		lfb_fence_lower(worker, &fence, false);
		return lfb_fail(worker, -EBUSY, "%s: cannot close: a page is being pinned",
				inode->path);
	}

	bool must_write = keep_changes && (fence.holds_dirty || lfb_sync_needed(inode));
	lfb_fence_lower(worker, &fence, !must_write);
	if (!must_write)
		lfb_registry_delete(worker->pool, inode);
	return must_write;
}

int lfb_file_close(lfb_worker *worker, lfb_file *file)
{
	pthread_mutex_t *lock = &worker->pool->files.lock;
	struct lfb_inode *inode = file->inode;

	/*
	 * The last close looks for pins before it writes, so that it refuses rather than
	 * waits. Writing waits for latch holders, who may want the lock, so it is let go.
	 */
	for (bool written = !lfb_file_writable(file);; written = true) {
		pthread_mutex_lock(lock);
		int result = written || inode->opens == 1 ? close_locked(worker, inode, true) : 1;
		pthread_mutex_unlock(lock);
		if (result <= 0)
			return result;

		int error = lfb_checkpoint_for_close(worker, inode);
		if (error)
			return error;
	}
}

int lfb_file_abandon(lfb_worker *worker, lfb_file *file)
{
	pthread_mutex_t *lock = &worker->pool->files.lock;

	pthread_mutex_lock(lock);
	int error = close_locked(worker, file->inode, false);
	pthread_mutex_unlock(lock);
	return error;
}

static int unlink_path(lfb_worker *worker, const char *path)
{
	const lfb_pool_options *options = &worker->pool->options;
	int error = lfb_as_error(options->storage->remove(options->storage_arg, path));

	return error && error != -ENOENT ? lfb_fail_file(worker, error, path, "remove") : 0;
}

static int remove_open_file(lfb_worker *worker, const char *path, struct lfb_inode *inode)
{
	struct lfb_fence fence;
	int error = lfb_fence_raise(worker, inode, 0, UINT64_MAX, "remove", &fence);

	if (error)
		return error;
	error = unlink_path(worker, path);
	if (!error) {
		inode->removed = true;
		store_release(&inode->size_bytes, 0); /* Pairs with lfb_inode_pages(). */
		lfb_registry_unname(&worker->pool->files, inode);
	}
	lfb_fence_lower(worker, &fence, !error);
	return error;
}

int lfb_file_remove(lfb_worker *worker, const char *path)
{
	const lfb_pool_options *options = &worker->pool->options;
	struct lfb_registry *files = &worker->pool->files;
	struct lfb_inode *inode = NULL;
	lfb_storage_id identity;

	if (!path)
		return lfb_fail(worker, -EINVAL, "cannot remove a file: the path is NULL");
	if (!options->storage->remove)
		return lfb_fail_file(worker, -ENOTSUP, path, "remove");

	pthread_mutex_lock(&files->lock);
	if (options->storage->identify(options->storage_arg, path, &identity) == 0)
		inode = lfb_registry_find(files, identity);
	int error = inode ? remove_open_file(worker, path, inode) : unlink_path(worker, path);
	pthread_mutex_unlock(&files->lock);
	if (error)
		return error;

	/* Even if it was missing: an earlier call may have failed at this step. */
	error = lfb_sync_directory(worker, path);
	return error == -ENOENT ? 0 : error;
}
