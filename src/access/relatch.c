/* relatch.c - Changing the latch of a page that is already pinned. */
#include "access/pin.h"

static int strengthen(lfb_worker *worker, const lfb_page *page, lfb_latch latch, bool wait)
{
	if (latch == LFB_EXCLUSIVE && !lfb_file_writable(page->private_file))
		return -EROFS;
	if (lfb_page_latch(page) == LFB_SHARED)
		return lfb_latch_upgrade(worker->frames, worker->residence.counts,
					 page->private_frame, wait);
	return lfb_latch_acquire(worker->frames, worker->residence.counts, page->private_frame,
				 latch, wait);
}

static int settle(lfb_worker *worker, lfb_page *page, lfb_latch latch, int error)
{
	if (error)
		return lfb_fail_latch(worker, error, page);
	worker->hit.pins[latch]++;
	lfb_count_release(worker, lfb_page_latch(page));
	page->private_holder = lfb_holder(worker, latch);
	return 0;
}

static int relatch(lfb_worker *worker, lfb_page *page, lfb_latch latch, bool wait)
{
	lfb_latch held = lfb_page_latch(page);
	int error = 0;

	if (!lfb_holds(worker, page, held))
		return lfb_refuse_handle(worker, page->private_holder, "latch");
	if (lfb_private_in_slot(&worker->hit, page)) {
		if (latch == LFB_SHARED)
			return 0;
		held = latch == LFB_UNLATCHED ? latch : held;
		lfb_count_slot_pin(worker, page, held);
	}
	if (latch > LFB_EXCLUSIVE)
		error = -EINVAL;
	else if (latch > held)
		error = strengthen(worker, page, latch, wait);
	else if (latch < held)
		lfb_latch_release(page->private_frame, lfb_latch_hold(held), lfb_latch_hold(latch));
	return settle(worker, page, latch, error);
}

int lfb_relatch(lfb_worker *worker, lfb_page *page, lfb_latch latch)
{
	return relatch(worker, page, latch, true);
}

int lfb_try_relatch(lfb_worker *worker, lfb_page *page, lfb_latch latch)
{
	return relatch(worker, page, latch, false);
}

int lfb_latch_for_cleanup(lfb_worker *worker, lfb_page *page)
{
	int error = -EINVAL;

	if (!lfb_holds(worker, page, lfb_page_latch(page)))
		return lfb_refuse_handle(worker, page->private_holder, "latch");
	if (lfb_page_latch(page) == LFB_UNLATCHED)
		error = lfb_file_writable(page->private_file)
				? lfb_latch_cleanup(worker->frames, worker->residence.counts,
						    page->private_frame)
				: -EROFS;
	return settle(worker, page, LFB_EXCLUSIVE, error);
}
