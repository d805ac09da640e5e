/* spare_file.c - Find it, repair from it, and start it afresh or take it away. */
#include "file/spare_file.h"

#include "file/sync.h"
#include "spare/repair.h"
#include "storage/companion.h"
#include "storage/shared_file.h"
#include "sys/memory.h"

/* A spare that is open for the length of one call. */
struct visit {
	const struct lfb_opening *opening;
	const lfb_pool_options *options;
	const char *path;
	struct lfb_stored spare;
	int descriptor;
	const char *problem;
};

static int open_with(struct visit *visit, unsigned flags)
{
	const lfb_pool_options *options = visit->options;
	lfb_storage_file opened = { 0 };
	struct lfb_caller caller;

	lfb_caller_enter(&caller, visit->opening->files);
	caller.wants_companion = true;
	int error = lfb_as_error(options->storage->open(options->storage_arg, visit->path, flags,
							options->page_size, &opened));
	lfb_caller_leave(&caller);
	visit->spare = (struct lfb_stored){ options, opened.handle, opened.id, opened.size_bytes };
	visit->descriptor = caller.descriptor;
	visit->problem = error && error != -EBUSY ? opened.problem : NULL;
	return error;
}

/* Whether it is that of another open file, which has been renamed and so left it behind. */
static bool is_taken(const struct visit *visit)
{
	struct lfb_registry *files = visit->opening->files;
	const struct lfb_inode *inode = visit->opening->inode;
	struct lfb_spare *spare;

	pthread_mutex_lock(&files->lock);
	cds_hlist_for_each_entry_2 (
		spare, lfb_index_chain(&files->spare_index, lfb_id_key(visit->spare.id)), link.node)
		if (lfb_same_id(spare->file.id, visit->spare.id))
			break;
	pthread_mutex_unlock(&files->lock);
	return visit->spare.size_bytes && spare && (!inode || spare != lfb_inode_spare(inode));
}

static bool both_have_descriptors(const struct visit *visit)
{
	return visit->opening->descriptor >= 0 && visit->descriptor >= 0;
}

/*
 * A spare in use is locked, so that an open with LFB_NO_LOCK does not take it for a crash's. Other
 * opens know that from the data file's lock.
 */
static int open_spare(struct visit *visit, unsigned flags)
{
	const struct lfb_opening *opening = visit->opening;
	bool unlocked = opening->flags & LFB_NO_LOCK;
	int error =
		open_with(visit, unlocked || (flags & LFB_CREATE) ? flags : flags | LFB_NO_LOCK);

	if (error && error != -EBUSY && error != -ENOENT && unlocked)
		error = open_with(visit, flags | LFB_NO_LOCK);
	if (error)
		return error;
	if (lfb_registry_find(opening->files, visit->spare.id)) {
		visit->problem = "the storage gave an open data file for it";
		error = -EINVAL;
	} else if (both_have_descriptors(visit) &&
		   !lfb_companion_trusted(opening->descriptor, visit->descriptor)) {
		visit->problem = "it belongs to another user";
		error = -EPERM;
	}
	if (error)
		lfb_stored_close(&visit->spare);
	return error;
}

static int identify(const lfb_pool_options *options, const char *path, lfb_storage_id *id)
{
	return options->storage->identify
		       ? options->storage->identify(options->storage_arg, path, id)
		       : -ENOTSUP;
}

/* A storage that knows only its own names may have any of these words for another. */
static bool refuses_the_name(const struct visit *visit, int error)
{
	return !visit->options->storage->identify && visit->descriptor < 0 &&
	       (error == -EPERM || error == -ENODEV || error == -EBADF || error == -ENOSYS);
}

/* Opens one that may well not be there, and gives -ENOENT if there is none to look at. */
static int find_spare(struct visit *visit, unsigned flags)
{
	lfb_storage_id id;

	/* That saves an open, if the storage's two calls agree on names. */
	if (identify(visit->options, visit->path, &id) == -ENOENT &&
	    (!visit->opening->inode ||
	     identify(visit->options, visit->opening->path, &id) != -ENOENT))
		return -ENOENT;
	int error = open_spare(visit, flags);

	if (!error && is_taken(visit)) {
		lfb_stored_close(&visit->spare);
		return -ENOENT;
	}
	/* No pool could have made one of that name, or one is using it now. */
	bool none = error == -ENAMETOOLONG || error == -EINVAL || error == -ENOTSUP ||
		    error == -EISDIR || error == -ELOOP || error == -EBUSY;

	return none || refuses_the_name(visit, error) ? -ENOENT : error;
}

