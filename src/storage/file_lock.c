/*
 * file_lock.c - One byte, far past any page, locked by an open file description.
 *
 * Unlike flock(), it can be upgraded without being lost. Unlike the process's own locks, it
 * survives the host's closing a descriptor. The process takes what its strongest handle needs,
 * and its pools are kept apart by their handles.
 */
#include "storage/file_lock.h"

#define LOCK_BYTE (INT64_MAX - 1)

static int set(const struct lfb_descriptor *descriptor, short type)
{
	struct flock lock = { .l_type = type, .l_start = LOCK_BYTE, .l_len = 1 };

	if (fcntl(descriptor->number, F_OFD_SETLK, &lock) == 0)
		return 0;
	return errno == EACCES ? -EAGAIN : -errno;
}

/* The first lock in the range that is not @descriptor's own; of type F_UNLCK if there is none. */
static struct flock first_lock(const struct lfb_descriptor *descriptor, off_t start, off_t bytes)
{
	struct flock lock = { .l_type = F_WRLCK, .l_start = start, .l_len = bytes };

	return fcntl(descriptor->number, F_OFD_GETLK, &lock) ? (struct flock){ .l_type = F_UNLCK }
							     : lock;
}

static int relock(struct lfb_shared_file *file)
{
	const struct lfb_descriptor *old = file->locker,
				    *locker = old ? old : atomic_load(&file->descriptors);
	enum lfb_file_lock needed = LOCK_NONE;

	for (const struct lfb_handle *handle = file->handles; handle; handle = handle->next)
		needed = handle->lock > needed ? handle->lock : needed;
	if (needed == LOCK_NONE) {
		file->locker = NULL;
		return old ? set(old, F_UNLCK) : 0;
	}
	if (needed == LOCK_WRITING && !locker->writable)
		for (locker = atomic_load(&file->descriptors); !locker->writable;)
			locker = locker->next;
	if (old && old != locker) { /* Hand over hand. */
		int error = set(locker, F_RDLCK);

		if (error)
			return error;
		set(old, F_UNLCK);
	}
	file->locker = locker;
	return set(locker, needed == LOCK_WRITING ? F_WRLCK : F_RDLCK);
}

static int try_lock(struct lfb_handle *handle, enum lfb_file_lock lock)
{
	struct lfb_shared_file *file = handle->file;

	for (const struct lfb_handle *other = file->handles; other; other = other->next)
		if (other->lock && handle->pool && other->pool && other->pool != handle->pool &&
		    (lock > LOCK_READING || other->lock > LOCK_READING))
			return -EBUSY;
	handle->lock = lock;
	int error = relock(file);

	/* A removal has no flag to opt out with, so it heeds only locks of this kind. */
	if (lock == LOCK_REMOVING) {
		struct flock other = first_lock(file->locker, LOCK_BYTE, 1);

		error = other.l_type != F_UNLCK && other.l_start == LOCK_BYTE ? -EAGAIN : 0;
	}
	if (error) {
		handle->lock = LOCK_NONE;
		relock(file);
	}
	return error;
}

void lfb_lock_enter(struct lfb_handle *handle)
{
	pthread_mutex_lock(&handle->file->lock);
	handle->next = handle->file->handles;
	handle->file->handles = handle;
	pthread_mutex_unlock(&handle->file->lock);
}

int lfb_lock_try(struct lfb_handle *handle, enum lfb_file_lock lock)
{
	pthread_mutex_lock(&handle->file->lock);
	int error = try_lock(handle, lock);

	pthread_mutex_unlock(&handle->file->lock);
	return error;
}

/* A pool closes a second handle at once, and counts on its first for the lock. */
void lfb_lock_leave(const struct lfb_handle *handle)
{
	struct lfb_shared_file *file = handle->file;
	struct lfb_handle **link = &file->handles;

	pthread_mutex_lock(&file->lock);
	while (*link != handle)
		link = &(*link)->next;
	*link = handle->next;
	for (struct lfb_handle *heir = file->handles; heir; heir = heir->next)
		if (heir->pool == handle->pool && heir->lock < handle->lock &&
		    handle->lock != LOCK_REMOVING)
			heir->lock = heir->descriptor.writable ? handle->lock : LOCK_READING;
	relock(file);
	pthread_mutex_unlock(&file->lock);
}

bool lfb_lock_stop_writing(struct lfb_shared_file *file, const void *pool)
{
	bool was_writing = false;

	pthread_mutex_lock(&file->lock);
	for (struct lfb_handle *handle = file->handles; handle; handle = handle->next)
		if (handle->pool == pool && handle->lock == LOCK_WRITING) {
			handle->lock = LOCK_READING;
			was_writing = true;
		}
	if (was_writing)
		relock(file);
	pthread_mutex_unlock(&file->lock);
	return was_writing;
}

bool lfb_lock_of_host(const struct lfb_shared_file *file)
{
	return first_lock(atomic_load(&file->descriptors), 0, LOCK_BYTE).l_type != F_UNLCK;
}
