/* writeback.c - Claim, flush the log, stamp, write, and only then mark clean. */
#include "io/writeback.h"

#include <string.h>

#include "file/sync.h"
#include "io/pending.h"
#include "sys/pause.h"
#include "sys/probe.h"

int lfb_write_add(struct lfb_io_worker *worker, struct lfb_write_batch *batch, uint32_t frame_no,
		  uint64_t seen)
{
	struct lfb_io *io = worker->shared;
	struct lfb_frame *frame = &io->frames->headers[frame_no];
	uint64_t claim =
		STATE_WRITING | (batch->cause == LFB_WRITE_BY_CHECKPOINT ? 0 : STATE_QUEUED);

	assert(state_resident(seen) && (seen & STATE_DIRTY) && !(seen & STATE_WRITING));
	if (batch->count == LFB_WRITE_BATCH)
		return -ENOBUFS;
	bool reserved = batch->cause != LFB_WRITE_BY_WORKER && lfb_io_reserve_frame(worker);
	if (!reserved && (batch->count || batch->cause == LFB_WRITE_BY_RECLAIMER))
		return -ENOBUFS;

	/* Pairs with the release of the exclusive latch. The tag is read after it (F3). */
	if (!cas(&frame->state, &seen, seen | claim)) {
		lfb_io_return_frames(worker, reserved);
		return -EAGAIN;
	}
	LFB_PAUSE(WRITE_CLAIMED);
	struct lfb_tag tag = lfb_frame_tag(frame);
	batch->pages[batch->count++] =
		(struct lfb_write){ tag, load_relaxed(&io->files->of_frame[frame_no]),
				    .frame_no = frame_no };
	batch->reserved += reserved;
	return 0;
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

static void fail(struct lfb_io_worker *worker, struct lfb_write *page, int error,
		 const char *action)
{
	page->error = error;
	worker->write_error =
		lfb_fail_page(worker->error, error, page->inode, page->tag.page_no, action, NULL);
}

/* W2. One flush serves the batch. If it fails, so does its newest page, and the rest try again. */
static void flush_log(struct lfb_io_worker *worker, struct lfb_write_batch *batch)
{
	struct lfb_io *io = worker->shared;

	for (;;) {
		struct lfb_write *newest = NULL;
		uint64_t newest_lsn = 0;

		for (struct lfb_write *page = batch->pages; page < batch->pages + batch->count;
		     page++) {
			uint64_t lsn = load_relaxed(&io->frames->headers[page->frame_no].last_lsn);

			if (!page->error && lsn > newest_lsn) {
				newest = page;
				newest_lsn = lsn;
			}
		}
		if (!newest || lfb_log_covers(io, newest_lsn))
			return;
		if (!io->options->flush_log) {
			newest->early = true;
			newest->error = worker->write_error = lfb_fail_page(
				worker->error, -EAGAIN, newest->inode, newest->tag.page_no, "write",
				"its log is not yet durable");
			continue;
		}
		LFB_COUNT(worker->counts, &io->frames->headers[newest->frame_no], log_flushes);
		int error = lfb_as_error(io->options->flush_log(io->options->hook_arg, newest_lsn));
		if (error)
			fail(worker, newest, error, "flush the log to write it");
		else
			lfb_log_note_durable(io, newest_lsn);
	}
}

/* The bytes to write: the frame's own, or a stamped copy in the @slot'th page of @staging. */
static void *image_of(struct lfb_io_worker *worker, struct lfb_write *page, char *staging,
		      uint32_t slot)
{
	const struct lfb_io *io = worker->shared;
	void *data = lfb_frame_data(io->frames, page->frame_no);

	if (page->error || !staging)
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
	bool done;
};

static void write_alone(struct lfb_io_worker *worker, struct lfb_write *page, void *image)
{
	struct iovec part = { image, worker->shared->frames->page_size };
	struct lfb_request request = { page->inode, page->tag.page_no, &part, 1, .is_write = true };

	lfb_request_run(&request);
	if (request.error)
		fail(worker, page, request.error, "write");
}

static void run_finished(struct lfb_io_worker *worker, struct lfb_request *request)
{
	struct run *run = (struct run *)request;

	run->done = true;
	if (request->error && run->count == 1)
		fail(worker, run->pages, request->error, "write");
	else if (request->error) /* One bad page must not keep its neighbours dirty. */
		for (size_t i = request->moved / worker->shared->frames->page_size; i < run->count;
		     i++)
			write_alone(worker, &run->pages[i], run->images[i]);
}

static bool continues(const struct lfb_write *before, const struct lfb_write *page)
{
	return !before->error && before->inode == page->inode &&
	       before->tag.page_no + 1 == page->tag.page_no;
}

/* Returns whether io_uring took any of them. */
static bool write_pages(struct lfb_io_worker *worker, struct lfb_write *pages, uint32_t count,
			char *staging)
{
	void *images[LFB_WRITE_BATCH];
	struct iovec parts[LFB_WRITE_BATCH];
	struct run runs[LFB_WRITE_BATCH];
	uint32_t run_count = 0;

	for (uint32_t i = 0; i < count; i++) {
		images[i] = image_of(worker, &pages[i], staging, i);
		parts[i] = (struct iovec){ images[i], worker->shared->frames->page_size };
		if (pages[i].error)
			continue;
		if (!run_count || !continues(&pages[i - 1], &pages[i]))
			runs[run_count++] = (struct run){
				.request = { pages[i].inode, pages[i].tag.page_no, &parts[i],
					     .is_write = true, .finished = run_finished },
				.pages = &pages[i],
				.images = &images[i],
			};
		runs[run_count - 1].count++;
		runs[run_count - 1].request.part_count++;
	}
	for (uint32_t i = 0; i < run_count; i++)
		lfb_pending_start(worker, &runs[i].request);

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
	bool overlapped = false;

	/* A write past a cut would hide it, and the pages between would read as zeros. */
	for (uint32_t i = 0; i < batch->count; i++)
		if (i == 0 || batch->pages[i].inode != batch->pages[i - 1].inode)
			lfb_sync_look_for_cut(batch->pages[i].inode, UINT64_MAX);
	for (uint32_t done = 0; done < batch->count; done += chunk)
		overlapped |= write_pages(worker, batch->pages + done,
					  min_u32(chunk, batch->count - done),
					  borrowed ? borrowed : worker->staging_page);
	if (borrowed)
		lfb_staging_return(&io->staging, borrowed);
	if (batch->pace)
		*batch->pace =
			(struct lfb_write_pace){ overlapped ? 0 : lfb_thread_sleeps() - slept,
						 load_relaxed(&batch->pages[0].inode->direct) };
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

static void end_claim(struct lfb_io_worker *worker, const struct lfb_write *page,
		      enum lfb_write_cause cause)
{
	struct lfb_frame *frame = &worker->shared->frames->headers[page->frame_no];

	if (page->error && !page->early) { /* W3 */
		store_relaxed(&frame->write_errno, (uint16_t)-page->error);
		LFB_COUNT(worker->counts, frame, write_errors);
	} else if (!page->error) {
		LFB_PROBE(write_back, page->tag.file_id, page->tag.page_no);
		count_write(worker, frame, cause);
		lfb_sync_note_change(page->inode, load_relaxed(&frame->first_lsn)); /* D2 */
		LFB_PAUSE(WRITE_MARKED_FILE);
		lfb_dirty_forget(worker->shared->dirty, page->frame_no);
	}
	lfb_frame_end_io(frame, page->error ? 0 : STATE_DIRTY);
}

int lfb_write_back(struct lfb_io_worker *worker, struct lfb_write_batch *batch)
{
	worker->write_error = 0;
	sort(batch);
	flush_log(worker, batch);
	LFB_PAUSE(WRITE_FLUSHED_LOG);

	/* The other causes arise inside a pin, which must not allocate. */
	if (batch->count > 1 && load_relaxed(&batch->pages[0].inode->direct) &&
	    (batch->cause == LFB_WRITE_BY_CHECKPOINT || batch->cause == LFB_WRITE_BY_RECLAIMER))
		lfb_pending_open(worker);
	write_batch(worker, batch);
	LFB_PAUSE(WRITE_RETURNED);

	for (uint32_t i = 0; i < batch->count; i++)
		end_claim(worker, &batch->pages[i], batch->cause);
	lfb_io_return_frames(worker, batch->reserved);
	return worker->write_error;
}
