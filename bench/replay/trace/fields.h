/* fields.h - Split a row into fields, with libcsv. */
#ifndef BENCH_REPLAY_FIELDS_H
#define BENCH_REPLAY_FIELDS_H

#include "replay/trace/lines.h"

#include <csv.h>

struct row {
	/* Without quotes or spaces around them. Those from @count on are undefined. */
	char **at;
	size_t count;
	size_t filled; /* The count without the empty fields at the end. */
	uint64_t line;
};

struct fields {
	struct row row;

	struct csv_parser parser;
	char delimiter;
	bool complete;
	size_t row_bytes, used;
	char *starts[TRACE_MAX_COLUMNS];
	char text[TRACE_MAX_LINE + 2];
};

enum split {
	SPLIT_DONE,
	SPLIT_OPEN_QUOTE, /* The row goes on in the next line. */
	SPLIT_BAD_QUOTE,
	SPLIT_TOO_LONG,
	SPLIT_TOO_WIDE,
};

/* Starts afresh; @fields is zeroed or was started before. A space stands for any run of blanks. */
void fields_start(struct fields *fields, char delimiter);
void fields_free(struct fields *fields);

/* After anything but SPLIT_DONE or SPLIT_OPEN_QUOTE, start afresh. */
enum split fields_split(struct fields *fields, const struct line *line);

/* Splits one line alone. If it is no whole row, it has no fields. */
void fields_split_alone(struct fields *fields, const struct line *line, char delimiter);

/* A copy that outlasts the next split; its @at ends with NULL, and is for g_strfreev(). */
struct row row_copy(const struct row *row);

bool row_has_number(const struct row *row);

#endif
