/*
 * sync.c - Syncing files, and what a crash could lose of them.
 *
 * A change that a crash could lose is recorded in one of three places, and moves
 * only rightward, entering the next before it leaves the last:
 *
 *   the frame's first_lsn  ->  the file's unsynced_lsn  ->  the file's syncing_lsn
 *
 * lfb_recovery_lsn() reads them in that order, so it cannot miss one. All steps on
 * a file's fields are sequentially consistent.
 *
 * S1  After a failed fsync, Linux may drop the pages and report success next time. So a loss
 *     stands until the file is abandoned, and holds the recovery LSN where it was.
 * S2  Until then a read may give older data, so none that ends after the loss is used.
 * S3  Or Linux may keep the newer bytes, marked clean, and a redo would skip them. So its
 *     cache is dropped: at once, in case the process dies, and again at the abandon.
 * S4  A sync sees every write whose mark it takes, even one that found the file marked already.
 */
#include "file/sync.h"

#include "frame/dirty.h"
#include "sys/pause.h"

#define MOST_WATCHED 16U

void lfb_sync_note_change(struct lfb_inode *inode, uint64_t first_lsn)
{
	/*
	 * S4. Pairs with the fence in sync_locked(). Without it the loads below could pass the
	 * storage's stores, and a sync could take the mark that they saw and miss the write.
	 */
	atomic_thread_fence(memory_order_seq_cst);
	uint64_t seen = atomic_load(&inode->unsynced_lsn);

	while (lfb_earlier_lsn(seen, first_lsn) != seen &&
	       !cas(&inode->unsynced_lsn, &seen, first_lsn))
		;
	if (atomic_load(&inode->changes) % 2 == 0)
		atomic_fetch_or(&inode->changes, 1);
	if (first_lsn)
		lfb_set_join(inode, FILES_WITH_LSN);
	lfb_set_join(inode, FILES_TO_SYNC);
}

/*
 * The count is odd while there are changes that no sync has taken, so only the first of them
 * writes it. One that finds it odd came before the next taking, and so before that sync.
 */
static uint64_t take_changes(struct lfb_inode *inode)
{
	uint64_t changes = atomic_load(&inode->changes);

	return changes % 2 ? atomic_fetch_add(&inode->changes, 1) + 1 : changes;
}

static int sync_locked(const lfb_pool_options *options, struct lfb_inode *inode)
{
	uint64_t changes = take_changes(inode);
	uint64_t lsn = atomic_load(&inode->unsynced_lsn);

	/* After the taking: a write is finished in the spare before it marks the file. */
	if (lfb_inode_spare(inode))
		lfb_spare_before_sync(lfb_inode_spare(inode), inode->read_only.id);

	do
		atomic_store(&inode->syncing_lsn, lsn);
	while (!cas(&inode->unsynced_lsn, &lsn, 0));
	atomic_thread_fence(memory_order_seq_cst); /* Pairs with lfb_sync_note_change(). */
	LFB_PAUSE(SYNC_TOOK_CHANGES);

	if (!options->skip_sync) {
		int error = lfb_as_error(
			options->storage->sync(options->storage_arg, atomic_load(&inode->handle)));
		if (error)
			return error;
	}
	atomic_store(&inode->syncing_lsn, 0);
	atomic_store(&inode->changes_synced, changes);
	return 0;
}

static void note_loss(struct lfb_inode *inode, int loss)
{
	cas(&inode->loss, &(int){ LOSS_NONE }, loss);
	lfb_set_join(inode, FILES_TO_SYNC);
}

void lfb_sync_look_for_cut(struct lfb_inode *inode, uint64_t needed_bytes)
{
	if (lfb_watch_was_cut(&inode->watch, needed_bytes))
		note_loss(inode, LOSS_CUT);
}

