/*
 * history.h - What a pool remembers of the pages that it evicted.
 *
 * A direct-mapped table of one word a page. It forgets by being overwritten, and
 * takes one stranger in 2,048 for an acquaintance. Either costs a miss at worst,
 * so every access is relaxed and none is retried.
 */
#ifndef LFB_POLICY_ADAPTIVE_HISTORY_H
#define LFB_POLICY_ADAPTIVE_HISTORY_H

#include "lfbuf_policy.h"
#include "sys/base.h"
#include "sys/memory.h"

#define HISTORY_SLOTS_PER_FRAME 4U
/* Only the low bits of times are kept: 16 pools' worth of @used_at, and 4 of @mark. */
#define HISTORY_TIME_MASK 0x7ffU
#define HISTORY_MARK_MASK 0x1ffU
#define HISTORY_SHORT_MARK_MASK 0xffU

struct lfb_history {
	_Atomic uint32_t *slots;
	size_t capacity;
	_Atomic size_t size; /* How many of the slots are in use. */
};

/* Where a page was when it left, and so what its mark is. The values lie above the marks' bits. */
enum lfb_exit {
	FROM_PROBATION = 0,	/* Its ticks there. This mark and the next are short. */
	FROM_FOLLOWING = 0x100, /* The ticks from its birth to its last use. */
	FROM_MAIN = 0x200,	/* The main clock's time. */
};

struct lfb_departure {
	enum lfb_exit from;
	uint32_t mark;
	uint32_t used_at; /* The tick of its last use. */
};

/* A word, from the top: 11 bits of the tag's hash, then the fields. 0 is a vacant slot. */
#define HISTORY_MARK_SHIFT 11
#define HISTORY_CHECK_SHIFT 21

static inline int lfb_history_open(struct lfb_history *history, uint32_t frame_count)
{
	history->capacity = (size_t)frame_count * HISTORY_SLOTS_PER_FRAME;
	store_relaxed(&history->size, history->capacity);
	history->slots = lfb_map_huge(history->capacity * sizeof(*history->slots));
	return history->slots ? 0 : -ENOMEM;
}

static inline void lfb_history_close(struct lfb_history *history)
{
	lfb_unmap((void *)history->slots, history->capacity * sizeof(*history->slots));
}

/* A new size forgets everyone, so the old one stays while it is near enough. */
static inline void lfb_history_fit(struct lfb_history *history, uint32_t frame_count)
{
	size_t old = load_relaxed(&history->size);
	size_t size = (size_t)frame_count * HISTORY_SLOTS_PER_FRAME;

	if (size > old - old / 4 && size < old + old / 4)
		return;
	store_relaxed(&history->size, size);
	lfb_release((void *)history->slots, history->capacity * sizeof(*history->slots));
}

static inline _Atomic uint32_t *lfb_history_slot(const struct lfb_history *history, uint64_t hash)
{
	return &history->slots[(hash >> 34) * load_relaxed(&history->size) >> 30];
}

static inline uint32_t lfb_history_check(uint64_t hash)
{
	return (uint32_t)hash >> HISTORY_CHECK_SHIFT;
}

static inline void lfb_history_note(struct lfb_history *history, struct lfb_tag tag,
				    struct lfb_departure departure)
{
	uint64_t hash = lfb_tag_hash(tag);
	uint32_t mark = departure.from == FROM_MAIN
				? departure.mark & HISTORY_MARK_MASK
				: min_u32(departure.mark, HISTORY_SHORT_MARK_MASK);

	store_relaxed(lfb_history_slot(history, hash),
		      lfb_history_check(hash) << HISTORY_CHECK_SHIFT |
			      (departure.from | mark) << HISTORY_MARK_SHIFT |
			      (departure.used_at & HISTORY_TIME_MASK));
}

/* The entry stays: if the page leaves again, it overwrites it. */
static inline bool lfb_history_recall(const struct lfb_history *history, struct lfb_tag tag,
				      struct lfb_departure *out)
{
	uint64_t hash = lfb_tag_hash(tag);
	uint32_t word = load_relaxed(lfb_history_slot(history, hash));
	uint32_t marked = word >> HISTORY_MARK_SHIFT;

	out->from = marked & FROM_MAIN ? FROM_MAIN : (enum lfb_exit)(marked & FROM_FOLLOWING);
	out->mark = (marked ^ out->from) & HISTORY_MARK_MASK;
	out->used_at = word & HISTORY_TIME_MASK;
	return word && word >> HISTORY_CHECK_SHIFT == lfb_history_check(hash);
}

#endif
