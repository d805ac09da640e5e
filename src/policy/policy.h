/*
 * policy.h - The seam for replacement policies.
 *
 * A policy owns five bits of each header, its rank, and nominates victims. The
 * pool does the rest: it checks a nominee, cleans it, queues it or evicts it.
 *
 * P1  A nominee may stay: it can be hit, spared or fail to write. The policy must
 *     come back to it by itself.
 * P2  Any idle page may go without being nominated: through a ring, a drop, a
 *     checkpoint, or the pool's last resort.
 * P3  The low three bits of a rank are a usage count, and 0 means unused.
 * P4  A ring recycles its own pages. If they are nominated at once, it never fills.
 */
#ifndef LFB_POLICY_POLICY_H
#define LFB_POLICY_POLICY_H

#include "policy/hand.h"

/* A policy at work in one pool. */
struct lfb_ranking {
	const struct lfb_policy *policy;
	/* For each rank, the word's rank and SATURATED bits after a hit. */
	uint64_t after_hit[STATE_RANKS];
	struct lfb_frames frames;
	struct lfb_hand *hands; /* By partition. */
	void *state;		/* The policy's own. */
};

struct lfb_policy {
	const char *name;

	/* A new page's rank, which is not 0. One that came through a ring starts at 0 instead. */
	uint8_t first_rank;
	/* If not 0, that of a prefetched page, whose use is promised but may be a while off. */
	uint8_t prefetched_rank;
	/* What a hit makes of each rank, inside the pin's own CAS. */
	uint8_t rank_after_hit[STATE_RANKS];

	/*
	 * Examines one frame of the sweep's partition. Returns it, with the word it
	 * had in @seen, if it is idle and should go or if it is EMPTY; otherwise
	 * LFB_NO_FRAME. Eight calls a frame must be enough to find a victim.
	 */
	uint32_t (*nominate)(struct lfb_ranking *ranking, struct lfb_sweep *sweep, uint64_t *seen);

	/* The rest may be NULL. open() sets ranking->state, and close() frees it. */
	int (*open)(struct lfb_ranking *ranking);
	void (*close)(struct lfb_ranking *ranking);
	/* This frame's page will soon be admitted, or may soon leave: the time to prefetch. */
	void (*foresee)(struct lfb_ranking *ranking, uint32_t frame_no);
	/* A page became resident, and the caller keeps it so during the call. */
	void (*admitted)(struct lfb_ranking *ranking, uint32_t frame_no, bool through_ring);
	/*
	 * The same pages but a ring's, a few of one partition at a time, for a policy that queues
	 * them. The call may come some misses later, when they are gone, or never.
	 */
	void (*line_up)(struct lfb_ranking *ranking, const uint32_t *frames, uint32_t count);
	/* For policies that need more than a rank. After a view, the page may be gone. */
	void (*hit)(struct lfb_ranking *ranking, uint32_t frame_no);
	/* A nominee was passed over, for prefer_clean or for a stream. It may have gone since. */
	void (*spared)(struct lfb_ranking *ranking, uint32_t frame_no);
	/*
	 * A page left. The caller owns the frame, whose tag is intact and whose last
	 * word was @last. @replaced is false for a drop and for a ring's own page.
	 */
	void (*left)(struct lfb_ranking *ranking, uint32_t frame_no, uint64_t last, bool replaced);
};

/* Ends with NULL. The first is the default. */
extern const struct lfb_policy *const lfb_policies[];

/* NULL if there is none of that name. */
const struct lfb_policy *lfb_policy_named(const char *name);

int lfb_ranking_open(struct lfb_ranking *ranking, const struct lfb_policy *policy,
		     const struct lfb_frames *frames);
void lfb_ranking_close(struct lfb_ranking *ranking);

/* The word after a use of the page. */
static inline uint64_t lfb_state_used(const struct lfb_ranking *ranking, uint64_t state)
{
	return (state & ~(STATE_QUEUED | STATE_RANK)) | ranking->after_hit[state_rank(state)];
}

#endif
