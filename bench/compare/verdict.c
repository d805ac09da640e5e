/* verdict.c - Whether paired rates differ. */
#include "compare/verdict.h"

#include <math.h>

/* Bonferroni's bound, which holds although the rows of a round share its noise. */
double confidence_for(double error_rate, size_t rows)
{
	return 1 - error_rate / (double)rows;
}

unsigned rounds_needed(double confidence)
{
	int rounds = 2;

	while (1 - ldexp(2, -rounds) < confidence)
		rounds++;
	return (unsigned)rounds;
}

struct verdict verdict_of(const double *old_rates, const double *new_rates, size_t rounds,
			  double confidence)
{
	double ratios[ROUNDS_MAX] = { 0 };

	for (size_t i = 0; i < rounds; i++)
		ratios[i] = new_rates[i] / old_rates[i];

	struct median_bounds bounds = median_bounds(ratios, rounds, confidence);

	return (struct verdict){ ratios[median_index(ratios, rounds)], bounds,
				 bounds.confidence >= confidence &&
					 (bounds.low > 1 || bounds.high < 1) };
}
