/* rounds.c - How long, how often, and what the rounds agree on. */
#include "kit/rounds.h"

#include <math.h>
#include <stdio.h>
#include <sys/param.h>

#define CONFIDENCE 0.95

const struct option_spec rounds_options[] = {
	{ "duration", "TIME", "Measure each run this long", OPTION_TIME,
	  OPTION_AT(struct rounds, duration_ns), .preset = "200ms", .min = 1 },
	{ "repeat", "N", "Interleave N rounds of all runs, and give medians", OPTION_COUNT,
	  OPTION_AT(struct rounds, count), .preset = "3", .min = 1, .max = ROUNDS_MAX },
	{ "each-round", NULL, "Print a row for each round, in place of the medians", OPTION_SWITCH,
	  OPTION_AT(struct rounds, each) },
	{ 0 },
};

bool span_next(struct span *span, unsigned count, bool each)
{
	*span = (struct span){ span->first + span->count, each ? 1 : count, each };
	return span->first < count;
}

void span_report(report *rows, struct span span)
{
	report_count_if(rows, span.numbered, "round", span.first + 1);
}

/* It counts instead of sorting, so that the index still names a round. */
static size_t index_of_rank(const double *values, size_t count, size_t rank)
{
	for (size_t i = 0; i < count; i++) {
		size_t before = 0;

		for (size_t j = 0; j < count; j++)
			before += values[j] < values[i] || (values[j] == values[i] && j < i);
		if (before == rank)
			return i;
	}
	return 0;
}

size_t median_index(const double *values, size_t count)
{
	return index_of_rank(values, count, (count - 1) / 2);
}

/* Each value falls below the true median as a coin falls heads, so the tails are binomial. */
struct median_bounds median_bounds(const double *values, size_t count, double confidence)
{
	if (count < 2)
		return (struct median_bounds){ NAN, NAN, NAN };

	/* The odds that exactly @rank values fall below it, and that at most so many do. */
	double exactly = ldexp(1, -(int)count), tail = exactly;
	size_t rank = 0;

	for (;; rank++) {
		exactly *= (double)(count - rank) / (double)(rank + 1);
		if (1 - 2 * (tail + exactly) < confidence)
			break;
		tail += exactly;
	}
	return (struct median_bounds){ values[index_of_rank(values, count, rank)],
				       values[index_of_rank(values, count, count - 1 - rank)],
				       1 - 2 * tail };
}

static void add_bound(report *rows, const char *field, const char *bound, double value)
{
	char name[64];

	snprintf(name, sizeof(name), "%s_%s", field, bound);
	report_real(rows, name, value);
}

void rounds_report(report *rows, const char *field, const double *values, size_t count)
{
	double median = values[median_index(values, count)], least = median, most = median;

	for (size_t i = 0; i < count; i++) {
		least = MIN(least, values[i]);
		most = MAX(most, values[i]);
	}
	report_real(rows, field, median);
	add_bound(rows, field, "min", least);
	add_bound(rows, field, "max", most);
	report_real(rows, "spread", count > 1 ? (most - least) / median : NAN);
}

double rounds_report_interval(report *rows, const char *field, const double *values, size_t count)
{
	struct median_bounds bounds = median_bounds(values, count, CONFIDENCE);

	add_bound(rows, field, "ci_low", bounds.low);
	add_bound(rows, field, "ci_high", bounds.high);
	return bounds.confidence;
}

void rounds_report_ratio(report *rows, const char *field, const double *values, const double *bases,
			 size_t count)
{
	double ratios[ROUNDS_MAX] = { 0 };

	for (size_t i = 0; i < count; i++) {
		if (bases[i] > 0)
			ratios[i] = values[i] / bases[i];
		else
			count = 0;
	}
	report_real(rows, field, count ? ratios[median_index(ratios, count)] : NAN);
	rounds_report_interval(rows, field, ratios, count);
}
