/*
 * zipf.c - Pages whose popularity falls as 1 / rank^skew. YCSB's skew is 0.99.
 *
 * Ranks are drawn by rejection-inversion (Hörmann and Derflinger, TOMACS 1996),
 * which is exact and needs no table, however large the file.
 */
#include <math.h>

#include "kit/random.h"
#include "workloads/workload.h"

/* At 1 the integral is a logarithm. This near to 1, the power would have lost its digits. */
static bool is_harmonic(double skew)
{
	return fabs(1 - skew) < 1e-6;
}

/* The integral of x^-skew, and its inverse. */
static double area_to(double x, double skew)
{
	return is_harmonic(skew) ? log(x) : pow(x, 1 - skew) / (1 - skew);
}

static double x_at(double area, double skew)
{
	return is_harmonic(skew) ? exp(area) : pow(area * (1 - skew), 1 / (1 - skew));
}

/* Each rank owns the area from rank - 1/2 to rank + 1/2, and accepts its weight's worth. */
static uint64_t draw_rank(struct rng *random, double skew, double low, double high)
{
	for (;;) {
		double area = low + rng_real(random) * (high - low);
		double x = x_at(area, skew), rank = round(x);

		if (x >= rank || area >= area_to(rank + 0.5, skew) - pow(rank, -skew))
			return (uint64_t)rank;
	}
}

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
	while (b) {
		uint64_t rest = a % b;

		a = b;
		b = rest;
	}
	return a;
}

/* A step that visits every page once and puts popular ones far apart. */
static uint64_t scattering_step(uint64_t pages)
{
	uint64_t step = (uint64_t)((double)pages * 0.618) + 1;

	while (common_divisor(step, pages) != 1)
		step++;
	return step;
}

struct keys zipf_keys(const struct config *config)
{
	struct keys keys = keys_for_transactions(config, 1);
	uint64_t pages = config->data_pages, step = scattering_step(pages);
	struct rng random = { config->seed };
	double skew = config->skew;
	double low = area_to(1.5, skew) - 1, high = area_to((double)pages + 0.5, skew);

	for (size_t i = 0; i < keys.count; i++)
		keys.at[i] = (uint32_t)(draw_rank(&random, skew, low, high) * step % pages);
	return keys;
}
