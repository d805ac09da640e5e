/*
 * credit.c - How far a partition may yet fall behind the shadow (A8, A9).
 *
 * The credit is at most
 *
 *     the stake + 1.02 * the shadow's misses - the pool's misses.
 *
 * Without any, the pool evicts only extras, and so makes no more ghosts. It falls further behind
 * only by missing those that it has, of which there is a pool at most. That is A8's bound.
 * The exceptions are few: A6's samples, and a search that meets a vacant seat.
 */
#include "policy/adaptive/credit.h"

/* These are shares of a pool of misses. They were found by trial. */
#define TRIAL_DIVISOR 8
#define STAKE_DIVISOR 6
#define DEBT_DIVISOR 4

/* With so many eighths of its pages unused, a pool needs no trial. More raise the stake. */
#define COLD_EIGHTHS 5
/* With under one in so many, its working set takes all of it. */
#define PAGES_PER_UNUSED 15

/* Until the verdict, the credit counts the shadow's misses since its hand first moved. */
static void hold_trial(struct queues *queues, int64_t amount, int64_t frames)
{
	int64_t unused = load_relaxed(&queues->unused_at_first), pool = frames * CREDIT_FOR_A_MISS;

	if (!load_relaxed(&queues->shadow_hand))
		return;

	int64_t misses = add_relaxed(&queues->credit, amount) + amount;
	bool is_full = unused * PAGES_PER_UNUSED < frames;

	if ((misses < frames / TRIAL_DIVISOR && 8 * unused < COLD_EIGHTHS * frames) ||
	    atomic_exchange_explicit(&queues->past_trial, true, memory_order_relaxed))
		return;
	store_relaxed(&queues->credit, is_full ? -pool / DEBT_DIVISOR : pool / STAKE_DIVISOR);
	store_relaxed(&queues->in_credit, !is_full);
}

void lfb_credit_note_unused(struct queues *queues)
{
	uint64_t unused = add_relaxed(&queues->unused_at_first, 1) + 1;

	if (8 * unused >= (uint64_t)COLD_EIGHTHS * lfb_hand_frames(queues->hand))
		lfb_credit_add(queues, CREDIT_FOR_A_MISS * 3 / 2);
}

void lfb_credit_add(struct queues *queues, int64_t amount)
{
	int64_t frames = lfb_hand_frames(queues->hand), pool = frames * CREDIT_FOR_A_MISS;

	if (unlikely(lfb_on_trial(queues))) {
		hold_trial(queues, amount, frames);
		return;
	}

	int64_t credit = add_relaxed(&queues->credit, amount) + amount;

	/* Old gains excuse no long loss. Only races or a shrink make a debt so large. */
	if (credit > pool || credit < -pool)
		store_relaxed(&queues->credit, credit > 0 ? pool : -pool);
	if (lfb_in_credit(queues) != (credit >= CREDIT_FOR_A_MISS))
		store_relaxed(&queues->in_credit, credit >= CREDIT_FOR_A_MISS);
}

void lfb_credit_share(struct lfb_ranking *ranking)
{
	struct adaptive *self = ranking->state;
	struct queues *end = self->queues + ranking->partition_count;
	int64_t sum = 0, sharers = 0;

	for (struct queues *queues = self->queues; queues < end; queues++) {
		if (!lfb_on_trial(queues)) {
			sum += load_relaxed(&queues->credit);
			sharers++;
		}
	}
	for (struct queues *queues = self->queues; sharers > 1 && queues < end; queues++)
		if (!lfb_on_trial(queues))
			lfb_credit_add(queues, sum / sharers - load_relaxed(&queues->credit));
}
