/* trail.c - Growing the list, and ending it. */
#include "file/trail.h"

#include "sys/memory.h"

#define SHARE_DIVISOR 16U

void lfb_trail_make_room(struct lfb_trail *trail, uint64_t pages, uint32_t frame_count)
{
	uint32_t longest = frame_count / SHARE_DIVISOR;

	if (trail->later || pages / SHARE_DIVISOR <= LFB_TRAIL_FIRST || longest <= LFB_TRAIL_FIRST)
		return;
	trail->later = lfb_map((longest - LFB_TRAIL_FIRST) * sizeof(*trail->later));
	if (trail->later)
		atomic_store(&trail->room, longest - LFB_TRAIL_FIRST);
}

void lfb_trail_close(struct lfb_trail *trail)
{
	lfb_unmap((void *)trail->later, atomic_load(&trail->room) * sizeof(*trail->later));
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
