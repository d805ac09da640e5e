/*
 * frame.h - The buffer header, and how a frame changes hands.
 *
 * Headers are never freed while the pool lives, so a stale frame number is always
 * safe to follow. state.h has the transitions.
 */
#ifndef LFB_FRAME_FRAME_H
#define LFB_FRAME_FRAME_H

#include "frame/state.h"
#include "lfbuf.h"
#include "sys/base.h"

#define LFB_NO_FRAME UINT32_MAX

/* Which page. A file id is never reused, and never 0. */
struct lfb_tag {
	uint64_t file_id, page_no;
};

struct lfb_frame {
	alignas(CACHE_LINE) _Atomic uint64_t state;
	/* For views. Raised before an exclusive latch or CLAIMED is given up, by its holder. */
	_Atomic uint64_t version;
	/* The tag. Written by the owner of a CLAIMED frame that is out of the table. */
	_Atomic uint64_t file_id, page_no;
	/* The page table's link. */
	_Atomic uint64_t next;
	/* The highest and lowest LSN since it was clean. Written under EXCLUSIVE or WRITING. */
	_Atomic uint64_t last_lsn, first_lsn;
	/* The futex that waiters sleep on. */
	_Atomic uint32_t wakeups;
	/* The errno of its last write-back, if that failed. Written under WRITING. */
	_Atomic uint16_t write_errno;
	/* How often a sweep has spared it for being dirty. Races only blur the count. */
	_Atomic uint8_t times_spared;
	/* Written with the tag, so that a hit is counted without a division. */
	_Atomic uint8_t partition;
};

static_assert(sizeof(struct lfb_frame) == CACHE_LINE, "a header is one cache line");

/*
 * Acquire pairs with the release stores in lfb_load_begin(): whoever sees a new
 * tag then sees the state and link changes that came before it.
 */
static inline struct lfb_tag lfb_frame_tag(const struct lfb_frame *frame)
{
	return (struct lfb_tag){ load_acquire(&frame->file_id), load_acquire(&frame->page_no) };
}

static inline bool lfb_frame_has(const struct lfb_frame *frame, struct lfb_tag tag)
{
	return likely(load_acquire(&frame->page_no) == tag.page_no) &&
	       likely(load_acquire(&frame->file_id) == tag.file_id);
}

/* File order, for sorting. */
static inline int lfb_tag_compare(struct lfb_tag a, struct lfb_tag b)
{
	if (a.file_id != b.file_id)
		return a.file_id < b.file_id ? -1 : 1;
	return (a.page_no > b.page_no) - (a.page_no < b.page_no);
}

/* Release pairs with the acquire loads of the version in view.c. */
static inline void lfb_frame_bump_version(struct lfb_frame *frame)
{
	store_release(&frame->version, load_relaxed(&frame->version) + 1);
}

/*
 * Comes between the CAS that shuts views out and the first write to the page.
 * Pairs with the acquire fence in lfb_view_valid(): a view that saw any such write
 * then sees the CAS.
 */
static inline void lfb_frame_begin_change(void)
{
	atomic_thread_fence(memory_order_release);
}

/*
 * Tries to own a frame last seen EMPTY, or idle and clean, and evicts its page.
 * @replaced is passed to the policy.
 */
bool lfb_frame_claim(lfb_worker *worker, uint32_t frame_no, uint64_t seen, bool replaced);

/* Gives up a LOADING, AHEAD, CANCELLED or FENCED frame: its page goes, unwritten. */
void lfb_frame_drop(lfb_worker *worker, uint32_t frame_no);

/* Clears WRITING, and the @also bits with it. The frame's file may close at once. */
void lfb_frame_end_io(struct lfb_frame *frame, uint64_t also);

/* Tries to take a page from the stream, or the YIELDING load, that is reading it. Wakes no one. */
void lfb_frame_cancel(struct lfb_frame *frame, uint64_t seen);

#endif
