/* shared_file.c - The process's table of data files. */
#include "storage/shared_file.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "storage/file_lock.h"
#include "storage/overlay.h"
#include "sys/descriptor.h"
#include "sys/memory.h"
#include "sys/thread.h"

/* Enough for any disk in use, and what frames of that size or more are aligned to. */
#define SAFE_DIRECT_ALIGNMENT 4096U
/* A killed process keeps its lock until io_uring has ended its reads. In all, half a second. */
#define FIRST_NAP_NS 500000U
#define NAPS 10

/* Not held across a call on a file, but for the rare test of an overlay's twin. */
static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static struct table {
	struct lfb_index by_id;
	struct cds_hlist_head kept; /* With no handle, for the sake of a host's lock. */
	/* Where a file's twin may be: see overlay.c. */
	struct lfb_index by_birth;
	struct cds_hlist_head copied;
	bool any_on_overlay;
	struct cds_hlist_head callers;
} table;

/* No lock is held across a fork, since the host's handlers may wait for a thread that needs it. */
static void in_child(void)
{
	table_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
	table = (struct table){ 0 };
}

__attribute__((constructor)) static void watch_forks(void)
{
	pthread_atfork(NULL, NULL, in_child);
}

/* ---- Callers ---- */

void lfb_caller_enter(struct lfb_caller *caller, const void *pool)
{
	*caller = (struct lfb_caller){ pool, LFB_NO_DESCRIPTOR, .thread = pthread_self() };
	pthread_mutex_lock(&table_lock);
	cds_hlist_add_head(&caller->link, &table.callers);
	pthread_mutex_unlock(&table_lock);
}

void lfb_caller_leave(struct lfb_caller *caller)
{
	pthread_mutex_lock(&table_lock);
	cds_hlist_del(&caller->link);
	pthread_mutex_unlock(&table_lock);
}

/* ---- Under the table's mutex ---- */

static struct lfb_caller *this_caller(void)
{
	struct lfb_caller *caller;

	cds_hlist_for_each_entry_2 (caller, &table.callers, link)
		if (pthread_equal(caller->thread, pthread_self()))
			break;
	return caller;
}

static struct lfb_shared_file *find(lfb_storage_id id)
{
	struct lfb_shared_file *file;

	cds_hlist_for_each_entry_2 (file, lfb_index_chain(&table.by_id, lfb_id_key(id)), by_id.node)
		if (lfb_same_id(file->status.id, id))
			break;
	return file;
}

/* Out of the list that it is in, if any, and into @list, if any. */
static void move_to(struct cds_hlist_node *node, struct cds_hlist_head *list)
{
	if (node->prev)
		lfb_list_remove(node);
	node->prev = NULL;
	if (list)
		cds_hlist_add_head(node, list);
}

static void use(struct lfb_shared_file *file)
{
	file->users++;
	move_to(&file->unused, NULL);
}

static void attach(struct lfb_handle *handle, struct lfb_shared_file *file,
		   const struct lfb_descriptor *descriptor)
{
	struct lfb_caller *caller = this_caller();

	*handle = (struct lfb_handle){ file, .descriptor = *descriptor };
	if (caller) {
		handle->pool = caller->pool;
		handle->companion = caller->wants_companion;
		caller->descriptor = descriptor->number;
	}
	use(file);
}

/* ---- Opening and closing ---- */

static void reuse_descriptor(struct lfb_handle *handle, lfb_storage_id id, unsigned flags)
{
	pthread_mutex_lock(&table_lock);
	struct lfb_shared_file *file = find(id);
	const struct lfb_descriptor *each = file ? atomic_load(&file->descriptors) : NULL;

	for (; each && !handle->file; each = each->next)
		if ((each->writable || (flags & LFB_READ_ONLY)) &&
		    each->direct == ((flags & LFB_DIRECT) && !file->refuses_direct))
			attach(handle, file, each);
	pthread_mutex_unlock(&table_lock);
}

/* 0 if the file cannot do direct I/O. */
static size_t direct_alignment(int descriptor)
{
#ifdef STATX_DIOALIGN
	struct statx status;

	if (statx(descriptor, "", AT_EMPTY_PATH, STATX_DIOALIGN, &status) == 0 &&
	    (status.stx_mask & STATX_DIOALIGN))
		return status.stx_dio_offset_align;
#endif
	return SAFE_DIRECT_ALIGNMENT;
}

