/* columns.h - Which column plays which part, by its name and by its first values. */
#ifndef BENCH_REPLAY_COLUMNS_H
#define BENCH_REPLAY_COLUMNS_H

#include "replay/trace/header.h"
#include "replay/trace/sample.h"

/* Parts that a column can play besides those of enum trace_role. */
enum {
	ROLE_EVENT = TRACE_ROLES, /* Only rows with one value there are requests. */
	ROLE_WATCHED,		  /* Unused, so long as it never tells a page's requests apart. */
	ROLE_UNUSED,
	ALL_ROLES,
};

struct column {
	const char *name; /* Empty if it has none. */
	char label[48];	  /* For messages. */
	size_t index;
	enum kind kind;
	unsigned role;
	struct facts facts;
	bool is_text; /* Its values are names, not numbers. */
};

struct columns {
	struct column *all, *end;
	struct column *of[ALL_ROLES]; /* One that plays the part, or NULL. */
	char event;
};

/* Fails where it would have to guess. Either way, g_free() @out's @all. */
bool columns_choose(struct trace *trace, const struct header *header, const GArray *sample,
		    struct columns *out);

void columns_assign(struct columns *columns, struct column *column, unsigned role);

/* The labels of all that play @role, for g_free(). */
char *columns_list(const struct columns *columns, unsigned role);

/* Says which column plays which part. */
void columns_note(struct trace *trace, const struct columns *columns);

#endif
