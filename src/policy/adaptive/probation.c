/*
 * probation.c - One partition's newest pages, in order of arrival.
 *
 * Each arrival draws a ticket, and writes its frame number in that ticket's slot. Unlike
 * a freelist's, this queue can be read in the middle, and no one waits for a slot: one that is
 * late or overrun names a frame that holds another ticket, and is skipped. The frame that
 * it should have named is left with an expired ticket, by which the hand knows to take it.
 */
#include "policy/adaptive/probation.h"

#include "sys/pause.h"

#define PREFETCH_TICKETS 12U
/* Those who fill a long freelist expire a line of slots at a time, and seldom meet at the head. */
#define MOST_POPPED 16U
#define LONG_FREELIST (8 * MOST_POPPED)

static size_t slot_bytes(const struct queues *queues)
{
	return queues->most_slots * sizeof(*queues->slots);
}

static uint32_t slots_wanted(const struct queues *queues)
{
	return UINT32_C(1) << log2_ceil(lfb_hand_frames(queues->hand));
}

int lfb_probation_open(struct queues *queues)
{
	queues->most_slots = slots_wanted(queues);
	store_relaxed(&queues->slot_mask, queues->most_slots - 1);
	queues->slots = lfb_map(slot_bytes(queues));
	return queues->slots ? 0 : -ENOMEM;
}

void lfb_probation_close(struct queues *queues)
{
	lfb_unmap((void *)queues->slots, slot_bytes(queues));
}

/* Under a new mask no ticket finds its slot. So all expire, and the hand takes their pages. */
void lfb_probation_fit(struct queues *queues)
{
	uint32_t mask = slots_wanted(queues) - 1;

	if (mask == load_relaxed(&queues->slot_mask))
		return;
	store_relaxed(&queues->slot_mask, mask);
	store_relaxed(&queues->head, load_relaxed(&queues->tail));
}

static _Atomic uint32_t *slot_of(const struct queues *queues, uint32_t ticket)
{
	return &queues->slots[ticket & load_relaxed(&queues->slot_mask)];
}

static void prefetch_holder(const struct lfb_ranking *ranking, const struct queues *queues,
			    uint32_t ticket)
{
	const struct adaptive *self = ranking->state;
	uint32_t frame_no = load_relaxed(slot_of(queues, ticket));

	lfb_ranking_prefetch(ranking, frame_no);
	__builtin_prefetch(&self->notes[frame_no], 1);
}

/* The frame whose page is on probation with this ticket, and its word; or LFB_NO_FRAME. */
static uint32_t find_holder(const struct lfb_ranking *ranking, const struct queues *queues,
			    uint32_t ticket, uint64_t *seen)
{
	const struct adaptive *self = ranking->state;
	uint32_t frame_no = load_relaxed(slot_of(queues, ticket));

	*seen = lfb_ranking_word(ranking, frame_no);
	if (lfb_word_resident(*seen) && own_rank(*seen) & PROBATION &&
	    load_relaxed(&self->notes[frame_no].ticket) == ticket &&
	    queues_of(ranking, frame_no) == queues)
		return frame_no;
	return LFB_NO_FRAME;
}

/* This CAS alone is retried, since a hot page that stayed YOUNG would be evicted. */
static void come_of_age(struct lfb_ranking *ranking, const struct queues *queues, uint32_t ticket)
{
	uint32_t frame_no;
	uint64_t seen;

	do
		frame_no = find_holder(ranking, queues, ticket, &seen);
	while (frame_no != LFB_NO_FRAME && (own_rank(seen) & YOUNG) == YOUNG &&
	       !set_own_rank(ranking, frame_no, seen, PROBATION | lfb_word_usage(seen)));
}

/* A2. Pages come of age several at a time, so that their cache misses overlap. */
static void age_the_youngest(struct lfb_ranking *ranking, struct queues *queues, uint32_t tail)
{
	uint32_t young = min_u32(load_relaxed(&queues->target_pages) / 2, YOUNGEST_PAGES);
	uint32_t waiting = tail - load_relaxed(&queues->first_young);

	if ((int32_t)waiting <= (int32_t)(young + young / 4))
		return;

	uint32_t first = tail - min_u32(waiting, 2 * YOUNGEST_PAGES), end = tail - young;
	store_relaxed(&queues->first_young, end);
	for (uint32_t ticket = first; ticket != end; ticket++)
		prefetch_holder(ranking, queues, ticket);
	for (uint32_t ticket = first; ticket != end; ticket++)
		come_of_age(ranking, queues, ticket);
}

uint32_t lfb_probation_push(struct lfb_ranking *ranking, struct queues *queues,
			    const uint32_t *frames, uint32_t count)
{
	struct adaptive *self = ranking->state;
	uint32_t first = add_relaxed(&queues->tail, count);

	LFB_PAUSE(POLICY_READ_RANK);
	for (uint32_t i = 0; i < count; i++) {
		store_relaxed(&self->notes[frames[i]].ticket, first + i);
		store_relaxed(slot_of(queues, first + i), frames[i]);
	}
	age_the_youngest(ranking, queues, first + count);
	return first + count;
}

bool lfb_probation_pop(struct lfb_ranking *ranking, struct queues *queues, uint32_t least,
		       struct lfb_sweep *sweep, uint32_t *frame_no, uint64_t *seen)
{
	if (!sweep->left) {
		int32_t spare = (int32_t)(load_relaxed(&queues->tail) -
					  load_relaxed(&queues->head) - least);

		if (spare < 0)
			return false;
		uint32_t count = sweep->queued < LONG_FREELIST
					 ? 1
					 : min_u32((uint32_t)spare + 1, MOST_POPPED);
		/* A race may expire a few tickets early. With a CAS, many cores would all retry. */
		uint32_t head = add_relaxed(&queues->head, count);

		sweep->next = head;
		sweep->left = count;
		for (uint32_t i = 1; i < count; i++)
			prefetch_holder(ranking, queues, head + i);
		if (count == 1)
			prefetch_holder(ranking, queues, head + PREFETCH_TICKETS);
	}
	sweep->left--;
	*frame_no = find_holder(ranking, queues, sweep->next++, seen);
	return true;
}

void lfb_probation_promote(struct lfb_ranking *ranking, uint32_t frame_no, uint64_t seen)
{
	struct adaptive *self = ranking->state;
	const struct queues *queues = queues_of(ranking, frame_no);
	unsigned usage = lfb_word_usage(seen);
	unsigned count = usage == HIT ? 1 + lfb_word_dirty(seen) : 0; /* A10 */

	if (set_own_rank(ranking, frame_no, seen, count) && usage != UNUSED)
		store_relaxed(&self->notes[frame_no].used_at, load_relaxed(&queues->now));
}
