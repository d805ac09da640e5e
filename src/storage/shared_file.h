/*
 * shared_file.h - The data files that this process has open, each with its descriptors and lock.
 *
 * Closing any descriptor of a file ends every fcntl() lock that the process has on it. So all of
 * a file's opens, in all pools, share descriptors, and none is closed before the last.
 */
#ifndef LFB_STORAGE_SHARED_FILE_H
#define LFB_STORAGE_SHARED_FILE_H

#include <pthread.h>

#include "storage/readers.h"
#include "storage/status.h"
#include "sys/index.h"

#define LFB_NO_DESCRIPTOR (-1)

struct lfb_descriptor {
	int number;
	bool writable, direct;
	struct lfb_descriptor *next;
};

/* From the weakest. A remover lets no one else in, but has no right to write. */
enum lfb_file_lock { LOCK_NONE, LOCK_READING, LOCK_REMOVING, LOCK_WRITING };

/* One open: the default storage's handle. Constant, but for what its file's mutex guards. */
struct lfb_handle {
	struct lfb_shared_file *file;
	struct lfb_descriptor descriptor;
	const void *pool; /* NULL if it was not opened during a pool's call. */
	bool temporary, companion;
	enum lfb_file_lock lock;
	struct lfb_handle *next;
};

struct lfb_shared_file {
	struct lfb_file_status status;
	struct lfb_descriptor *_Atomic descriptors; /* Added to under the table's mutex. */
	unsigned users; /* Likewise: its handles, and those who look at it. */

	pthread_mutex_t
		lock; /* Guards the next two, and is held while the kernel's lock changes. */
	struct lfb_handle *handles;
	const struct lfb_descriptor *locker; /* The one that has the lock, if any does. */

	/* Advice belongs to an open file description, so each kind has its own, opened in a pin. */
	_Atomic int advised[LFB_ADVICE_SEQUENTIAL + 1];
	struct lfb_readers readers;
	bool on_overlay, refuses_direct;
	lfb_storage_id copied_to; /* See overlay.c. */
	struct lfb_index_link by_id, by_birth;
	struct cds_hlist_node copied, unused;
};

/*
 * A thread inside a pool's open or remove. A storage is not told which pool calls it, and the
 * host's may stand in between, so the pool leaves word here.
 */
struct lfb_caller {
	const void *pool;
	int descriptor;	      /* Receives that of the last open. */
	bool wants_companion; /* The file is created private, and is no symbolic link. */
	pthread_t thread;
	struct cds_hlist_node link;
};

void lfb_caller_enter(struct lfb_caller *caller, const void *pool);
void lfb_caller_leave(struct lfb_caller *caller);

/* As lfb_storage's open(), but it takes no lock and tells no length. */
int lfb_handle_open(const char *path, unsigned flags, size_t page_size, lfb_storage_file *out);
/* Gives -EBUSY if another pool or process is in the way. */
int lfb_handle_lock(struct lfb_handle *handle, enum lfb_file_lock lock);
void lfb_handle_close(struct lfb_handle *handle);

/* Lets other readers in. True if the file is one of these and @pool was keeping them out. */
bool lfb_shared_file_stop_writing(const void *pool, lfb_storage_id id);
/* Closes the files that were kept for a lock of the host's, if that has gone. */
void lfb_shared_files_tidy(void);

#endif
