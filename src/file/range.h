/* range.h - Finding a run of a file's pages in the pool, and dropping all of them or none. */
#ifndef LFB_FILE_RANGE_H
#define LFB_FILE_RANGE_H

#include "file/inode.h"
#include "file/page_list.h"

/*
 * Lists the frames that hold pages @first up to @end, at the cost of the smaller of
 * the range and the pool. Returns 0 or -ENOMEM.
 */
int lfb_range_list(lfb_worker *worker, const struct lfb_inode *inode, uint64_t first, uint64_t end,
		   struct lfb_page_list *list);

struct lfb_fence {
	struct lfb_inode *inode;
	struct lfb_page_list held;
	bool holds_dirty;
};

/*
 * Shuts everyone out of pages @first up to @end, and holds the file's length still.
 * Waits for the pool's own I/O, unless cancelled, but never for a caller. On failure,
 * -EBUSY or -ENOMEM, nothing is held and the error says "cannot @action".
 */
int lfb_fence_raise(lfb_worker *worker, struct lfb_inode *inode, uint64_t first, uint64_t end,
		    const char *action, struct lfb_fence *fence);
/* Lets everyone back in, to the pages as they were or, if @drop, to none. */
void lfb_fence_lower(lfb_worker *worker, struct lfb_fence *fence, bool drop);

/*
 * For a loader that has entered its frame in the table. Returns 0 if it may go on;
 * otherwise it must back out, and may give the result to lfb_fence_wait().
 */
uint32_t lfb_fence_in_the_way(const struct lfb_inode *inode, uint64_t page_no);
void lfb_fence_wait(const struct lfb_inode *inode, uint32_t turn);

#endif
