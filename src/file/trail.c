/* trail.c - Growing the list, and ending it. */
#include "file/trail.h"

#include "sys/memory.h"

#define SHARE_DIVISOR 16U

void lfb_trails_open(struct lfb_trails *trails, uint32_t frame_count)
{
	trails->room = max_u32(frame_count / SHARE_DIVISOR, LFB_TRAIL_FIRST) - LFB_TRAIL_FIRST;
}

static void keep_spare(struct lfb_trails *trails, _Atomic uint32_t *list)
{
	lfb_unmap((void *)atomic_exchange(&trails->spare, list), trails->room * sizeof(*list));
}

void lfb_trails_close(struct lfb_trails *trails)
{
	keep_spare(trails, NULL);
}

void lfb_trail_make_room(struct lfb_trail *trail, struct lfb_trails *trails, uint64_t pages)
{
	if (trail->later || pages / SHARE_DIVISOR <= LFB_TRAIL_FIRST || !trails->room)
		return;
	trail->later = atomic_exchange(&trails->spare, NULL);
	if (!trail->later)
		trail->later = lfb_map(trails->room * sizeof(*trail->later));
	if (trail->later)
		atomic_store(&trail->room, trails->room);
}

void lfb_trail_close(struct lfb_trail *trail, struct lfb_trails *trails)
{
	if (trail->later)
		keep_spare(trails, trail->later);
}

void lfb_trail_extend(struct lfb_trail *trail, uint64_t page_no, uint32_t frame_no,
		      uint64_t file_pages)
{
	uint32_t index = atomic_fetch_add(&trail->count, 1);

	if (index < LFB_TRAIL_FIRST || (index < file_pages / SHARE_DIVISOR &&
					index - LFB_TRAIL_FIRST < atomic_load(&trail->room))) {
		atomic_store(lfb_trail_entry(trail, index), frame_no);
		return;
	}
	/* Twice, so that a growing file seldom comes here again. */
	uint64_t end = 2 * (page_no < file_pages ? file_pages : page_no + 1);

	for (uint64_t seen = atomic_load(&trail->unlisted_below);
	     seen < end && !cas(&trail->unlisted_below, &seen, end);)
		;
}
