/*
 * log.c - One flush serves a batch, and one failure ends it.
 *
 * The first failure of all may be one page's own, so the others get a second try. After that no LSN
 * is asked for that is as high as one refused.
 */
#include "io/log.h"

static uint64_t lsn_of(const struct lfb_io *io, const struct lfb_write *page)
{
	return load_relaxed(&io->frames->headers[page->frame_no].last_lsn);
}

/* The page that needs most of the log, of those that may yet get it. NULL if none needs any. */
static struct lfb_write *newest_page(struct lfb_io_worker *worker, struct lfb_write_batch *batch)
{
	struct lfb_write *newest = NULL;
	uint64_t newest_lsn = 0;

	for (struct lfb_write *page = batch->pages; page < batch->pages + batch->count; page++) {
		uint64_t lsn = lsn_of(worker->shared, page);

		if (lsn > newest_lsn && !lfb_trouble_refuses(&worker->trouble, lsn)) {
			newest = page;
			newest_lsn = lsn;
		}
	}
	return lfb_log_covers(worker->shared, newest_lsn) ? NULL : newest;
}

static bool flush(struct lfb_io_worker *worker, const struct lfb_write *page, uint64_t flush_to)
{
	struct lfb_io *io = worker->shared;
	struct lfb_trouble *trouble = &worker->trouble;
	uint64_t lsn = lsn_of(io, page);

	if (flush_to > lsn && !trouble->log_failures)
		lsn = flush_to;
	LFB_COUNT(worker->counts, &io->frames->headers[page->frame_no], log_flushes);
	lfb_pulse_begin(&io->log_pulse, 1);
	int error = lfb_as_error(io->options->flush_log(io->options->hook_arg, lsn));

	lfb_pulse_end(&io->log_pulse, 1);
	if (!error) {
		lfb_log_note_durable(io, lsn);
		LFB_RECORD(io->recorder, FLUSHED, .value = load_relaxed(&io->durable_lsn));
		return true;
	}
	lfb_trouble_note(trouble, error, 0);
	trouble->refused_lsn = lsn;
	trouble->log_error = error;
	trouble->log_failures++;
	return false;
}

static void hold_back(struct lfb_io_worker *worker, struct lfb_write *page)
{
	if (worker->shared->options->flush_log) {
		lfb_write_fail(worker, page, worker->trouble.log_error,
			       "flush the log to write it");
		return;
	}
	page->untried = true;
	page->error = worker->write_error =
		lfb_fail_page(worker->error, -EAGAIN, page->inode, page->tag.page_no, "write",
			      "its log is not yet durable");
}

void lfb_log_flush_for(struct lfb_io_worker *worker, struct lfb_write_batch *batch)
{
	const struct lfb_io *io = worker->shared;
	struct lfb_trouble *trouble = &worker->trouble;

	if (!load_acquire(&io->has_log)) /* Pairs with lfb_log_note_durable(). */
		return;
	for (unsigned tries = trouble->log_failures ? 1 : 2; tries && io->options->flush_log;
	     tries--) {
		const struct lfb_write *page = newest_page(worker, batch);

		if (!page || flush(worker, page, batch->flush_to))
			break;
	}
	for (struct lfb_write *page = batch->pages; page < batch->pages + batch->count; page++)
		if (!lfb_log_covers(io, lsn_of(io, page)))
			hold_back(worker, page);
}
