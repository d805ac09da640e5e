/* error.h - Saying why a call failed. Each returns @error, and none locks or allocates. */
#ifndef LFB_POOL_ERROR_H
#define LFB_POOL_ERROR_H

#include "file/inode.h"

const char *lfb_error_text(int error);

__attribute__((cold, format(printf, 3, 4))) int lfb_fail(lfb_worker *worker, int error,
							 const char *format, ...);
/* "PATH: cannot ACTION: the errno's text" */
__attribute__((cold)) int lfb_fail_file(lfb_worker *worker, int error, const char *path,
					const char *action);
/* "PATH: page N: cannot ACTION: CAUSE". A NULL @cause stands for the errno's text. */
__attribute__((cold)) int lfb_fail_page(lfb_worker *worker, int error,
					const struct lfb_inode *inode, uint64_t page_no,
					const char *action, const char *cause);

/* Every call begins so: -ECHILD in a child of fork(), -EINVAL if @file is another pool's, or 0. */
int lfb_check_call(lfb_worker *worker, const lfb_file *file);

/* What a hook or a storage function returned, as 0 or a negative errno. */
static inline int lfb_as_error(int result)
{
	return result > 0 || result < -4095 ? -EIO : result;
}

#endif
