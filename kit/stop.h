/*
 * stop.h - Ending early, for a failure in any thread or for a signal.
 *
 * Work unwinds instead of exiting, so that finished runs are still printed.
 */
#ifndef KIT_STOP_H
#define KIT_STOP_H

#include <signal.h>
#include <stdbool.h>

/* The first SIGINT or SIGTERM asks for a stop; a second one kills. */
void stop_on_signals(void);
/* Leaves those signals to other threads. Returns the mask to restore. */
sigset_t stop_block_signals(void);

bool stop_requested(void);

/* Asks for a stop, and returns false. Only the first failure is printed. */
bool fail(const char *format, ...) __attribute__((format(printf, 1, 2), cold));

/* fail() for settings that an engine refuses. */
bool fail_usage(const char *reason);

/* The exit status; after a signal, dies of that signal instead. */
int stop_status(void);

#endif
