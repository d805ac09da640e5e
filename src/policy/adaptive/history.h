/*
 * history.h - What a pool remembers of the pages that it evicted.
 *
 * A direct-mapped table of one word a page. It forgets by being overwritten, and
 * takes one stranger in 4,096 for an acquaintance. Either costs a miss at worst,
 * so every access is relaxed and none is retried.
 */
#ifndef LFB_POLICY_ADAPTIVE_HISTORY_H
#define LFB_POLICY_ADAPTIVE_HISTORY_H

#include "lfbuf_policy.h"
#include "sys/base.h"
#include "sys/memory.h"

#define HISTORY_SLOTS_PER_FRAME 4U
#define HISTORY_TIME_MASK 0xfffU
#define HISTORY_LONGEST_STAY 0x7fU

struct lfb_history {
	_Atomic uint32_t *slots;
	size_t size;
};

/* Times are in ticks, and only the low 12 bits of @left_at are kept. */
struct lfb_departure {
	uint32_t left_at;
	uint32_t stay; /* How long it was on probation, from 1; 0 if it left the main clock. */
};

/* A word, from the top: 13 bits of the tag's hash with the lowest set, the stay, the time. */
#define HISTORY_STAY_SHIFT 12
#define HISTORY_CHECK_SHIFT 19

static inline int lfb_history_open(struct lfb_history *history, uint32_t frame_count)
{
	history->size = (size_t)frame_count * HISTORY_SLOTS_PER_FRAME;
	history->slots = lfb_map_huge(history->size * sizeof(*history->slots));
	return history->slots ? 0 : -ENOMEM;
}

static inline void lfb_history_close(struct lfb_history *history)
{
	lfb_unmap((void *)history->slots, history->size * sizeof(*history->slots));
}

static inline _Atomic uint32_t *lfb_history_slot(const struct lfb_history *history, uint64_t hash)
{
	return &history->slots[(hash >> 34) * history->size >> 30];
}

/* Never 0, which is a vacant slot. */
static inline uint32_t lfb_history_check(uint64_t hash)
{
	return (uint32_t)hash >> HISTORY_CHECK_SHIFT | 1;
}

static inline void lfb_history_note(struct lfb_history *history, struct lfb_tag tag,
				    struct lfb_departure departure)
{
	uint64_t hash = lfb_tag_hash(tag);

	store_relaxed(lfb_history_slot(history, hash),
		      lfb_history_check(hash) << HISTORY_CHECK_SHIFT |
			      min_u32(departure.stay, HISTORY_LONGEST_STAY) << HISTORY_STAY_SHIFT |
			      (departure.left_at & HISTORY_TIME_MASK));
}

/* The entry stays: if the page leaves again, it overwrites it. */
static inline bool lfb_history_recall(const struct lfb_history *history, struct lfb_tag tag,
				      struct lfb_departure *out)
{
	uint64_t hash = lfb_tag_hash(tag);
	uint32_t word = load_relaxed(lfb_history_slot(history, hash));

	out->left_at = word & HISTORY_TIME_MASK;
	out->stay = word >> HISTORY_STAY_SHIFT & HISTORY_LONGEST_STAY;
	return word >> HISTORY_CHECK_SHIFT == lfb_history_check(hash);
}

#endif
