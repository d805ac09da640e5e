/*
 * history.h - What a pool remembers of the pages that it evicted.
 *
 * A word for each, in the cache line that its hash picks. A full line forgets the page that was
 * used longest ago, but ghosts last. An error costs a miss at worst, so every access is relaxed
 * and none is retried.
 */
#ifndef LFB_POLICY_ADAPTIVE_HISTORY_H
#define LFB_POLICY_ADAPTIVE_HISTORY_H

#include "lfbuf_policy.h"
#include "sys/base.h"

#define HISTORY_WAYS 8U
/* Only the low bits of times are kept: 16 pools' worth of @used_at, and 4 of @mark. */
#define HISTORY_TIME_MASK 0x7ffU
#define HISTORY_MARK_MASK 0x1ffU
#define NO_GHOST UINT32_MAX

struct lfb_history {
	_Atomic uint64_t (*lines)[HISTORY_WAYS];
	size_t capacity;
	_Atomic size_t size; /* How many of the lines are in use. */
	uint64_t check_mask; /* The bits of a word that are left for the tag's hash. */
};

struct lfb_departure {
	bool from_main;
	uint32_t mark;	     /* The main clock's time then, or else its ticks on probation. */
	uint32_t used_at;    /* The tick of its last use. */
	uint32_t ghost_seat; /* Or NO_GHOST. */
};

int lfb_history_open(struct lfb_history *history, uint32_t frame_count);
void lfb_history_close(struct lfb_history *history);
void lfb_history_fit(struct lfb_history *history, uint32_t frame_count);

static inline _Atomic uint64_t *lfb_history_line(const struct lfb_history *history, uint64_t hash)
{
	return history->lines[(hash >> 32) * load_relaxed(&history->size) >> 32];
}

void lfb_history_note(struct lfb_history *history, uint64_t hash,
		      const struct lfb_departure *departure, uint32_t now);
/* If the page is remembered, this forgets it. */
bool lfb_history_recall(struct lfb_history *history, uint64_t hash, struct lfb_departure *out);

#endif
