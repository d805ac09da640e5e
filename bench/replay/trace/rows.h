/* rows.h - Turn a table's rows into requests. */
#ifndef BENCH_REPLAY_ROWS_H
#define BENCH_REPLAY_ROWS_H

#include "replay/numbering.h"
#include "replay/trace/units.h"

/* Starts zeroed. */
struct rows {
	struct trace *trace;
	const struct header *header;
	struct columns columns;
	struct units units;
	bool ops_are_digits;
	uint64_t skipped;

	GHashTable *names;	/* Numbers each name, exactly: a hash could join two pages. */
	struct numbering files; /* Numbers each file that several columns name. */
	/* For each page, a hash of what the watched columns held. */
	struct numbering watched_pages;
	GArray *watched_values;
};

/* Chooses columns and units by the @sample, which it does not take. */
bool rows_start(struct rows *rows, struct trace *trace, const struct header *header,
		const GArray *sample);
bool rows_take(struct rows *rows, const struct row *row);
void rows_free(struct rows *rows);

#endif
