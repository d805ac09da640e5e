/*
 * sieve.c - SIEVE, as a policy from outside the tree (Zhang, Yang, Yue, Vigfusson and Rashmi,
 * "SIEVE is Simpler than LRU", NSDI 2024).
 *
 *	cc -O2 -shared -fPIC $(pkg-config --cflags lfbuf) sieve.c -o sieve.so
 *	lfb-bench replay TRACE --policy ./sieve.so,clock
 *
 * Pages queue in order of arrival, and a hit marks one as visited. A hand goes from oldest to
 * newest, clears each mark that it meets, and evicts the first page that has none. Unlike a
 * clock's, new pages join at the end and not under the hand.
 *
 * It is NOT lock-free. Victims leave from the middle of the queue, so each partition's has a
 * mutex, which misses, drops and sweeps take. Hits take none: the mark is the page's rank.
 */
#include <errno.h>
#include <lfbuf_policy.h>
#include <pthread.h>
#include <stdlib.h>

/* A new page's rank may not be 0, yet its low bits say "unused" (P3). */
enum { UNVISITED = 8, VISITED = 9 };

struct link {
	struct link *older, *newer;
};

struct queue {
	_Alignas(64) pthread_mutex_t mutex;
	struct link end;   /* Between the newest page and the oldest. */
	struct link *hand; /* The next page to examine. At the end, it starts again. */
};

struct sieve {
	struct queue queues[LFB_MAX_PARTITIONS];
	struct link *links; /* One a frame. */
};

static uint32_t nominate(struct lfb_ranking *ranking, struct lfb_sweep *sweep, uint64_t *seen)
{
	struct sieve *sieve = ranking->state;
	struct queue *queue = &sieve->queues[sweep->hand->partition];

	pthread_mutex_lock(&queue->mutex);
	struct link *link = queue->hand == &queue->end ? queue->end.newer : queue->hand;
	queue->hand = link->newer; /* A nominee that stays is met again on the next lap (P1). */
	pthread_mutex_unlock(&queue->mutex);
	if (link == &queue->end)
		return LFB_NO_FRAME;

	uint32_t frame_no = (uint32_t)(link - sieve->links);

	*seen = lfb_ranking_word(ranking, frame_no);
	if (!lfb_word_idle(*seen))
		return LFB_NO_FRAME;
	if (lfb_word_rank(*seen) != VISITED)
		return frame_no;
	lfb_ranking_set_rank(ranking, frame_no, *seen, UNVISITED);
	return LFB_NO_FRAME;
}

static void admitted(struct lfb_ranking *ranking, uint32_t frame_no, bool through_ring)
{
	struct sieve *sieve = ranking->state;
	struct queue *queue = &sieve->queues[lfb_ranking_partition(ranking, frame_no)];
	struct link *link = &sieve->links[frame_no];

	pthread_mutex_lock(&queue->mutex);
	/* A ring's page goes just behind the hand, a whole lap from being nominated (P4). */
	link->newer = through_ring ? queue->hand : &queue->end;
	link->older = link->newer->older;
	link->older->newer = link;
	link->newer->older = link;
	pthread_mutex_unlock(&queue->mutex);
}

/* Only here does a page leave the queue, since any may go without being nominated (P2). */
static void left(struct lfb_ranking *ranking, uint32_t frame_no, uint64_t last, bool replaced)
{
	struct sieve *sieve = ranking->state;
	struct queue *queue = &sieve->queues[lfb_ranking_partition(ranking, frame_no)];
	struct link *link = &sieve->links[frame_no];

	(void)last, (void)replaced;
	pthread_mutex_lock(&queue->mutex);
	if (queue->hand == link)
		queue->hand = link->newer;
	link->older->newer = link->newer;
	link->newer->older = link->older;
	pthread_mutex_unlock(&queue->mutex);
}

static int open_sieve(struct lfb_ranking *ranking)
{
	struct sieve *sieve = aligned_alloc(_Alignof(struct sieve), sizeof(*sieve));

	if (!sieve)
		return -ENOMEM;
	for (unsigned i = 0; i < ranking->partition_count; i++) {
		struct queue *queue = &sieve->queues[i];

		pthread_mutex_init(&queue->mutex, NULL);
		queue->hand = queue->end.older = queue->end.newer = &queue->end;
	}
	sieve->links = calloc(ranking->frame_count, sizeof(*sieve->links));
	ranking->state = sieve;
	return sieve->links ? 0 : -ENOMEM;
}

static void close_sieve(struct lfb_ranking *ranking)
{
	struct sieve *sieve = ranking->state;

	for (unsigned i = 0; i < ranking->partition_count; i++)
		pthread_mutex_destroy(&sieve->queues[i].mutex);
	free(sieve->links);
	free(sieve);
}

/* A host that links this file gives its address as lfb_pool_options.custom_policy. */
const struct lfb_policy sieve_policy = {
	.version = LFB_POLICY_VERSION,
	.name = "sieve",
	.first_rank = UNVISITED,
	.rank_after_hit = { [0] = VISITED, [UNVISITED] = VISITED, [VISITED] = VISITED },
	.nominate = nominate,
	.open = open_sieve,
	.close = close_sieve,
	.admitted = admitted,
	.left = left,
};

LFB_EXPORT_POLICY(sieve_policy);
