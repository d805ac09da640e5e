/*
 * state.h - The word that says who may do what with a frame.
 *
 *   bits   field           meaning
 *   0-17   pins            Callers' pins, latched or not, but for those in slots.
 *   18-31  sharers         Those that hold the shared latch.
 *   32-39  rank            The policy's: a usage count (3 bits) and five bits more.
 *   40     EXCLUSIVE       One pin holds the exclusive latch.
 *   41     WRITER_WAITING  A pin waits for it, so new sharers wait too.
 *   42     UPGRADING       A sharer waits for it; likewise.
 *   43     OWED            The first in line waits for a latch, so newcomers wait too.
 *   44     SATURATED       Another hit would leave the rank as it is.
 *   45-46  bias            Whether there may be pins in workers' slots; see bias.h.
 *   47     QUEUED          Offered as a victim, and unused since.
 *   48     CLEANUP         A pin waits to be the only one.
 *          YIELDING        The same bit before there are pins: this load may be overtaken.
 *   49     DIRTY           The page is newer than its file.
 *   50     WRITING         The pool's I/O claim: it bars eviction and new writers.
 *   51-53  phase           See below.
 *   54-62  generation      Counts the frame's lives.
 *   63     SLEEPERS        Whoever ends a wait must wake the frame's sleepers.
 *
 * Bits 40-47 are all that a pin in a slot looks at, so it compares one byte.
 *
 * "Idle" is RESIDENT with no pins in the word, and not WRITING. To evict, fence, latch or
 * upgrade, the bias must be PLAIN as well.
 *
 *   step        from               needs                     to
 *   take        EMPTY                                        CLAIMED
 *   evict       RESIDENT           idle, not DIRTY           CLAIMED
 *   assign      CLAIMED            out of the table          LOADING or AHEAD
 *   keep        LOADING            its read has returned     no YIELDING
 *   publish     LOADING, AHEAD     read and verified         RESIDENT, pinned or WRITING
 *   back out    LOADING, AHEAD                               CLAIMED
 *   cancel      AHEAD              anyone who wants it       CANCELLED
 *   overtake    LOADING            YIELDING                  CANCELLED, still YIELDING
 *   reap        CANCELLED          no read in flight         CLAIMED
 *   free        CLAIMED            out of the table          EMPTY
 *   retire      CLAIMED            out of the table, no tag  RETIRED
 *   revive      RETIRED                                      EMPTY
 *   fence       RESIDENT           idle                      FENCED
 *   unfence     FENCED                                       RESIDENT
 *   drop        FENCED                                       CLAIMED
 *   pin         RESIDENT                                     pins + 1, rank up, no QUEUED
 *   share       pinned             no writer, even waiting   sharers + 1
 *   latch       pinned             no latch, not WRITING     EXCLUSIVE
 *   upgrade     sharing            sole sharer, not WRITING  EXCLUSIVE
 *   dirty       EXCLUSIVE                                    DIRTY
 *   write       RESIDENT           DIRTY, not WRITING        WRITING
 *   checkpoint  any                not WRITING               WRITING
 *   written     WRITING            not EXCLUSIVE             neither WRITING nor DIRTY
 *   queue       RESIDENT                                     QUEUED
 *
 * F1  A frame that is pinned, WRITING or FENCED keeps its page.
 * F2  A dirty page stays resident until it is written or dropped.
 * F3  Every step to CLAIMED advances the generation, so a stale CAS almost always
 *     fails. Nine bits do wrap, so safety never rests on them: whoever checked
 *     a tag before a CAS checks it again after, and backs out on a mismatch.
 * F4  Only its owner moves a frame out of CLAIMED, LOADING, CANCELLED or FENCED,
 *     except to overtake. A resize owns the RETIRED ones.
 * F5  Only whoever raised WRITING clears it. A checkpoint raises it blindly, so it may show
 *     in any phase, and every other step carries it along.
 *
 * Zero is a valid word, EMPTY, so a new pool need not touch its headers.
 */
#ifndef LFB_FRAME_STATE_H
#define LFB_FRAME_STATE_H

#include <stdbool.h>
#include <stdint.h>

enum lfb_phase {
	PHASE_EMPTY,	 /* No page. */
	PHASE_CLAIMED,	 /* One thread owns it; any old page is leaving the table. */
	PHASE_LOADING,	 /* Being read for a pin. Others wait, unless it is YIELDING. */
	PHASE_AHEAD,	 /* Being read by a stream. Others cancel rather than wait. */
	PHASE_CANCELLED, /* Leaving the table, though the kernel may still fill it. */
	PHASE_RESIDENT,
	PHASE_FENCED,  /* Resident, but held for a drop that may yet be called off. */
	PHASE_RETIRED, /* No part of the pool at its present size. Its memory may be gone. */
};

#define STATE_SHARERS_SHIFT 18
#define STATE_RANK_SHIFT 32
#define STATE_WRITING_SHIFT 50
#define STATE_PHASE_SHIFT 51
#define STATE_GENERATION_SHIFT 54

#define STATE_RANKS 256U
#define RANK_USAGE 7U

