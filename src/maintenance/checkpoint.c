/*
 * checkpoint.c - List what is dirty, write each page once, then sync.
 *
 * C1  A listed page that is found clean or gone was written by someone else, who
 *     marked its file unsynced first (D2). The sync covers it.
 * C2  It never waits for a page while it holds claims on others, so it cannot join
 *     a deadlock with callers' latches.
 * C3  It claims a page before it waits for the writer. The claim bars the next
 *     writer, so it finishes however fast pages are dirtied again.
 * C4  If the list cannot grow, it is written as it stands and begun again.
 *
 * Any number may run at once. They meet only at a page, or at a file's sync.
 */
#include "maintenance/checkpoint.h"

#include <inttypes.h>

#include "file/sync.h"
#include "frame/wait.h"
#include "maintenance/fence.h"
#include "maintenance/pace.h"
#include "maintenance/page_list.h"
#include "sys/pause.h"

#define IS_LATCHED "it is latched, perhaps by this worker or by one that was told to close"

struct checkpoint {
	lfb_worker *worker;
	struct lfb_inode *only;
	uint64_t below_lsn; /* Or 0, for every change. */
	struct lfb_pace pace;
	struct lfb_page_list list;
	struct lfb_write_batch batch;
	uint64_t listed, done, most_listed;
	uint64_t
		newest_lsn; /* Of the listed pages, so that one flush of the log serves them all. */
	uint32_t next_frame; /* Where the listing goes on. */
	bool passes_latches, cancelled;
	int error;
};

static void write_batch(struct checkpoint *self)
{
	const struct lfb_source *source = self->worker->reclaim.shared->source;

	self->batch.flush_to = self->newest_lsn;
	int error = self->batch.count ? lfb_pace_write(&self->pace, &self->batch) : 0;

	self->error = error ? error : self->error;
	for (uint32_t i = 0; i < self->batch.count; i++)
		if (!self->batch.pages[i].error && source->cleaned)
			source->cleaned(&self->worker->reclaim, self->batch.pages[i].frame_no);
	lfb_write_begin(&self->batch, LFB_WRITE_BY_CHECKPOINT);
	self->cancelled = self->cancelled || !lfb_pace_wait(&self->pace, self->done, self->listed);
}

/* Whether an exclusive latch may be one that will never be released; see slips.c. */
static bool waiting_may_hang(const struct checkpoint *self)
{
	return self->passes_latches || self->worker->hit.pins[LFB_EXCLUSIVE] ||
	       atomic_load(&self->worker->slips->deserted_workers);
}

/* If it cannot wait, it gives up the claim on the batch's one page. */
static void wait_for_writer(struct checkpoint *self, struct lfb_frame *frame)
{
	lfb_worker *worker = self->worker;
	uint64_t state = load_acquire(&frame->state); /* Pairs with the release of the latch. */

	while ((state & STATE_EXCLUSIVE) && !waiting_may_hang(self))
		state = lfb_frame_wait_unless(worker->residence.counts, frame, state,
					      STATE_EXCLUSIVE, &worker->slips->deserted_workers);
	if (!(state & STATE_EXCLUSIVE))
		return;
	assert(self->batch.count == 1); /* C2 */
	self->error = lfb_fail_page(&worker->error, -EDEADLK, self->batch.pages->inode,
				    self->batch.pages->tag.page_no, "write", IS_LATCHED);
	lfb_write_withdraw(&worker->io, &self->batch);
}

static void add_page(struct checkpoint *self, const struct lfb_listed_page *page)
{
	struct lfb_frame *frame = &self->worker->frames->headers[page->frame_no];

	for (;;) {
		uint64_t state = load_acquire(&frame->state);
		bool held_by_pool = !state_resident(state) || (state & STATE_WRITING);

		if (!(state & STATE_DIRTY) || !lfb_frame_has(frame, page->tag) ||
		    self->cancelled) /* C1 */
			return;
		if (self->batch.count && (held_by_pool || (state & STATE_EXCLUSIVE))) { /* C2 */
			write_batch(self);
		} else if (held_by_pool && (state & STATE_EXCLUSIVE) && waiting_may_hang(self)) {
			/* Another checkpoint has the claim, so the file could close under us. */
			self->error = lfb_fail(&self->worker->error, -EDEADLK,
					       "page %" PRIu64 ": cannot write: " IS_LATCHED,
					       page->tag.page_no);
			return;
		} else if (held_by_pool) {
			lfb_frame_wait(self->worker->residence.counts, frame, state,
				       STATE_PHASE | STATE_WRITING);
		} else {
			int error = lfb_write_add(&self->worker->io, &self->batch, page->frame_no,
						  state);

			if (!error)
				break;
			if (error == -ENOBUFS)
				write_batch(self);
		}
	}
	wait_for_writer(self, frame); /* C3 */
}

static void write_listed(struct checkpoint *self)
{
	LFB_PAUSE(CHECKPOINT_LISTED_PAGES);
	lfb_page_list_sort(&self->list);
	self->listed = self->done + self->list.count;
	for (size_t i = 0; i < self->list.count && !self->cancelled; i++) {
		add_page(self, &self->list.pages[i]);
		self->done++;
		if (lfb_pace_fills(&self->pace, &self->batch))
			write_batch(self);
	}
	write_batch(self);
	self->list.count = 0;
}

