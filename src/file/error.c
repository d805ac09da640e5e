/* error.c - A worker's last error. */
#include "file/error.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Not strerror(), which takes the locale's lock. */
const char *lfb_error_text(int error)
{
	const char *text = strerrordesc_np(-error);

	return text ? text : "Unknown error";
}

int lfb_fail(struct lfb_error *error, int code, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(error->text, sizeof(error->text), format, args);
	va_end(args);
	return code;
}

int lfb_fail_file(struct lfb_error *error, int code, const char *path, const char *action)
{
	return lfb_fail(error, code, "%.*s: cannot %s: %s", PATH_MAX, path, action,
			lfb_error_text(code));
}

int lfb_fail_page(struct lfb_error *error, int code, const struct lfb_inode *inode,
		  uint64_t page_no, const char *action, const char *cause)
{
	return lfb_fail(error, code, "%s: page %" PRIu64 ": cannot %s: %s", inode->path, page_no,
			action, cause ? cause : lfb_error_text(code));
}
