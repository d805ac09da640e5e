/* credit.h - How far a partition may yet fall behind the shadow (A8, A9). */
#ifndef LFB_POLICY_ADAPTIVE_CREDIT_H
#define LFB_POLICY_ADAPTIVE_CREDIT_H

#include "policy/adaptive/parts.h"

/* Credit is kept in fiftieths of a miss, and each of the shadow's misses earns one. */
#define CREDIT_FOR_A_MISS INT64_C(50)

static inline bool lfb_in_credit(const struct queues *queues)
{
	return load_relaxed(&queues->in_credit);
}

static inline bool lfb_on_trial(const struct queues *queues)
{
	return !load_relaxed(&queues->past_trial);
}

/* On trial, only the shadow's misses are counted. */
static inline int64_t lfb_worth_of_a_miss(const struct queues *queues)
{
	return lfb_on_trial(queues) ? 0 : CREDIT_FOR_A_MISS;
}

/* @amount may be negative. */
void lfb_credit_add(struct queues *queues, int64_t amount);
/* The shadow's first lap has found a page that was never used again. */
void lfb_credit_note_unused(struct queues *queues);
/* Evens it out, since a ghost that one partition made may be missed in any. */
void lfb_credit_share(struct lfb_ranking *ranking);

#endif
