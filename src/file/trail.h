/*
 * trail.h - Where a file's pages have been, so that finding them costs what it has had resident.
 *
 * Each load adds its frame to a list, until that is a sixteenth as long as the file or the pool.
 * Looking at every page, or every frame, is then cheap enough. So the list ends, and a file that
 * is much missed has no line that its misses write.
 *
 * All steps are sequentially consistent. A loader leaves its trail before it looks at the fence, so
 * a dropper that it does not see finds its frame (fence.c).
 */
#ifndef LFB_FILE_TRAIL_H
#define LFB_FILE_TRAIL_H

#include "sys/base.h"

#define LFB_TRAIL_FIRST 64U

/* Starts zeroed. A frame may be listed twice, or hold another page by now. */
struct lfb_trail {
	_Atomic uint64_t unlisted_below; /* Pages below this may be anywhere. It only rises. */
	_Atomic uint32_t count;
	_Atomic uint32_t room; /* In @later, once that is there. */
	_Atomic uint32_t *later;
	_Atomic uint32_t first[LFB_TRAIL_FIRST];
};

/* A pool's. It keeps one closed file's list, since mapping costs more than the rest of an open. */
struct lfb_trails {
	uint32_t room;
	_Atomic uint32_t *_Atomic spare;
};

void lfb_trails_open(struct lfb_trails *trails, uint32_t frame_count);
void lfb_trails_close(struct lfb_trails *trails);

/* Before the file has so many @pages, and one call at a time. Does without if there is no memory.
 */
void lfb_trail_make_room(struct lfb_trail *trail, struct lfb_trails *trails, uint64_t pages);
void lfb_trail_close(struct lfb_trail *trail, struct lfb_trails *trails);

void lfb_trail_extend(struct lfb_trail *trail, uint64_t page_no, uint32_t frame_no,
		      uint64_t file_pages);

/* Lock-free. */
static inline void lfb_trail_note(struct lfb_trail *trail, uint64_t page_no, uint32_t frame_no,
				  uint64_t file_pages)
{
	if (page_no >= atomic_load(&trail->unlisted_below))
		lfb_trail_extend(trail, page_no, frame_no, file_pages);
}

static inline uint32_t lfb_trail_length(const struct lfb_trail *trail)
{
	return min_u32(atomic_load(&trail->count), LFB_TRAIL_FIRST + atomic_load(&trail->room));
}

static inline _Atomic uint32_t *lfb_trail_entry(struct lfb_trail *trail, uint32_t index)
{
	return index < LFB_TRAIL_FIRST ? &trail->first[index]
				       : &trail->later[index - LFB_TRAIL_FIRST];
}

#endif
