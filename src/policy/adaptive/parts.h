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
#include "policy/adaptive/survey.h"
#include "policy/adaptive/target.h"

/* Time is counted in misses. One pool's worth of them makes at most this many ticks. */
#define TICKS_PER_POOL 128U

/* A rank in the main clock is a count, and whether it was hit since the hand last came. */
#define MAX_COUNT 5U
#define FRESH 8U
/* A rank on probation is one of these two, and one of the three counts. */
#define PROBATION 16U
#define YOUNG (PROBATION | 8U)
enum { UNUSED, WON, HIT };

/* It has been nominated for its age, and may be waiting in a freelist. */
#define OFFERED 1U

/* One a frame. Written by whoever admits its page or passes the hand over it. */
struct note {
	union {
		_Atomic uint32_t ticket; /* On probation. */
		_Atomic uint32_t birth;	 /* In the clock: twice the tick it came in, and OFFERED. */
	};
	_Atomic uint32_t used_at; /* Unless FRESH or HIT, the page is unused since this tick. */
};

/* One a partition. */
struct queues {
	alignas(CACHE_LINE) _Atomic uint32_t *slots; /* Frame numbers, by ticket. */
	uint32_t most_slots;
	_Atomic uint32_t slot_mask;
	struct lfb_hand *hand;

	/* Copies of the pool's, which each tick sends round, so that few cores read each line. */
	alignas(CACHE_LINE) _Atomic uint32_t now;
	_Atomic uint32_t main_now, target_pages, reach;
	_Atomic bool following, plain_counts, out_of_step, scanning;

	/* Tickets from head to tail are on probation. A sweep moves one, and a miss the other. */
	alignas(CACHE_LINE) _Atomic uint32_t head;
	alignas(CACHE_LINE) _Atomic uint32_t tail;
	_Atomic uint32_t first_young;
	_Atomic int64_t drift; /* Moves of the target that wait for the next tick. */
	/* Since the last survey. */
	_Atomic uint32_t returns_within_reach, returns_beyond_reach, quick_returns;
};

struct adaptive {
	struct note *notes;
	struct lfb_history history;
	/* These follow the pool's size. */
	_Atomic uint32_t frames, tick_pages;
	_Atomic uint32_t pool_ticks,
		margin_ticks; /* A pool's worth of pages, and a tenth of that. */
	_Atomic bool evicting;

	/*
	 * Time, in ticks: pages admitted to the pool, and pages evicted from its main clocks. Only
	 * a tick uses this line.
	 */
	alignas(CACHE_LINE) _Atomic uint32_t now;
	_Atomic uint32_t main_now;
	struct lfb_target target;

	alignas(CACHE_LINE) struct lfb_survey survey;

	struct queues queues[];
};

static inline struct queues *queues_of(const struct lfb_ranking *ranking, uint32_t frame_no)
{
	struct adaptive *self = ranking->state;

	return &self->queues[lfb_ranking_partition(ranking, frame_no)];
}

/* Partitions hear of a tick at different moments, so @then may be just ahead. */
static inline uint32_t ticks_since(uint32_t then, uint32_t now)
{
	return (int32_t)(now - then) > 0 ? now - then : 0;
}

static inline uint32_t idle_ticks(const struct adaptive *self, const struct queues *queues,
				  uint32_t frame_no)
{
	return ticks_since(load_relaxed(&self->notes[frame_no].used_at),
			   load_relaxed(&queues->now));
}

static inline void set_birth(struct adaptive *self, uint32_t frame_no, uint32_t tick)
{
	store_relaxed(&self->notes[frame_no].birth, 2 * tick);
}

/* These two are for a page in the clock. */
static inline bool was_born_at(const struct adaptive *self, uint32_t frame_no, uint32_t tick)
{
	return (load_relaxed(&self->notes[frame_no].birth) & ~OFFERED) == 2 * tick;
}

static inline uint32_t age_ticks(const struct adaptive *self, const struct queues *queues,
				 uint32_t frame_no)
{
	return ticks_since(load_relaxed(&self->notes[frame_no].birth) & ~OFFERED,
			   2 * load_relaxed(&queues->now)) /
	       2;
}

/* Racing sweeps can take the head a little past the tail. */
static inline uint32_t probation_length(const struct queues *queues)
{
	uint32_t head = load_relaxed(&queues->head), length = load_relaxed(&queues->tail) - head;

	return (int32_t)length > 0 ? length : 0;
}

/* A10. Not while following, when another page would go sooner for it. */
static inline bool waits_for_log(const struct lfb_ranking *ranking, const struct queues *queues,
				 uint32_t frame_no)
{
	const struct adaptive *self = ranking->state;

	return lfb_ranking_forces_log(ranking, frame_no) && !load_relaxed(&queues->following) &&
	       idle_ticks(self, queues, frame_no) < load_relaxed(&self->pool_ticks) * 3 / 8;
}

#endif
