/* error.c - A worker's last error. */
#include "file/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "sys/digits.h"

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

static char *append(const struct lfb_error *error, char *end, const char *text)
{
	size_t length = strnlen(text, (size_t)(error->text + sizeof(error->text) - 1 - end));

	return mempcpy(end, text, length);
}

/* LFB_PIN_RESIDENT and LFB_PIN_TRY fail as a matter of course, and printf() costs many pins. */
int lfb_fail_page(struct lfb_error *error, int code, const struct lfb_inode *inode,
		  uint64_t page_no, const char *action, const char *cause)
{
	char digits[LFB_DIGITS_ROOM], *end = error->text;
	const char *parts[] = {
		inode->path, ": page ", lfb_digits(digits, page_no),	     ": cannot ",
		action,	     ": ",	cause ? cause : lfb_error_text(code)
	};

	for (size_t i = 0; i < sizeof(parts) / sizeof(*parts); i++)
		end = append(error, end, parts[i]);
	*end = '\0';
	return code;
}
