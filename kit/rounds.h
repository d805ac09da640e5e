/* rounds.h - Interleaved rounds of a benchmark: their options, and their median. */
#ifndef KIT_ROUNDS_H
#define KIT_ROUNDS_H

#include "kit/options.h"

enum { ROUNDS_MAX = 1000 };

struct rounds {
	unsigned count;
	uint64_t duration_ns;
	bool each;
};

/* --duration, --repeat and --each-round for a small benchmark. */
extern const struct option_spec rounds_options[];

/* The rounds that one row stands for. */
struct span {
	unsigned first, count;
	bool numbered;
};

/* Steps a zeroed @span through @count rounds: one by one if @each, or else all at once. */
bool span_next(struct span *span, unsigned count, bool each);

/* Adds the field "round": from 1, or null in a row of medians. */
void span_report(report *rows, struct span span);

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

/* Adds the median's 95% interval, as FIELD_ci_low and FIELD_ci_high. Returns its confidence. */
double rounds_report_interval(report *rows, const char *field, const double *values, size_t count);

/*
 * Adds the median of each round's value over its base as @field, and its interval. The pairing
 * cancels a drift that falls on both. With no rounds, or a base of 0, all three are null.
 */
void rounds_report_ratio(report *rows, const char *field, const double *values, const double *bases,
			 size_t count);

#endif
