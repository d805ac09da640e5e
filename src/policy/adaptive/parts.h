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
#include "sys/memory.h"

/* Time is counted in misses. One pool's worth of them makes at most this many ticks. */
#define TICKS_PER_POOL 128U

/* A rank in the main clock is a count, and whether it was hit since the hand last came. */
#define MAX_COUNT 5U
#define FRESH 8U
/* A rank on probation is one of these two, and one of the three counts. */
#define PROBATION 16U
#define YOUNG (PROBATION | 8U)
enum { UNUSED, WON, HIT };

/* Above all those bits is 0 for an extra, or else the page's count in the shadow, plus 1. */
#define SHADOW_USE 32U
#define IN_SHADOW(count) (((count) + 1) * SHADOW_USE)

/* A6. After so many steps a search also samples. */
#define LONG_SEARCH 1024U
#define STRIDE 8U
#define MOST_VACANCIES 1024U

/* One a frame. Written by whoever admits its page or passes the hand over it. */
struct note {
	_Atomic uint32_t ticket;  /* On probation. */
	_Atomic uint32_t used_at; /* Unless FRESH or HIT, the page is unused since this tick. */
	_Atomic uint32_t seat;	  /* See seats.h. */
};

/* One a partition. */
struct queues {
	alignas(CACHE_LINE) _Atomic uint32_t *slots; /* Frame numbers, by ticket. */
	uint32_t most_slots;
	_Atomic uint32_t slot_mask;
	struct lfb_hand *hand;
	_Atomic uint64_t *line; /* Pages that wait for seats in the shadow, by turn. */
	uint32_t line_mask;
	_Atomic uint32_t seated_at_once;
	uint32_t seat_count; /* The hand's frames at the last resize. */

	/* Copies of the pool's, which each tick sends round, so that few cores read each line. */
	alignas(CACHE_LINE) _Atomic uint32_t now;
	_Atomic uint32_t main_now, target_pages;
	_Atomic bool scanning;		    /* Hardly any miss is of a page that was here before. */
	_Atomic bool in_credit, past_trial; /* No copies, but they too are seldom written. */

	/* Tickets from head to tail are on probation. A sweep moves one, and a miss the other. */
	alignas(CACHE_LINE) _Atomic uint32_t head;
	alignas(CACHE_LINE) _Atomic uint32_t tail;
	_Atomic uint32_t first_young;
	_Atomic int64_t drift;	  /* Moves of the target that wait for the next tick. */
	_Atomic uint32_t returns; /* Misses of pages that the history knows, not yet summed. */

	/* The shadow's cache lines: one that each miss writes, the credit's, and the hand's. */
	alignas(CACHE_LINE) _Atomic uint64_t end_of_line;
	alignas(CACHE_LINE) _Atomic int64_t credit;
	alignas(CACHE_LINE) _Atomic uint64_t shadow_hand;
	_Atomic uint64_t first_in_line, patrol;
	_Atomic uint32_t unused_at_first; /* The unused pages that its first lap has found. */
	_Atomic int32_t marked_extras;
	_Atomic uint32_t extras_below; /* The search for one goes on below this frame. */
	_Atomic uint32_t extras_end;   /* None is marked from here on. */
};

struct adaptive {
	struct note *notes;
	_Atomic uint32_t *seats;  /* The shadow's, numbered as the frames are. */
	_Atomic uint64_t *extras; /* A bit for each frame. */
	struct lfb_history history;
	/* These follow the pool's size. */
	_Atomic uint32_t frames, tick_pages;
	_Atomic uint32_t pool_ticks,
		margin_ticks; /* A pool's worth of pages, and a 14th of that. */
	_Atomic bool evicting;

	/*
	 * Time, in ticks: pages admitted to the pool, and pages evicted from its main clocks. Only
	 * a tick uses this line.
	 */
	alignas(CACHE_LINE) _Atomic uint32_t now;
	_Atomic uint32_t main_now;
	_Atomic bool scanning;
	struct lfb_target target;