static int refuse(struct lfb_error *why, const struct visit *visit, int error, const char *action,
		  const char *advice)
{
	return lfb_fail(why, error, "%s: cannot %s its spare file, %s: %s%s", visit->opening->path,
			action, visit->path,
			visit->problem ? visit->problem : lfb_error_text(error), advice);
}

/* ---- Repairing ---- */

/* Even a page that reads well: after a failed sync, only the kernel's cache may have it. */
static int mend_on_disk(struct lfb_repair *repair, uint64_t page_no, void *image, bool same)
{
	struct lfb_inode *inode = repair->arg;
	int error = lfb_stored_write(&repair->data, page_no, image);

	(void)same;
	if (!error)
		lfb_inode_round_up(inode, (page_no + 1) << inode->page_shift);
	return error;
}

static int mend_in_memory(struct lfb_repair *repair, uint64_t page_no, void *image, bool same)
{
	return same ? 0
		    : lfb_mended_add(repair->arg, page_no, image, repair->data.options->page_size);
}

/* A copy that only the kernel's cache has could not mend a page that the repair itself tears. */
static int see_only_the_disk(const struct visit *visit)
{
	struct lfb_watch watch = { 0 };
	int error = lfb_stored_sync(&visit->spare);

	lfb_watch_start(&watch, visit->descriptor, visit->spare.id);
	lfb_watch_drop_cache(&watch, false);
	return error;
}

static int repair(struct visit *visit, bool on_disk, enum lfb_spare_kind *kind)
{
	struct lfb_inode *inode = visit->opening->inode;
	struct lfb_mended *mended = NULL;
	struct lfb_repair repair = {
		.data = { visit->options, atomic_load(&inode->handle), inode->identity,
			  atomic_load(&inode->size_bytes) },
		.spare = visit->spare,
		.spare_path = visit->path,
		.file = on_disk ? &inode->read_write : lfb_inode_file(inode),
		.mend = on_disk ? mend_on_disk : mend_in_memory,
		.arg = on_disk ? (void *)inode : &mended,
	};
	int error = on_disk && visit->spare.size_bytes ? see_only_the_disk(visit) : 0;

	error = error ? error : lfb_repair_run(&repair);
	*kind = repair.kind;
	visit->problem = repair.problem;
	if (error) {
		lfb_mended_free(mended);
		return error;
	}
	if (mended) {
		mended->older = atomic_load(&inode->mended);
		store_release(&inode->mended, mended); /* Pairs with lfb_inode_mended(). */
	}
	/* A process that was killed may have left whole pages that a power cut could still tear. */
	return on_disk && repair.kind == SPARE_SOUND ? lfb_stored_sync(&repair.data) : 0;
}

static int refuse_repair(struct lfb_error *why, const struct visit *visit, int error)
{
	return refuse(why, visit, error, "repair from",
		      error == -EUCLEAN ? "; move it away to open the file as it is" : "");
}

/* ---- Opening ---- */

static int unlink_spare(struct lfb_registry *files, const char *path)
{
	const lfb_pool_options *options = files->options;
	struct lfb_caller caller;

	if (!options->storage->remove)
		return 0;
	lfb_caller_enter(&caller, files);
	int error = lfb_as_error(options->storage->remove(options->storage_arg, path));
	lfb_caller_leave(&caller);
	return error == -ENOENT ? 0 : error;
}

static int start_spare(struct lfb_error *why, struct visit *visit)
{
	const struct lfb_opening *opening = visit->opening;
	struct lfb_spare *spare = NULL;
	int error = lfb_stored_empty(&visit->spare, visit->spare.size_bytes);

	visit->problem = NULL;
	if (!error && both_have_descriptors(visit))
		lfb_companion_match(opening->descriptor, visit->descriptor);
	error = error ? error : lfb_sync_directory(why, visit->options, visit->path);
	error = error ? error
		      : lfb_spare_start(&opening->files->spares, &visit->spare, visit->path,
					opening->inode->identity.inode, &spare);
	if (error)
		return error;
	pthread_mutex_lock(&opening->files->lock);
	lfb_index_add(&opening->files->spare_index, &spare->link, lfb_id_key(spare->file.id));
	pthread_mutex_unlock(&opening->files->lock);
	store_release(&opening->inode->spare, spare); /* Pairs with lfb_inode_spare(). */
	return 0;
}

