/* frame_list.c - Listing, sorting and cleaning frames. */
#include "resize/frame_list.h"

#include <stdlib.h>

#include "io/writeback.h"
#include "sys/memory.h"

struct lfb_listed_frame lfb_frame_note(const struct lfb_frames *frames, uint32_t frame_no)
{
	const struct lfb_frame *frame = &frames->headers[frame_no];

	return (struct lfb_listed_frame){ lfb_frame_tag(frame), frame_no,
					  lfb_heat(load_relaxed(&frame->state)) };
}

bool lfb_frame_list_open(struct lfb_frame_list *list, uint32_t capacity)
{
	*list = (struct lfb_frame_list){ lfb_map(capacity * sizeof(*list->frames)), 0, capacity };
	return list->frames != NULL;
}

void lfb_frame_list_close(struct lfb_frame_list *list)
{
	lfb_unmap(list->frames, list->capacity * sizeof(*list->frames));
}

void lfb_frame_list_add(struct lfb_frame_list *list, const struct lfb_frames *frames,
			uint32_t frame_no)
{
	assert(list->count < list->capacity);
	list->frames[list->count++] = lfb_frame_note(frames, frame_no);
}

static int by_tag(const void *a, const void *b)
{
	const struct lfb_listed_frame *first = a, *second = b;

	return lfb_tag_compare(first->tag, second->tag);
}

static int by_falling_heat(const void *a, const void *b)
{
	const struct lfb_listed_frame *first = a, *second = b;

	return first->heat != second->heat ? second->heat - first->heat : by_tag(a, b);
}

static int by_rising_heat(const void *a, const void *b)
{
	const struct lfb_listed_frame *first = a, *second = b;

	return first->heat != second->heat ? first->heat - second->heat : by_tag(a, b);
}

void lfb_frames_sort(struct lfb_listed_frame *frames, uint32_t count, enum lfb_frame_order order)
{
	static int (*const comparisons[])(const void *, const void *) = {
		[IN_FILE_ORDER] = by_tag,
		[HOTTEST_FIRST] = by_falling_heat,
		[COLDEST_FIRST] = by_rising_heat,
	};

	qsort(frames, count, sizeof(*frames), comparisons[order]);
}

uint64_t lfb_frames_newest_lsn(lfb_worker *worker, const struct lfb_listed_frame *frames,
			       uint32_t count)
{
	uint64_t newest = 0;

	for (uint32_t i = 0; i < count; i++) {
		uint64_t lsn = lfb_log_settled_lsn(&worker->frames->headers[frames[i].frame_no]);

		newest = lsn > newest ? lsn : newest;
	}
	return newest;
}

/* False if the batch may not hold it. A page that needs no write, or is busy, is left out. */
static bool add(lfb_worker *worker, struct lfb_write_batch *batch, uint32_t frame_no)
{
	uint64_t state = load_relaxed(&worker->frames->headers[frame_no].state);

	return !state_idle(state) || !(state & STATE_DIRTY) ||
	       lfb_write_add(&worker->io, batch, frame_no, state) != -ENOBUFS;
}

int lfb_frames_clean(lfb_worker *worker, const struct lfb_listed_frame *frames, uint32_t count,
		     uint64_t flush_to)
{
	int error = 0;

	for (uint32_t next = 0; next < count;) {
		struct lfb_write_batch batch;

		lfb_write_begin(&batch, LFB_WRITE_BY_RECLAIMER);
		while (next < count && add(worker, &batch, frames[next].frame_no))
			next++;
		/* Others hold the whole allowance. A miss's one page needs none. */
		if (!batch.count && next < count) {
			lfb_write_begin(&batch, LFB_WRITE_BY_WORKER);
			add(worker, &batch, frames[next++].frame_no);
		}
		batch.flush_to = flush_to;
		int result = batch.count ? lfb_write_back(&worker->io, &batch) : 0;

		error = result ? result : error;
	}
	return error;
}
