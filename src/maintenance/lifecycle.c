/* lifecycle.c - Opening, closing and removing files. */
#include "file/spare_file.h"
#include "file/sync.h"
#include "maintenance/checkpoint.h"
#include "maintenance/room.h"
#include "storage/shared_file.h"

#define CREATE_FLAGS ((unsigned)(LFB_CREATE | LFB_CREATE_NEW))
#define KNOWN_FLAGS (CREATE_FLAGS | LFB_READ_ONLY | LFB_DIRECT | LFB_NO_LOCK | LFB_TEMPORARY)

static int check_open(lfb_worker *worker, const char *path, unsigned flags)
{
	if (lfb_frames_inherited(worker->frames))
		return -ECHILD;
	if (!path)
		return lfb_fail(&worker->error, -EINVAL, "cannot open a file: the path is NULL");
	if (flags & ~KNOWN_FLAGS)
		return lfb_fail(&worker->error, -EINVAL, "%s: cannot open: unknown flags %#x", path,
				flags & ~KNOWN_FLAGS);
	if ((flags & LFB_READ_ONLY) && (flags & (CREATE_FLAGS | LFB_TEMPORARY)))
		return lfb_fail(&worker->error, -EINVAL, "%s: cannot create a file read-only",
				path);
	return 0;
}

/* A file's cached length must be right before anything is written by it. */
static bool changed_under_readers(const struct lfb_inode *inode, const lfb_storage_file *opened)
{
	return !inode->read_write.opens &&
	       (atomic_load(&inode->loss) > 0 ||
		(!atomic_load(&inode->writable) &&
		 opened->size_bytes != atomic_load(&inode->size_bytes)));
}

/* Finds or makes the inode for a handle just opened. Returns 1 if it kept the handle. */
static int adopt(lfb_worker *worker, const char *path, unsigned flags,
		 const lfb_storage_file *opened, struct lfb_inode **out)
{
	struct lfb_inode *inode = *out = lfb_registry_find(worker->files, opened->id);
	bool writing = !(flags & LFB_READ_ONLY);
	/* An empty file may be what a crash left of a creation, so it is treated as new. */
	bool is_new = writing && (inode ? lfb_inode_pages(inode) : opened->size_bytes) == 0;

	if ((flags & LFB_TEMPORARY) && (inode || !is_new))
		return lfb_fail(
			&worker->error, -ENOTSUP,
			"%s: cannot make a temporary file: the storage gave one that exists", path);
	if ((flags & LFB_CREATE_NEW) && !is_new)
		return lfb_fail(&worker->error, -EEXIST,
				"%s: cannot create: the file exists and is not empty", path);
	if (inode && writing && changed_under_readers(inode, opened))
		return lfb_fail(&worker->error, -EBUSY,
				"%s: cannot open: someone else has changed the file, so close its "
				"read-only opens first",
				path);
	int error = is_new && !(flags & LFB_TEMPORARY)
			    ? lfb_sync_directory(&worker->error, worker->files->options, path)
			    : 0;
	if (error)
		return error;

	if (!inode) {
		*out = lfb_registry_add(worker->files, path, flags, opened);
		if (!*out) {
			lfb_fail_file(&worker->error, -ENOMEM, path, "open");
			return -ENOMEM;
		}
		LFB_RECORD_CALL(worker, OPEN, *out, .page = lfb_inode_pages(*out),
				.value = lfb_inode_temporary(*out));
		return 1;
	}
	if (!writing || atomic_load(&inode->writable) || inode->has_outgrown_handle)
		return 0;
	inode->outgrown_handle = atomic_exchange(&inode->handle, opened->handle);
	inode->has_outgrown_handle = true;
	lfb_inode_set_mode(inode, flags);
	return 1;
}

static void begin_writing(struct lfb_inode *inode, int descriptor)
{
	if (!atomic_load(&inode->writable))
		lfb_watch_start(&inode->watch, descriptor, inode->identity);
	atomic_store(&inode->writable, true);
	if (!lfb_inode_temporary(inode))
		lfb_sync_begin(inode);
}

