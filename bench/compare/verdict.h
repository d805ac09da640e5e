/*
 * verdict.h - Whether paired rates differ: a sign test, and the interval that goes with it.
 *
 * A coin decides which build goes first in each round. So if the builds are alike, each is as
 * likely to win a round as the other, whatever the machine does meanwhile, and the test is exact.
 * Only signs count, since a disturbed round can be out by any amount.
 */
#ifndef BENCH_COMPARE_VERDICT_H
#define BENCH_COMPARE_VERDICT_H

#include "kit/rounds.h"

struct verdict {
	double ratio; /* New over old: the median of the rounds' ratios. */
	struct median_bounds bounds;
	bool different; /* The bounds exclude 1. */
};

/* What each of @rows needs, for any false verdict among them to have odds of @error_rate. */
double confidence_for(double error_rate, size_t rows);

/* With fewer rounds, not even winning all of them would reach @confidence. */
unsigned rounds_needed(double confidence);

struct verdict verdict_of(const double *old_rates, const double *new_rates, size_t rounds,
			  double confidence);

#endif
