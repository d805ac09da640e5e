/* progress.c - One line on standard error that rewrites itself, on a terminal only. */
#include "kit/progress.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

void progress_show(const char *format, ...)
{
	struct winsize terminal;
	char line[160];
	va_list args;

	if (ioctl(STDERR_FILENO, TIOCGWINSZ, &terminal) != 0)
		return;
	va_start(args, format);
	vsnprintf(line, sizeof(line), format, args);
	va_end(args);
	/* A line that wraps could not be erased. */
	fprintf(stderr, ERASE_LINE "%.*s", terminal.ws_col ? terminal.ws_col - 1 : 79, line);
}

void progress_clear(void)
{
	if (isatty(STDERR_FILENO))
		fputs(ERASE_LINE, stderr);
}
