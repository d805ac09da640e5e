/*
 * extras.c - Finding the extras: pages that the pool holds, and the shadow does not.
 *
 * Each has a bit. Only a search clears bits, so while the policy is in credit they all come to be
 * set, and no one writes them. A search starts from the newest extra and goes backwards: the
 * oldest are the fixed part of a long loop (A3), and so are worth most.
 */
#include "policy/adaptive/extras.h"

#define WORDS_PER_STEP 16U

static size_t bytes_for(uint32_t frame_count)
{
	return (frame_count / EXTRAS_PER_WORD + 1) * sizeof(uint64_t);
}

int lfb_extras_open(struct adaptive *self, uint32_t frame_count)
{
	self->extras = lfb_map(bytes_for(frame_count));
	return self->extras ? 0 : -ENOMEM;
}

void lfb_extras_close(struct adaptive *self, uint32_t frame_count)
{
	lfb_unmap((void *)self->extras, bytes_for(frame_count));
}

/* Among a few, the search for a better one would be long. */
static bool is_worth_sparing(const struct queues *queues, uint64_t word)
{
	return lfb_word_usage(word) &&
	       load_relaxed(&queues->marked_extras) >
		       (int32_t)(lfb_hand_frames(queues->hand) / EXTRAS_PER_WORD);
}

void lfb_extras_mark(struct lfb_ranking *ranking, const struct queues *by, uint32_t frame_no,
		     uint64_t word)
{
	struct adaptive *self = ranking->state;
	struct queues *queues = queues_of(ranking, frame_no);
	_Atomic uint64_t *bits = &self->extras[frame_no / EXTRAS_PER_WORD];
	uint64_t bit = UINT64_C(1) << frame_no % EXTRAS_PER_WORD;

	if (!(load_relaxed(bits) & bit) &&
	    !(atomic_fetch_or_explicit(bits, bit, memory_order_relaxed) & bit)) {
		for (uint32_t end = load_relaxed(&queues->extras_end);
		     end <= frame_no && !cas_relaxed(&queues->extras_end, &end, frame_no + 1);)
			;
		add_relaxed(&queues->marked_extras, 1);
	}
	if (queues == by && !is_worth_sparing(queues, word))
		store_relaxed(&queues->extras_below, frame_no + 1);
}

/* The count falls first, so a frozen thread leaves it too low, and no one searches in vain. */
static void unmark(struct adaptive *self, struct queues *queues, uint32_t frame_no)
{
	uint64_t bit = UINT64_C(1) << frame_no % EXTRAS_PER_WORD;

	add_relaxed(&queues->marked_extras, -1);
	if (!(atomic_fetch_and_explicit(&self->extras[frame_no / EXTRAS_PER_WORD], ~bit,
					memory_order_relaxed) &
	      bit))
		add_relaxed(&queues->marked_extras, 1);
}

void lfb_extras_fit(struct adaptive *self, struct queues *queues)
{
	uint32_t end = queues->hand->first_frame + lfb_hand_frames(queues->hand);
	uint32_t old_end = atomic_exchange(&queues->extras_end, end); /* A later mark raises it. */

	for (uint32_t frame_no = end; frame_no < old_end; frame_no++)
		if (load_relaxed(&self->extras[frame_no / EXTRAS_PER_WORD]))
			unmark(self, queues, frame_no);
}

static uint32_t next_marked(const struct adaptive *self, struct queues *queues)
{
	uint32_t first = queues->hand->first_frame, below = load_relaxed(&queues->extras_below);
	uint32_t end = max_u32(first + 1, load_relaxed(&queues->extras_end));
	uint32_t found = LFB_NO_FRAME;

	for (unsigned i = 0; i < WORDS_PER_STEP && found == LFB_NO_FRAME; i++) {
		uint32_t last = (below > first && below < end ? below : end) - 1;
		uint64_t bits = load_relaxed(&self->extras[last / EXTRAS_PER_WORD])
				<< (EXTRAS_PER_WORD - 1 - last % EXTRAS_PER_WORD);

		below = last - (bits ? (uint32_t)__builtin_clzll(bits) : last % EXTRAS_PER_WORD);
		if (bits && below >= first)
			found = below;
	}
	store_relaxed(&queues->extras_below, below);
	return found;
}

uint32_t lfb_extras_next(struct lfb_ranking *ranking, struct queues *queues,
			 struct lfb_sweep *sweep, uint64_t *seen)
{
	uint32_t frame_no = next_marked(ranking->state, queues);

	if (frame_no == LFB_NO_FRAME)
		return LFB_NO_FRAME;
	*seen = lfb_ranking_word(ranking, frame_no);

	bool may_go = lfb_word_idle(*seen) && is_extra(*seen);

	if (may_go && is_worth_sparing(queues, *seen) && !lfb_sweep_tries_anyway(sweep))
		return LFB_NO_FRAME;
	/* One that is busy, or is passed over, is left to the other queues or the patrol. */
	unmark(ranking->state, queues, frame_no);
	return may_go ? nominate_early(ranking, frame_no, seen) : LFB_NO_FRAME;
}
