/* history.c - What a pool remembers of the pages that it evicted. */
#include "policy/adaptive/history.h"

#include "sys/memory.h"

/* A word, from the top: bits of the tag's hash, the ghost's seat + 1, and these. 0 is vacant. */
#define SEAT_SHIFT 21
#define FROM_MAIN (1U << 20)
#define MARK_SHIFT 11

/* A page that left no ghost is forgotten as if it were so many ticks older. */
#define HANDICAP_FROM_MAIN 64U
#define HANDICAP_FROM_PROBATION 192U

/* 2.4 words a frame. */
static size_t lines_for(uint32_t frame_count)
{
	return (size_t)frame_count * 3 / 10 + 1;
}

int lfb_history_open(struct lfb_history *history, uint32_t frame_count)
{
	history->capacity = lines_for(frame_count);
	history->check_mask = UINT64_MAX << (SEAT_SHIFT + log2_ceil((uint64_t)frame_count + 1));
	store_relaxed(&history->size, history->capacity);
	history->lines = lfb_map_huge(history->capacity * sizeof(*history->lines));
	return history->lines ? 0 : -ENOMEM;
}

void lfb_history_close(struct lfb_history *history)
{
	lfb_unmap((void *)history->lines, history->capacity * sizeof(*history->lines));
}

/* A new size forgets everyone, so the old one stays while it is near enough. */
void lfb_history_fit(struct lfb_history *history, uint32_t frame_count)
{
	size_t old = load_relaxed(&history->size), size = lines_for(frame_count);

	if (size > old - old / 4 && size < old + old / 4)
		return;
	store_relaxed(&history->size, size);
	lfb_release((void *)history->lines, history->capacity * sizeof(*history->lines));
}

/* The top bit is set, so that no page matches a vacant word. */
static uint64_t check_of(const struct lfb_history *history, uint64_t hash)
{
	return (hash << 32 | UINT64_C(1) << 63) & history->check_mask;
}

void lfb_history_note(struct lfb_history *history, uint64_t hash,
		      const struct lfb_departure *departure, uint32_t now)
{
	_Atomic uint64_t *line = lfb_history_line(history, hash);
	uint64_t seat_mask = ~history->check_mask >> SEAT_SHIFT << SEAT_SHIFT;
	uint32_t oldest = 0; /* Its age, and under that its way. */

	for (unsigned way = 0; way < HISTORY_WAYS; way++) {
		uint64_t word = load_relaxed(&line[way]);
		uint32_t handicap = word & FROM_MAIN ? HANDICAP_FROM_MAIN : HANDICAP_FROM_PROBATION;
		/* Another partition may have heard of a tick first. */
		uint32_t age = ((now + 1 - (uint32_t)word) & HISTORY_TIME_MASK) +
			       (word & seat_mask ? 0 : handicap) + (word ? 0 : HISTORY_TIME_MASK);

		oldest = max_u32(oldest, age * HISTORY_WAYS + way);
	}
	store_relaxed(&line[oldest % HISTORY_WAYS],
		      check_of(history, hash) |
			      (uint64_t)(departure->ghost_seat + 1) << SEAT_SHIFT |
			      (departure->from_main ? FROM_MAIN : 0) |
			      (departure->mark & HISTORY_MARK_MASK) << MARK_SHIFT |
			      (departure->used_at & HISTORY_TIME_MASK));
}

bool lfb_history_recall(struct lfb_history *history, uint64_t hash, struct lfb_departure *out)
{
	_Atomic uint64_t *line = lfb_history_line(history, hash);
	uint64_t check = check_of(history, hash), fields = ~history->check_mask;

	for (unsigned way = 0; way < HISTORY_WAYS; way++) {
		uint64_t word = load_relaxed(&line[way]) ^ check;

		if (word > fields)
			continue;
		store_relaxed(&line[way], 0);
		*out = (struct lfb_departure){ .from_main = word & FROM_MAIN,
					       .mark = (word >> MARK_SHIFT) & HISTORY_MARK_MASK,
					       .used_at = word & HISTORY_TIME_MASK,
					       .ghost_seat = (uint32_t)(word >> SEAT_SHIFT) - 1 };
		return true;
	}
	return false;
}
