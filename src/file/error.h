/* error.h - Saying why a call failed. Each returns @code, and none locks or allocates. */
#ifndef LFB_FILE_ERROR_H
#define LFB_FILE_ERROR_H

#include <limits.h>

#include "file/inode.h"
#include "storage/results.h"

struct lfb_error {
	char text[PATH_MAX + 256];
};

const char *lfb_error_text(int error);

__attribute__((cold, format(printf, 3, 4))) int lfb_fail(struct lfb_error *error, int code,
							 const char *format, ...);
/* "PATH: cannot ACTION: the errno's text" */
__attribute__((cold)) int lfb_fail_file(struct lfb_error *error, int code, const char *path,
					const char *action);
/* "PATH: page N: cannot ACTION: CAUSE". A NULL @cause stands for the errno's text. */
int lfb_fail_page(struct lfb_error *error, int code, const struct lfb_inode *inode,
		  uint64_t page_no, const char *action, const char *cause);

#endif
