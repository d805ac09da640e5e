/* gather.h - Requests that wait to go to the storage's transfer() together. */
#ifndef LFB_IO_GATHER_H
#define LFB_IO_GATHER_H

#include "io/request.h"

/* The header promises this. */
#define LFB_MOST_GATHERED 64U

void lfb_gather_add(struct lfb_io_worker *worker, struct lfb_request *request);
uint32_t lfb_gather_count(const struct lfb_io_worker *worker);

/* The oldest request of @inode, or of any file if that is NULL; a write before any read. Or NULL.
 */
struct lfb_request *lfb_gather_find(const struct lfb_io_worker *worker,
				    const struct lfb_inode *inode);

/*
 * Takes out @first and those like it, and has the storage do what it can of them. Returns them,
 * linked, and each advanced by what was moved.
 */
struct lfb_request *lfb_gather_transfer(struct lfb_io_worker *worker,
					const struct lfb_request *first);

#endif
