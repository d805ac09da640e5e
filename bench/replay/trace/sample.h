/* sample.h - A table's first rows, and what each column's values in them suggest. */
#ifndef BENCH_REPLAY_SAMPLE_H
#define BENCH_REPLAY_SAMPLE_H

#include "replay/trace/fields.h"

enum { SAMPLE_ROWS = 1000, SAMPLE_BYTES = 1 << 20 };

/* Each counts values. */
struct facts {
	size_t filled, names, ops;
	size_t fractions, padded;
	size_t with_units;   /* Such as 64k. */
	size_t rises, falls; /* From one number, whole or not, to the next. */
	size_t numbers;	     /* Whole ones, which the rest are about. */
	size_t aligned;	     /* Multiples of a sector's bytes. */
	size_t odd;
	uint64_t least, most;
};

/* @sample is an array of struct row. */
struct facts sample_facts(const GArray *sample, size_t column);

/* How many rows start where the row before ended, if the offset counts @unit of the size. */
size_t sample_sequels(const GArray *sample, size_t offset_column, size_t size_column,
		      uint64_t unit);

/*
 * If the column has blktrace's letters for the steps of a request, the one step to count:
 * the earliest that it has. Otherwise 0.
 */
char sample_event(const GArray *sample, size_t column);

#endif
