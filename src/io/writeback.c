/* writeback.c - Claim, flush the log, stamp, write, and only then mark clean. */
#include "io/writeback.h"

#include <string.h>

#include "file/sync.h"
#include "frame/claim.h"
#include "io/double_write.h"
#include "io/log.h"
#include "io/pending.h"
#include "io/timing.h"
#include "sys/pause.h"
#include "sys/probe.h"

/* W4. */
static bool mixes(const struct lfb_io_worker *worker, const struct lfb_write *page)
{
	const struct lfb_io *io = worker->shared;

	return lfb_pending_overlaps(worker, page->inode) && !io->options->stamp_page &&
	       !lfb_inode_spare(page->inode) &&
	       lfb_log_covers(io, load_relaxed(&io->frames->headers[page->frame_no].last_lsn));
}

/* Whether a page of @file_id could join the batch. If @page is known, whether it can. */
static bool admits(struct lfb_io_worker *worker, const struct lfb_write_batch *batch,
		   uint32_t count, uint64_t file_id, const struct lfb_write *page)
{
	const struct lfb_write *first = batch->pages;

	/* The other causes arise inside a pin, which must not allocate. */
	if (load_relaxed(&first->inode->direct) &&
	    (batch->cause == LFB_WRITE_BY_CHECKPOINT || batch->cause == LFB_WRITE_BY_RECLAIMER))
		lfb_pending_open(worker);
	if (!batch->mixed && file_id == first->tag.file_id)
		return true;
	for (uint32_t i = 0; i < count && !batch->mixed; i++)
		if (!mixes(worker, &batch->pages[i]))
			return false;
	return !page || mixes(worker, page);
}

/* Both pair with the release of the exclusive latch. */
static bool claim(struct lfb_frame *frame, uint64_t seen, const struct lfb_write_batch *batch)
{
	bool is_victim = batch->cause != LFB_WRITE_BY_WORKER || !batch->count;

	if (batch->cause != LFB_WRITE_BY_CHECKPOINT)
		return cas(&frame->state, &seen,
			   seen | STATE_WRITING | (is_victim ? STATE_QUEUED : 0));
	struct lfb_tag tag = lfb_frame_tag(frame);

	return state_same_life(load_relaxed(&frame->state), seen) &&
	       lfb_frame_claim_for_checkpoint(frame, tag);
}

int lfb_write_add(struct lfb_io_worker *worker, struct lfb_write_batch *batch, uint32_t frame_no,
		  uint64_t seen)
{
	struct lfb_io *io = worker->shared;
	struct lfb_frame *frame = &io->frames->headers[frame_no];
	uint32_t count = batch->count;

	assert(state_resident(seen) && (seen & STATE_DIRTY) && !(seen & STATE_WRITING));
	if (count == LFB_WRITE_BATCH ||
	    (count && !admits(worker, batch, count, load_relaxed(&frame->file_id), NULL)))
		return -ENOBUFS;
	bool reserved =
		(count || batch->cause != LFB_WRITE_BY_WORKER) && lfb_io_reserve_frame(worker);
	if (!reserved && (count || batch->cause == LFB_WRITE_BY_RECLAIMER))
		return -ENOBUFS;

	if (!claim(frame, seen, batch)) {
		lfb_io_return_frames(worker, reserved);
		return -EAGAIN;
	}
	LFB_PAUSE(WRITE_CLAIMED);
	struct lfb_write *page = &batch->pages[batch->count++];

	*page = (struct lfb_write){ lfb_frame_tag(frame),
				    load_relaxed(&io->files->of_frame[frame_no]),
				    .frame_no = frame_no, .reserved = reserved };
	/* The tag was read after the claim (F3). No other claim is held while a writer ends (C2).
	 */
	if (count && ((load_relaxed(&frame->state) & STATE_EXCLUSIVE) ||
		      !admits(worker, batch, count, page->tag.file_id, page))) {
		lfb_write_withdraw(worker, batch);
		return -ENOBUFS;
	}
	batch->mixed |= page->inode != batch->pages[0].inode;
	return 0;
}

