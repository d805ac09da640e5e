/*
 * staging.h - Room for stamped copies of a batch of pages, lent to whoever is writing.
 *
 * A writer that finds none free stamps one page at a time, in a page of its own.
 */
#ifndef LFB_IO_STAGING_H
#define LFB_IO_STAGING_H

#include "sys/base.h"

struct lfb_staging {
	char *memory;
	size_t buffer_bytes;
	unsigned buffers;
	_Atomic uint64_t free; /* A bit for each. */
};

int lfb_staging_open(struct lfb_staging *staging, size_t page_size, uint32_t frame_count);
void lfb_staging_close(struct lfb_staging *staging);

/* NULL if none is free. Both are lock-free. */
char *lfb_staging_borrow(struct lfb_staging *staging);
void lfb_staging_return(struct lfb_staging *staging, const char *buffer);

#endif
