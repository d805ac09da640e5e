/* io.c - Setting up for I/O, and keeping track of the log. */
#include "io/io.h"

#include "io/uring.h"
#include "sys/memory.h"

int lfb_io_open(struct lfb_io *io, struct lfb_dirty_set *dirty, const struct lfb_registry *files)
{
	const struct lfb_frames *frames = dirty->frames;

	*io = (struct lfb_io){ files->options,
			       frames,
			       dirty,
			       files,
			       .purses = lfb_alloc(frames->partition_count * sizeof(*io->purses)),
			       .has_log = files->options->flush_log != NULL };
	if (!io->purses)
		return -ENOMEM;
	for (unsigned i = 0; i < frames->partition_count; i++)
		atomic_init(&io->purses[i].frames,
			    (lfb_frames_present(frames) / 4 + i) / frames->partition_count);
	return io->options->stamp_page
		       ? lfb_staging_open(&io->staging, frames->page_size, frames->count)
		       : 0;
}

void lfb_io_close(struct lfb_io *io)
{
	lfb_staging_close(&io->staging);
	lfb_free(io->purses);
}

int lfb_io_worker_open(struct lfb_io_worker *worker, struct lfb_io *shared,
		       struct lfb_counters *counts, struct lfb_error *error)
{
	size_t page_size = shared->frames->page_size;

	*worker = (struct lfb_io_worker){ shared, counts, .error = error };
	if (lfb_writes_twice(shared->options) && !(worker->label_page = lfb_map(page_size)))
		return -ENOMEM;
	if (!shared->options->stamp_page)
		return 0;
	worker->staging_page = lfb_undumped(lfb_map(page_size), page_size);
	return worker->staging_page ? 0 : -ENOMEM;
}

void lfb_io_worker_close(struct lfb_io_worker *worker)
{
	assert(worker->pending == 0);
	if (worker->uring)
		lfb_uring_close(worker->uring);
	if (worker->label_page)
		lfb_unmap(worker->label_page, worker->shared->frames->page_size);
	if (worker->staging_page)
		lfb_unmap(worker->staging_page, worker->shared->frames->page_size);
}

bool lfb_io_reserve_frame(struct lfb_io_worker *worker)
{
	unsigned count = worker->shared->frames->partition_count, index = worker->purse;

	for (unsigned step = 0; step < count; step++, index = index + 1 < count ? index + 1 : 0) {
		_Atomic int64_t *frames = &worker->shared->purses[index].frames;

		for (int64_t left = load_relaxed(frames); left > 0;)
			if (cas_relaxed(frames, &left, left - 1))
				return true;
	}
	return false;
}

/* Both steps pair with lfb_log_covers(). */
void lfb_log_note_durable(struct lfb_io *io, uint64_t lsn)
{
	uint64_t seen = atomic_load(&io->durable_lsn);

	while (seen < lsn && !cas(&io->durable_lsn, &seen, lsn))
		;
	if (!load_relaxed(&io->has_log))
		store_release(&io->has_log, true);
}
