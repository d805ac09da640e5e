/* fence.h - Finding a run of a file's pages in the pool, and dropping all of them or none. */
#ifndef LFB_MAINTENANCE_FENCE_H
#define LFB_MAINTENANCE_FENCE_H

#include "worker/worker.h"

typedef int lfb_range_visitor(void *arg, struct lfb_tag tag, uint32_t frame_no);

/*
 * Visits the frames that hold pages @first up to @end, some perhaps twice, until @visit returns
 * other than 0. Returns that. It costs the least of the range, the file's trail and the pool.
 */
int lfb_range_visit(lfb_worker *worker, struct lfb_inode *inode, uint64_t first, uint64_t end,
		    lfb_range_visitor *visit, void *arg);

struct lfb_fence {
	/* The caller fills these in. An error says "cannot @action". */
	lfb_worker *worker;
	struct lfb_inode *inode;
	const char *action;
	bool only_changed; /* Clean pages are left alone. */

	uint32_t last_held, held;
	uint32_t declared; /* In the registry's frames_fenced. */
	bool holds_dirty, let_some_go;
};

/* Whether its frames and some @others are too many to hold for long. */
static inline bool lfb_fence_crowds(const struct lfb_fence *fence, uint32_t others)
{
	return fence->held + others > lfb_frames_present(fence->worker->frames) / 4;
}

/*
 * Shuts everyone out of pages @first up to @end, and holds the file's length still.
 * Waits for the pool's own I/O, unless cancelled, but never for a caller. On failure,
 * which is -EBUSY, nothing is held.
 */
int lfb_fence_raise(struct lfb_fence *fence, uint64_t first, uint64_t end);
/* Drops the pages that it holds, or @only_clean ones, and stays up. */
void lfb_fence_drop(struct lfb_fence *fence, bool only_clean);
/* Lets everyone back in, to the pages as they were or, if @drop, to none. */
void lfb_fence_lower(struct lfb_fence *fence, bool drop);

#endif
