/*
 * slips.c - Refusing a handle that is not what the call needs.
 *
 * A host may ignore these errors. So a refused change also fails the next checkpoint, and no
 * checkpoint waits for the latch of a worker that was told to close.
 */
#include "access/pin.h"
#include "pool/error.h"

/* Such a handle's file may be closed, so the error cannot name it. */
int lfb_refuse_handle(lfb_worker *worker, const lfb_page *page, const char *action)
{
	bool is_strangers = page->private_holder &&
			    page->private_holder != lfb_holder(worker, lfb_page_latch(page));

	if (lfb_pool_inherited(worker->pool))
		return -ECHILD;
	return lfb_fail(worker, -EINVAL, "cannot %s a page: %s", action,
			is_strangers ? "this worker did not pin it" : "it is not pinned");
}

int lfb_refuse_change(lfb_worker *worker, const lfb_page *page)
{
	uintptr_t file = (uintptr_t)page->private_file, earlier = 0;

	if (!file || (!cas(&worker->pool->refused_file, &earlier, file) && earlier != file))
		atomic_store(&worker->pool->refused_file, LFB_SOME_FILES);
	if (!lfb_holds(worker, page, lfb_page_latch(page)))
		return lfb_refuse_handle(worker, page, "mark");
	return lfb_fail_page(worker, -EINVAL, page->private_file->inode,
			     load_relaxed(&page->private_frame->page_no), "mark it dirty",
			     "that needs LFB_EXCLUSIVE");
}