/* It is not read, so it would only crowd the kernel's cache. And a direct write tells its own
 * error. */
static int create_spare(struct visit *visit)
{
	unsigned flags = LFB_CREATE | (visit->opening->flags & LFB_DIRECT);
	int error = visit->options->storage == &lfb_posix_storage
			    ? open_spare(visit, flags | LFB_DIRECT)
			    : -EINVAL;

	return error == -EINVAL ? open_spare(visit, flags) : error;
}

static int open_own(struct visit *visit)
{
	for (bool unlinked = false;; unlinked = true) {
		int error = create_spare(visit);

		if (error || !is_taken(visit))
			return error;
		lfb_stored_close(&visit->spare);
		error = unlinked ? -EBUSY : unlink_spare(visit->opening->files, visit->path);
		if (error)
			return error;
	}
}

static int open_and_keep(struct lfb_error *why, struct visit *visit)
{
	static const char opt_out[] = "; no_double_write does without one";
	int error = open_own(visit);
	enum lfb_spare_kind kind;

	if (error)
		return refuse(why, visit, error, "create", opt_out);
	error = repair(visit, true, &kind);
	if (error || kind == SPARE_ALIEN)
		error = refuse_repair(why, visit, error ? error : -EUCLEAN);
	else if ((error = start_spare(why, visit)))
		refuse(why, visit, error, "create", opt_out);
	if (error)
		lfb_stored_close(&visit->spare);
	return error;
}

/* The data file is synced, so no copy is needed any more. */
static int retire_all(struct visit *visit)
{
	struct lfb_inode *inode = visit->opening->inode;
	struct lfb_spare *spare = lfb_inode_spare(inode);

	if (!spare) {
		int error = lfb_stored_empty(&visit->spare, visit->spare.size_bytes);

		if (!error) /* An empty one does no harm. */
			unlink_spare(visit->opening->files, visit->path);
		return error;
	}
	pthread_mutex_lock(&inode->sync_lock);
	lfb_spare_before_sync(spare, inode->read_only.id);
	int error = lfb_spare_retire(spare);
	pthread_mutex_unlock(&inode->sync_lock);
	spare->abandoned = error;
	return error;
}

static int use_if_there(struct lfb_error *why, struct visit *visit)
{
	bool writing = !(visit->opening->flags & LFB_READ_ONLY);
	int error = find_spare(visit, writing ? 0 : LFB_READ_ONLY);
	enum lfb_spare_kind kind;

	if (error)
		return error == -ENOENT ? 0 : refuse(why, visit, error, "open", "");
	error = repair(visit, writing, &kind);
	if (!error && writing && (kind == SPARE_SOUND || kind == SPARE_UNREADABLE))
		error = retire_all(visit);
	lfb_stored_close(&visit->spare);
	return error ? refuse_repair(why, visit, error) : 0;
}

/* A host's storage may put a folder before each path, so it gets a full one only for a link. */
static bool resolves(const struct lfb_opening *opening)
{
	struct lfb_file_status status;

	return opening->descriptor >= 0 &&
	       (opening->files->options->storage->open == lfb_posix_storage.open ||
		(lfb_status_at(AT_FDCWD, opening->path, AT_SYMLINK_NOFOLLOW, &status) == 0 &&
		 S_ISLNK(status.mode)));
}

int lfb_spare_file_open(struct lfb_error *why, const struct lfb_opening *opening)
{
	const struct lfb_spare *kept = lfb_inode_spare(opening->inode);
	struct visit visit = { opening, .options = opening->files->options };

	if (kept) {
		visit.path = kept->path;
		return kept->abandoned ? use_if_there(why, &visit) : 0;
	}
	char *path = lfb_companion_path(opening->path,
					resolves(opening) ? &opening->inode->identity : NULL,
					LFB_SPARE_SUFFIX);
	if (!path)
		return lfb_fail_file(why, -ENOMEM, opening->path, "open");
	visit.path = path;
	int error = lfb_writes_twice(visit.options) && !(opening->flags & LFB_READ_ONLY)
			    ? open_and_keep(why, &visit)
			    : use_if_there(why, &visit);

	lfb_free(path);
	return error;
}

