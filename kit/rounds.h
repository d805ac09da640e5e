/* rounds.h - Interleaved rounds of a benchmark: their options, and their median. */
#ifndef KIT_ROUNDS_H
#define KIT_ROUNDS_H

#include "kit/options.h"

enum { ROUNDS_MAX = 1000 };

struct rounds {
	unsigned count;
	uint64_t duration_ns;
};

/* --duration and --repeat for a small benchmark. */
extern const struct option_spec rounds_options[];

/* The index of the median: of an even number of values, the lesser of the middle two. */
size_t median_index(const double *values, size_t count);

/* Adds the median as @field, then FIELD_min, FIELD_max and spread. */
void rounds_report(report *rows, const char *field, const double *values, size_t count);

#endif
