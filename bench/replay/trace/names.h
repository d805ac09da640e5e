/* names.h - What a column's name suggests, and the layouts that are published without names. */
#ifndef BENCH_REPLAY_NAMES_H
#define BENCH_REPLAY_NAMES_H

#include "replay/trace/fields.h"

enum kind {
	KIND_UNKNOWN,

	/* Which page. */
	KIND_PAGE,
	KIND_KEY, /* Of an object, which is one page whatever its size. */
	KIND_SECTOR,
	KIND_BYTE,
	KIND_OFFSET, /* In a unit that the name does not give. */
	KIND_ID,     /* A page's, a file's or the row's own. */
	KIND_START,

	/* Which file. */
	KIND_FILE,
	KIND_PATH,
	KIND_DISK,
	KIND_HOST,
	KIND_PROCESS,

	/* Read or write. */
	KIND_OP,
	KIND_OP_LETTERS,
	KIND_IS_WRITE,
	KIND_IS_READ,
	KIND_TYPE, /* Perhaps an op. */

	/* How much, or how often. */
	KIND_SIZE, /* In a unit that the name does not give. */
	KIND_BYTES,
	KIND_KILOBYTES,
	KIND_MEGABYTES,
	KIND_SECTORS,
	KIND_BLOCKS, /* In the unit of the address. */
	KIND_PAGES,
	KIND_COUNT, /* Of pages or of repeats. */
	KIND_REPEATS,
	KIND_TALLY, /* Perhaps repeats, or else the table is no trace. */
	KIND_END,

	KIND_SERIAL, /* The row's number, if its values agree. */
	KIND_TIME,
	KIND_ASIDE, /* No part of a request: a latency, a thread, a remark. */
};

_Static_assert(KIND_ASIDE < 32, "a set of kinds is an unsigned");

/* A set of kinds. */
#define KIND(name) (1u << KIND_##name)
#define ADDRESS_KINDS (KIND(SECTOR) | KIND(BYTE) | KIND(OFFSET))
#define PAGE_KINDS (KIND(PAGE) | KIND(KEY) | KIND(SECTOR) | KIND(BYTE) | KIND(OFFSET) | KIND(ID))

static inline bool kind_is(enum kind kind, unsigned kinds)
{
	return (kinds >> kind & 1) != 0;
}

enum kind name_kind(const char *name);

/* Whether any part of the name speaks of a size, as in "obj_size". */
bool name_hints_size(const char *name);

/* Whether two names differ only in letter case, spaces and punctuation. */
bool name_same(const char *a, const char *b);

struct layout {
	const char *origin, *names; /* The names have commas between them. */
	const char *pattern;	    /* What a row looks like, with commas. */
};

/* The layout that this row is in, or NULL. */
const struct layout *layout_of(const struct row *row);

/* If this line belongs to a well-known form that is no table, that form's name; or NULL. */
const char *foreign_form(const char *text);

#endif
