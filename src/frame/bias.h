/*
 * bias.h - Shared pins that write no shared cache line.
 *
 * A hot page that is seldom written is BIASED. A shared pin of it then fills a slot of its own
 * worker, and leaves the word alone. Whoever needs the page to have no such pins drains it. The
 * idea is that of BRAVO, by Dice and Kogan. The pin's side is in lfbuf_inline.h.
 *
 *   step    from             needs                              to
 *   open    PLAIN, DRAINING  a counted shared latch, no waiter  OPENING
 *   grant   OPENING          its opener saw no scanner          BIASED, or else back
 *   close   BIASED                                              DRAINING
 *   end     DRAINING         a scan found no slot               PLAIN
 *
 * B1  Only a PLAIN frame is evicted, fenced or latched exclusively.
 * B2  A pin fills its slot and then reads the word; a scanner closes the word and then reads the
 *     slots. All four are sequentially consistent, so the pin backs out or the scan finds it.
 *     The pin then reads the version again: if that is as before, so is the frame's page.
 * B3  A scanner counts itself in before it reads the word, and an opener reads that count after
 *     its CAS. So no bias is granted during a scan, and no scan is stale. Any number of threads may
 *     scan, and one that freezes only keeps a few pages from being biased.
 * B4  An unpin wakes a writer that sleeps for its slot. To spare every unpin a fence, both may miss
 *     the other's store, so that sleep has a time limit.
 */
#ifndef LFB_FRAME_BIAS_H
#define LFB_FRAME_BIAS_H

#include "frame/frame.h"

/* Any more workers have no slots, and all their pins are counted in the word. */
#define LFB_SLOT_ROWS 1000U

struct lfb_bias {
	_Atomic uint32_t rows_used; /* It never falls. */
	alignas(CACHE_LINE) _Atomic uint64_t scans;
	alignas(CACHE_LINE) _Atomic uint32_t scanners[512]; /* Frames share these. */
	const struct lfb_private_worker *rows[LFB_SLOT_ROWS];
};

struct lfb_bias_worker {
	int64_t pins_owed; /* Negative while it is in credit. */
	uint64_t scans_seen, hits_seen;
};

/*
 * Shows a new worker's slots to scans, so its memory must then last as long as the frames. Returns
 * false if there is no room. One thread at a time may call it.
 */
bool lfb_bias_add_row(const struct lfb_frames *frames, const struct lfb_private_worker *row);
/* For a worker whose slots no scan will see. */
void lfb_bias_block_slots(struct lfb_private_worker *row);
void lfb_bias_worker_open(struct lfb_bias_worker *worker, const struct lfb_private_worker *row,
			  const struct lfb_frames *frames);
size_t lfb_bias_worker_pins(const struct lfb_private_worker *row);
/* The hits that the partitions' counters lack, of one row and of all. Any thread may ask. */
uint64_t lfb_bias_worker_hits(const struct lfb_frames *frames,
			      const struct lfb_private_worker *row);
uint64_t lfb_bias_hits(const struct lfb_frames *frames);

/*
 * Biases a frame, if nothing forbids it. The caller has a counted shared latch. Returns how many
 * such pins of SATURATED pages should pass before the worker's next offer.
 */
int64_t lfb_bias_offer(struct lfb_bias_worker *worker, const struct lfb_private_worker *row,
		       const struct lfb_frames *frames, struct lfb_frame *frame);

/*
 * Tries to make a frame PLAIN. Returns false if its page is pinned. Unless @spin_ns is NULL, it
 * spins a little for each slot, and adds the time there. It never sleeps.
 */
bool lfb_bias_drain(const struct lfb_frames *frames, struct lfb_frame *frame,
		    _Atomic uint64_t *spin_ns);
/* After a drain that failed: sleeps until a slot is cleared, or for @limit_ns. May return early. */
void lfb_bias_wait(const struct lfb_frames *frames, struct lfb_counters *counts,
		   struct lfb_frame *frame, uint64_t limit_ns);

/* How many slots hold the page of a frame whose word is @state. */
unsigned lfb_bias_pins(const struct lfb_frames *frames, const struct lfb_frame *frame,
		       uint64_t state);
/* Sets a bit for each of @count frames from @first on that is in a slot. Only for statistics. */
void lfb_bias_list(const struct lfb_frames *frames, uint32_t first, uint32_t count, uint64_t *bits);
/* Whether one more @hold would pass a limit of the word, were the slots counted in it too. */
bool lfb_bias_overflows(const struct lfb_frames *frames, struct lfb_frame *frame, uint64_t state,
			uint64_t hold);

#endif
