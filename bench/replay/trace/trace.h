/*
 * trace.h - Read a trace of page requests, in one pass.
 *
 *   source.c   bytes, unpacked            names.c     what a column's name suggests
 *   lines.c    lines of text              sample.c    what its first values suggest
 *   fields.c   a line's fields            columns.c   which column plays which part
 *   values.c   numbers and operations     units.c     bytes, sectors or pages
 *   header.c   what is above the rows     rows.c      a row's requests
 *   text.c     tables: txt, lis and csv   blkparse.c  blkparse's events
 *   oracle.c   oracleGeneral              trace.c     formats, requests and messages
 *   recorded.c a live pool's own
 *
 * A reader says what it chose. What it cannot be sure of, it refuses, naming the flag that decides.
 */
#ifndef BENCH_REPLAY_TRACE_H
#define BENCH_REPLAY_TRACE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "record/record.h"

enum {
	TRACE_MAX_LINE = 1 << 16, /* Bytes, without the line's end. */
	TRACE_MAX_RUN = 1 << 20,  /* Requests that one row may stand for. */
	TRACE_MAX_COLUMNS = 1024,
	TRACE_MAX_TITLES = 100, /* Lines above the data, blanks and comments aside. */
	TRACE_PAGE_BYTES = 4096,
	TRACE_SECTOR_BYTES = 512,
};

enum trace_format { TRACE_TXT, TRACE_LIS, TRACE_CSV, TRACE_ORACLE_GENERAL };

/* What a column can say about a request. The count is of repeats. */
enum trace_role { ROLE_PAGE, ROLE_FILE, ROLE_OP, ROLE_SIZE, ROLE_COUNT, TRACE_ROLES };

/* A unit is a number of bytes, or this. */
#define UNIT_PAGES UINT64_MAX

/* What the user has decided. Zero leaves a matter to the reader. */
struct trace_choices {
	/* A header name, a position from 1, or "none". For the file, a list of them. */
	const char *columns[TRACE_ROLES];
	const char *write_ops; /* A list; every other op reads. */
	uint64_t page_bytes, offset_unit, size_unit;
	bool ignore_sizes, text_keys;
};

struct trace_request {
	uint64_t file, page;
	bool write;
};

/* The pool that recorded a trace. For any other trace, all are 0. */
struct recorded_pool {
	uint64_t frames, page_size, partitions, has_flush_log, writes_twice, prefers_clean;
	uint64_t max_frames; /* 0 if the trace does not say. */
	uint64_t dropped;
};

struct trace {
	FILE *stream;
	const char *name; /* For messages. */
	enum trace_format format;
	struct trace_choices choices;
	/* Gets each request in turn. To stop, it returns trace_fail(). */
	bool (*take)(struct trace *trace, const struct trace_request *request);
	/* If given, also gets each row of a recorded trace. */
	bool (*take_call)(struct trace *trace, const struct lfb_record *call);
	void *arg;

	uint64_t place; /* The line or record being read, from 1; 0 for none. */
	uint64_t requests;
	struct recorded_pool recorded;
	char error[1024];
	char notes[2048]; /* How the trace was read, for the user to check. */
};

/* False, with trace->error set, unless the whole trace is sound and has a request. */
bool trace_read(struct trace *trace);

/* The format that a file's name suggests; txt if it suggests none. */
enum trace_format trace_format_of_path(const char *path);

/* False if no format has that name. */
bool trace_format_named(const char *name, enum trace_format *out);

/* ---- For the readers --------------------------------------------------- */

/* Hands on requests for @pages pages, from @first's onward, and all that @repeats times. */
bool trace_emit(struct trace *trace, struct trace_request first, uint64_t pages, uint64_t repeats);

/* Sets trace->error to the file, the place and this cause. Returns false. */
bool trace_fail(struct trace *trace, const char *format, ...)
	__attribute__((format(printf, 2, 3), cold));

/* Adds a clause to trace->notes. */
void trace_note(struct trace *trace, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Notes how many of @what were no requests, if any. */
void trace_note_skipped(struct trace *trace, const char *what, uint64_t count);

#endif