/* The length and the lock that an open reports hold only if no close or removal has come since. */
static int open_storage(lfb_worker *worker, const char *path, unsigned flags,
			struct lfb_reservation *reservation, lfb_storage_file *opened)
{
	const lfb_pool_options *options = worker->files->options;

	for (;;) {
		*opened = (lfb_storage_file){ 0 };
		int error = lfb_as_error(options->storage->open(options->storage_arg, path, flags,
								options->page_size, opened));

		if (error && opened->problem)
			return lfb_fail(&worker->error, error, "%s: cannot open: %s", path,
					opened->problem);
		if (error)
			return lfb_fail_file(&worker->error, error, path, "open");
		if (lfb_reserve_identity(reservation, opened->id))
			return 0;
		options->storage->close(options->storage_arg, opened->handle);
	}
}

static void forget_file(lfb_worker *worker, struct lfb_inode *inode)
{
	LFB_RECORD_CALL(worker, CLOSE, inode, .page = 0);
	lfb_registry_delete(worker->files, inode);
}

static int open_reserved(lfb_worker *worker, struct lfb_reservation *reservation, unsigned flags,
			 const struct lfb_caller *caller, lfb_file **out)
{
	const lfb_pool_options *options = worker->files->options;
	const char *path = reservation->path;
	lfb_storage_file opened;
	struct lfb_inode *inode;
	int error = open_storage(worker, path, flags, reservation, &opened);

	if (error)
		return error;
	int kept = adopt(worker, path, flags, &opened, &inode);
	if (kept <= 0)
		options->storage->close(options->storage_arg, opened.handle);
	if (kept < 0)
		return kept;
	lfb_file *file = flags & LFB_READ_ONLY ? &inode->read_only : &inode->read_write;
	bool is_first = !inode->read_only.opens && !inode->read_write.opens;
	bool begins_writing = !file->opens && lfb_file_writable(file);

	if ((is_first || begins_writing) && !(flags & LFB_TEMPORARY))
		error = lfb_spare_file_open(&worker->error,
					    &(struct lfb_opening){ worker->files, inode, path,
								   flags, caller->descriptor });
	if (error && is_first)
		forget_file(worker, inode);
	if (error)
		return error;
	file->opens++;
	if (begins_writing)
		begin_writing(inode, caller->descriptor);
	*out = file;
	return 0;
}

/*
 * A handle that is closed leaves its lock to the pool's others, which may all be for reading. If
 * this weakens one, that may be the lock of an open under way, which must then start again.
 */
static bool weaken_lock(struct lfb_registry *files, const struct lfb_reservation *reservation)
{
	const struct lfb_inode *inode =
		reservation->has_identity ? lfb_registry_find(files, reservation->identity) : NULL;

	return inode && !atomic_load(&inode->has_writer) &&
	       lfb_shared_file_stop_writing(files, inode->identity);
}

int lfb_file_open(lfb_worker *worker, const char *path, unsigned flags, lfb_file **out)
{
	DEFER_CANCELLATION();
	struct lfb_reservation reservation = { .all = &worker->files->reservations };
	struct lfb_caller caller;
	int error = check_open(worker, path, flags);

	if (error)
		return error;
	lfb_reserve_path(&reservation, path);
	lfb_caller_enter(&caller, worker->files);
	error = open_reserved(worker, &reservation, flags, &caller, out);
	lfb_caller_leave(&caller);
	lfb_reservation_end(&reservation, weaken_lock(worker->files, &reservation));
	return error;
}

static bool is_last_open(const struct lfb_inode *inode)
{
	return inode->read_only.opens + inode->read_write.opens == 1;
}

static void revert(struct lfb_fence *fence)
{
	const struct lfb_spare *spare = lfb_inode_spare(fence->inode);

	LFB_RECORD_CALL(fence->worker, REVERT, fence->inode, .page = 0);
	lfb_fence_drop(fence, false);
	lfb_spare_file_abandon(fence->worker->files, fence->inode,
			       !fence->only_changed || (spare && lfb_spare_has_failures(spare)));
}

