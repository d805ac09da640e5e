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

struct median_bounds {
	double low, high, confidence;
};

/*
 * The narrowest pair of values, equally far from the two ends, that has the true median between
 * them with @confidence or more, whatever their distribution. With too few values for that, it
 * is the least and the greatest, with the confidence that they have. One value gives NANs.
 */
struct median_bounds median_bounds(const double *values, size_t count, double confidence);

/* Adds the median as @field, then FIELD_min, FIELD_max and spread. */
void rounds_report(report *rows, const char *field, const double *values, size_t count);

#endif
