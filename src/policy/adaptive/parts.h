/*
 * parts.h - What the parts of the adaptive policy share. ../adaptive.c has the rules.
 *
 * Which queue a page is in, and how it has been used, is its rank. All that lies outside
 * the headers is only advice, which a race can blur and no more, so every access is
 * relaxed. A rank CAS that fails is not retried: whoever won was using the page.
 */
#ifndef LFB_POLICY_ADAPTIVE_PARTS_H
#define LFB_POLICY_ADAPTIVE_PARTS_H

#include "lfbuf_policy.h"
#include "policy/adaptive/history.h"
#include "policy/adaptive/target.h"

/* A rank in the main clock is a count, and whether it was hit since the hand last came. */
#define MAX_COUNT 3U
#define FRESH 8U
/* A rank on probation is one of these two, and one of the three counts. */
#define PROBATION 16U
#define YOUNG (PROBATION | 8U)
enum { UNUSED, WON, HIT };

/* One a frame. Written by whoever admits its page or passes the hand over it. */
struct note {
	_Atomic uint32_t ticket;  /* Its last on probation. */
	_Atomic uint32_t used_at; /* Unless FRESH or HIT, the page is unused since this tick. */
};

/* One a partition. */
struct queues {
	alignas(CACHE_LINE) _Atomic uint32_t *slots; /* Frame numbers, by ticket. */
	uint32_t slot_mask;
	struct lfb_hand *hand;

	/* Copies of the pool's, which each tick sends round, so that few cores read each line. */
	alignas(CACHE_LINE) _Atomic uint32_t now;
	_Atomic uint32_t main_now, target_pages;

	/* Tickets from head to tail are on probation. A sweep moves one, and a miss the other. */
	alignas(CACHE_LINE) _Atomic uint32_t head;
	alignas(CACHE_LINE) _Atomic uint32_t tail;
	_Atomic uint32_t first_young;
	_Atomic int64_t drift; /* Moves of the target that wait for the next tick. */
};

struct adaptive {
	struct note *notes;
	struct lfb_history history;
	uint32_t tick_pages;
	uint32_t pool_ticks, margin_ticks; /* A pool's worth of pages, and a tenth of that. */
	_Atomic bool evicting;

	/*
	 * Time, in ticks: pages admitted to the pool, and pages evicted from its main clocks. Only
	 * a tick uses this line.
	 */
	alignas(CACHE_LINE) _Atomic uint32_t now;
	_Atomic uint32_t main_now;
	struct lfb_target target;

	struct queues queues[];
};

static inline struct queues *queues_of(const struct lfb_ranking *ranking, uint32_t frame_no)
{
	struct adaptive *self = ranking->state;

	return &self->queues[lfb_ranking_partition(ranking, frame_no)];
}

#endif
