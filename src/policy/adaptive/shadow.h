/* shadow.h - What PostgreSQL's clock would hold. */
#ifndef LFB_POLICY_ADAPTIVE_SHADOW_H
#define LFB_POLICY_ADAPTIVE_SHADOW_H

#include "policy/adaptive/parts.h"

#define MOST_SEATED_AT_ONCE 128U
#define FRAMES_PER_WAITER 64U

int lfb_shadow_open(struct queues *queues);
void lfb_shadow_close(struct queues *queues);
/* Follows the length of its hand. */
void lfb_shadow_fit(struct lfb_ranking *ranking, struct queues *queues);

/* These pages of one partition were read. The history says where their ghosts sat. */
void lfb_shadow_admit(struct lfb_ranking *ranking, const uint32_t *frames,
		      const uint32_t *ghost_seats, uint32_t count);
/* These extras were hit. */
void lfb_shadow_readmit(struct lfb_ranking *ranking, unsigned partition, const uint32_t *frames,
			uint32_t count);
/* Returns the seat of the ghost that the page leaves, or NO_GHOST. @hash is its tag's. */
uint32_t lfb_shadow_leave(struct lfb_ranking *ranking, uint32_t frame_no, uint64_t hash,
			  uint64_t last, bool replaced);

/*
 * One step towards the extra that the coming miss would make. Returns false at a vacant seat,
 * since the shadow may then have no page to give.
 */
bool lfb_shadow_step_ahead(struct lfb_ranking *ranking, struct queues *queues,
			   struct lfb_sweep *sweep);

/* P1. Now and then looks at a frame, for an extra with no mark or a page that lost its seat. */
void lfb_shadow_patrol(struct lfb_ranking *ranking, struct queues *queues);

/* A page that is evicted while it waits for a seat leaves no ghost. */
bool lfb_shadow_is_waiting(const struct lfb_ranking *ranking, uint32_t frame_no);
void lfb_shadow_seat_all(struct lfb_ranking *ranking, struct queues *queues);

/* The length of the line for seats. A race can make it negative. */
static inline int64_t lfb_shadow_waiters(const struct queues *queues)
{
	return (int64_t)(load_relaxed(&queues->end_of_line) - load_relaxed(&queues->first_in_line));
}

/* Where victims wait in a freelist, new pages can wait for their seats, and be seated together. */
static inline void lfb_shadow_note_freelist(struct queues *queues, uint32_t queued)
{
	/* While they wait, the shadow holds more pages than the pool, and seems the better. */
	uint32_t most =
		min_u32(lfb_hand_frames(queues->hand) / FRAMES_PER_WAITER, MOST_SEATED_AT_ONCE);
	uint32_t batch = min_u32(queued / 2, most);

	if (queued && batch != load_relaxed(&queues->seated_at_once))
		store_relaxed(&queues->seated_at_once, batch);
}

#endif
