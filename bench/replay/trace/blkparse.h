/* blkparse.h - Read the events that blkparse prints by default. */
#ifndef BENCH_REPLAY_BLKPARSE_H
#define BENCH_REPLAY_BLKPARSE_H

#include "replay/trace/lines.h"

bool blkparse_is_event(const char *text);

/* From @line, the first event, to the end. */
bool blkparse_read(struct source *source, struct line *line);

#endif
