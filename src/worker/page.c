/* page.c - What a host may know of a page besides its bytes: which it is, and its side data. */
#include "worker/handle.h"

const lfb_file *lfb_page_file(const lfb_page *page)
{
	return page->private_holder ? page->private_file : NULL;
}

/* Relaxed: the pin keeps the tag as it found it (F1). */
uint64_t lfb_page_number(const lfb_page *page)
{
	return page->private_holder ? load_relaxed(&page->private_frame->page_no) : UINT64_MAX;
}

void *lfb_page_side(const lfb_worker *worker, const lfb_page *page)
{
	if (!lfb_holds(worker, page, lfb_page_latch(page)))
		return NULL;
	return lfb_side_data(&worker->residence.shared->side,
			     lfb_frame_number(worker->frames, page->private_frame));
}

void lfb_await_page_left(lfb_worker *worker, const struct lfb_inode *inode)
{
	struct lfb_residence *residence = worker->residence.shared;
	struct lfb_tag first = { inode->read_only.id, load_relaxed(&inode->fence_first) };

	lfb_side_await(&residence->side, &residence->roster, first,
		       load_relaxed(&inode->fence_end));
}
