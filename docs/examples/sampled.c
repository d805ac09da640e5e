/*
 * sampled.c - A reclaim design with no hand, list or thread: each miss looks at a few frames at
 * random, and evicts the least used. docs/writing-a-design.md walks through it.
 */
#include "designs/design.h"
#include "designs/victim.h"
#include "kit/random.h"

#define SAMPLES 5
/* Then the pool's last resort takes over, which looks at every frame. */
#define MOST_TRIES 64

struct sample {
	uint32_t frame_no;
	uint64_t word;
};

/* The least used idle page of a few, or LFB_NO_FRAME. Looking at a page ages it. */
static struct sample least_used(struct lfb_ranking *ranking, const struct lfb_hand *hand,
				struct rng *rng)
{
	struct sample best = { .frame_no = LFB_NO_FRAME };

	for (int i = 0; i < SAMPLES; i++) {
		uint32_t frame_no = lfb_hand_frame(hand, rng_next(rng));
		uint64_t word = lfb_ranking_word(ranking, frame_no);

		if (!lfb_word_idle(word))
			continue;
		if (lfb_word_usage(word)) {
			unsigned lower = lfb_word_rank(word) - 1;

			if (!lfb_ranking_set_rank(ranking, frame_no, word, lower))
				continue; /* Someone is using it. */
			word = lfb_word_with_rank(word, lower);
		}
		if (best.frame_no == LFB_NO_FRAME ||
		    lfb_word_usage(word) < lfb_word_usage(best.word))
			best = (struct sample){ frame_no, word };
	}
	return best;
}

static uint32_t take(struct lfb_reclaim_worker *worker)
{
	struct lfb_ranking *ranking = &worker->shared->residence->ranking;
	unsigned partition = lfb_balance_choose(worker);
	/* No shared state and no clock, so threads do not contend and a seed repeats its run. */
	struct rng rng = { (uint64_t)worker->residence->serial << 32 |
			   worker->residence->allocations };

	for (int tries = 0, taken = 0; tries < MOST_TRIES && taken == 0; tries++) {
		struct sample victim = least_used(ranking, &ranking->hands[partition], &rng);

		LFB_COUNT_IN(worker->counts, partition, frames_swept, SAMPLES);
		if (victim.frame_no != LFB_NO_FRAME)
			taken = victim_take(worker, victim.frame_no, victim.word);
		if (taken > 0) {
			LFB_COUNT_IN(worker->counts, partition, buffers_backend_clocksweep, 1);
			return victim.frame_no;
		}
	}
	return LFB_NO_FRAME;
}

static const struct lfb_source source = { .take = take };

const struct design sampled_design = { &source, .has_partitions = true };
