/* descent.c - Lookups in a tree of three levels: the root, then the inner pages, then leaves. */
#include "kit/random.h"
#include "workloads/workload.h"

enum { ROOT, FIRST_INNER, FIRST_LEAF = FIRST_INNER + DESCENT_INNER_PAGES };
enum { LEVELS = 3 };

struct keys descent_keys(const struct config *config)
{
	struct keys keys = keys_for_transactions(config, LEVELS);
	uint64_t leaves = config->data_pages - FIRST_LEAF;
	struct rng random = { config->seed };

	for (uint32_t *key = keys.at; key < keys.at + keys.count;) {
		double position = rng_real(&random);

		*key++ = ROOT;
		*key++ = FIRST_INNER + (uint32_t)(position * DESCENT_INNER_PAGES);
		*key++ = FIRST_LEAF + (uint32_t)(position * (double)leaves);
	}
	return keys;
}
