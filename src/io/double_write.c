/* double_write.c - See spare/spare.h. */
#include "io/double_write.h"

static_assert(LFB_WRITE_BATCH <= LFB_MOST_COPIES, "a batch is copied at once");

int lfb_double_write_begin(struct lfb_io_worker *worker, struct lfb_write *pages, uint32_t count,
			   void *const *images)
{
	struct lfb_inode *inode = pages->inode;
	struct lfb_spare *spare = lfb_inode_spare(inode);
	struct lfb_copy copies[LFB_WRITE_BATCH];
	uint32_t wanted = 0;

	for (uint32_t i = 0; spare && i < count; i++)
		if (!pages[i].error)
			copies[wanted++] = (struct lfb_copy){ pages[i].tag.page_no, images[i] };
	if (!wanted)
		return 0;
	int error = lfb_spare_copy(spare, copies, wanted, worker->label_page, &worker->ticket);

	for (uint32_t i = 0; i < count; i++)
		pages[i].copied = !error && !pages[i].error;
	if (lfb_spare_full(spare)) {
		atomic_store(&inode->overdue, true);
		lfb_set_join(inode, FILES_OVERDUE);
		lfb_event_signal(&spare->all->overdue, 1);
	}
	return error;
}

void lfb_double_write_end(const struct lfb_io_worker *worker, const struct lfb_write *page)
{
	if (page->copied)
		lfb_spare_went_home(lfb_inode_spare(page->inode), worker->ticket, page->frame_no,
				    !page->error);
}
