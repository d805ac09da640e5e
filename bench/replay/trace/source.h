/* source.h - A window that slides over a trace's bytes: unpacked, and if text, in UTF-8. */
#ifndef BENCH_REPLAY_SOURCE_H
#define BENCH_REPLAY_SOURCE_H

#include "replay/trace/trace.h"

#include <glib.h>
#include <signal.h>

struct source {
	/* The unread bytes. A reader advances @next, and may write up to and at @end. */
	char *next, *end;
	bool ended; /* Nothing follows @end. */

	struct trace *trace;
	struct archive *archive;
	uint64_t bytes_in;
	char *input, *window;
	struct sigaction on_broken_pipe;
	/* For UTF-16: bytes that wait to be converted, or NULL. */
	char *wide;
	size_t wide_size;
	GIConv from_wide;
};

/* Fills the window. Needs source_close() even if it fails. */
bool source_open(struct source *source, struct trace *trace);
void source_close(struct source *source);

/* Adds bytes to the unread ones, which move; or sets @ended. Few may be unread: a line's worth. */
bool source_refill(struct source *source);

static inline size_t source_size(const struct source *source)
{
	return (size_t)(source->end - source->next);
}

/* A peek at the first line, for a source that has just been opened. */
bool source_starts_with(const struct source *source, const char *prefix);

#endif
