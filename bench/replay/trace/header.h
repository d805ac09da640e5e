/* header.h - Find what stands above a table's rows: titles, comments, and perhaps a header. */
#ifndef BENCH_REPLAY_HEADER_H
#define BENCH_REPLAY_HEADER_H

#include "replay/trace/names.h"

enum header_from {
	HEADER_NONE,   /* Columns have positions only. */
	HEADER_LAYOUT, /* The rows are in a known layout, which names them. */
	HEADER_COMMENT,
	HEADER_PLAIN,
};

struct header {
	enum header_from from;
	struct row names;   /* No fields if there is none. Free its @at with g_strfreev(). */
	size_t least, most; /* Fields in a row; more than @most must be empty. */
	char delimiter;
};

/* Reads on until @line is the first row, or the end. @fields is scratch. */
bool header_find(struct source *source, struct line *line, struct fields *fields,
		 struct header *out);

/* The position, from 0, that a flag's value gives; or SIZE_MAX if it is a name or NULL. */
size_t header_position(const char *choice);

/* Blank, a rule or a fence, a database shell's count of rows, or LIRS's asterisk. */
bool line_is_filler(const char *text);

/* Whether each line is a key, and so may be any text at all. */
bool header_lists_keys(const struct trace *trace, const struct header *header);

/* Whether the line is filler under this header. In a list of keys, * and -- are keys. */
bool header_skips(const struct trace *trace, const struct header *header, const char *text);

/* What follows a leading # or //, or NULL if there is none. */
const char *line_after_mark(const char *text);

#endif
