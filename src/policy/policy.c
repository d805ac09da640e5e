/* policy.c - The policies, by name, and putting one to work. */
#include "policy/policy.h"

#include <string.h>

#include "sys/memory.h"

extern const struct lfb_policy lfb_adaptive_policy;
extern const struct lfb_policy lfb_clock_policy;
extern const struct lfb_policy lfb_fifo_policy;
extern const struct lfb_policy lfb_lru_policy;
extern const struct lfb_policy lfb_lru2_policy;

const struct lfb_policy *const lfb_policies[] = {
	&lfb_adaptive_policy, &lfb_clock_policy, &lfb_lru2_policy,
	&lfb_lru_policy,      &lfb_fifo_policy,	 NULL,
};

const struct lfb_policy *lfb_policy_named(const char *name)
{
	for (const struct lfb_policy *const *policy = lfb_policies; *policy; policy++)
		if (strcmp((*policy)->name, name) == 0)
			return *policy;
	return NULL;
}

int lfb_ranking_open(struct lfb_ranking *ranking, const struct lfb_policy *policy,
		     const struct lfb_frames *frames)
{
	*ranking = (struct lfb_ranking){ policy, .frames = *frames };
	for (unsigned rank = 0; rank < STATE_RANKS; rank++) {
		unsigned next = policy->rank_after_hit[rank];
		/* A policy that wants to hear of every hit has no saturated pages. */
		bool saturated = policy->rank_after_hit[next] == next && !policy->hit;

		ranking->after_hit[rank] =
			state_with_rank(0, next) | (saturated ? STATE_SATURATED : 0);
	}
	ranking->hands = lfb_alloc(frames->partition_count * sizeof(*ranking->hands));
	if (!ranking->hands)
		return -ENOMEM;
	for (unsigned i = 0; i < frames->partition_count; i++)
		ranking->hands[i] =
			(struct lfb_hand){ lfb_partition_start(frames, i),
					   lfb_partition_size(frames, i), .partition = i };
	return policy->open ? policy->open(ranking) : 0;
}

void lfb_ranking_close(struct lfb_ranking *ranking)
{
	if (ranking->state && ranking->policy->close)
		ranking->policy->close(ranking);
	lfb_free(ranking->hands);
}
