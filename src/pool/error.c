/* error.c - A worker's last error. */
#include "pool/error.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "pool/worker.h"

/* Not strerror(), which takes the locale's lock. */
const char *lfb_error_text(int error)
{
	const char *text = strerrordesc_np(-error);

	return text ? text : "Unknown error";
}

int lfb_fail(lfb_worker *worker, int error, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(worker->error, sizeof(worker->error), format, args);
	va_end(args);
	return error;
}

int lfb_fail_file(lfb_worker *worker, int error, const char *path, const char *action)
{
	return lfb_fail(worker, error, "%.*s: cannot %s: %s", PATH_MAX, path, action,
			lfb_error_text(error));
}

int lfb_fail_page(lfb_worker *worker, int error, const struct lfb_inode *inode, uint64_t page_no,
		  const char *action, const char *cause)
{
	return lfb_fail(worker, error, "%s: page %" PRIu64 ": cannot %s: %s", inode->path, page_no,
			action, cause ? cause : lfb_error_text(error));
}

int lfb_check_call(lfb_worker *worker, const lfb_file *file)
{
	if (lfb_pool_inherited(worker->pool))
		return -ECHILD;
	if (unlikely(file && file->pool != worker->pool))
		return lfb_fail(worker, -EINVAL,
				"%s: the file belongs to another pool than the worker",
				file->inode->path);
	return 0;
}

const char *lfb_last_error(const lfb_worker *worker)
{
	return lfb_pool_inherited(worker->pool)
		       ? "the pool was inherited through fork(), and only the parent can use it"
		       : worker->error;
}
