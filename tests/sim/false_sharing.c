/*
 * false_sharing.c - Each worker counts its updates in a word of its own.
 *
 * The words lie side by side, or with $PADDED in a cache line each.
 */
#include <stdlib.h>

#include "lfbuf.h"
#include "support/wrap.h"
#include "sys/base.h"

enum { MOST_WORKERS = 64, WORDS_PER_LINE = CACHE_LINE / sizeof(uint64_t) };

static alignas(CACHE_LINE) _Atomic uint64_t update_counts[MOST_WORKERS * WORDS_PER_LINE];

/* Unseen by the simulator, so it takes no time and no other thread runs meanwhile. */
static __attribute__((noinline, no_sanitize("thread"))) size_t place_of(const lfb_worker *worker)
{
	static const lfb_worker *workers[MOST_WORKERS];
	static size_t stride;
	size_t index = 0;

	if (!stride)
		stride = getenv("PADDED") ? WORDS_PER_LINE : 1;
	while (workers[index] && workers[index] != worker)
		if (++index == MOST_WORKERS)
			abort();
	workers[index] = worker;
	return index * stride;
}

WRAP(lfb_mark_dirty);

int wrap_lfb_mark_dirty(lfb_worker *worker, lfb_page *page, uint64_t lsn)
{
	atomic_fetch_add(&update_counts[place_of(worker)], 1); /* The planted line. */
	return real_lfb_mark_dirty(worker, page, lsn);
}