#define STATE_PIN UINT64_C(1)
#define STATE_PINS ((UINT64_C(1) << STATE_SHARERS_SHIFT) - 1)
#define STATE_SHARER (UINT64_C(1) << STATE_SHARERS_SHIFT)
#define STATE_SHARERS ((UINT64_C(1) << STATE_RANK_SHIFT) - STATE_SHARER)
#define STATE_RANK ((uint64_t)(STATE_RANKS - 1) << STATE_RANK_SHIFT)
#define STATE_PHASE (UINT64_C(7) << STATE_PHASE_SHIFT)
#define STATE_EXCLUSIVE (UINT64_C(1) << 40)
#define STATE_WRITER_WAITING (UINT64_C(1) << 41)
#define STATE_UPGRADING (UINT64_C(1) << 42)
#define STATE_OWED (UINT64_C(1) << 43)
#define STATE_SATURATED (UINT64_C(1) << 44)
#define STATE_BIAS (UINT64_C(3) << 45)
#define STATE_QUEUED (UINT64_C(1) << 47)
#define STATE_CLEANUP (UINT64_C(1) << 48)
#define STATE_YIELDING STATE_CLEANUP
#define STATE_DIRTY (UINT64_C(1) << 49)
#define STATE_WRITING (UINT64_C(1) << STATE_WRITING_SHIFT)
#define STATE_LIFE (UINT64_C(1) << STATE_GENERATION_SHIFT)
#define STATE_GENERATION (STATE_SLEEPERS - STATE_LIFE)
/* The sign bit, so that an unpin's subtraction tests it for free. */
#define STATE_SLEEPERS (UINT64_C(1) << 63)

#define STATE_RESIDENT ((uint64_t)PHASE_RESIDENT << STATE_PHASE_SHIFT)

#define BIAS_PLAIN UINT64_C(0)
#define BIAS_DRAINING (UINT64_C(1) << 45)
#define BIAS_OPENING (UINT64_C(2) << 45)
#define BIAS_BIASED STATE_BIAS

/* The top bit of each count. With either set, a pin checks for overflow. */
#define STATE_CROWDED ((STATE_PINS + 1) / 2 | (STATE_SHARERS + STATE_SHARER) / 2)

/* What stands in the way of each latch, for a newcomer. */
#define STATE_BARS_SHARED (STATE_EXCLUSIVE | STATE_WRITER_WAITING | STATE_UPGRADING | STATE_OWED)
#define STATE_BARS_EXCLUSIVE                                                                       \
	(STATE_EXCLUSIVE | STATE_SHARERS | STATE_WRITING | STATE_BIAS | STATE_OWED)

static inline unsigned state_pins(uint64_t state)
{
	return (unsigned)(state & STATE_PINS);
}

static inline unsigned state_sharers(uint64_t state)
{
	return (unsigned)((state & STATE_SHARERS) >> STATE_SHARERS_SHIFT);
}

static inline unsigned state_rank(uint64_t state)
{
	return (unsigned)((state & STATE_RANK) >> STATE_RANK_SHIFT);
}

static inline unsigned state_usage(uint64_t state)
{
	return state_rank(state) & RANK_USAGE;
}

static inline enum lfb_phase state_phase(uint64_t state)
{
	return (enum lfb_phase)((state & STATE_PHASE) >> STATE_PHASE_SHIFT);
}

static inline uint64_t state_with_rank(uint64_t state, unsigned rank)
{
	return (state & ~(STATE_RANK | STATE_SATURATED)) | (uint64_t)rank << STATE_RANK_SHIFT;
}

static inline uint64_t state_with_phase(uint64_t state, enum lfb_phase phase)
{
	return (state & ~STATE_PHASE) | (uint64_t)phase << STATE_PHASE_SHIFT;
}

/* The same life in another phase, with every count and flag cleared but WRITING (F5). */
static inline uint64_t state_reset(uint64_t state, enum lfb_phase phase)
{
	return state_with_phase(state & (STATE_GENERATION | STATE_WRITING), phase);
}

static inline uint64_t state_claimed(uint64_t state)
{
	return state_reset(state + STATE_LIFE, PHASE_CLAIMED); /* F3 */
}

static inline bool state_same_life(uint64_t a, uint64_t b)
{
	return ((a ^ b) & STATE_GENERATION) == 0;
}

static inline bool state_resident(uint64_t state)
{
	return (state & STATE_PHASE) == STATE_RESIDENT;
}

static inline bool state_idle(uint64_t state)
{
	return (state & (STATE_PHASE | STATE_PINS | STATE_WRITING)) == STATE_RESIDENT;
}

static inline bool state_retired(uint64_t state)
{
	return state_phase(state) == PHASE_RETIRED;
}

/* Offered as a victim, unused since, and ready to go. */
static inline bool state_still_offered(uint64_t state)
{
	return state_idle(state) && (state & (STATE_QUEUED | STATE_DIRTY)) == STATE_QUEUED;
}

/*
 * No one can be waiting for such a word to change. Whoever sleeps for a latch or a slot shows
 * OWED, UPGRADING or CLEANUP; the rest wait for EXCLUSIVE, WRITING or a phase to end.
 */
static inline bool state_quiet(uint64_t state)
{
	return (state & (STATE_PHASE | STATE_EXCLUSIVE | STATE_WRITING | STATE_OWED |
			 STATE_UPGRADING | STATE_CLEANUP)) == STATE_RESIDENT;
}

/* Resident, and no one is changing the page. */
static inline bool state_readable(uint64_t state)
{
	return (state & (STATE_PHASE | STATE_EXCLUSIVE)) == STATE_RESIDENT;
}

static inline bool state_yielding(uint64_t state)
{
	return state_phase(state) == PHASE_LOADING && (state & STATE_YIELDING);
}

/* It comes back only when a stream's caller next calls. */
static inline bool state_streaming(uint64_t state)
{
	return state_phase(state) == PHASE_AHEAD ||
	       (state_phase(state) == PHASE_CANCELLED && !(state & STATE_YIELDING));
}

/* Its page, if still in the table, is there only until someone unlinks it. */
static inline bool state_leaving(uint64_t state)
{
	return state_phase(state) == PHASE_CLAIMED || state_phase(state) == PHASE_CANCELLED;
}

#endif