/* Readers remain, and keep the clean pages unless those may be newer than the disk's. */
static int stop_writing(lfb_worker *worker, struct lfb_inode *inode)
{
	struct lfb_fence fence = { worker, inode, "abandon", .only_changed = true };

	for (;;) {
		/* A sync may take for ever, so none is awaited while frames are held. */
		lfb_sync_await(inode);
		fence.only_changed = atomic_load(&inode->loss) >= 0;
		int error = lfb_fence_raise(&fence, 0, UINT64_MAX);
		if (error)
			return error;
		if (!fence.only_changed)
			lfb_fence_drop(&fence, false);
		bool done = lfb_sync_give_up(inode, !fence.only_changed);

		if (done)
			revert(&fence);
		lfb_fence_lower(&fence, done);
		if (done) {
			lfb_take_refused_change(worker, inode);
			return 0;
		}
	}
}

/* Returns 1, and does nothing, if it must be written first. */
static int close_last(lfb_worker *worker, struct lfb_inode *inode, bool keep_changes)
{
	struct lfb_fence fence = { worker, inode, .action = "close" };

	if (atomic_load(&inode->streams))
		return lfb_fail(&worker->error, -EBUSY, "%s: cannot close: a stream is reading it",
				inode->path);
	int error = lfb_fence_raise(&fence, 0, UINT64_MAX);
	if (error)
		return error;
	if (lfb_roster_yields_on(&worker->residence.shared->roster, inode->read_only.id)) { /* O4 */
		lfb_fence_lower(&fence, false);
		return lfb_fail(&worker->error, -EBUSY, "%s: cannot close: a page is being pinned",
				inode->path);
	}

	if (lfb_take_refused_change(worker, inode) && keep_changes) {
		lfb_note_refused_change(inode);
		fence.holds_dirty = true;
	}
	if (keep_changes)
		lfb_sync_look_for_loss(inode, SYNC_CLOSE);
	bool must_write = keep_changes && (fence.holds_dirty || lfb_sync_needed(inode));
	if (!must_write)
		lfb_door_shut(&inode->door);
	lfb_fence_lower(&fence, !must_write);
	if (must_write)
		return 1;
	if (!keep_changes && inode->read_write.opens)
		lfb_spare_file_abandon(worker->files, inode, false);
	forget_file(worker, inode);
	return 0;
}

/* Unless a pin that outlived the last writable open is changing a page. */
static void let_readers_in(lfb_worker *worker, struct lfb_inode *inode)
{
	struct lfb_fence fence = { worker, inode, "close", .only_changed = true };

	if (lfb_fence_raise(&fence, 0, UINT64_MAX))
		return;
	if (!fence.holds_dirty) {
		atomic_store(&inode->has_writer, false);
		lfb_shared_file_stop_writing(worker->files, inode->identity);
	}
	lfb_fence_lower(&fence, false);
}

enum changes { ABANDONED, UNWRITTEN, WRITTEN };

/* Returns 1, and does nothing, if the file must be written first. */
static int undo_open(lfb_worker *worker, lfb_file *file, enum changes changes)
{
	struct lfb_reservation reservation = { .all = &worker->files->reservations };
	int result = 0;

	lfb_reserve_identity(&reservation, file->inode->identity);
	bool is_last = is_last_open(file->inode);

	if (!file->opens)
		result = lfb_fail(&worker->error, -EINVAL,
				  "%s: cannot close: that open is closed already",
				  file->inode->path);
	else if (is_last)
		result = close_last(worker, file->inode, changes != ABANDONED);
	else if (changes == ABANDONED && lfb_file_writable(file) && file->opens == 1)
		result = stop_writing(worker, file->inode);
	else
		result = changes == UNWRITTEN;
	if (!result && !is_last && --file->opens == 0 && lfb_file_writable(file))
		let_readers_in(worker, file->inode);
	lfb_reservation_end(&reservation, !result);
	return result;
}

