/* fingerprints.c - Knowing the right page in a file that has no stamps. */
#include "workloads/fingerprints.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/param.h>

#include "kit/memory.h"
#include "kit/random.h"
#include "kit/stop.h"
#include "kit/team.h"

enum { SAMPLED_LINES = 4, LINE_WORDS = 8, MEMO_SLOTS = 1 << 17, CLAIM_KEYS = 256 };

/* Relaxed throughout: each word stands alone, and a barrier comes before the confirmation. */
struct fingerprint {
	_Atomic uint32_t value;
};

struct confirmation {
	const struct keys *keys;
	const struct data_file *data;
	atomic_size_t next_key;
	/* Pairs of page number and fingerprint that have passed, to spare repeated reads. */
	_Atomic uint64_t memo[MEMO_SLOTS];
};

struct fingerprint *fingerprints_new(size_t count)
{
	return must_calloc(count, sizeof(struct fingerprint));
}

/* The first cache line, the last, and two between: headers alone are often alike. */
__attribute__((no_sanitize("thread"))) uint32_t fingerprint_of(const void *page, size_t page_size)
{
	size_t last_line = page_size / sizeof(uint64_t) / LINE_WORDS - 1;
	const uint64_t *words = page;
	uint64_t hash = 0;

	for (size_t line = 0; line < SAMPLED_LINES; line++)
		for (size_t i = 0; i < LINE_WORDS; i++)
			hash = hash * GOLDEN_RATIO +
			       words[last_line * line / (SAMPLED_LINES - 1) * LINE_WORDS + i];
	return (uint32_t)rng_next(&(struct rng){ hash }) | 1;
}

uint32_t fingerprint_recorded(const struct keys *keys, size_t index, uint32_t seen)
{
	_Atomic uint32_t *slot = &keys->fingerprints[index].value;
	uint32_t recorded = atomic_load_explicit(slot, memory_order_relaxed);

	if (!recorded && atomic_compare_exchange_strong_explicit(
				 slot, &recorded, seen, memory_order_relaxed, memory_order_relaxed))
		return seen;
	return recorded;
}

static void confirm_key(struct confirmation *job, size_t index, void *page)
{
	uint32_t seen =
		atomic_load_explicit(&job->keys->fingerprints[index].value, memory_order_relaxed);
	uint64_t page_no = key_page(job->keys->at[index]), pair = page_no << 32 | seen;
	_Atomic uint64_t *memo = &job->memo[page_no % MEMO_SLOTS];

	if (!seen || atomic_load_explicit(memo, memory_order_relaxed) == pair ||
	    !data_read_page(job->data, job->data->fd, page_no, page))
		return;
	if (fingerprint_of(page, job->data->page_size) != seen)
		fail("page %" PRIu64 " as served differs from %s; did the file change?", page_no,
		     job->data->path);
	atomic_store_explicit(memo, pair, memory_order_relaxed);
}

static void confirm_keys(struct team *team, void *arg)
{
	struct confirmation *job = arg;
	void *page = must_calloc(1, job->data->page_size);
	size_t first, count = job->keys->count;

	(void)team;
	while (!stop_requested() && (first = atomic_fetch_add(&job->next_key, CLAIM_KEYS)) < count)
		for (size_t index = first; index < MIN(first + CLAIM_KEYS, count); index++)
			confirm_key(job, index, page);
	free(page);
}

/* With as many threads as read the pages, so that it takes about as long at worst. */
void fingerprints_confirm(const struct keys *keys, const struct data_file *data, unsigned threads)
{
	struct confirmation *job = must_calloc(1, sizeof(*job));

	job->keys = keys;
	job->data = data;

	struct team *helpers = team_start("confirm", threads - 1, confirm_keys, job, 0);

	confirm_keys(helpers, job);
	if (helpers)
		team_join(helpers);
	free(job);
}
