/* policy.h - The pool's side of lfbuf_policy.h, which has the rules. No policy includes this. */
#ifndef LFB_POLICY_POLICY_H
#define LFB_POLICY_POLICY_H

#include "frame/frame.h"

/* The built-in ones. Ends with NULL. The first is the default. */
extern const struct lfb_policy *const lfb_policies[];

/* NULL if there is none of that name. */
const struct lfb_policy *lfb_policy_named(const char *name);

/* Returns -ENOMEM, or what the policy's open() does. */
int lfb_ranking_open(struct lfb_ranking *ranking, const struct lfb_policy *policy, void *arg,
		     const struct lfb_frames *frames);
void lfb_ranking_close(struct lfb_ranking *ranking);

/* Relaxed: the pool checks a nominee against the partition's run itself. */
static inline void lfb_hand_set_frames(struct lfb_hand *hand, uint32_t frames)
{
	__atomic_store_n(&hand->frame_count, max_u32(frames, 1), __ATOMIC_RELAXED);
}

/* Tells the policy, once the hands are set. */
void lfb_ranking_resized(struct lfb_ranking *ranking);

/* Shows the policy how far the log is durable. Until then there is no log. */
void lfb_ranking_follow_log(struct lfb_ranking *ranking, const _Atomic bool *has_log,
			    const _Atomic uint64_t *durable_lsn);

/* Evictions that workers have set out to make in a partition. Relaxed: it guards nothing. */
static inline uint64_t lfb_hand_evictions(const struct lfb_hand *hand)
{
	return __atomic_load_n(&hand->private_evictions, __ATOMIC_RELAXED);
}

static inline void lfb_hand_add_evictions(struct lfb_hand *hand, uint32_t count)
{
	__atomic_fetch_add(&hand->private_evictions, count, __ATOMIC_RELAXED);
}

/* The word after a use of the page. */
static inline uint64_t lfb_state_used(const struct lfb_ranking *ranking, uint64_t state)
{
	return (state & ~(STATE_QUEUED | STATE_RANK)) |
	       (uint64_t)ranking->private_after_hit[state_rank(state)] << STATE_RANK_SHIFT;
}

#endif
