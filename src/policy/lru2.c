/*
 * lru2.c - Exact LRU-2 (O'Neil, O'Neil and Weikum, SIGMOD 1993). It is NOT lock-free.
 *
 * The victim is the least recent page with one known use, or else the page whose
 * second-last use is oldest. An evicted page's last use is remembered for one pool's
 * worth of evictions. Each partition keeps its pages in a heap, and one mutex, which
 * every hit takes, guards everything.
 */
#include <errno.h>
#include <pthread.h>

#include "lfbuf_policy.h"
#include "sys/memory.h"

/* Added to a second-last use, so that it sorts after every page that has none. */
#define USED_TWICE (UINT64_C(1) << 63)

struct page {
	uint64_t last_use;
	uint32_t place; /* In its heap, or 0. */
};

struct node {
	uint64_t key;
	uint32_t frame_no;
};

struct heap {
	struct node *nodes; /* From 1, with the least key on top. */
	uint32_t count;
};

/* Evictions are numbered from 1. A hash chain runs from newer to older, so it expires by itself. */
struct eviction {
	struct lfb_tag tag;
	uint64_t last_use, older;
};

struct lru2 {
	pthread_mutex_t mutex;
	uint64_t now, evictions;
	uint32_t frames; /* At the pool's present size. */
	struct page *pages;
	struct node *nodes;
	struct eviction *history;
	uint64_t *chains;
	struct heap heaps[LFB_MAX_PARTITIONS];
};

static struct heap *heap_of(const struct lfb_ranking *ranking, uint32_t frame_no)
{
	struct lru2 *lru2 = ranking->state;

	return &lru2->heaps[lfb_ranking_partition(ranking, frame_no)];
}

static void put(struct lru2 *lru2, struct heap *heap, uint32_t place, struct node node)
{
	heap->nodes[place] = node;
	lru2->pages[node.frame_no].place = place;
}

/* Puts @node in the vacant @place, or above or below it. */
static void sift(struct lru2 *lru2, struct heap *heap, uint32_t place, struct node node)
{
	const struct node *nodes = heap->nodes;

	for (; place > 1 && nodes[place / 2].key > node.key; place /= 2)
		put(lru2, heap, place, nodes[place / 2]);
	for (uint32_t child; (child = 2 * place) <= heap->count; place = child) {
		child += child < heap->count && nodes[child + 1].key < nodes[child].key;
		if (nodes[child].key >= node.key)
			break;
		put(lru2, heap, place, nodes[child]);
	}
	put(lru2, heap, place, node);
}

/* One extra: the eviction that makes room for a page does not count against its history. */
static size_t history_size(const struct lfb_ranking *ranking)
{
	const struct lru2 *lru2 = ranking->state;

	return (size_t)lru2->frames + 1;
}

static uint64_t *chain_of(const struct lfb_ranking *ranking, struct lfb_tag tag)
{
	struct lru2 *lru2 = ranking->state;

	return &lru2->chains[(lfb_tag_hash(tag) >> 32) * lru2->frames >> 32];
}

/* An evicted page's last use, or 0 if that is forgotten. */
static uint64_t recall(const struct lfb_ranking *ranking, struct lfb_tag tag)
{
	const struct lru2 *lru2 = ranking->state;

	for (uint64_t at = *chain_of(ranking, tag);
	     at && lru2->evictions - at < history_size(ranking);) {
		const struct eviction *eviction = &lru2->history[at % history_size(ranking)];

		if (eviction->tag.file_id == tag.file_id && eviction->tag.page_no == tag.page_no)
			return eviction->last_use;
		at = eviction->older;
	}
	return 0;
}

static void remember(const struct lfb_ranking *ranking, struct lfb_tag tag, uint64_t last_use)
{
	struct lru2 *lru2 = ranking->state;
	uint64_t *chain = chain_of(ranking, tag);

	lru2->history[++lru2->evictions % history_size(ranking)] =
		(struct eviction){ tag, last_use, *chain };
	*chain = lru2->evictions;
}

static uint32_t nominate(struct lfb_ranking *ranking, struct lfb_sweep *sweep, uint64_t *seen)
{
	struct lru2 *lru2 = ranking->state;
	struct heap *heap = &lru2->heaps[sweep->hand->partition];
	uint32_t frame_no = LFB_NO_FRAME;

	pthread_mutex_lock(&lru2->mutex);
	if (heap->count) {
		frame_no = heap->nodes[1].frame_no;
		*seen = lfb_ranking_word(ranking, frame_no);
		/* In case it stays, it goes behind all others until its next use (P1). */
		sift(lru2, heap, 1, (struct node){ USED_TWICE + ++lru2->now, frame_no });
	}
	pthread_mutex_unlock(&lru2->mutex);
	return frame_no != LFB_NO_FRAME && lfb_word_idle(*seen) ? frame_no : LFB_NO_FRAME;
}

