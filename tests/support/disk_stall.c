/*
 * disk_stall.c - A storage that wraps another, and the place where its callers wait.
 *
 * A call of another kind than the stall's takes no lock, so that the stall orders little
 * which the pool should have ordered itself.
 */
#include "support/disk_stall.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

#include "support/require.h"

#define NO_CALL (-1)

struct handle {
	void *inner;
	char *path;
};

static const lfb_storage *storage;
static atomic_int watched_call = NO_CALL;
static atomic_bool caught;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* Guards the rest. */
static pthread_cond_t ended = PTHREAD_COND_INITIALIZER;
static struct stall stall;
static unsigned ends;
static int verdict;

/* ---- Waiting ---- */

static bool is_background_thread(void)
{
	char name[16];

	REQUIRE(prctl(PR_GET_NAME, name) == 0);
	return strncmp(name, "lfb-", 4) == 0;
}

static bool catches(enum stall_call call, const char *path, enum disk_moment moment)
{
	if (watched_call != (int)call || moment != stall.moment ||
	    (path && strcmp(path, stall.path) != 0))
		return false;
	if (caught)
		return stall.for_good;
	if (stall.in_background && !is_background_thread())
		return false;
	return stall.skip-- == 0;
}

/* It has no deadline: the test's own thread has one, and can say more. */
static int pass(enum stall_call call, const char *path, enum disk_moment moment)
{
	int error = 0;

	if (atomic_load_explicit(&watched_call, memory_order_relaxed) != (int)call)
		return 0;
	pthread_mutex_lock(&lock);
	if (catches(call, path, moment)) {
		caught = true;
		for (unsigned seen = ends; seen == ends;)
			pthread_cond_wait(&ended, &lock);
		error = verdict;
	}
	pthread_mutex_unlock(&lock);
	return error;
}

void stall_begin_with(struct stall plan)
{
	pthread_mutex_lock(&lock);
	REQUIRE(watched_call == NO_CALL);
	stall = plan;
	caught = false;
	watched_call = (int)plan.call;
	pthread_mutex_unlock(&lock);
}

bool stall_has_caught(void)
{
	return caught;
}

void stall_end(int error)
{
	pthread_mutex_lock(&lock);
	watched_call = NO_CALL;
	verdict = error;
	ends++;
	pthread_cond_broadcast(&ended);
	pthread_mutex_unlock(&lock);
}

/* ---- The storage ---- */

/* Returns @inner_call's result, unless the stall fails it first. */
#define RETURN_STALLED(type, call, path, inner_call)                                               \
	do {                                                                                       \
		type result = pass(call, path, DISK_BEFORE);                                       \
                                                                                                   \
		if (result)                                                                        \
			return result;                                                             \
		result = (inner_call);                                                             \
		pass(call, path, DISK_AFTER);                                                      \
		return result;                                                                     \
	} while (0)

static int open_and_wrap(void *arg, const char *path, unsigned flags, size_t page_size,
			 lfb_storage_file *out)
{
	int error = storage->open(arg, path, flags, page_size, out);
	struct handle *handle;

	if (error)
		return error;
	handle = malloc(sizeof(*handle));
	REQUIRE(handle);
	*handle = (struct handle){ out->handle, strdup(path) };
	REQUIRE(handle->path);
	out->handle = handle;
	return 0;
}

static int open_file(void *arg, const char *path, unsigned flags, size_t page_size,
		     lfb_storage_file *out)
{
	RETURN_STALLED(int, STALL_OPEN, path, open_and_wrap(arg, path, flags, page_size, out));
}

static void close_file(void *arg, void *file)
{
	struct handle *handle = file;

	pass(STALL_CLOSE, handle->path, DISK_BEFORE);
	storage->close(arg, handle->inner);
	pass(STALL_CLOSE, handle->path, DISK_AFTER);
	free(handle->path);
	free(handle);
}

static int64_t read_file(void *arg, void *file, const struct iovec *parts, int count,
			 uint64_t offset, lfb_advice advice)
{
	struct handle *handle = file;

	RETURN_STALLED(int64_t, STALL_READ, handle->path,
		       storage->read(arg, handle->inner, parts, count, offset, advice));
}

static int64_t write_file(void *arg, void *file, const struct iovec *parts, int count,
			  uint64_t offset)
{
	struct handle *handle = file;

	RETURN_STALLED(int64_t, STALL_WRITE, handle->path,
		       storage->write(arg, handle->inner, parts, count, offset));
}

static int resize_file(void *arg, void *file, uint64_t old_bytes, uint64_t new_bytes)
{
	struct handle *handle = file;
	enum stall_call call = new_bytes > old_bytes ? STALL_GROW : STALL_SHRINK;

	RETURN_STALLED(int, call, handle->path,
		       storage->resize(arg, handle->inner, old_bytes, new_bytes));
}

static int sync_file(void *arg, void *file)
{
	struct handle *handle = file;

	RETURN_STALLED(int, STALL_SYNC, handle->path, storage->sync(arg, handle->inner));
}

static int sync_directory(void *arg, const char *path)
{
	RETURN_STALLED(int, STALL_SYNC_DIRECTORY, path, storage->sync_directory(arg, path));
}

static int identify(void *arg, const char *path, lfb_storage_id *out)
{
	RETURN_STALLED(int, STALL_IDENTIFY, path, storage->identify(arg, path, out));
}

static int remove_file(void *arg, const char *path)
{
	RETURN_STALLED(int, STALL_REMOVE, path, storage->remove(arg, path));
}

const lfb_storage *stall_storage(const lfb_storage *inner)
{
	static const lfb_storage wrapper = {
		.open = open_file,
		.close = close_file,
		.read = read_file,
		.write = write_file,
		.resize = resize_file,
		.sync = sync_file,
		.sync_directory = sync_directory,
		.identify = identify,
		.remove = remove_file,
	};

	storage = inner;
	return &wrapper;
}

/* ---- The hooks ---- */

int stall_flush_log(void *arg, uint64_t lsn)
{
	(void)arg, (void)lsn;
	return pass(STALL_FLUSH_LOG, NULL, DISK_BEFORE);
}

int stall_verify_page(void *arg, const lfb_file *file, uint64_t page_no, const void *data)
{
	(void)arg, (void)page_no, (void)data;
	return pass(STALL_VERIFY_PAGE, lfb_file_path(file), DISK_BEFORE);
}

int stall_stamp_page(void *arg, const lfb_file *file, uint64_t page_no, void *copy)
{
	(void)arg, (void)page_no, (void)copy;
	return pass(STALL_STAMP_PAGE, lfb_file_path(file), DISK_BEFORE);
}
