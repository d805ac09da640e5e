/* stored.h - An open file of the pool's storage, used directly and in whole pages. */
#ifndef LFB_SPARE_STORED_H
#define LFB_SPARE_STORED_H

#include "lfbuf.h"
#include "sys/base.h"

struct lfb_stored {
	const lfb_pool_options *options;
	void *handle;
	lfb_storage_id id;
	uint64_t size_bytes; /* As it was opened. */
};

static inline uint64_t lfb_stored_pages(const struct lfb_stored *file)
{
	return (file->size_bytes + file->options->page_size - 1) / file->options->page_size;
}

/* What lies past the end reads as zeros. */
int lfb_stored_read(const struct lfb_stored *file, uint64_t page_no, void *page);
int lfb_stored_write(const struct lfb_stored *file, uint64_t page_no, void *page);
/* Uses up @parts. */
int lfb_stored_write_many(const struct lfb_stored *file, uint64_t first_page, struct iovec *parts,
			  int count);
/* Even with skip_sync: a repair must not undo what an earlier pool made safe. */
int lfb_stored_sync(const struct lfb_stored *file);
/* Cuts it to nothing, durably. */
int lfb_stored_empty(struct lfb_stored *file, uint64_t size_bytes);
void lfb_stored_close(const struct lfb_stored *file);

#endif
