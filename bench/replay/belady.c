/*
 * belady.c - The offline bound: evict the page whose next use is furthest off.
 *
 * Belady, IBM Systems Journal, 1966. As in the pool, every missed page comes in.
 * It needs the future, so it takes eight bytes of memory a request.
 */
#include "replay/play.h"

#include <stdlib.h>

#include "kit/memory.h"

#define NEVER UINT64_MAX

enum { BATCH = 1 << 13 };

struct page {
	uint64_t lsn;	/* Of its last write, while it is dirty. */
	uint32_t place; /* In the heap, or 0. */
};

struct resident {
	uint64_t next_use;
	uint32_t page;
};

struct belady {
	struct page *pages;
	struct resident *heap; /* From 1, with the furthest next use on top. */
	size_t count, capacity;
	uint64_t log_end, log_durable;
	struct play_result result;
};

/* For each request, the number of the next one for the same page. */
static uint64_t *find_next_uses(const struct tape *tape)
{
	uint64_t *next_uses = must_calloc(tape->requests, sizeof(*next_uses));
	uint64_t **last_uses = must_calloc(tape->pages, sizeof(*last_uses));
	struct tape_request batch[BATCH];
	uint64_t now = 0;

	for (size_t count; (count = tape_read(tape, now, batch, BATCH));) {
		for (size_t i = 0; i < count; i++, now++) {
			if (last_uses[batch[i].page])
				*last_uses[batch[i].page] = now;
			last_uses[batch[i].page] = &next_uses[now];
			next_uses[now] = NEVER;
		}
	}
	free(last_uses);
	return next_uses;
}

static void put(struct belady *belady, size_t place, struct resident resident)
{
	belady->heap[place] = resident;
	belady->pages[resident.page].place = (uint32_t)place;
}

static void sift_up(struct belady *belady, size_t place, struct resident resident)
{
	for (; place > 1 && belady->heap[place / 2].next_use < resident.next_use; place /= 2)
		put(belady, place, belady->heap[place / 2]);
	put(belady, place, resident);
}

/* Returns the leaf that is left vacant. */
static size_t evict_top(struct belady *belady)
{
	struct page *victim = &belady->pages[belady->heap[1].page];
	size_t place = 1;

	belady->result.writes += victim->lsn != 0;
	if (victim->lsn > belady->log_durable) {
		belady->log_durable = belady->log_end;
		belady->result.log_flushes++;
	}
	*victim = (struct page){ 0 };
	for (size_t child; (child = 2 * place) <= belady->count; place = child) {
		child += child < belady->count &&
			 belady->heap[child + 1].next_use > belady->heap[child].next_use;
		put(belady, place, belady->heap[child]);
	}
	return place;
}

static void play_request(struct belady *belady, struct tape_request request, uint64_t lsn,
			 uint64_t next_use)
{
	struct page *page = &belady->pages[request.page];
	size_t place = page->place;

	if (!place) {
		belady->result.misses++;
		place = belady->count < belady->capacity ? ++belady->count : evict_top(belady);
	}
	sift_up(belady, place, (struct resident){ next_use, request.page });
	if (request.write)
		page->lsn = belady->log_end = lsn;
}

struct play_result play_belady(const struct tape *tape, uint64_t pool_pages)
{
	struct belady belady = { .capacity = pool_pages < tape->pages ? pool_pages : tape->pages };
	uint64_t *next_uses = find_next_uses(tape), now = 0;
	struct tape_request batch[BATCH];

	belady.pages = must_calloc(tape->pages, sizeof(*belady.pages));
	belady.heap = must_calloc(belady.capacity + 1, sizeof(*belady.heap));
	for (size_t count; (count = tape_read(tape, now, batch, BATCH));)
		for (size_t i = 0; i < count; i++, now++)
			play_request(&belady, batch[i], now + 1, next_uses[now]);
	for (size_t page = 0; page < tape->pages; page++)
		belady.result.dirty_at_end += belady.pages[page].lsn != 0;
	free(belady.heap);
	free(belady.pages);
	free(next_uses);
	return belady.result;
}
