/* keep.c - Pairing hot pages beyond the runs with cold ones within. */
#include "resize/keep.h"

#include "io/writeback.h"
#include "resize/move.h"

/* It looks at so many frames for each that goes, so a small shrink of a large pool is cheap. */
#define CHOICES_PER_FRAME 4U

/* From each hand on, since those pages would be the next to go. */
static void list_choices(const struct lfb_census *census, struct lfb_frame_list *list)
{
	const struct lfb_frames *frames = census->worker->frames;

	for (unsigned i = 0; i < frames->partition_count; i++) {
		const struct lfb_hand *hand = &census->residence->ranking.hands[i];
		uint64_t position = lfb_hand_position(hand);
		uint32_t count = min_u32(lfb_partition_run(frames, i),
					 list->capacity / frames->partition_count);

		for (uint32_t step = 0; step < count; step++)
			lfb_frame_list_add(list, frames, lfb_hand_frame(hand, position + step));
	}
}

static void move_batch(struct lfb_census *census, const struct lfb_listed_frame *hot,
		       const struct lfb_listed_frame *cold, uint32_t count, uint32_t size)
{
	lfb_worker *worker = census->worker;
	const struct lfb_frame *headers = worker->frames->headers;

	for (uint32_t from = 0, to = 0; from < count && to < count; to++) {
		uint64_t state = load_relaxed(&headers[cold[to].frame_no].state);

		if (!lfb_is_evictable(state) || lfb_heat(state) >= hot[from].heat ||
		    lfb_frame_awaited(&headers[cold[to].frame_no]))
			continue;
		if (lfb_census_is_stray(census, hot[from].frame_no) &&
		    lfb_move_page(worker, hot[from].frame_no, cold[to].frame_no, state)) {
			lfb_census_retire(census, hot[from].frame_no);
			lfb_census_fill(census, size);
		}
		from++;
	}
}

void lfb_keep_hot_pages(struct lfb_census *census, struct lfb_frame_list *going, uint32_t size)
{
	lfb_worker *worker = census->worker;
	unsigned partitions = worker->frames->partition_count;
	uint32_t most = min_u32(going->count, size / CHOICES_PER_FRAME + 1) * CHOICES_PER_FRAME;
	struct lfb_frame_list choices;
	uint32_t pairs = 0;

	if (!lfb_frame_list_open(&choices, most + partitions))
		return;
	list_choices(census, &choices);

	struct lfb_listed_frame *hot = going->frames, *cold = choices.frames;

	lfb_frames_sort(hot, going->count, HOTTEST_FIRST);
	lfb_frames_sort(cold, choices.count, COLDEST_FIRST);
	while (pairs < min_u32(going->count, choices.count) && hot[pairs].heat > cold[pairs].heat)
		pairs++;

	/* A page that fails to be written is met again, if its frame has to go. */
	uint64_t hot_lsn = lfb_frames_newest_lsn(worker, hot, pairs);
	uint64_t cold_lsn = lfb_frames_newest_lsn(worker, cold, pairs);

	for (uint32_t done = 0; done < pairs; done += LFB_WRITE_BATCH) {
		uint32_t part = min_u32(pairs - done, LFB_WRITE_BATCH);

		lfb_frames_clean(worker, cold + done, part, cold_lsn);
		lfb_frames_clean(worker, hot + done, part, hot_lsn);
		move_batch(census, hot + done, cold + done, part, size);
	}
	lfb_frame_list_close(&choices);
}
