/* handle.h - An lfb_page, and the worker's count of them. */
#ifndef LFB_WORKER_HANDLE_H
#define LFB_WORKER_HANDLE_H

#include "frame/latch.h"
#include "worker/worker.h"

static inline lfb_latch lfb_page_latch(const lfb_page *page)
{
	return (lfb_latch)(page->private_holder % sizeof(uintptr_t) ^ LFB_SHARED);
}

static inline uintptr_t lfb_holder(const lfb_worker *worker, lfb_latch latch)
{
	return lfb_private_holder(worker, latch) + worker->holder_offset;
}

static inline uintptr_t *lfb_page_slot(lfb_worker *worker, const lfb_page *page)
{
	return worker->hit.slots +
	       (page->private_holder - (uintptr_t)worker->hit.slots) / sizeof(uintptr_t);
}

/* Hands the caller a pin that is already in the frame's word. */
static inline void lfb_give_page(lfb_worker *worker, struct lfb_frame *frame, void *data,
				 lfb_latch latch, const lfb_file *file, lfb_page *out)
{
	worker->hit.pins[latch]++;
	*out = (lfb_page){ data, frame, lfb_holder(worker, latch), file };
}

/* Moves a pin from its slot into the word, as @latch. The limits have counted it already. */
static inline void lfb_count_slot_pin(lfb_worker *worker, lfb_page *page, lfb_latch latch)
{
	struct lfb_frame *frame = page->private_frame;

	/* Before the slot's release, so a scan that misses the slot then sees it in the word. */
	atomic_fetch_add(&frame->state, lfb_latch_hold(latch));
	lfb_private_clear_slot(worker, lfb_page_slot(worker, page), lfb_inline_frame(frame));
	lfb_give_page(worker, frame, page->data, latch, page->private_file, page);
}

/* Takes a pin off the worker's count. */
static inline void lfb_count_release(lfb_worker *worker, lfb_latch latch)
{
	worker->hit.pins[latch]--;
	if (unlikely(worker->deserted) && !worker->hit.pins[LFB_EXCLUSIVE]) {
		worker->deserted = false;
		atomic_fetch_sub(&worker->slips->deserted_workers, 1);
	}
}

static inline bool lfb_word_has_pin(const struct lfb_frame *frame, lfb_latch latch)
{
	uint64_t state = load_relaxed(&frame->state); /* Such a pin keeps it so. */

	if (latch == LFB_EXCLUSIVE)
		return (state & (STATE_PHASE | STATE_EXCLUSIVE)) ==
		       (STATE_RESIDENT | STATE_EXCLUSIVE);
	return state_resident(state) &&
	       (state & (latch == LFB_SHARED ? STATE_SHARERS : STATE_PINS));
}

/* Whether the handle, the worker and the frame all agree that the worker has this pin. */
static inline bool lfb_holds(const lfb_worker *worker, const lfb_page *page, lfb_latch latch)
{
	if (latch == LFB_SHARED && lfb_private_in_slot(&worker->hit, page))
		return !lfb_frames_inherited(worker->frames);
	if (latch > LFB_EXCLUSIVE || page->private_holder != lfb_holder(worker, latch) ||
	    !worker->hit.pins[latch])
		return false;
	return lfb_word_has_pin(page->private_frame, latch);
}

#endif
