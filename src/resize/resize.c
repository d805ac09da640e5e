/*
 * resize.c - Changing how many frames a pool uses.
 *
 * Every array is laid out for the greatest size, and each partition uses a run of frames from its
 * start (frame.h). A growth lengthens the runs. A shrink shortens them and retires what lies
 * beyond. A frame that it cannot have stays as a stray, and the runs give up one more instead.
 *
 * Z2  Between resizes, the frames in use are the runs and the listed strays, and they add up to
 *     the pool's size.
 * Z3  Only RETIRED frames lose their memory, and only the holder of the lock revives one.
 * Z4  A resize holds a page only to write, move or evict it, and none while it waits for pins.
 */
#include "resize/resize.h"

#include "resize/shrink.h"
#include "sys/memory.h"

/* It is gathered and dealt out again, or a debt in one purse would leave the others too much. */
static void change_allowance(struct lfb_io *io, int64_t by)
{
	int64_t count = io->frames->partition_count, total = by;

	for (int64_t i = 0; i < count; i++)
		total += atomic_exchange_explicit(&io->purses[i].frames, 0, memory_order_relaxed);
	for (int64_t i = 0; i < count; i++) {
		int64_t part = total / (count - i);

		add_relaxed(&io->purses[i].frames, part);
		total -= part;
	}
}

static int resize(lfb_worker *worker, uint32_t size)
{
	struct lfb_census census;
	int error = 0;

	lfb_census_begin(&census, worker);
	uint32_t before = census.total;
	size_t frame_bytes = worker->frames->page_size + census.residence->side.stride;

	if (size == before && !load_relaxed(&census.residence->strays.count))
		return 0;
	if (size > before && !lfb_could_map((size - before) * frame_bytes))
		return lfb_fail(&worker->error, -ENOMEM, "cannot grow the pool to %u frames: %s",
				size, lfb_error_text(-ENOMEM));
	if (size <= before)
		error = lfb_shrink(&census, size);
	/* Between the two, so that the pins in a trace always fit the size that it last gave. */
	if (!error)
		LFB_RECORD(worker->recorder, RESIZE, .worker = worker->number, .value = size);
	lfb_census_fill(&census, error ? before : size);
	lfb_census_end(&census);
	/* Only now, so that a shrink's own batches are long. */
	change_allowance(worker->io.shared, (int64_t)(census.total / 4) - before / 4);
	return error;
}

int lfb_pool_resize(lfb_worker *worker, size_t size_bytes)
{
	DEFER_CANCELLATION();
	int error = lfb_check_call(worker, NULL);

	if (error)
		return error;
	const struct lfb_frames *frames = worker->frames;
	pthread_mutex_t *lock = &worker->residence.shared->resize_lock;
	size_t size = size_bytes / frames->page_size, most = worker->files->options->max_size_bytes;
	uint32_t least =
		max_u32(LFB_LEAST_FRAMES, LFB_LEAST_PARTITION_FRAMES * frames->partition_count);

	if (size_bytes > most)
		return lfb_fail(&worker->error, -EINVAL,
				"cannot resize the pool to %zu bytes: max_size_bytes is %zu",
				size_bytes, most);
	if (size < least)
		return lfb_fail(&worker->error, -EINVAL,
				"cannot resize the pool to %zu frames: it needs at least %u", size,
				least);
	pthread_mutex_lock(lock);
	error = resize(worker, (uint32_t)size);
	pthread_mutex_unlock(lock);
	return error;
}
