/* pin.h - What pins, views and streams share. */
#ifndef LFB_ACCESS_PIN_H
#define LFB_ACCESS_PIN_H

#include "frame/contention.h"
#include "frame/latch.h"
#include "worker/handle.h"

#define LFB_PIN_BULK ((unsigned)(LFB_PIN_BULK_READ | LFB_PIN_BULK_WRITE))
/* The caller's stream or errand loaded this page, and that was its use. */
#define LFB_PIN_WAS_READ_AHEAD (1U << 31)
/* The page is loaded for a later use. */
#define LFB_PIN_PREFETCH (1U << 30)

/* A page that someone wants. */
struct lfb_want {
	lfb_file *file;
	struct lfb_tag tag;
	lfb_latch latch;
	unsigned flags;
};

static inline struct lfb_want lfb_want_page(lfb_file *file, uint64_t page_no, lfb_latch latch,
					    unsigned flags)
{
	return (struct lfb_want){ file, { file->id, page_no }, latch, flags };
}

/* Whether the page, in a frame whose word is @state, is being read, dropped, or written if that
 * matters. */
static inline bool lfb_want_meets_io(const struct lfb_want *want, uint64_t state)
{
	enum lfb_phase phase = state_phase(state);

	return phase == PHASE_RESIDENT
		       ? want->latch == LFB_EXCLUSIVE && (state & STATE_WRITING)
		       : phase == PHASE_LOADING || phase == PHASE_AHEAD || phase == PHASE_FENCED;
}

static inline void lfb_note_hit(lfb_worker *worker, struct lfb_frame *frame, uint64_t before)
{
	lfb_private_count_hit(&worker->hit, lfb_inline_frame(frame), false);
	lfb_residence_hit(&worker->residence, frame, before);
}

/* With its back-off, a lost CAS costs as much as many pins, and so brings a bias nearer. */
static inline void lfb_note_lost_cas(lfb_worker *worker, const struct lfb_frame *frame)
{
	lfb_count_pin_retry(lfb_counts_of(worker->residence.counts, frame), frame);
	worker->hit.pins_until_offer -= 32;
}

/* After a counted pin, of a word that was @state. */
static inline void lfb_consider_bias(lfb_worker *worker, struct lfb_frame *frame, uint64_t state,
				     lfb_latch latch)
{
	if (latch == LFB_SHARED && (state & STATE_SATURATED) && --worker->hit.pins_until_offer < 0)
		lfb_private_offer_bias(worker, frame);
}

/* Tries to pin a frame in a slot, if it holds @tag. */
static inline bool lfb_pin_in_slot(lfb_worker *worker, const lfb_file *file, struct lfb_tag tag,
				   struct lfb_frame *frame, lfb_page *out)
{
	/* These acquires pair with lfb_frame_bump_version() and lfb_residence_publish(). */
	uint64_t version = load_acquire(&frame->version);
	uintptr_t *slot;

	if (!LFB_PRIVATE_ADMITS_SLOTS(lfb_inline_frame(frame)->state, __ATOMIC_ACQUIRE) ||
	    !lfb_frame_has(frame, tag) ||
	    !lfb_private_take_slot(worker, lfb_inline_frame(frame), version, &slot))
		return false;
	*out = (lfb_page){ lfb_frame_data(worker->frames, lfb_frame_number(worker->frames, frame)),
			   frame, (uintptr_t)slot, file };
	return true;
}

/* Records why the page cannot be pinned, and returns @error. */
int lfb_want_refuse(lfb_worker *worker, const struct lfb_want *want, int error, const char *cause);
/* Returns 0, or -EINVAL or -EROFS with the reason. */
int lfb_want_check(lfb_worker *worker, const struct lfb_want *want);
/* Pins a page, whatever it takes, for a want that has been checked. */
int lfb_pin_wanted(lfb_worker *worker, const struct lfb_want *want, lfb_page *out);

/*
 * Tries to add a pin and @latch to a frame last seen resident, in a word that is to
 * become @next. Returns 0, with the pin's hold in @hold, which lacks the latch if that
 * is not free; -EAGAIN if the word has changed; or -EOVERFLOW.
 */
int lfb_pin_frame(lfb_worker *worker, struct lfb_frame *frame, uint64_t seen, uint64_t next,
		  lfb_latch latch, uint64_t *hold);

/* Both explain a latch's error. */
const char *lfb_latch_trouble(int error);
int lfb_fail_latch(lfb_worker *worker, int error, const lfb_page *page);

#endif