/* Some file systems cannot make a file without a name, so there it has one for a moment. */
static int open_nameless(const char *folder)
{
	int number = lfb_open_file(folder, O_RDWR | O_TMPFILE | O_EXCL, 0600);
	char path[PATH_MAX];

	if (number != -EOPNOTSUPP)
		return number;
	do {
		if ((size_t)snprintf(path, sizeof(path), "%s/.lfb-%" PRIx64, folder,
				     lfb_clock_ns()) >= sizeof(path))
			return -ENAMETOOLONG;
		number = lfb_open_file(path, O_RDWR | O_CREAT | O_EXCL, 0600);
	} while (number == -EEXIST);
	if (number >= 0)
		unlink(path);
	return number;
}

/* O_NONBLOCK keeps a FIFO from hanging the open. */
static int open_named(const char *path, unsigned flags)
{
	pthread_mutex_lock(&table_lock);
	const struct lfb_caller *caller = this_caller();
	bool companion = caller && caller->wants_companion;

	pthread_mutex_unlock(&table_lock);
	return lfb_open_file(path,
			     O_NOCTTY | O_NONBLOCK | (flags & LFB_READ_ONLY ? O_RDONLY : O_RDWR) |
				     (flags & (LFB_CREATE | LFB_CREATE_NEW) ? O_CREAT : 0) |
				     (companion ? O_NOFOLLOW : 0),
			     companion ? 0600 : 0644);
}

/* Fills in @descriptor, and what is known of its file in @file. */
static int open_descriptor(const char *path, unsigned flags, struct lfb_descriptor *descriptor,
			   struct lfb_shared_file *file, lfb_storage_file *out)
{
	int number = flags & LFB_TEMPORARY ? open_nameless(path) : open_named(path, flags);

	if (number < 0)
		return number;
	int error = fcntl(number, F_SETFL, 0) ? -errno : lfb_status_of(number, &file->status);

	if (!error && !S_ISREG(file->status.mode)) {
		error = S_ISDIR(file->status.mode) ? -EISDIR : -EINVAL;
		out->problem = error == -EINVAL ? "not a regular file" : NULL;
	}
	if (error) {
		lfb_close_file(number);
		return error;
	}
	*descriptor = (struct lfb_descriptor){ number, .writable = !(flags & LFB_READ_ONLY) };
	file->on_overlay = lfb_on_overlay(number);
	return 0;
}

/* Gives @descriptor to the table's entry for its file, which is @fresh if there was none. */
static void enter(struct lfb_handle *handle, struct lfb_shared_file *fresh,
		  struct lfb_descriptor *descriptor, lfb_storage_id named)
{
	pthread_mutex_lock(&table_lock);
	struct lfb_shared_file *file = find(fresh->status.id), *original = find(named);

	if (original && original != file && fresh->on_overlay) {
		original->copied_to = fresh->status.id;
		move_to(&original->copied, &table.copied);
	}
	if (file) {
		lfb_index_remove(&table.by_birth, &file->by_birth);
	} else {
		file = fresh;
		pthread_mutex_init(&file->lock, NULL);
		lfb_index_add(&table.by_id, &file->by_id, lfb_id_key(file->status.id));
	}
	file->status.born_ns = fresh->status.born_ns; /* A copy up changes it. */
	lfb_index_add(&table.by_birth, &file->by_birth, file->status.born_ns);
	file->refuses_direct |= fresh->refuses_direct;
	table.any_on_overlay |= file->on_overlay;
	descriptor->next = atomic_load(&file->descriptors);
	atomic_store(&file->descriptors, descriptor);
	attach(handle, file, descriptor);
	pthread_mutex_unlock(&table_lock);
}

static int add_descriptor(struct lfb_handle *handle, const char *path, unsigned flags,
			  lfb_storage_id named, lfb_storage_file *out)
{
	struct lfb_shared_file *fresh = lfb_alloc(sizeof(*fresh));
	struct lfb_descriptor *descriptor = lfb_alloc(sizeof(*descriptor));

	int error = fresh && descriptor ? open_descriptor(path, flags, descriptor, fresh, out)
					: -ENOMEM;
	if (!error) {
		descriptor->direct = (flags & LFB_DIRECT) && direct_alignment(descriptor->number) &&
				     fcntl(descriptor->number, F_SETFL, O_DIRECT) == 0;
		fresh->refuses_direct = (flags & LFB_DIRECT) && !descriptor->direct;
		enter(handle, fresh, descriptor, named);
	}
	if (error)
		lfb_free(descriptor);
	if (handle->file != fresh)
		lfb_free(fresh);
	return error;
}

static bool has_twin(const struct lfb_handle *handle)
{
	struct lfb_shared_file *other;
	bool found = false;

	pthread_mutex_lock(&table_lock);
	if (table.any_on_overlay) {
		cds_hlist_for_each_entry_2 (other, &table.copied, copied)
			found = found || lfb_overlay_twins(handle, other);
		cds_hlist_for_each_entry_2 (
			other, lfb_index_chain(&table.by_birth, handle->file->status.born_ns),
			by_birth.node)
			found = found || lfb_overlay_twins(handle, other);
	}
	pthread_mutex_unlock(&table_lock);
	return found;
}

