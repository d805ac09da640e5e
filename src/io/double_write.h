/* double_write.h - A batch's way through its file's spare. Both do nothing if it has none. */
#ifndef LFB_IO_DOUBLE_WRITE_H
#define LFB_IO_DOUBLE_WRITE_H

#include "io/writeback.h"

/* Copies the @images of those @pages that have no error yet. They are of one file. */
int lfb_double_write_begin(struct lfb_io_worker *worker, struct lfb_write *pages, uint32_t count,
			   void *const *images);
/* Follows the write of each page, or its failure. The page is still claimed. */
void lfb_double_write_end(const struct lfb_io_worker *worker, const struct lfb_write *page);

#endif