void lfb_write_withdraw(struct lfb_io_worker *worker, struct lfb_write_batch *batch)
{
	const struct lfb_write *page = &batch->pages[--batch->count];

	lfb_frame_end_io(&worker->shared->frames->headers[page->frame_no], 0);
	lfb_io_return_frames(worker, page->reserved);
}

/* Insertion sort: batches are short, often in order, and qsort() may allocate. */
static void sort(struct lfb_write_batch *batch)
{
	for (uint32_t i = 1; i < batch->count; i++) {
		struct lfb_write page = batch->pages[i];
		uint32_t at = i;

		for (; at > 0 && lfb_tag_compare(batch->pages[at - 1].tag, page.tag) > 0; at--)
			batch->pages[at] = batch->pages[at - 1];
		batch->pages[at] = page;
	}
}

void lfb_write_fail(struct lfb_io_worker *worker, struct lfb_write *page, int error,
		    const char *action)
{
	page->error = error;
	worker->write_error =
		lfb_fail_page(worker->error, error, page->inode, page->tag.page_no, action, NULL);
}

static void fail(struct lfb_io_worker *worker, struct lfb_write *page, int error,
		 const char *action)
{
	lfb_trouble_note(&worker->trouble, error, page->tag.file_id);
	lfb_write_fail(worker, page, error, action);
}

/* A checkpoint owes each page a try, until the whole file seems to be down. */
static bool is_down(const struct lfb_trouble *trouble, enum lfb_write_cause cause,
		    const struct lfb_write *page)
{
	return page->tag.file_id == trouble->last_file &&
	       trouble->in_a_row >= (cause == LFB_WRITE_BY_CHECKPOINT ? LFB_MOST_FAILURES
								      : LFB_FAILURES_OF_A_FILE);
}

/* Such a file gets one try in each batch. */
static bool passes_over(const struct lfb_io_worker *worker, enum lfb_write_cause cause,
			struct lfb_write *page)
{
	if (!worker->write_error || !is_down(&worker->trouble, cause, page))
		return false;
	page->error = worker->write_error;
	page->untried = true;
	return true;
}

static void count_write(struct lfb_io_worker *worker, const struct lfb_frame *frame,
			enum lfb_write_cause cause)
{
	struct lfb_counters *counters = &worker->counts[load_relaxed(&frame->partition)];
	_Atomic uint64_t *by_cause[] = {
		[LFB_WRITE_BY_WORKER] = &counters->writes_by_worker,
		[LFB_WRITE_BY_RECLAIMER] = &counters->writes_by_reclaimer,
		[LFB_WRITE_BY_RING] = &counters->writes_by_ring,
		[LFB_WRITE_BY_CHECKPOINT] = &counters->writes_by_checkpoint,
	};

	lfb_counter_add(by_cause[cause], 1);
}

static void tell_policy(struct lfb_ranking *ranking, uint32_t frame_no, enum lfb_write_cause cause)
{
	if (ranking->policy->written)
		ranking->policy->written(ranking, frame_no, cause == LFB_WRITE_BY_CHECKPOINT);
}

static void end_claim(struct lfb_io_worker *worker, const struct lfb_write *page,
		      enum lfb_write_cause cause)
{
	struct lfb_frame *frame = &worker->shared->frames->headers[page->frame_no];

	lfb_double_write_end(worker, page);
	if (page->error && !page->untried) { /* W3 */
		store_relaxed(&frame->write_errno, (uint16_t)-page->error);
		LFB_COUNT(worker->counts, frame, write_errors);
	} else if (!page->error) {
		LFB_PROBE(write_back, page->tag.file_id, page->tag.page_no);
		count_write(worker, frame, cause);
		tell_policy(worker->shared->ranking, page->frame_no, cause);
		lfb_sync_note_change(page->inode, load_relaxed(&frame->first_lsn)); /* D2 */
		LFB_PAUSE(WRITE_MARKED_FILE);
		lfb_dirty_forget(worker->shared->dirty, page->frame_no);
	}
	lfb_frame_end_io(frame, page->error ? 0 : STATE_DIRTY);
}

