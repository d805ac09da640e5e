/*
 * detach.c - Handing a pin from one worker to another.
 *
 * It takes two calls, since each worker may be in use on a thread of its own. The hold stays in the
 * frame's word all along. The counts are relaxed: the host orders the two calls, as it must to pass
 * the handle on.
 */
#include "worker/detach.h"

#include "worker/handle.h"

static _Atomic uint64_t *count_of(lfb_worker *worker, const lfb_page *page, lfb_latch latch)
{
	uint32_t frame_no = lfb_frame_number(worker->frames, page->private_frame);

	return &worker->detached->lines[frame_no % LFB_DETACHED_LINES].pins[latch];
}

static uintptr_t detached_holder(const lfb_worker *worker, lfb_latch latch)
{
	return (uintptr_t)worker->detached + (latch ^ LFB_SHARED);
}

int lfb_detach(lfb_worker *worker, lfb_page *page)
{
	lfb_latch latch = lfb_page_latch(page);

	if (!lfb_holds(worker, page, latch))
		return lfb_refuse_handle(worker, page->private_holder, "detach");
	if (lfb_private_in_slot(&worker->hit, page)) /* Only its worker may write a slot. */
		lfb_count_slot_pin(worker, page, latch);
	LFB_RECORD_CALL(worker, DETACH, page->private_file->inode, .page = lfb_page_number(page));
	add_relaxed(count_of(worker, page, latch), 1);
	lfb_count_release(worker, latch);
	page->private_holder = detached_holder(worker, latch);
	return 0;
}

/* False if there is none, as for a second copy of a handle. */
static bool take_one(_Atomic uint64_t *count)
{
	uint64_t seen = load_relaxed(count);

	while (seen && !cas_relaxed(count, &seen, seen - 1))
		;
	return seen != 0;
}

int lfb_attach(lfb_worker *worker, lfb_page *page)
{
	lfb_latch latch = lfb_page_latch(page);

	if (lfb_frames_inherited(worker->frames))
		return -ECHILD;
	if (latch > LFB_EXCLUSIVE || page->private_holder != detached_holder(worker, latch) ||
	    !lfb_word_has_pin(page->private_frame, latch) ||
	    !take_one(count_of(worker, page, latch)))
		return lfb_fail(&worker->error, -EINVAL,
				"cannot attach a page: it is not a detached pin of this pool");
	lfb_give_page(worker, page->private_frame, page->data, latch, page->private_file, page);
	LFB_RECORD_CALL(worker, ATTACH, page->private_file->inode, .page = lfb_page_number(page));
	return 0;
}

size_t lfb_detached_pins(const struct lfb_detached *detached)
{
	size_t pins = 0;

	for (unsigned line = 0; line < LFB_DETACHED_LINES; line++)
		for (unsigned latch = 0; latch <= LFB_EXCLUSIVE; latch++)
			pins += load_relaxed(&detached->lines[line].pins[latch]);
	return pins;
}