int lfb_file_close(lfb_worker *worker, lfb_file *file)
{
	DEFER_CANCELLATION();
	int result = lfb_check_call(worker, file);

	if (!result && lfb_inode_temporary(file->inode))
		return undo_open(worker, file, ABANDONED);
	/*
	 * The last close looks for pins before it writes, so that it refuses rather than
	 * waits. Writing waits for latch holders, who may open the file, so it is not reserved.
	 */
	for (bool written = !lfb_file_writable(file); !result; written = true) {
		result = undo_open(worker, file, written ? WRITTEN : UNWRITTEN);
		if (result <= 0)
			break;
		result = lfb_checkpoint_for_close(worker, file->inode);
	}
	return result;
}

int lfb_file_abandon(lfb_worker *worker, lfb_file *file)
{
	DEFER_CANCELLATION();
	int error = lfb_check_call(worker, file);

	return error ? error : undo_open(worker, file, ABANDONED);
}

static int unlink_path(lfb_worker *worker, const char *path)
{
	const lfb_pool_options *options = worker->files->options;
	struct lfb_caller caller;

	lfb_caller_enter(&caller, worker->files);
	int error = lfb_as_error(options->storage->remove(options->storage_arg, path));
	lfb_caller_leave(&caller);

	if (error == -EBUSY)
		return lfb_fail(&worker->error, error,
				"%s: cannot remove: another process or pool has the file", path);
	return error && error != -ENOENT ? lfb_fail_file(&worker->error, error, path, "remove") : 0;
}

static int remove_open_file(lfb_worker *worker, const char *path, struct lfb_inode *inode)
{
	struct lfb_fence fence = { worker, inode, .action = "remove" };
	int error = lfb_fence_raise_leaving_room(&fence, 0);

	if (error)
		return error;
	error = unlink_path(worker, path);
	if (!error) {
		lfb_fence_drop(&fence, false); /* Before any wait for a sync. */
		LFB_RECORD_CALL(worker, LENGTH, inode, .page = 0);
		inode->removed = true;
		store_release(&inode->size_bytes, 0); /* Pairs with lfb_inode_pages(). */
		lfb_sync_give_up(inode, true);
		lfb_take_refused_change(worker, inode);
	}
	lfb_fence_lower(&fence, !error);
	return error;
}

/* A file that has another name keeps its spare. */
static int remove_named(lfb_worker *worker, struct lfb_reservation *reservation)
{
	const lfb_pool_options *options = worker->files->options;
	const char *path = reservation->path;
	lfb_storage_id identity;
	int error;

	do
		error = options->storage->identify(options->storage_arg, path, &identity);
	while (!error && !lfb_reserve_identity(reservation, identity));
	if (error && error != -ENOENT)
		return unlink_path(worker, path);
	struct lfb_inode *inode = error ? NULL : lfb_registry_find(worker->files, identity);

	/* After -ENOENT, any file that is there by now came later, and is not reserved. */
	error = error	? 0
		: inode ? remove_open_file(worker, path, inode)
			: unlink_path(worker, path);
	return error ? error : lfb_spare_file_remove(&worker->error, worker->files, path, inode);
}

int lfb_file_remove(lfb_worker *worker, const char *path)
{
	DEFER_CANCELLATION();
	const lfb_pool_options *options = worker->files->options;
	struct lfb_reservation reservation = { .all = &worker->files->reservations };

	if (lfb_frames_inherited(worker->frames))
		return -ECHILD;
	if (!path)
		return lfb_fail(&worker->error, -EINVAL, "cannot remove a file: the path is NULL");
	if (!options->storage->remove)
		return lfb_fail_file(&worker->error, -ENOTSUP, path, "remove");

	lfb_reserve_path(&reservation, path);
	int error = remove_named(worker, &reservation);

	lfb_reservation_end(&reservation, true);
	if (error)
		return error;

	/* Even if it was missing: an earlier call may have failed at this step. */
	error = lfb_sync_directory(&worker->error, worker->files->options, path);
	return error == -ENOENT ? 0 : error;
}
