/* workload.c - The list of workloads, and the simple ones. */
#include "workloads/workload.h"

#include <stdlib.h>
#include <sys/param.h>

#include "kit/memory.h"
#include "kit/random.h"

enum {
	MIN_RANDOM_KEYS = 1 << 20,
	TRANSACTIONS_PER_FRAME = 16,
	SAMPLED_PER_FRAME = 4,
	MARKS_PER_FRAME = 32,
	MAX_SCAN_PAGES = 1 << 22,
	SCANNED_PER_HOT_READ = 4,
};

static struct keys keys_new(size_t count)
{
	return (struct keys){ .at = must_calloc(count, sizeof(uint32_t)), .count = count };
}

void keys_free(struct keys *keys)
{
	free(keys->at);
	free(keys->fingerprints);
}

static uint64_t resident_pages(const struct config *config)
{
	return MIN(config->pool_pages, config->data_pages);
}

struct keys keys_for_transactions(const struct config *config, unsigned requests)
{
	uint64_t count =
		MAX(MIN_RANDOM_KEYS / requests, TRANSACTIONS_PER_FRAME * resident_pages(config));

	/* A short run, with its warm-up, would never reach the rest. */
	if (config->requests)
		count = MIN(count, 2 * howmany(config->requests, requests));
	return keys_new(count * requests);
}

static struct keys keys_in_order(size_t count)
{
	struct keys keys = keys_new(count);

	for (size_t i = 0; i < count; i++)
		keys.at[i] = (uint32_t)i;
	return keys;
}

static struct keys uniform_keys(const struct config *config)
{
	struct keys keys = keys_for_transactions(config, 1);
	struct rng random = { config->seed };

	for (size_t i = 0; i < keys.count; i++)
		keys.at[i] = (uint32_t)rng_below(&random, config->data_pages);
	return keys;
}

static struct keys first_page_keys(const struct config *config)
{
	(void)config;
	return keys_new(MIN_RANDOM_KEYS);
}

static struct keys scan_keys(const struct config *config)
{
	return keys_in_order(MIN(config->data_pages, MAX_SCAN_PAGES));
}

uint64_t workload_hot_pages(const struct config *config)
{
	return config->workload->hot_set ? resident_pages(config) / 2 : 0;
}

static struct keys scan_mix_keys(const struct config *config)
{
	uint64_t hot_pages = resident_pages(config) / 2;
	struct rng random = { config->seed };
	uint64_t scanned = MIN(config->data_pages - hot_pages, MAX_SCAN_PAGES);
	struct keys keys = keys_new(scanned + howmany(scanned, SCANNED_PER_HOT_READ));
	uint32_t next_page = (uint32_t)hot_pages;

	for (size_t i = 0; i < keys.count; i++)
		keys.at[i] = i % (SCANNED_PER_HOT_READ + 1)
				     ? next_page++
				     : (uint32_t)rng_below(&random, hot_pages);
	return keys;
}

static const struct workload workloads[] = {
	{ "uniform", uniform_keys, .takes_write_share = true },
	{ "zipf", zipf_keys, .takes_write_share = true, .takes_skew = true },
	{ "hot", first_page_keys, .takes_write_share = true },
	{ "descent", descent_keys, .min_pages = DESCENT_INNER_PAGES + 2 },
	{ "select-only", select_only_keys, .min_pages = 16 },
	{ "tpcb", tpcb_keys, .min_pages = 16, .always_writes = true },
	{ "scan", scan_keys, .bulk = true },
	{ "scan-mix", scan_mix_keys, .min_pages = 2, .bulk = true, .hot_set = true },
	/* The file chooses an append's page, so its keys only count operations. */
	{ "append", first_page_keys, .always_writes = true, .bulk = true, .appends = true },
	{ "btree", uniform_keys, .takes_write_share = true, .on_tree = true },
	{ "btree-zipf", zipf_keys, .takes_write_share = true, .takes_skew = true, .on_tree = true },
};

const char *workload_name(size_t index)
{
	return index < COUNT_OF(workloads) ? workloads[index].name : NULL;
}

const struct workload *workload_at(size_t index)
{
	return &workloads[index];
}

struct keys workload_keys(const struct config *config)
{
	struct keys keys = config->workload->make_keys(config);
	struct rng random = { ~config->seed };

	for (size_t i = 0; config->write_share > 0 && i < keys.count; i++)
		if (rng_real(&random) < config->write_share)
			keys.at[i] |= KEY_UPDATE;
	return keys;
}

/* The first distinct pages of @sample, and then any others, until there are @count. */
static struct keys distinct_keys(const struct keys *sample, size_t count, uint64_t data_pages)
{
	/* In a huge file pages share marks, which only passes some over. */
	size_t marks = MIN(data_pages, MARKS_PER_FRAME * count), found = 0;
	bool *taken = must_calloc(marks, sizeof(*taken));
	struct keys keys = keys_new(count);

	for (size_t i = 0; found < count; i++) {
		uint32_t page_no =
			i < sample->count ? key_page(sample->at[i]) : (uint32_t)(i - sample->count);

		if (!taken[page_no % marks])
			keys.at[found++] = page_no;
		taken[page_no % marks] = true;
	}
	free(taken);
	return keys;
}

struct keys workload_preload_keys(const struct config *config)
{
	if (config->workload->make_keys == first_page_keys)
		return keys_in_order(1);
	if (config->data_pages <= config->pool_pages)
		return keys_in_order(config->data_pages);
	/* All of the hot set, or its first reads would be blamed on the scan. */
	if (config->workload->hot_set)
		return keys_in_order(config->pool_pages);

	/* What an earlier run would have left: a policy may be slow to drop anything else. */
	struct config earlier = *config;

	earlier.seed++;
	earlier.requests = SAMPLED_PER_FRAME * config->pool_pages;

	struct keys sample = config->workload->make_keys(&earlier);
	struct keys keys = distinct_keys(&sample, config->pool_pages, config->data_pages);

	keys_free(&sample);
	return keys;
}
