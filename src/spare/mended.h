/*
 * mended.h - Repaired pages, kept in memory for a file that may not be written.
 *
 * They stand in for what a read gives, until the page is written or dropped.
 */
#ifndef LFB_SPARE_MENDED_H
#define LFB_SPARE_MENDED_H

#include <sys/uio.h>

#include "sys/base.h"

struct lfb_mended_page {
	uint64_t page_no;
	void *image;
	_Atomic bool outdated; /* Relaxed: the page's claim or its fence orders it. */
};

struct lfb_mended {
	struct lfb_mended_page *pages; /* In order. */
	size_t count, room;
	struct lfb_mended *older; /* Replaced, but a read may still be using it. */
};

/* Only until others can see it. */
int lfb_mended_add(struct lfb_mended **mended, uint64_t page_no, const void *image,
		   size_t page_size);
/* These two are wait-free. The first gives NULL for a page that it lacks. */
const void *lfb_mended_find(const struct lfb_mended *mended, uint64_t page_no);
void lfb_mended_forget(struct lfb_mended *mended, uint64_t first, uint64_t end);
void lfb_mended_free(struct lfb_mended *mended);

#endif
