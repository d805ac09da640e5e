/* recorded.h - The trace that a live pool records: docs/recording.md has the format. */
#ifndef BENCH_REPLAY_RECORDED_H
#define BENCH_REPLAY_RECORDED_H

#include "replay/trace/source.h"

/* For a source that has just been opened. */
bool recorded_is(const struct source *source);
/* Gives each row to trace->take_call, and its plain requests to trace->take. */
bool recorded_read(struct trace *trace, struct source *source);

#endif