/* ---- Ending ---- */

/* An abandon is the way out of trouble with the disk, so it cannot fail for more of that. */
void lfb_spare_file_abandon(struct lfb_registry *files, struct lfb_inode *inode, bool may_be_torn)
{
	struct lfb_spare *spare = lfb_inode_spare(inode);
	struct lfb_error ignored;

	if (!spare)
		return;
	spare->abandoned = true;
	if (may_be_torn)
		lfb_spare_file_open(&ignored,
				    &(struct lfb_opening){ files, inode, inode->path, LFB_READ_ONLY,
							   LFB_NO_DESCRIPTOR });
}

static struct lfb_spare *detach(struct lfb_registry *files, struct lfb_inode *inode)
{
	pthread_mutex_lock(&inode->sync_lock);
	struct lfb_spare *spare = atomic_exchange(&inode->spare, NULL);
	pthread_mutex_unlock(&inode->sync_lock);
	if (spare) {
		pthread_mutex_lock(&files->lock);
		lfb_index_remove(&files->spare_index, &spare->link);
		pthread_mutex_unlock(&files->lock);
	}
	return spare;
}

static int take_away(struct lfb_registry *files, struct lfb_spare *spare)
{
	lfb_storage_id named;
	int error = identify(files->options, spare->path, &named);
	uint64_t pages = atomic_load(&spare->length);

	if (error == -EMLINK || (!error && lfb_same_id(named, spare->file.id)))
		return unlink_spare(files, spare->path);
	return lfb_stored_empty(&spare->file,
				(pages ? pages : SPARE_HEAD_PAGES) * files->options->page_size);
}

/* Then the file that has taken the name would get the copies, and may be like enough to use them.
 */
static bool is_durably_replaced(struct lfb_registry *files, const struct lfb_inode *inode,
				const struct lfb_spare *spare)
{
	struct lfb_error ignored;

	return lfb_watch_was_replaced(&inode->watch, inode->path) &&
	       !lfb_sync_directory(&ignored, files->options, spare->path);
}

/* If a clean close's outlasts this, by a failure or a crash, all that it holds is retired. */
void lfb_spare_file_close(struct lfb_registry *files, struct lfb_inode *inode)
{
	struct lfb_spare *spare = detach(files, inode);

	if (!spare)
		return;
	if ((!spare->abandoned && !lfb_spare_has_copies(spare)) ||
	    is_durably_replaced(files, inode, spare))
		take_away(files, spare);
	lfb_stored_close(&spare->file);
	lfb_spare_free(spare);
}

/* Until the data file is durably gone, a crash could bring it back torn. */
static int remove_found(struct lfb_error *why, struct visit *visit)
{
	const lfb_pool_options *options = visit->options;
	void *scratch = lfb_map(options->page_size);
	struct lfb_spare_survey survey;
	int error = scratch ? lfb_spare_glance(&visit->spare, scratch, &survey) : -ENOMEM;

	lfb_unmap(scratch, options->page_size);
	if (error || survey.kind == SPARE_ALIEN)
		return error;
	error = lfb_sync_directory(why, options, visit->opening->path);
	return error ? error : unlink_spare(visit->opening->files, visit->path);
}

int lfb_spare_file_remove(struct lfb_error *why, struct lfb_registry *files, const char *path,
			  struct lfb_inode *inode)
{
	struct lfb_spare *kept = inode ? detach(files, inode) : NULL;
	struct lfb_opening opening = { files, NULL, path, .descriptor = LFB_NO_DESCRIPTOR };
	char *named = lfb_companion_path(path, NULL, LFB_SPARE_SUFFIX);
	struct visit visit = { &opening, files->options, .path = named };

	if (kept) {
		lfb_stored_close(&kept->file);
		lfb_spare_free(kept);
	}
	if (!named)
		return lfb_fail_file(why, -ENOMEM, path, "remove its spare file");
	int error = find_spare(&visit, LFB_READ_ONLY);

	if (!error) {
		error = remove_found(why, &visit);
		lfb_stored_close(&visit.spare);
	}
	error = error && error != -ENOENT && error != -EBUSY
			? refuse(why, &visit, error, "remove", "")
			: 0;
	lfb_free(named);
	return error;
}
