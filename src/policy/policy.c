/* policy.c - The policies, by name, and putting one to work. */
#include "policy/policy.h"

#include <string.h>

#include "sys/memory.h"

static_assert(
	LFB_RANKS == STATE_RANKS && LFB_PRIVATE_RANK_SHIFT == STATE_RANK_SHIFT &&
		LFB_PRIVATE_USAGE == RANK_USAGE && LFB_PRIVATE_PHASE == STATE_PHASE &&
		PHASE_EMPTY == 0 && LFB_PRIVATE_RESIDENT == STATE_RESIDENT &&
		LFB_PRIVATE_SATURATED == STATE_SATURATED && LFB_PRIVATE_DIRTY == STATE_DIRTY &&
		LFB_PRIVATE_WRITING == STATE_WRITING &&
		(uint64_t)(LFB_PRIVATE_LIVES - 1) << LFB_PRIVATE_LIFE_SHIFT == STATE_GENERATION &&
		LFB_PRIVATE_SERIAL_BITS == LFB_FILE_SERIAL_BITS &&
		offsetof(struct lfb_private_frame, last_lsn) ==
			offsetof(struct lfb_frame, last_lsn),
	"lfbuf_policy_inline.h has the layouts right; if it changes, raise LFB_POLICY_VERSION");
static_assert(LFB_POLICY_VERSION == 4 && sizeof(struct lfb_policy) == 384 &&
		      sizeof(struct lfb_ranking) == 584 && sizeof(struct lfb_sweep) == 32 &&
		      sizeof(struct lfb_hand) == 128 && sizeof(struct lfb_frame) == 64 &&
		      offsetof(struct lfb_frame, state) == 0 &&
		      offsetof(struct lfb_frame, file_id) == 16 &&
		      offsetof(struct lfb_frame, page_no) == 24 &&
		      offsetof(struct lfb_frame, last_lsn) == 40 &&
		      offsetof(struct lfb_frame, partition) == 63 && STATE_PINS == 0x3ffff,
	      "compiled policies know these; if one changes, raise LFB_POLICY_VERSION");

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

int lfb_ranking_open(struct lfb_ranking *ranking, const struct lfb_policy *policy, void *arg,
		     const struct lfb_frames *frames)
{
	static const bool no_log = false;

	*ranking = (struct lfb_ranking){ policy,
					 .arg = arg,
					 .frame_count = frames->count,
					 .partition_count = frames->partition_count,
					 .private_headers = lfb_inline_frame(frames->headers),
					 .private_has_log = &no_log };
	if (policy->hit || policy->revisited)
		ranking->private_heard_ranks = policy->hit ? LFB_RANKS : policy->revisits_below;
	for (unsigned rank = 0; rank < STATE_RANKS; rank++) {
		unsigned next = policy->rank_after_hit[rank];
		/* Hits on a saturated page are inlined, and the policy would not hear of them. */
		bool saturated = policy->rank_after_hit[next] == next &&
				 next >= ranking->private_heard_ranks;

		ranking->private_after_hit[rank] =
			(uint16_t)(next | (saturated ? STATE_SATURATED >> STATE_RANK_SHIFT : 0));
	}
	ranking->hands = lfb_alloc(frames->partition_count * sizeof(*ranking->hands));
	if (!ranking->hands)
		return -ENOMEM;
	for (unsigned i = 0; i < frames->partition_count; i++)
		ranking->hands[i] =
			(struct lfb_hand){ lfb_partition_start(frames, i),
					   lfb_partition_span(frames, i), .partition = i };

	int error = policy->open ? policy->open(ranking) : 0;
	if (error || lfb_frames_present(frames) == frames->count)
		return error;
	for (unsigned i = 0; i < frames->partition_count; i++)
		lfb_hand_set_frames(&ranking->hands[i], lfb_partition_run(frames, i));
	lfb_ranking_resized(ranking);
	return 0;
}

void lfb_ranking_resized(struct lfb_ranking *ranking)
{
	/* Evictions are compared in laps, which have just changed their length. */
	for (unsigned i = 0; i < ranking->partition_count; i++)
		__atomic_store_n(&ranking->hands[i].private_evictions, 0, __ATOMIC_RELAXED);
	if (ranking->policy->resized)
		ranking->policy->resized(ranking);
}

void lfb_ranking_follow_log(struct lfb_ranking *ranking, const _Atomic bool *has_log,
			    const _Atomic uint64_t *durable_lsn)
{
	ranking->private_has_log = (const bool *)has_log;
	ranking->private_durable_lsn = (const uint64_t *)durable_lsn;
}

void lfb_ranking_close(struct lfb_ranking *ranking)
{
	for (uint32_t i = ranking->partition_count, end = ranking->frame_count;
	     ranking->hands && i--; end = ranking->hands[i].first_frame)
		lfb_hand_set_frames(&ranking->hands[i],
				    end - ranking->hands[i].first_frame); /* P6 */
	if (ranking->state && ranking->policy->close)
		ranking->policy->close(ranking);
	lfb_free(ranking->hands);
}
