/* writer.h - Another process, which runs statements through stock SQLite when asked. */
#ifndef BENCH_SQLITE_WRITER_H
#define BENCH_SQLITE_WRITER_H

#include <sys/types.h>

struct writer {
	pid_t pid;
	int socket;
};

/* It forks, so call it with no connection open and before the extension starts threads. */
struct writer writer_start(const char *path);

/* Takes a printf() format, and returns once the statements have run. */
void writer_execute(const struct writer *writer, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

void writer_stop(const struct writer *writer);

#endif
