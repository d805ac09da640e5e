/* inspect.c - Looking at a running pool without disturbing it. */
#include "pool/pool.h"

/* The caller holds the registry's lock, so a file that has a page here is not freed. */
static bool describe_page(lfb_pool *pool, uint32_t frame_no, lfb_resident_page *out)
{
	const struct lfb_frame *frame = &pool->residence.frames.headers[frame_no];
	uint64_t state = load_acquire(&frame->state); /* Pairs with lfb_residence_publish(). */
	uint64_t page_no = load_acquire(&frame->page_no);
	const struct lfb_inode *inode = load_acquire(&pool->files.of_frame[frame_no]);

	if (!state_resident(state) || !state_same_life(state, load_acquire(&frame->state)))
		return false;
	*out = (lfb_resident_page){ lfb_inode_file(inode), page_no, state_usage(state),
				    state_pins(state) +
					    lfb_bias_pins(&pool->residence.frames, frame, state),
				    state & STATE_DIRTY };
	return true;
}

bool lfb_next_resident(lfb_pool *pool, size_t *cursor, lfb_resident_page *out)
{
	const struct lfb_frames *frames = &pool->residence.frames;
	bool found = false;

	for (; !found && *cursor < frames->count;
	     *cursor = lfb_frames_next(frames, (uint32_t)*cursor + 1)) {
		if (!state_resident(load_relaxed(&frames->headers[*cursor].state)))
			continue;
		pthread_mutex_lock(&pool->files.lock);
		found = describe_page(pool, (uint32_t)*cursor, out);
		pthread_mutex_unlock(&pool->files.lock);
	}
	return found;
}

static int report_write_error(void *arg, uint32_t frame_no)
{
	lfb_worker *worker = arg;
	int error = -load_relaxed(&worker->frames->headers[frame_no].write_errno);
	lfb_resident_page page;

	if (!error)
		return 0;
	pthread_mutex_lock(&worker->files->lock);
	if (describe_page(worker->pool, frame_no, &page) && page.dirty)
		lfb_fail_page(&worker->error, error, page.file->inode, page.page_no,
			      "write it back", NULL);
	else
		error = 0;
	pthread_mutex_unlock(&worker->files->lock);
	return error;
}

int lfb_write_error(lfb_worker *worker)
{
	int error = lfb_check_call(worker, NULL);

	return error ? error
		     : lfb_dirty_scan(&worker->pool->residence.dirty, 0, report_write_error,
				      worker);
}

struct oldest {
	const struct lfb_frame *headers;
	uint64_t lsn;
};

static int lower_to_frame(void *arg, uint32_t frame_no)
{
	struct oldest *oldest = arg;

	/* Acquire pairs with the release stores in dirty.c. */
	oldest->lsn =
		lfb_earlier_lsn(oldest->lsn, load_acquire(&oldest->headers[frame_no].first_lsn));
	return 0;
}

static void lower_to_file(struct lfb_inode *inode, void *arg)
{
	uint64_t *lsn = arg;

	*lsn = lfb_earlier_lsn(*lsn, lfb_sync_oldest_lsn(inode));
}

/* In the order that sync.c gives. */
uint64_t lfb_recovery_lsn(lfb_pool *pool)
{
	struct oldest oldest = { pool->residence.frames.headers, 0 };

	if (lfb_frames_inherited(&pool->residence.frames))
		return 1;
	lfb_dirty_scan(&pool->residence.dirty, 0, lower_to_frame, &oldest);
	lfb_registry_visit(&pool->files, FILES_WITH_LSN, lower_to_file, &oldest.lsn);
	return oldest.lsn;
}