/* For pages of one file, which may close as soon as the last is free. */
static void release(struct lfb_io_worker *worker, const struct lfb_write *pages, uint32_t count,
		    enum lfb_write_cause cause)
{
	LFB_PAUSE(WRITE_RETURNED);
	lfb_pulse_end(&pages->inode->pulse, count);
	for (uint32_t i = 0; i < count; i++)
		end_claim(worker, &pages[i], cause);
}

/* The bytes to write: the frame's own, or a stamped copy in the @slot'th page of @staging. */
static void *image_of(struct lfb_io_worker *worker, struct lfb_write *page, char *staging,
		      uint32_t slot)
{
	const struct lfb_io *io = worker->shared;
	void *data = lfb_frame_data(io->frames, page->frame_no);

	if (!staging)
		return data;
	void *copy = memcpy(staging + slot * io->frames->page_size, data, io->frames->page_size);
	int error = lfb_as_error(io->options->stamp_page(
		io->options->hook_arg, &page->inode->read_write, page->tag.page_no, copy));
	if (error)
		fail(worker, page, error, "stamp it");
	return copy;
}

/* One write of neighbouring pages. */
struct run {
	struct lfb_request request;
	struct lfb_write *pages;
	void **images;
	uint32_t count;
	enum lfb_write_cause cause;
	bool done;
};

static void write_alone(struct lfb_io_worker *worker, struct lfb_write *page, void *image)
{
	struct iovec part = { image, worker->shared->frames->page_size };
	struct lfb_request request = { page->inode, page->tag.page_no, &part, 1, .is_write = true };

	lfb_request_run(&request);
	if (request.error)
		fail(worker, page, request.error, "write");
	else
		worker->trouble.in_a_row = 0;
}

static void run_finished(struct lfb_io_worker *worker, struct lfb_request *request)
{
	struct run *run = (struct run *)request;
	size_t next = request->moved / worker->shared->frames->page_size;

	run->done = true;
	if (next)
		worker->trouble.in_a_row = 0;
	if (request->error &&
	    (run->count == 1 || is_down(&worker->trouble, run->cause, run->pages)))
		fail(worker, &run->pages[next++], request->error, "write");
	/* One bad page must not keep its neighbours dirty. */
	for (; request->error && next < run->count; next++)
		if (!passes_over(worker, run->cause, &run->pages[next]))
			write_alone(worker, &run->pages[next], run->images[next]);
	release(worker, run->pages, run->count, run->cause);
}

static void start(struct lfb_io_worker *worker, struct run *run)
{
	for (uint32_t i = 0; i < run->count; i++)
		run->done = passes_over(worker, run->cause, &run->pages[i]);
	if (run->done)
		release(worker, run->pages, run->count, run->cause);
	else
		lfb_pending_start(worker, &run->request);
}

static bool continues(const struct lfb_write *before, const struct lfb_write *page)
{
	return !before->error && before->inode == page->inode &&
	       before->tag.page_no + 1 == page->tag.page_no;
}

/* One failure of the spare is that of all the pages, but counts once. */
static void prepare(struct lfb_io_worker *worker, struct lfb_write *pages, uint32_t count,
		    enum lfb_write_cause cause, char *staging, void **images)
{
	for (uint32_t i = 0; i < count; i++)
		images[i] = pages[i].error || passes_over(worker, cause, &pages[i])
				    ? NULL
				    : image_of(worker, &pages[i], staging, i);
	int error = lfb_double_write_begin(worker, pages, count, images);

	if (error)
		lfb_trouble_note(&worker->trouble, error, pages->tag.file_id);
	for (uint32_t i = 0; error && i < count; i++)
		if (!pages[i].error)
			lfb_write_fail(worker, &pages[i], error, "write it to the spare file");
}

