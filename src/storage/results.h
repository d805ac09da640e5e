/* results.h - Making sense of what a storage or a hook returns. */
#ifndef LFB_STORAGE_RESULTS_H
#define LFB_STORAGE_RESULTS_H

#include <sys/uio.h>

#include "sys/base.h"

/* As 0 or a negative errno. */
static inline int lfb_as_error(int result)
{
	return result > 0 || result < -4095 ? -EIO : result;
}

/* Leaves what remains of a transfer that has moved @bytes. */
static inline void lfb_parts_advance(struct iovec **parts, int *count, size_t bytes)
{
	for (; *count && bytes >= (*parts)->iov_len; --*count)
		bytes -= (*parts)++->iov_len;
	if (*count) {
		(*parts)->iov_base = (char *)(*parts)->iov_base + bytes;
		(*parts)->iov_len -= bytes;
	}
}

#endif