	/* Seats that were left vacant for no one, by turn. Any partition may take one. */
	alignas(CACHE_LINE) _Atomic uint32_t first_vacancy;
	_Atomic uint32_t end_of_vacancies, vacancies[MOST_VACANCIES];

	struct queues queues[];
};

static inline struct queues *queues_of(const struct lfb_ranking *ranking, uint32_t frame_no)
{
	struct adaptive *self = ranking->state;

	return &self->queues[lfb_ranking_partition(ranking, frame_no)];
}

static inline uint64_t hash_of(const struct lfb_ranking *ranking, uint32_t frame_no)
{
	return lfb_tag_hash(lfb_ranking_tag(ranking, frame_no));
}

/* One in eight lies across two lines. */
static inline void prefetch_note(const struct adaptive *self, uint32_t frame_no)
{
	__builtin_prefetch(&self->notes[frame_no].ticket, 1);
	__builtin_prefetch(&self->notes[frame_no].seat, 1);
}

/*
 * How many frames a hand should claim at once. Among hot pages a search is long, and cores would
 * queue for the hand. It gives back those that it does not need, or they just miss a lap.
 */
static inline uint32_t stride_of(const struct lfb_sweep *sweep)
{
	return lfb_hand_frames(sweep->hand) >= STRIDE * STRIDE * 2 &&
			       sweep->fruitless >= STRIDE / 2 &&
			       sweep->fruitless < LONG_SEARCH - STRIDE
		       ? STRIDE
		       : 1;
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

static inline unsigned own_rank(uint64_t word)
{
	return lfb_word_rank(word) % SHADOW_USE;
}

static inline bool is_extra(uint64_t word)
{
	return lfb_word_rank(word) < SHADOW_USE;
}

/* For a page that is no extra. */
static inline unsigned shadow_count(uint64_t word)
{
	return lfb_word_rank(word) / SHADOW_USE - 1;
}

/* The rank in @word, with all but the shadow's part changed to @own. */
static inline unsigned rank_with_own(uint64_t word, unsigned own)
{
	return lfb_word_rank(word) - own_rank(word) + own;
}

static inline bool set_own_rank(struct lfb_ranking *ranking, uint32_t frame_no, uint64_t seen,
				unsigned own)
{
	return lfb_ranking_set_rank(ranking, frame_no, seen, rank_with_own(seen, own));
}

/*
 * Readies an idle page to go out of turn. The pool queues a cleaned page only if it is unused, and
 * no hit could take a saturated one off a freelist.
 */
static inline uint32_t nominate_early(struct lfb_ranking *ranking, uint32_t frame_no,
				      uint64_t *seen)
{
	struct adaptive *self = ranking->state;
	unsigned rank = own_rank(*seen), unused = rank & PROBATION;

	if (!set_own_rank(ranking, frame_no, *seen, unused))
		return LFB_NO_FRAME;
	if (unused ? rank == (PROBATION | HIT) : rank & FRESH)
		store_relaxed(&self->notes[frame_no].used_at,
			      load_relaxed(&queues_of(ranking, frame_no)->now));
	*seen = lfb_word_with_rank(*seen, rank_with_own(*seen, unused));
	return frame_no;
}

/* Racing sweeps can take the head a little past the tail. */
static inline uint32_t probation_length(const struct queues *queues)
{
	uint32_t head = load_relaxed(&queues->head), length = load_relaxed(&queues->tail) - head;

	return (int32_t)length > 0 ? length : 0;
}

/* A11. */
static inline bool waits_for_log(const struct lfb_ranking *ranking, const struct queues *queues,
				 uint32_t frame_no)
{
	const struct adaptive *self = ranking->state;

	return lfb_ranking_forces_log(ranking, frame_no) &&
	       idle_ticks(self, queues, frame_no) < load_relaxed(&self->pool_ticks) * 3 / 8;
}

#endif