/* Returns whether io_uring took any of them. */
static bool write_pages(struct lfb_io_worker *worker, struct lfb_write *pages, uint32_t count,
			enum lfb_write_cause cause, char *staging)
{
	void *images[LFB_WRITE_BATCH] = { 0 };
	struct iovec parts[LFB_WRITE_BATCH];
	struct run runs[LFB_WRITE_BATCH];
	uint32_t run_count = 0;

	prepare(worker, pages, count, cause, staging, images);
	for (uint32_t i = 0; i < count; i++) {
		if (pages[i].error) {
			release(worker, &pages[i], 1, cause);
			continue;
		}
		parts[i] = (struct iovec){ images[i], worker->shared->frames->page_size };
		if (!run_count || !continues(&pages[i - 1], &pages[i]))
			runs[run_count++] = (struct run){
				.request = { pages[i].inode, pages[i].tag.page_no, &parts[i],
					     .is_write = true, .finished = run_finished },
				.pages = &pages[i],
				.images = &images[i],
				.cause = cause,
			};
		runs[run_count - 1].count++;
		runs[run_count - 1].request.part_count++;
	}
	for (uint32_t i = 0; i < run_count; i++)
		start(worker, &runs[i]);

	bool overlapped = false;
	for (uint32_t i = 0; i < run_count; i++)
		for (; !runs[i].done; overlapped = true)
			lfb_pending_poll(worker, true);
	return overlapped;
}

static void write_batch(struct lfb_io_worker *worker, struct lfb_write_batch *batch)
{
	struct lfb_io *io = worker->shared;
	char *borrowed =
		worker->staging_page && batch->count > 1 ? lfb_staging_borrow(&io->staging) : NULL;
	uint32_t chunk = borrowed ? (uint32_t)(io->staging.buffer_bytes / io->frames->page_size)
			 : worker->staging_page ? 1
						: LFB_WRITE_BATCH;
	uint64_t slept = batch->pace ? lfb_thread_sleeps() : 0;
	bool overlapped = false, direct = load_relaxed(&batch->pages[0].inode->direct);
	bool twice = lfb_inode_spare(batch->pages[0].inode);

	/* A write past a cut would hide it, and the pages between would read as zeros. */
	for (uint32_t i = 0; i < batch->count; i++)
		if (i == 0 || batch->pages[i].inode != batch->pages[i - 1].inode)
			lfb_sync_look_for_cut(batch->pages[i].inode, UINT64_MAX);
	for (uint32_t done = 0; done < batch->count; done += chunk)
		overlapped |= write_pages(worker, batch->pages + done,
					  min_u32(chunk, batch->count - done), batch->cause,
					  borrowed ? borrowed : worker->staging_page);
	if (borrowed)
		lfb_staging_return(&io->staging, borrowed);
	if (batch->pace)
		*batch->pace = (struct lfb_write_pace){
			batch->pace->pages + batch->count,
			batch->pace->sleeps + (overlapped ? 0 : lfb_thread_sleeps() - slept),
			direct, twice
		};
}

int lfb_write_back(struct lfb_io_worker *worker, struct lfb_write_batch *batch)
{
	uint32_t reserved = 0;

	assert(batch->count);
	LFB_TIME_IO(worker, write_ns);
	worker->write_error = 0;
	sort(batch);
	for (uint32_t i = 0, first = 0; i < batch->count; i++) {
		reserved += batch->pages[i].reserved;
		if (i + 1 == batch->count || batch->pages[i + 1].inode != batch->pages[i].inode) {
			lfb_pulse_begin(&batch->pages[i].inode->pulse, i + 1 - first);
			first = i + 1;
		}
	}
	lfb_log_flush_for(worker, batch);
	LFB_PAUSE(WRITE_FLUSHED_LOG);
	write_batch(worker, batch);
	lfb_io_return_frames(worker, reserved);
	return worker->write_error;
}