static bool list_page(struct checkpoint *self, struct lfb_tag tag, uint32_t frame_no)
{
	uint64_t lsn = lfb_log_settled_lsn(&self->worker->frames->headers[frame_no]);

	self->newest_lsn = lsn > self->newest_lsn ? lsn : self->newest_lsn;
	return lfb_page_list_add(&self->list, tag, frame_no);
}

/*
 * A latched page with no LSN yet may have a record in the log already. Acquire pairs with the
 * release of that latch, and with lfb_dirty_forget() (C1).
 */
static bool is_due(const struct checkpoint *self, const struct lfb_frame *frame)
{
	if (!self->below_lsn)
		return true;
	bool latched = load_acquire(&frame->state) & STATE_EXCLUSIVE;
	uint64_t lsn = load_acquire(&frame->first_lsn);

	return lsn ? lsn < self->below_lsn : latched;
}

/* A tag torn by reuse lists a page that is gone, which add_page() skips. */
static int list_dirty_frame(void *arg, uint32_t frame_no)
{
	struct checkpoint *self = arg;
	const struct lfb_frame *frame = &self->worker->frames->headers[frame_no];
	struct lfb_tag tag = lfb_frame_tag(frame);

	LFB_COUNT(self->worker->residence.counts, frame, frames_visited);
	if ((self->only && tag.file_id != self->only->read_only.id) || !is_due(self, frame) ||
	    lfb_is_temporary(tag.file_id))
		return 0;
	self->next_frame = frame_no;
	return !list_page(self, tag, frame_no);
}

static int list_if_dirty(void *arg, struct lfb_tag tag, uint32_t frame_no)
{
	struct checkpoint *self = arg;

	/* Acquire pairs with the end of a write-back (C1). */
	while ((load_acquire(&self->worker->frames->headers[frame_no].state) & STATE_DIRTY) &&
	       !list_page(self, tag, frame_no))
		write_listed(self); /* C4 */
	return self->done + self->list.count >= self->most_listed;
}

static void begin(struct checkpoint *self, const lfb_checkpoint_options *options)
{
	lfb_trouble_forget(&self->worker->io.trouble);
	lfb_pace_begin(&self->pace, self->worker, self->only, options);
	if (!self->passes_latches && !self->below_lsn)
		lfb_pace_hurry_others(&self->pace);
	lfb_write_begin(&self->batch, LFB_WRITE_BY_CHECKPOINT);
}

static void write_rest(struct checkpoint *self)
{
	write_listed(self);
	lfb_page_list_free(&self->list);
	lfb_pace_end(&self->pace);
}

static int finish(struct checkpoint *self, enum lfb_sync_cause cause)
{
	lfb_worker *worker = self->worker;

	write_rest(self);
	if (self->cancelled)
		return lfb_fail(&worker->error, -ECANCELED, "the checkpoint was cancelled");
	LFB_RECORD(worker->recorder, CHECKPOINT, .worker = worker->number,
		   .file = self->only ? self->only->number : 0, .value = self->below_lsn);
	int error = self->only ? lfb_sync_file(&worker->error, self->only, cause, self->below_lsn)
			       : lfb_sync_all_files(&worker->error, worker->files, cause,
						    self->below_lsn);

	error = error ? error : self->error;
	if (error || !lfb_take_refused_change(worker, self->only))
		return error;
	return lfb_fail(&worker->error, -EINVAL,
			"cannot save a change: its lfb_mark_dirty() was refused");
}

static int write_dirty_set(struct checkpoint *self, enum lfb_sync_cause cause)
{
	while (!self->cancelled && lfb_dirty_scan(&self->worker->residence.shared->dirty,
						  self->next_frame, list_dirty_frame, self))
		write_listed(self); /* C4 */
	return finish(self, cause);
}

int lfb_checkpoint_with(lfb_worker *worker, const lfb_checkpoint_options *options)
{
	DEFER_CANCELLATION();
	struct checkpoint self = { worker, .only = options->file ? options->file->inode : NULL,
				   .below_lsn = options->below_lsn };
	int error = lfb_check_call(worker, options->file);

	if (error)
		return error;
	begin(&self, options);
	return write_dirty_set(&self, options->write_only ? SYNC_WRITE_ONLY : SYNC_CHECKPOINT);
}

static const lfb_checkpoint_options at_once;

int lfb_checkpoint(lfb_worker *worker)
{
	return lfb_checkpoint_with(worker, &at_once);
}

int lfb_checkpoint_for_close(lfb_worker *worker, struct lfb_inode *inode)
{
	struct checkpoint self = { worker, inode, .most_listed = UINT64_MAX };

	begin(&self, &at_once);
	if (!inode)
		return write_dirty_set(&self, SYNC_CLOSE);
	lfb_range_visit(worker, inode, 0, UINT64_MAX, list_if_dirty, &self);
	return finish(&self, SYNC_CLOSE);
}

void lfb_checkpoint_some(lfb_worker *worker, struct lfb_inode *inode, uint64_t first,
			 uint32_t count)
{
	struct checkpoint self = { worker, inode, .most_listed = count, .passes_latches = true };

	begin(&self, &at_once);
	lfb_range_visit(worker, inode, first, UINT64_MAX, list_if_dirty, &self);
	write_rest(&self);
}
