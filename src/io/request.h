/* request.h - One read or write of neighbouring pages. */
#ifndef LFB_IO_REQUEST_H
#define LFB_IO_REQUEST_H

#include "io/io.h"

struct lfb_request {
	struct lfb_inode *inode;
	uint64_t first_page;
	struct iovec *parts; /* One a page. A short transfer uses them up. */
	int part_count;
	bool is_write;
	lfb_advice advice;

	/* The outcome. The pages that lie wholly within the bytes moved are good even after an
	 * error. */
	size_t moved;
	int error;
	const char *cause; /* If there is more to say than the errno does. */

	/* If queued: runs on the worker's thread when the outcome is known. */
	void (*finished)(struct lfb_io_worker *worker, struct lfb_request *request);
	struct lfb_request *next; /* While it is gathered. */
};

/* Where in the file the rest of it starts. */
uint64_t lfb_request_offset(const struct lfb_request *request);
/* Accounts for @bytes that were moved by other means. */
void lfb_request_advance(struct lfb_request *request, size_t bytes);
/* Does what is left of the request, through the storage's plain calls. */
void lfb_request_run(struct lfb_request *request);

#endif