int lfb_handle_open(const char *path, unsigned flags, size_t page_size, lfb_storage_file *out)
{
	struct lfb_handle *handle = lfb_alloc(sizeof(*handle));
	struct lfb_file_status named = { 0 };
	int error = 0;

	out->problem = NULL;
	if (!handle)
		return -ENOMEM;
	if (!(flags & LFB_TEMPORARY) && lfb_status_at(AT_FDCWD, path, 0, &named) == 0)
		reuse_descriptor(handle, named.id, flags);
	if (!handle->file)
		error = add_descriptor(handle, path, flags, named.id, out);
	if (error) {
		lfb_free(handle);
		return error;
	}
	handle->temporary = flags & LFB_TEMPORARY;
	lfb_lock_enter(handle);

	if ((flags & LFB_DIRECT) && !handle->descriptor.direct)
		out->problem = "its file system cannot do direct I/O";
	else if ((flags & LFB_DIRECT) && direct_alignment(handle->descriptor.number) > page_size)
		out->problem = "direct I/O on its file system needs a larger page size";
	error = out->problem ? -EINVAL : 0;
	if (!error && !handle->temporary && has_twin(handle)) {
		out->problem = "it is open already, and overlayfs gives it two identities";
		error = -EBUSY;
	}
	if (error)
		lfb_handle_close(handle);
	else
		out->handle = handle;
	return error;
}

int lfb_handle_lock(struct lfb_handle *handle, enum lfb_file_lock lock)
{
	for (unsigned naps = 0;; naps++) {
		int error = lfb_lock_try(handle, lock);

		if (error != -EAGAIN || naps == NAPS)
			return error == -EAGAIN ? -EBUSY : error;
		lfb_sleep((uint64_t)FIRST_NAP_NS << naps);
	}
}

static void destroy(struct lfb_shared_file *file)
{
	for (int advice = LFB_ADVICE_RANDOM; advice <= LFB_ADVICE_SEQUENTIAL; advice++)
		if (atomic_load(&file->advised[advice]) > 0)
			lfb_close_file(atomic_load(&file->advised[advice]));
	lfb_readers_close(&file->readers);
	for (struct lfb_descriptor *each = atomic_load(&file->descriptors), *next; each;
	     each = next) {
		next = each->next;
		lfb_close_file(each->number);
		lfb_free(each);
	}
	lfb_free(file);
}

/* The last user closes the file's descriptors, unless it should @keep them. */
static void stop_using(struct lfb_shared_file *file, bool keep)
{
	pthread_mutex_lock(&table_lock);
	bool is_last = --file->users == 0;

	if (is_last && keep) {
		move_to(&file->unused, &table.kept);
	} else if (is_last) {
		lfb_index_remove(&table.by_id, &file->by_id);
		lfb_index_remove(&table.by_birth, &file->by_birth);
		move_to(&file->copied, NULL);
	}
	pthread_mutex_unlock(&table_lock);
	if (is_last && !keep)
		destroy(file);
}

bool lfb_shared_file_stop_writing(const void *pool, lfb_storage_id id)
{
	pthread_mutex_lock(&table_lock);
	struct lfb_shared_file *file = find(id);

	if (file)
		use(file);
	pthread_mutex_unlock(&table_lock);
	if (!file)
		return false;
	bool was_writing = lfb_lock_stop_writing(file, pool);

	stop_using(file, true);
	return was_writing;
}

void lfb_shared_files_tidy(void)
{
	struct cds_hlist_head unseen = { 0 }; /* An open may take a file out of it. */

	pthread_mutex_lock(&table_lock);
	while (table.kept.next)
		move_to(table.kept.next, &unseen);
	while (unseen.next) {
		struct lfb_shared_file *file =
			cds_hlist_entry(unseen.next, struct lfb_shared_file, unused);

		use(file);
		pthread_mutex_unlock(&table_lock);
		stop_using(file, lfb_lock_of_host(file));
		pthread_mutex_lock(&table_lock);
	}
	pthread_mutex_unlock(&table_lock);
}

void lfb_handle_close(struct lfb_handle *handle)
{
	lfb_lock_leave(handle);
	pthread_mutex_lock(&table_lock);
	bool in_a_call = this_caller();

	pthread_mutex_unlock(&table_lock);
	lfb_shared_files_tidy();
	/* During an open or a remove, this is not the last close that the host expects. */
	stop_using(handle->file, in_a_call && lfb_lock_of_host(handle->file));
	lfb_free(handle);
}
