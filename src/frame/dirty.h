/*
 * dirty.h - The set of dirty frames, so that a checkpoint costs what is dirty.
 *
 * D1  A frame joins before lfb_mark_dirty() returns.
 * D2  It leaves only when dropped, or after its write has returned and its file is
 *     marked unsynced. So a scan of the set and then of the files misses no change.
 */
#ifndef LFB_FRAME_DIRTY_H
#define LFB_FRAME_DIRTY_H

#include <pthread.h>

#include "frame/frame.h"

struct lfb_dirty_set {
	const struct lfb_frames *frames;
	_Atomic uint64_t *bits;	   /* One a frame. */
	_Atomic uint64_t *summary; /* One for each cache line of those; set if any may be. */
	size_t summary_words;
	pthread_mutex_t scan_lock; /* A scan prunes the summary, which would mislead another. */
};

/* The lower of two LSNs, where 0 stands for none. */
static inline uint64_t lfb_earlier_lsn(uint64_t a, uint64_t b)
{
	return a && (!b || a < b) ? a : b;
}

int lfb_dirty_open(struct lfb_dirty_set *set, const struct lfb_frames *frames);
void lfb_dirty_close(struct lfb_dirty_set *set);

void lfb_dirty_add(struct lfb_dirty_set *set, struct lfb_frame *frame);

/* Records a change, and returns whether the page was clean. The caller holds the exclusive latch.
 */
static inline bool lfb_dirty_mark(struct lfb_dirty_set *set, struct lfb_frame *frame, uint64_t lsn)
{
	if (unlikely(lfb_is_temporary(load_relaxed(&frame->file_id))))
		lsn = 0;
	/* The latch orders these for write-back. Release pairs with lfb_recovery_lsn(). */
	if (lsn > load_relaxed(&frame->last_lsn))
		store_relaxed(&frame->last_lsn, lsn);
	if (lsn && lfb_earlier_lsn(load_relaxed(&frame->first_lsn), lsn) == lsn)
		store_release(&frame->first_lsn, lsn);
	if (likely(load_relaxed(&frame->state) & STATE_DIRTY))
		return false;
	lfb_dirty_add(set, frame);
	return true;
}

/* Forgets the frame's changes. The caller holds WRITING or owns it, and clears DIRTY. */
void lfb_dirty_forget(struct lfb_dirty_set *set, uint32_t frame_no);

/* How many frames from @frame_no on are not members, up to 64. A hint, so relaxed. Wait-free. */
static inline uint32_t lfb_dirty_skip_clean(const struct lfb_dirty_set *set, uint32_t frame_no)
{
	uint64_t bits = load_relaxed(&set->bits[frame_no / 64]) >> frame_no % 64;

	return bits ? (uint32_t)__builtin_ctzll(bits) : 64 - frame_no % 64;
}

typedef int lfb_dirty_visitor(void *arg, uint32_t frame_no);

/* Visits each member from frame @first on, until @visit returns other than 0, and returns that. */
int lfb_dirty_scan(struct lfb_dirty_set *set, uint32_t first, lfb_dirty_visitor *visit, void *arg);
/* How many of the frames @first up to @end are members. Wait-free. */
uint32_t lfb_dirty_count(const struct lfb_dirty_set *set, uint32_t first, uint32_t end);

#endif
