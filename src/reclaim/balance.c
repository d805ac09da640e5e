/*
 * balance.c - Spreading evictions over partitions.
 *
 * Always staying home would shrink the pool to one partition for a lone busy node. So every few
 * evictions a worker compares home with one other partition, in turn. A remote one must also lag
 * a neighbour of home's, or two nodes would serve each other's spare ones.
 */
#include "reclaim/reclaim.h"

/* A worker leaves home when that has evicted this share of its frames more than another. */
#define LEAD_MARGIN_DIVISOR 8
/* Turns away are short, since a partition's pages stay young until its next. */
#define MOST_EVICTIONS_AWAY 16
#define MOST_EVICTIONS_AT_HOME 64

static double laps_evicted(const struct lfb_hand *hand)
{
	return (double)lfb_hand_evictions(hand) / lfb_hand_frames(hand);
}

static bool leads(const struct lfb_hand *hands, unsigned a, unsigned b)
{
	return laps_evicted(&hands[a]) > laps_evicted(&hands[b]) + 1.0 / LEAD_MARGIN_DIVISOR;
}

/* Each of the others in a run of partitions in turn, or home if it is alone. */
static unsigned other_among(const struct lfb_reclaim_worker *worker, struct lfb_home run)
{
	unsigned home = worker->residence->home;

	if (run.count <= 1)
		return home;
	return run.first + (home - run.first + 1 + worker->choices % (run.count - 1U)) % run.count;
}

static unsigned choose(const struct lfb_reclaim_worker *worker)
{
	const struct lfb_residence *residence = worker->shared->residence;
	const struct lfb_hand *hands = residence->ranking.hands;
	unsigned home = worker->residence->home;
	unsigned other = other_among(
		worker, (struct lfb_home){ 0, (uint16_t)worker->frames->partition_count });
	int node = residence->partitions[home].node;

	if (residence->partitions[other].node != node) {
		unsigned neighbour = other_among(worker, residence->homes[node]);

		other = leads(hands, neighbour, other) ? other : neighbour;
	}
	return leads(hands, home, other) ? other : home;
}

unsigned lfb_balance_choose(struct lfb_reclaim_worker *worker)
{
	if (worker->frames->partition_count == 1)
		return 0;
	if (worker->evictions_left == 0) {
		unsigned last = worker->chosen;

		worker->chosen = choose(worker);
		worker->choices++;
		worker->evictions_left =
			clamp_u32(lfb_partition_size(worker->frames, 0) / 64, 1,
				  worker->chosen == last && last == worker->residence->home
					  ? MOST_EVICTIONS_AT_HOME
					  : MOST_EVICTIONS_AWAY);
		lfb_hand_add_evictions(&worker->shared->residence->ranking.hands[worker->chosen],
				       worker->evictions_left);
	}
	worker->evictions_left--;
	return worker->chosen;
}
