/*
 * length.c - Growing and shortening a file, and discarding its pages.
 *
 * The cached length changes only after the file has, under the same lock.
 */
#include <inttypes.h>

#include "file/sync.h"
#include "maintenance/room.h"

static int refuse_read_only(lfb_worker *worker, const lfb_file *file, const char *action)
{
	return lfb_fail(&worker->error, -EROFS, "%s: cannot %s: the file was opened read-only",
			file->inode->path, action);
}

static int check_writable(lfb_worker *worker, const lfb_file *file, const char *action)
{
	int error = lfb_check_call(worker, file);

	return error || lfb_file_writable(file) ? error : refuse_read_only(worker, file, action);
}

/* The caller holds length_lock. */
static int resize(lfb_worker *worker, struct lfb_inode *inode, uint64_t pages, const char *action)
{
	const lfb_pool_options *options = worker->files->options;
	uint64_t old_bytes = lfb_inode_pages(inode) << inode->page_shift;
	uint64_t new_bytes = pages << inode->page_shift;

	if (new_bytes == old_bytes)
		return 0;
	if (inode->removed)
		return lfb_fail_file(&worker->error, -ENOENT, inode->path, action);
	lfb_sync_look_for_cut(inode, new_bytes);
	if (atomic_load(&inode->loss) == LOSS_CUT)
		return lfb_fail(&worker->error, -EIO, "%s: cannot %s: %s", inode->path, action,
				LFB_WAS_CUT);

	lfb_watch_resizing(&inode->watch);
	lfb_pulse_begin(&inode->pulse, 1); /* A file system holds writes back meanwhile. */
	int error = lfb_as_error(options->storage->resize(
		options->storage_arg, atomic_load(&inode->handle), old_bytes, new_bytes));
	lfb_pulse_end(&inode->pulse, 1);
	lfb_watch_resizing(&inode->watch);
	if (error)
		return lfb_fail_file(&worker->error, error, inode->path, action);
	LFB_RECORD_CALL(worker, LENGTH, inode, .page = pages);
	lfb_sync_note_change(inode, 0);
	/* A write below the new end may raise it meanwhile, but not past that end. */
	if (load_relaxed(&inode->written_bytes) > new_bytes)
		store_relaxed(&inode->written_bytes, new_bytes);
	lfb_trail_make_room(&inode->trail, &worker->files->trails, pages);
	store_release(&inode->size_bytes, new_bytes); /* Pairs with lfb_inode_pages(). */
	return 0;
}

int lfb_file_extend(lfb_worker *worker, lfb_file *file, uint64_t count, uint64_t *first_page)
{
	DEFER_CANCELLATION();
	struct lfb_inode *inode = file->inode;
	uint64_t most = (uint64_t)INT64_MAX >> inode->page_shift;
	int error = check_writable(worker, file, "extend");

	if (error)
		return error;
	pthread_mutex_lock(&inode->length_lock);
	uint64_t pages = lfb_inode_pages(inode);
	error = count > most || pages + count > most
			? lfb_fail_file(&worker->error, -EFBIG, inode->path, "extend")
			: resize(worker, inode, pages + count, "extend");
	pthread_mutex_unlock(&inode->length_lock);

	if (worker->files->options->no_background_threads)
		lfb_sync_if_overdue(inode);
	if (!error && first_page)
		*first_page = pages;
	return error;
}

static void forget_mended(const struct lfb_inode *inode, uint64_t first, uint64_t end)
{
	if (lfb_inode_mended(inode))
		lfb_mended_forget(lfb_inode_mended(inode), first, end);
}

static int shorten(lfb_worker *worker, struct lfb_inode *inode, uint64_t pages)
{
	int error = pages < lfb_inode_pages(inode) && lfb_inode_spare(inode)
			    ? lfb_sync_forget_copies(&worker->error, inode, pages, UINT64_MAX)
			    : 0;

	error = error ? error : resize(worker, inode, pages, "truncate");
	if (!error)
		forget_mended(inode, pages, UINT64_MAX);
	return error;
}

int lfb_file_truncate(lfb_worker *worker, lfb_file *file, uint64_t pages)
{
	DEFER_CANCELLATION();
	struct lfb_inode *inode = file->inode;
	struct lfb_fence fence = { worker, inode, .action = "truncate" };
	int error = check_writable(worker, file, "truncate");

	if (!error)
		error = lfb_inode_temporary(inode) ? lfb_fence_raise(&fence, pages, UINT64_MAX)
						   : lfb_fence_raise_leaving_room(&fence, pages);
	if (error)
		return error;
	if (lfb_inode_temporary(inode)) /* Rather than write some, to leave room. */
		lfb_fence_drop(&fence, false);
	if (pages > lfb_inode_pages(inode))
		error = lfb_fail(&worker->error, -EINVAL,
				 "%s: cannot truncate to %" PRIu64
				 " pages: the file has only %" PRIu64,
				 inode->path, pages, lfb_inode_pages(inode));
	else
		error = shorten(worker, inode, pages);
	lfb_fence_lower(&fence, !error);
	return error;
}

/* The pages go first, so that no frame is held across the storage's call. */
static int give_back(struct lfb_fence *fence, uint64_t first, uint64_t end)
{
	const lfb_pool_options *options = fence->worker->files->options;
	struct lfb_inode *inode = fence->inode;
	uint64_t pages = lfb_inode_pages(inode);

	lfb_fence_drop(fence, false);
	end = end < pages ? end : pages;
	if (first >= end || !options->storage->discard ||
	    lfb_inode_blank_from(inode, first << inode->page_shift))
		return 0;
	lfb_pulse_begin(&inode->pulse, 1);
	int error = lfb_as_error(options->storage->discard(
		options->storage_arg, atomic_load(&inode->handle), first << inode->page_shift,
		(end - first) << inode->page_shift));
	lfb_pulse_end(&inode->pulse, 1);
	return error ? lfb_fail_file(&fence->worker->error, error, inode->path,
				     "give back its space")
		     : 0;
}

int lfb_file_discard(lfb_worker *worker, lfb_file *file, uint64_t first_page, uint64_t count)
{
	DEFER_CANCELLATION();
	uint64_t end = count > UINT64_MAX - first_page ? UINT64_MAX : first_page + count;
	struct lfb_fence fence = { worker, file->inode, .action = "discard" };
	int error = lfb_check_call(worker, file);

	if (!error)
		error = lfb_fence_raise(&fence, first_page, end);
	if (error)
		return error;
	const struct lfb_spare *spare = lfb_inode_spare(file->inode);

	if (fence.holds_dirty && !lfb_file_writable(file))
		error = refuse_read_only(worker, file, "discard dirty pages");
	else if (fence.holds_dirty && spare && lfb_spare_has_failures(spare))
		error = lfb_sync_forget_copies(&worker->error, file->inode, first_page, end);
	if (!error)
		LFB_RECORD_CALL(worker, DISCARD, file->inode, .page = first_page, .value = count);
	if (lfb_inode_temporary(file->inode))
		error = give_back(&fence, first_page, end);
	lfb_fence_lower(&fence, !error);
	return error;
}
