/*
 * tape.h - A trace, checked and boiled down to four bytes a request.
 *
 * The trace is read once, whole, before any run. So a pipe can be played many
 * times, sizes can be shares of the distinct pages, and a damaged trace gives no
 * result at all. The tape lies in a nameless file in $TMPDIR, not in memory.
 */
#ifndef BENCH_REPLAY_TAPE_H
#define BENCH_REPLAY_TAPE_H

#include "replay/trace/trace.h"

#define TAPE_MAX_PAGES (UINT32_C(1) << 31)

struct tape_request {
	uint32_t page : 31, write : 1;
};

struct tape {
	int fd;
	uint64_t requests;
	uint32_t pages; /* Numbered from 0. */

	/* A recorded trace also keeps its rows whole, in a second such file. */
	struct recorded_pool recorded;
	FILE *calls;
};

/* False, with trace->error set, if the trace is refused. Either way, close the tape. */
bool tape_record(struct tape *tape, struct trace *trace);
void tape_close(struct tape *tape);

/* Reads up to @room requests from number @first on, and returns how many. For any thread. */
size_t tape_read(const struct tape *tape, uint64_t first, struct tape_request *out, size_t room);
size_t tape_read_calls(const struct tape *tape, uint64_t first, struct lfb_record *out,
		       size_t room);

#endif