void lfb_sync_look_for_loss(struct lfb_inode *inode, enum lfb_sync_cause cause)
{
	if (!atomic_load(&inode->syncable) || !atomic_load(&inode->has_writer) ||
	    (cause == SYNC_CLOSE &&
	     atomic_load(&inode->changes) == atomic_load(&inode->changes_at_open)))
		return;
	lfb_sync_look_for_cut(inode, UINT64_MAX);
	if (lfb_watch_was_replaced(&inode->watch, inode->path))
		note_loss(inode, LOSS_REPLACED);
}

/* Only the data file's failure is a loss. After the spare's, the next sync tries again. */
static int sync_or_lose(struct lfb_inode *inode)
{
	int error = sync_locked(inode->registry->options, inode);

	if (error) {
		note_loss(inode, error);
		lfb_watch_drop_cache(&inode->watch, false); /* S3 */
	} else if (lfb_inode_spare(inode) && (error = lfb_spare_retire(lfb_inode_spare(inode)))) {
		lfb_sync_note_change(inode, 0);
	}
	return error;
}

static int sync_or_explain(struct lfb_error *why, struct lfb_inode *inode,
			   enum lfb_sync_cause cause)
{
	int loss = atomic_load(&inode->loss);

	if (loss > 0)
		return lfb_fail(why, loss == LOSS_CUT ? -EIO : -ESTALE, "%s: cannot save: %s",
				inode->path,
				loss == LOSS_CUT ? LFB_WAS_CUT : "another file has taken its name");
	if (loss)
		return lfb_fail_file(why, loss, inode->path,
				     "sync, since an earlier sync failed and may have lost writes");
	loss = cause == SYNC_WRITE_ONLY ? 0 : sync_or_lose(inode);
	return loss ? lfb_fail_file(why, loss, inode->path,
				    atomic_load(&inode->loss) ? "sync" : "sync its spare file")
		    : 0;
}

/* Until a file's first sync, it may have an earlier process's changes, of any LSN. */
static bool holds_back(const struct lfb_inode *inode, uint64_t below_lsn)
{
	uint64_t lsn = lfb_sync_oldest_lsn(inode);

	return (lsn && lsn < below_lsn) || atomic_load(&inode->loss) ||
	       atomic_load(&inode->changes_synced) < atomic_load(&inode->changes_at_open);
}

int lfb_sync_file(struct lfb_error *why, struct lfb_inode *inode, enum lfb_sync_cause cause,
		  uint64_t below_lsn)
{
	/* Before the next test, which finds the loss if this fails. */
	if (below_lsn && inode->registry->options->no_background_threads)
		lfb_sync_if_overdue(inode);
	if (below_lsn && !holds_back(inode, below_lsn))
		return 0;
	pthread_mutex_lock(&inode->sync_lock);
	lfb_sync_look_for_loss(inode, cause);
	int error = lfb_sync_needed(inode) ? sync_or_explain(why, inode, cause) : 0;
	pthread_mutex_unlock(&inode->sync_lock);
	return error;
}

void lfb_sync_push(struct lfb_inode *inode, bool may_sync)
{
	pthread_mutex_lock(&inode->sync_lock);
	bool wanted = lfb_sync_needed(inode) && !inode->registry->options->skip_sync;

	if (wanted && atomic_load(&inode->watch.descriptor))
		lfb_watch_start_writing(&inode->watch);
	else if (wanted && may_sync && !atomic_load(&inode->loss))
		sync_or_lose(inode);
	pthread_mutex_unlock(&inode->sync_lock);
}

void lfb_sync_if_overdue(struct lfb_inode *inode)
{
	if (likely(!atomic_load(&inode->overdue)))
		return;
	pthread_mutex_lock(&inode->sync_lock);
	struct lfb_spare *spare = lfb_inode_spare(inode);

	atomic_store(&inode->overdue, false);
	if (spare && lfb_spare_full(spare) && atomic_load(&inode->syncable) &&
	    !atomic_load(&inode->loss))
		sync_or_lose(inode);
	pthread_mutex_unlock(&inode->sync_lock);
}

