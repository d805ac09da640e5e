/* frame_list.h - Frames that a shrink means to empty, and writing their pages. */
#ifndef LFB_RESIZE_FRAME_LIST_H
#define LFB_RESIZE_FRAME_LIST_H

#include "worker/worker.h"

/* All but the number is as it was when last noted, and only orders the list. */
struct lfb_listed_frame {
	struct lfb_tag tag;
	uint32_t frame_no;
	int heat;
};

struct lfb_frame_list {
	struct lfb_listed_frame *frames;
	uint32_t count, capacity;
};

/* How much a frame's contents are worth: nothing if it has no page, or else by its usage (P3). */
static inline int lfb_heat(uint64_t state)
{
	return state_resident(state) ? (int)state_usage(state) + 1 : 0;
}

struct lfb_listed_frame lfb_frame_note(const struct lfb_frames *frames, uint32_t frame_no);

/* False if there is no memory. */
bool lfb_frame_list_open(struct lfb_frame_list *list, uint32_t capacity);
void lfb_frame_list_close(struct lfb_frame_list *list);
void lfb_frame_list_add(struct lfb_frame_list *list, const struct lfb_frames *frames,
			uint32_t frame_no);

/* Frames of one heat are in file order. */
enum lfb_frame_order { IN_FILE_ORDER, HOTTEST_FIRST, COLDEST_FIRST };
void lfb_frames_sort(struct lfb_listed_frame *frames, uint32_t count, enum lfb_frame_order order);

/* An LSN that covers their pages, so that one flush of the log serves every batch. */
uint64_t lfb_frames_newest_lsn(lfb_worker *worker, const struct lfb_listed_frame *frames,
			       uint32_t count);
/* Writes those that are dirty and idle, in batches. Returns the last error. */
int lfb_frames_clean(lfb_worker *worker, const struct lfb_listed_frame *frames, uint32_t count,
		     uint64_t flush_to);

#endif
