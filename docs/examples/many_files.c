/*
 * many_files.c - A storage that serves more files than it has descriptors.
 *
 * Usage: many-files FILES. Four threads count, in each of the files 0.db, 1.db and so on.
 *
 * A file takes a descriptor when it is used, from the file that has been idle longest. The kernel
 * may forget a failed write once no one has the file open. So a file is synced before it gives its
 * descriptor up, and a failure is kept for the pool's next sync.
 *
 * A closed file cannot be locked, so the host must keep other writers out. It must not change its
 * working folder, either. Misses take this storage's mutex, though none holds it while it reads,
 * writes or syncs.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <lfbuf.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DESCRIPTORS = 3, THREADS = 4 };

struct handle {
	int open_flags;
	lfb_storage_id id;
	/* These are under the lock. */
	int descriptor; /* Or -1. */
	unsigned users;
	bool closing, unsynced;
	int failure; /* Of a sync that the pool did not ask for. */
	uint64_t last_use;
	char path[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static struct handle *holders[DESCRIPTORS];
static uint64_t uses;

/* ---- Sharing the descriptors. The caller holds the lock. ---- */

/* A free place, or else the idlest holder's. NULL if all are in use. */
static struct handle **choose_place(void)
{
	struct handle **best = NULL;

	for (struct handle **place = holders; place < holders + DESCRIPTORS; place++) {
		if (!*place)
			return place;
		if (!(*place)->users && !(*place)->closing &&
		    (!best || (*place)->last_use < (*best)->last_use))
			best = place;
	}
	return best;
}

static int sync_descriptor(int descriptor)
{
	int error = TEMP_FAILURE_RETRY(fdatasync(descriptor)) ? -errno : 0;

	if (error) /* The kernel may still show pages that the disk never got. */
		posix_fadvise(descriptor, 0, 0, POSIX_FADV_DONTNEED);
	return error;
}

/* It lets go of the lock meanwhile. */
static void vacate(struct handle **place)
{
	struct handle *handle = *place;
	bool unsynced = handle->unsynced;

	handle->closing = true;
	pthread_mutex_unlock(&lock);
	int error = unsynced ? sync_descriptor(handle->descriptor) : 0;

	close(handle->descriptor);
	pthread_mutex_lock(&lock);
	handle->failure = error ? error : handle->failure;
	handle->descriptor = -1;
	handle->closing = handle->unsynced = false;
	*place = NULL;
	pthread_cond_broadcast(&changed);
}

static int occupy(struct handle **place, struct handle *handle)
{
	int descriptor = open(handle->path, handle->open_flags, 0644);
	struct stat status;

	if (descriptor < 0)
		return -errno;
	int error = fstat(descriptor, &status) ? -errno : S_ISREG(status.st_mode) ? 0 : -EINVAL;

	if (!error && handle->last_use &&
	    (handle->id.device != status.st_dev || handle->id.inode != status.st_ino))
		error = -ESTALE; /* Another file has taken its name. */
	if (error) {
		close(descriptor);
		return error;
	}
	handle->id = (lfb_storage_id){ status.st_dev, status.st_ino };
	handle->open_flags &= ~O_CREAT;
	handle->descriptor = descriptor;
	*place = handle;
	return 0;
}

/* ---- Around each use. These take the lock. ---- */

/* Returns the file's descriptor, or an error. */
static int borrow(struct handle *handle)
{
	int error = 0;

	pthread_mutex_lock(&lock);
	while (!error && (handle->descriptor < 0 || handle->closing)) {
		struct handle **place = handle->closing ? NULL : choose_place();

		if (!place)
			pthread_cond_wait(&changed, &lock);
		else if (*place)
			vacate(place);
		else
			error = occupy(place, handle);
	}
	handle->users += !error;
	handle->last_use = ++uses;
	int descriptor = handle->descriptor;

	pthread_mutex_unlock(&lock);
	return error ? error : descriptor;
}

/* Takes what a system call returned, and gives it as the pool wants it. */
static int64_t give_back(struct handle *handle, int64_t result, bool wrote)
{
	result = result < 0 ? -errno : result;
	pthread_mutex_lock(&lock);
	handle->unsynced |= wrote;
	if (--handle->users == 0)
		pthread_cond_broadcast(&changed);
	pthread_mutex_unlock(&lock);
	return result;
}

static int kept_failure(struct handle *handle, bool forget)
{
	pthread_mutex_lock(&lock);
	int failure = handle->failure;

	if (forget)
		handle->failure = 0;
	pthread_mutex_unlock(&lock);
	return failure;
}

/* ---- The storage ---- */

static void close_file(void *arg, void *opened)
{
	struct handle *handle = opened;

	pthread_mutex_lock(&lock);
	while (handle->closing)
		pthread_cond_wait(&changed, &lock);
	handle->unsynced = false; /* The pool has synced what it means to keep. */
	for (struct handle **place = holders; place < holders + DESCRIPTORS; place++)
		if (*place == handle)
			vacate(place);
	pthread_mutex_unlock(&lock);
	free(handle);
}

static int open_file(void *arg, const char *path, unsigned flags, size_t page_size,
		     lfb_storage_file *out)
{
	if (flags & LFB_TEMPORARY) /* With no name, it could not be opened again. */
		return -ENOTSUP;
	struct handle *handle = calloc(1, sizeof(*handle) + strlen(path) + 1);
	struct stat status = { 0 };

	if (!handle)
		return -ENOMEM;
	handle->open_flags = O_CLOEXEC | (flags & LFB_READ_ONLY ? O_RDONLY : O_RDWR) |
			     (flags & (LFB_CREATE | LFB_CREATE_NEW) ? O_CREAT : 0) |
			     (flags & LFB_DIRECT ? O_DIRECT : 0);
	handle->descriptor = -1;
	memcpy(handle->path, path, strlen(path) + 1);
	int result = borrow(handle);

	if (result >= 0)
		result = (int)give_back(handle, fstat(result, &status), false);
	if (result) {
		close_file(arg, handle);
		return result;
	}
	*out = (lfb_storage_file){ .handle = handle,
				   .id = { status.st_dev, status.st_ino },
				   .size_bytes = (uint64_t)status.st_size };
	return 0;
}

static int64_t read_file(void *arg, void *handle, const struct iovec *parts, int count,
			 uint64_t offset, lfb_advice advice)
{
	int descriptor = borrow(handle);

	if (descriptor < 0)
		return descriptor;
	int64_t result = give_back(handle, preadv(descriptor, parts, count, (off_t)offset), false);
	int failure = kept_failure(handle, false);

	return failure ? failure : result; /* After a lost write, the bytes may be old ones. */
}

static int64_t write_file(void *arg, void *handle, const struct iovec *parts, int count,
			  uint64_t offset)
{
	int descriptor = borrow(handle);

	return descriptor < 0
		       ? descriptor
		       : give_back(handle, pwritev(descriptor, parts, count, (off_t)offset), true);
}

static int resize_file(void *arg, void *handle, uint64_t old_bytes, uint64_t new_bytes)
{
	int descriptor = borrow(handle);

	return descriptor < 0
		       ? descriptor
		       : (int)give_back(handle, ftruncate(descriptor, (off_t)new_bytes), true);
}

/* Even a file that we have not written is synced: an earlier process may have. */
static int sync_file(void *arg, void *opened)
{
	struct handle *handle = opened;
	int descriptor = borrow(handle);

	if (descriptor < 0)
		return descriptor;
	pthread_mutex_lock(&lock);
	handle->unsynced = false; /* First, so that a write that ends meanwhile is not forgotten. */
	pthread_mutex_unlock(&lock);
	int error = sync_descriptor(descriptor);

	give_back(handle, 0, false);
	int failure = kept_failure(handle, true); /* From here on, the pool remembers it. */

	return failure ? failure : error;
}

static int identify_file(void *arg, const char *path, lfb_storage_id *out)
{
	struct stat status;

	if (lstat(path, &status))
		return -errno;
	*out = (lfb_storage_id){ status.st_dev, status.st_ino };
	return status.st_nlink > 1 ? -EMLINK : 0;
}

static int remove_file(void *arg, const char *path)
{
	return unlink(path) ? -errno : 0;
}

/* ---- A program on it ---- */

static lfb_pool *pool;
static lfb_file **files;
static size_t file_count;

static void *count_in_each_file(void *arg)
{
	size_t first = *(const size_t *)arg;
	lfb_worker *worker;
	lfb_page page;

	if (lfb_worker_open(pool, &worker))
		errx(1, "out of memory");
	for (size_t i = first; i < first + file_count; i++) {
		if (lfb_pin(worker, files[i % file_count], 0, LFB_EXCLUSIVE, &page))
			errx(1, "%s", lfb_last_error(worker));
		++*(uint64_t *)page.data;
		lfb_mark_dirty(worker, &page, 0);
		lfb_unpin(worker, &page);
	}
	lfb_worker_close(worker);
	return NULL;
}

static void open_files(lfb_worker *worker)
{
	for (size_t i = 0; i < file_count; i++) {
		char path[32];

		snprintf(path, sizeof(path), "%zu.db", i);
		if (lfb_file_open(worker, path, LFB_CREATE, &files[i]) ||
		    (lfb_file_pages(files[i]) == 0 && lfb_file_extend(worker, files[i], 1, NULL)))
			errx(1, "%s", lfb_last_error(worker));
	}
}

int main(int argc, char **argv)
{
	/* It has no descriptor(): one that io_uring was using could be closed under it. */
	const lfb_storage storage = { .open = open_file,
				      .close = close_file,
				      .read = read_file,
				      .write = write_file,
				      .resize = resize_file,
				      .sync = sync_file,
				      .sync_directory = lfb_posix_storage.sync_directory,
				      .identify = identify_file,
				      .remove = remove_file };
	char error[256] = "out of memory";
	lfb_pool_options options = { .size_bytes = 256 << 10,
				     .storage = &storage,
				     .error = error,
				     .error_size = sizeof(error) };
	pthread_t threads[THREADS];
	size_t starts[THREADS];
	lfb_worker *worker;

	file_count = argc == 2 ? strtoul(argv[1], NULL, 10) : 0;
	if (!file_count)
		errx(2, "usage: %s FILES", argv[0]);
	files = calloc(file_count, sizeof(*files));
	if (!files || lfb_pool_open(&options, &pool) || lfb_worker_open(pool, &worker))
		errx(1, "%s", error);
	open_files(worker);

	for (size_t i = 0; i < THREADS; i++) {
		starts[i] = i * file_count / THREADS;
		if (pthread_create(&threads[i], NULL, count_in_each_file, &starts[i]))
			errx(1, "cannot start a thread");
	}
	for (size_t i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);

	if (lfb_pool_close(pool)) /* Its syncs report any failure that was kept. */
		errx(1, "%s", lfb_last_error(worker));
	free(files);
	return 0;
}