/* The pages must be whole on the disk before they lose their copies, since the drop may fail. */
int lfb_sync_forget_copies(struct lfb_error *why, struct lfb_inode *inode, uint64_t first,
			   uint64_t end)
{
	pthread_mutex_lock(&inode->sync_lock);
	struct lfb_spare *spare = lfb_inode_spare(inode);
	int error = spare && lfb_spare_has_copies(spare)
			    ? sync_or_explain(why, inode, SYNC_CHECKPOINT)
			    : 0;

	if (!error && spare) {
		bool voids = lfb_spare_has_copies(spare);

		error = voids ? lfb_spare_void(spare, first, end) : lfb_spare_repeat_floor(spare);
		if (error)
			lfb_fail_file(why, error, inode->path, "write its spare file");
		if (voids) /* So that a sync retires that record too. */
			lfb_sync_note_change(inode, 0);
	}
	pthread_mutex_unlock(&inode->sync_lock);
	return error;
}

void lfb_sync_await(struct lfb_inode *inode)
{
	pthread_mutex_lock(&inode->sync_lock);
	pthread_mutex_unlock(&inode->sync_lock);
}

/* A file with nothing unsynced has nothing to lose yet, so a checkpoint looks at only a few. */
static void watch_some(struct lfb_registry *files)
{
	struct lfb_inode *some[MOST_WATCHED];
	unsigned count = lfb_registry_next_watched(files, some, MOST_WATCHED);

	for (unsigned i = 0; i < count; i++) {
		if (!lfb_sync_needed(some[i])) {
			pthread_mutex_lock(&some[i]->sync_lock);
			lfb_sync_look_for_loss(some[i], SYNC_CHECKPOINT);
			pthread_mutex_unlock(&some[i]->sync_lock);
		}
		lfb_inode_release(some[i]);
	}
}

int lfb_sync_all_files(struct lfb_error *why, struct lfb_registry *files, enum lfb_sync_cause cause,
		       uint64_t below_lsn)
{
	enum lfb_file_set set = cause == SYNC_CLOSE ? FILES_OPEN : FILES_TO_SYNC;
	struct lfb_place cursor = { 0 };
	int last_error = 0;

	if (cause != SYNC_CLOSE)
		watch_some(files);
	for (struct lfb_inode *inode; (inode = lfb_registry_next(files, set, &cursor));) {
		int error = lfb_sync_file(why, inode, cause, below_lsn);

		last_error = error ? error : last_error;
		lfb_inode_release(inode);
	}
	return last_error;
}

int lfb_sync_directory(struct lfb_error *why, const lfb_pool_options *options, const char *path)
{
	if (options->skip_sync || !options->storage->sync_directory)
		return 0;
	int error = lfb_as_error(options->storage->sync_directory(options->storage_arg, path));
	return error ? lfb_fail_file(why, error, path, "sync its directory") : 0;
}

/* An earlier process may have died with writes that only the kernel has. */
void lfb_sync_begin(struct lfb_inode *inode)
{
	pthread_mutex_lock(&inode->sync_lock);
	lfb_sync_note_change(inode, 0);
	atomic_store(&inode->changes_at_open, take_changes(inode));
	atomic_store(&inode->syncable, true);
	atomic_store(&inode->has_writer, true);
	lfb_set_join(inode, FILES_TO_SYNC);
	lfb_set_join(inode, FILES_WATCHED);
	pthread_mutex_unlock(&inode->sync_lock);
}

bool lfb_sync_give_up(struct lfb_inode *inode, bool all_pages_gone)
{
	if (all_pages_gone)
		pthread_mutex_lock(&inode->sync_lock);
	else if (pthread_mutex_trylock(&inode->sync_lock))
		return false;
	bool sync_failed = atomic_load(&inode->loss) < 0, may = all_pages_gone || !sync_failed;

	if (may && sync_failed) {
		lfb_watch_drop_cache(&inode->watch, true); /* S3 */
		atomic_store(&inode->loss, LOSS_NONE);
	}
	if (may) {
		atomic_store(&inode->syncable, false);
		atomic_store(&inode->unsynced_lsn, 0);
		atomic_store(&inode->syncing_lsn, 0);
	}
	pthread_mutex_unlock(&inode->sync_lock);
	return may;
}
