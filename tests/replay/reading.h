/* reading.h - Read a trace that lies in memory, for the tests and the fuzz target. */
#ifndef TESTS_REPLAY_READING_H
#define TESTS_REPLAY_READING_H

#include "replay/trace/trace.h"

/* A trace is stopped here, with an error. */
enum { READING_MAX_REQUESTS = 200000 };

struct reading {
	bool ok;
	struct trace trace; /* Its name is "T". */
	uint64_t requests, digest;
	/* The first few requests, as "7 1:7 1:8w": a file if not 0, a page, and w for a write. */
	char listing[200];
};

/* @choices may be NULL. */
struct reading read_bytes(const void *bytes, size_t size, enum trace_format format,
			  const struct trace_choices *choices);

uint64_t digest_request(uint64_t digest, const struct trace_request *request);

/* With lz4, which starts no process. Returns the size of @out, which the caller frees. */
size_t compress_bytes(const void *bytes, size_t size, char **out);

/*
 * What must hold for any bytes at all, in every format: they give requests or a
 * printable reason, and the same when compressed. Aborts if not.
 */
void check_any_bytes(const void *bytes, size_t size);

#endif