static void admitted(struct lfb_ranking *ranking, uint32_t frame_no, bool through_ring)
{
	struct lru2 *lru2 = ranking->state;
	struct heap *heap = heap_of(ranking, frame_no);
	struct lfb_tag tag = lfb_ranking_tag(ranking, frame_no);

	pthread_mutex_lock(&lru2->mutex);
	uint64_t now = lru2->pages[frame_no].last_use = ++lru2->now;
	uint64_t earlier_use = through_ring ? now : recall(ranking, tag); /* P4 */
	sift(lru2, heap, ++heap->count,
	     (struct node){ earlier_use ? USED_TWICE + earlier_use : now, frame_no });
	pthread_mutex_unlock(&lru2->mutex);
}

static void hit(struct lfb_ranking *ranking, uint32_t frame_no)
{
	struct lru2 *lru2 = ranking->state;
	struct page *page = &lru2->pages[frame_no];

	pthread_mutex_lock(&lru2->mutex);
	if (page->place) {
		sift(lru2, heap_of(ranking, frame_no), page->place,
		     (struct node){ USED_TWICE + page->last_use, frame_no });
		page->last_use = ++lru2->now;
	}
	pthread_mutex_unlock(&lru2->mutex);
}

static void left(struct lfb_ranking *ranking, uint32_t frame_no, uint64_t last, bool replaced)
{
	struct lru2 *lru2 = ranking->state;
	struct heap *heap = heap_of(ranking, frame_no);
	struct page *page = &lru2->pages[frame_no];

	(void)last;
	pthread_mutex_lock(&lru2->mutex);
	struct node bottom = heap->nodes[heap->count--];
	if (bottom.frame_no != frame_no)
		sift(lru2, heap, page->place, bottom);
	page->place = 0;
	if (replaced)
		remember(ranking, lfb_ranking_tag(ranking, frame_no), page->last_use);
	pthread_mutex_unlock(&lru2->mutex);
}

/* The history's places depend on its size, so it starts afresh: every entry expires. */
static void resized(struct lfb_ranking *ranking)
{
	struct lru2 *lru2 = ranking->state;
	uint32_t frames = lfb_ranking_frames(ranking);

	pthread_mutex_lock(&lru2->mutex);
	if (frames != lru2->frames) {
		lru2->frames = frames;
		lru2->evictions += (uint64_t)ranking->frame_count + 1;
	}
	pthread_mutex_unlock(&lru2->mutex);
}

static int open_lru2(struct lfb_ranking *ranking)
{
	struct lru2 *lru2 = ranking->state = lfb_alloc(sizeof(*lru2));
	size_t frames = ranking->frame_count;

	if (!lru2)
		return -ENOMEM;
	pthread_mutex_init(&lru2->mutex, NULL);
	lru2->frames = ranking->frame_count;
	lru2->pages = lfb_map(frames * sizeof(*lru2->pages));
	lru2->nodes = lfb_map((frames + 1) * sizeof(*lru2->nodes));
	lru2->history = lfb_map((frames + 1) * sizeof(*lru2->history));
	lru2->chains = lfb_map(frames * sizeof(*lru2->chains));
	if (!lru2->pages || !lru2->nodes || !lru2->history || !lru2->chains)
		return -ENOMEM;
	for (unsigned i = 0; i < ranking->partition_count; i++)
		lru2->heaps[i].nodes = lru2->nodes + ranking->hands[i].first_frame;
	return 0;
}

static void close_lru2(struct lfb_ranking *ranking)
{
	struct lru2 *lru2 = ranking->state;
	size_t frames = ranking->frame_count;

	lfb_unmap(lru2->pages, frames * sizeof(*lru2->pages));
	lfb_unmap(lru2->nodes, (frames + 1) * sizeof(*lru2->nodes));
	lfb_unmap(lru2->history, (frames + 1) * sizeof(*lru2->history));
	lfb_unmap(lru2->chains, frames * sizeof(*lru2->chains));
	pthread_mutex_destroy(&lru2->mutex);
	lfb_free(lru2);
}

const struct lfb_policy lfb_lru2_policy = {
	.version = LFB_POLICY_VERSION,
	.name = "lru2",
	.first_rank = 1,
	.rank_after_hit = { 1, 1 },
	.nominate = nominate,
	.open = open_lru2,
	.close = close_lru2,
	.admitted = admitted,
	.hit = hit,
	.left = left,
	.resized = resized,
};
