/* stop.c - Ending early, for a failure in any thread or for a signal. */
#include "kit/stop.h"

#include <err.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "kit/args.h"
#include "kit/memory.h"
#include "kit/progress.h"

static const int stop_signals[] = { SIGINT, SIGTERM };
static atomic_int exit_status, caught_signal;

static void note_signal(int number)
{
	caught_signal = number;
}

void stop_on_signals(void)
{
	struct sigaction action = { .sa_handler = note_signal,
				    .sa_flags = (int)(SA_RESETHAND | SA_RESTART) };

	for (size_t i = 0; i < COUNT_OF(stop_signals); i++)
		sigaction(stop_signals[i], &action, NULL);
	/* A file size limit should give EFBIG and a message. */
	signal(SIGXFSZ, SIG_IGN);
}

sigset_t stop_block_signals(void)
{
	sigset_t stops, before;

	sigemptyset(&stops);
	for (size_t i = 0; i < COUNT_OF(stop_signals); i++)
		sigaddset(&stops, stop_signals[i]);
	pthread_sigmask(SIG_BLOCK, &stops, &before);
	return before;
}

bool stop_requested(void)
{
	return exit_status || caught_signal;
}

static bool is_first_failure(int status)
{
	if (!atomic_compare_exchange_strong(&exit_status, &(int){ 0 }, status))
		return false;
	progress_clear();
	return true;
}

bool fail(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	if (is_first_failure(EXIT_FAILURE))
		vwarnx(format, args);
	va_end(args);
	return false;
}

bool fail_usage(const char *reason)
{
	if (is_first_failure(EXIT_USAGE))
		warnx("%s", reason);
	return false;
}

int stop_status(void)
{
	if (caught_signal)
		raise(caught_signal);
	return exit_status;
}
