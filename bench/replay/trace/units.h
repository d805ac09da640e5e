/* units.h - Whether a trace counts in bytes, sectors or pages, and which pages a request touches.
 */
#ifndef BENCH_REPLAY_UNITS_H
#define BENCH_REPLAY_UNITS_H

#include "replay/trace/columns.h"

/* All in bytes. */
struct units {
	uint64_t page, offset;
	uint64_t size;	    /* 0 if a request is one page. */
	uint64_t only_size; /* If not 0, the size column may hold nothing else. */
};

/* Fails where it would have to guess. */
bool units_choose(struct trace *trace, const struct columns *columns, const GArray *sample,
		  struct units *out);

/* For a format that always counts in sectors. */
struct units units_of_sectors(struct trace *trace);

/* Turns an offset and a size into the first page and a number of pages. */
bool units_pages(struct trace *trace, const struct units *units, uint64_t offset, uint64_t size,
		 uint64_t *first, uint64_t *pages);

#endif
