/*
 * lru.c - Exact least recently used: a yardstick. It is NOT lock-free.
 *
 * Each partition keeps its pages in a circular list, and one mutex, which every hit
 * takes, guards them all.
 */
#include <errno.h>
#include <pthread.h>

#include "lfbuf_policy.h"
#include "sys/memory.h"

struct link {
	struct link *older, *newer; /* NULL while out of the list. */
};

struct lru {
	pthread_mutex_t mutex;
	struct link *links;		      /* One a frame. */
	struct link ends[LFB_MAX_PARTITIONS]; /* Each lies between its list's newest and oldest. */
};

static void take_out(struct link *link)
{
	if (!link->newer)
		return;
	link->older->newer = link->newer;
	link->newer->older = link->older;
	*link = (struct link){ 0 };
}

static void make_newest(struct link *end, struct link *link)
{
	take_out(link);
	*link = (struct link){ end->older, end };
	link->older->newer = end->older = link;
}

static struct link *end_of(const struct lfb_ranking *ranking, uint32_t frame_no)
{
	struct lru *lru = ranking->state;

	return &lru->ends[lfb_ranking_partition(ranking, frame_no)];
}

static uint32_t nominate(struct lfb_ranking *ranking, struct lfb_sweep *sweep, uint64_t *seen)
{
	struct lru *lru = ranking->state;
	struct link *end = &lru->ends[sweep->hand->partition];
	uint32_t frame_no = LFB_NO_FRAME;

	pthread_mutex_lock(&lru->mutex);
	if (end->newer != end) {
		frame_no = (uint32_t)(end->newer - lru->links);
		*seen = lfb_ranking_word(ranking, frame_no);
		make_newest(end, end->newer); /* In case it stays (P1). */
	}
	pthread_mutex_unlock(&lru->mutex);
	return frame_no != LFB_NO_FRAME && lfb_word_idle(*seen) ? frame_no : LFB_NO_FRAME;
}

static void admitted(struct lfb_ranking *ranking, uint32_t frame_no, bool through_ring)
{
	struct lru *lru = ranking->state;

	(void)through_ring; /* P4 */
	pthread_mutex_lock(&lru->mutex);
	make_newest(end_of(ranking, frame_no), &lru->links[frame_no]);
	pthread_mutex_unlock(&lru->mutex);
}

static void hit(struct lfb_ranking *ranking, uint32_t frame_no)
{
	struct lru *lru = ranking->state;

	pthread_mutex_lock(&lru->mutex);
	if (lru->links[frame_no].newer)
		make_newest(end_of(ranking, frame_no), &lru->links[frame_no]);
	pthread_mutex_unlock(&lru->mutex);
}

static void left(struct lfb_ranking *ranking, uint32_t frame_no, uint64_t last, bool replaced)
{
	struct lru *lru = ranking->state;

	(void)last;
	(void)replaced;
	pthread_mutex_lock(&lru->mutex);
	take_out(&lru->links[frame_no]);
	pthread_mutex_unlock(&lru->mutex);
}

static int open_lru(struct lfb_ranking *ranking)
{
	struct lru *lru = ranking->state = lfb_alloc(sizeof(*lru));

	if (!lru)
		return -ENOMEM;
	pthread_mutex_init(&lru->mutex, NULL);
	for (unsigned i = 0; i < ranking->partition_count; i++)
		lru->ends[i] = (struct link){ &lru->ends[i], &lru->ends[i] };
	lru->links = lfb_map(ranking->frame_count * sizeof(*lru->links));
	return lru->links ? 0 : -ENOMEM;
}

static void close_lru(struct lfb_ranking *ranking)
{
	struct lru *lru = ranking->state;

	lfb_unmap(lru->links, ranking->frame_count * sizeof(*lru->links));
	pthread_mutex_destroy(&lru->mutex);
	lfb_free(lru);
}

const struct lfb_policy lfb_lru_policy = {
	.version = LFB_POLICY_VERSION,
	.name = "lru",
	.first_rank = 1,
	.rank_after_hit = { 1, 1 },
	.nominate = nominate,
	.open = open_lru,
	.close = close_lru,
	.admitted = admitted,
	.hit = hit,
	.left = left,
};
