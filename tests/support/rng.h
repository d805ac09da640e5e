/* rng.h - The kit's random numbers, and the seed that a test gives them. */
#ifndef SUPPORT_RNG_H
#define SUPPORT_RNG_H

#include <stdlib.h>

#include "kit/random.h"

/* The seed of this run: $LFB_TEST_SEED, or 1. */
static inline uint64_t test_seed(void)
{
	const char *text = getenv("LFB_TEST_SEED");

	return text ? strtoull(text, NULL, 0) : 1;
}

#endif
