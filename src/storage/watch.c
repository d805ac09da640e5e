/* watch.c - Asking the kernel about a watched file. */
#include "storage/watch.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "storage/status.h"

#define NAMELESS " (deleted)"

/* A host's storage may have closed the descriptor, and another file taken its number. */
static bool look(const struct lfb_watch *watch, struct lfb_file_status *status)
{
	int descriptor = atomic_load(&watch->descriptor);

	return descriptor && lfb_status_of(descriptor, status) == 0 &&
	       lfb_same_id(status->id, watch->id);
}

static void learn_size(struct lfb_watch *watch)
{
	struct lfb_file_status status;

	atomic_store(&watch->size_bytes, look(watch, &status) ? status.size_bytes : 0);
}

void lfb_watch_start(struct lfb_watch *watch, int descriptor, lfb_storage_id id)
{
	watch->id = id;
	atomic_store(&watch->descriptor, descriptor < 0 ? 0 : descriptor);
	learn_size(watch);
}

void lfb_watch_resizing(struct lfb_watch *watch)
{
	if (atomic_load(&watch->resizes) % 2)
		learn_size(watch);
	atomic_fetch_add(&watch->resizes, 1);
}

bool lfb_watch_was_cut(const struct lfb_watch *watch, uint64_t needed_bytes)
{
	uint64_t resizes = atomic_load(&watch->resizes), known = atomic_load(&watch->size_bytes);
	struct lfb_file_status status;

	if (resizes % 2 || !look(watch, &status) || status.size_bytes >= known ||
	    status.size_bytes >= needed_bytes)
		return false;
	atomic_thread_fence(memory_order_seq_cst); /* The kernel's read comes before the next. */
	return atomic_load(&watch->resizes) == resizes;
}

bool lfb_watch_was_replaced(const struct lfb_watch *watch, const char *path)
{
	char link[48], name[PATH_MAX + sizeof(NAMELESS)];
	struct lfb_file_status status;

	if (!look(watch, &status) || status.names)
		return false;
	/* The kernel's name for it has followed its renames, and needs no working directory. */
	snprintf(link, sizeof(link), "/proc/thread-self/fd/%d", atomic_load(&watch->descriptor));
	ssize_t length = readlink(link, name, sizeof(name)) - (ssize_t)strlen(NAMELESS);
	if (length > 0 && memcmp(name + length, NAMELESS, strlen(NAMELESS)) == 0) {
		name[length] = '\0';
		path = name;
	}
	return lfb_status_at(AT_FDCWD, path, 0, &status) == 0 && !lfb_same_id(status.id, watch->id);
}

/* The flags that wait would also take the file's error, which is told only once. */
void lfb_watch_start_writing(const struct lfb_watch *watch)
{
	sync_file_range(atomic_load(&watch->descriptor), 0, 0, SYNC_FILE_RANGE_WRITE);
}

void lfb_watch_drop_cache(const struct lfb_watch *watch, bool thorough)
{
	struct lfb_file_status status;

	if (!look(watch, &status))
		return;
	if (thorough)
		fdatasync(atomic_load(&watch->descriptor));
	posix_fadvise(atomic_load(&watch->descriptor), 0, 0, POSIX_FADV_DONTNEED);
}
