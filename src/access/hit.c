/*
 * hit.c - A resident page, a right hint and a free latch, where lfbuf_inline.h has no slot for it.
 *
 * One CAS pins the page and one subtraction unpins it. The only shared cache line written is the
 * page's own header. Anything else goes to pin.c.
 *
 * As there, speed is the count of instructions: the first attempt serves only SATURATED pages,
 * calls nothing, and saves no registers.
 */
#ifndef LFB_NO_INLINE
#define LFB_NO_INLINE /* The plain functions are defined here. */
#endif

#include <ck_backoff.h>

#include "access/pin.h"

/* After a lost CAS, about this many cycles: the winner keeps the line for several pins. */
#define BACKOFF 1023

#define SAME_PLACE(field)                                                                          \
	(offsetof(struct lfb_frame, field) == offsetof(struct lfb_private_frame, field))
#define UPPER(name, bits) static_assert((uint64_t)LFB_PRIVATE_##name << 32 == (bits), #name)

static_assert(sizeof(struct lfb_frame) == sizeof(struct lfb_private_frame) && SAME_PLACE(state) &&
		      SAME_PLACE(version) && SAME_PLACE(file_id) && SAME_PLACE(page_no) &&
		      SAME_PLACE(partition) && !offsetof(lfb_file, id) &&
		      !offsetof(lfb_worker, hit),
	      "lfbuf_inline.h has the layouts right");
UPPER(SLOT_WATCHED, STATE_BIAS | STATE_SATURATED | STATE_QUEUED | STATE_BARS_SHARED);
UPPER(SLOT_WANTED, BIAS_BIASED | STATE_SATURATED);
UPPER(VIEW_WATCHED, STATE_PHASE | STATE_EXCLUSIVE | STATE_SATURATED | STATE_QUEUED);
UPPER(VIEW_WANTED, STATE_RESIDENT | STATE_SATURATED);
UPPER(READABLE_WATCHED, STATE_PHASE | STATE_EXCLUSIVE);
UPPER(READABLE_WANTED, STATE_RESIDENT);

typedef int pin_function(lfb_worker *, lfb_file *, uint64_t, lfb_latch, lfb_page *);

static NOINLINE int pin_through_table(lfb_worker *worker, lfb_file *file, uint64_t page_no,
				      lfb_latch latch, lfb_page *out)
{
	/* When misses are the rule, the CPU gets here while it still waits for the header. */
	__builtin_prefetch(lfb_table_bucket(&worker->residence.shared->table,
					    (struct lfb_tag){ file->id, page_no }),
			   1);
	return lfb_pin_with(worker, file, page_no, latch, 0, out);
}

static NOINLINE int leave_stranger(lfb_worker *worker, lfb_file *file, uint64_t page_no,
				   lfb_latch latch, lfb_page *out, struct lfb_frame *frame)
{
	lfb_latch_give_up(frame, lfb_latch_hold(latch));
	return pin_through_table(worker, file, page_no, latch, out);
}

static NOINLINE int offer_bias(lfb_worker *worker, struct lfb_frame *frame)
{
	lfb_bias_offer(&worker->bias, worker->frames, frame);
	return 0;
}

static ALWAYS_INLINE int pin_hinted(lfb_worker *worker, lfb_file *file, uint64_t page_no,
				    lfb_latch latch, lfb_page *out, uint32_t frame_no,
				    bool only_saturated, pin_function *otherwise)
{
	struct lfb_tag tag = { file->id, page_no };

	if (unlikely(frame_no >= worker->hit.frame_count))
		return pin_through_table(worker, file, page_no, latch, out);

	struct lfb_frame *frame = (struct lfb_frame *)&worker->hit.headers[frame_no];
	void *data = worker->hit.pages + frame_no * worker->hit.page_size;
	uint64_t hold = lfb_latch_hold(latch), wanted = STATE_RESIDENT,
		 watched = STATE_PHASE | STATE_CROWDED | lfb_latch_bars(latch);

	if (only_saturated) {
		wanted |= STATE_SATURATED;
		watched |= STATE_SATURATED | STATE_QUEUED;
	}

	/* Acquire pairs with lfb_residence_publish(): the tag read next is no older than the word.
	 */
	uint64_t state = load_acquire(&frame->state);
	if (unlikely(!lfb_frame_has(frame, tag)))
		return pin_through_table(worker, file, page_no, latch, out);
	/*
	 * The caller will read the page next. While hits are the rule, the CPU predicts the
	 * check above and starts this at once; while misses are, it wastes no page walk.
	 */
	__builtin_prefetch(data);
	__builtin_prefetch(frame, 1);
	if (unlikely((state & watched) != wanted))
		return otherwise(worker, file, page_no, latch, out);
	LFB_PAUSE(PIN_CHECKED_TAG);

	/* Pairs with the releases in latch.h. */
	uint64_t pinned =
		(only_saturated ? state
				: lfb_state_used(&worker->residence.shared->ranking, state)) +
		hold;
	if (unlikely(!cas(&frame->state, &state, pinned))) {
		LFB_COUNT(worker->residence.counts, frame, cas_retries);
		worker->bias.pins_until_offer -= LFB_LOST_CAS_PINS;
		ck_backoff_eb(&(ck_backoff_t){ BACKOFF });
		return otherwise(worker, file, page_no, latch, out);
	}
	LFB_PAUSE(PIN_TOOK_PIN);
	if (unlikely(!lfb_frame_has(frame, tag))) /* F3 */
		return leave_stranger(worker, file, page_no, latch, out, frame);

	if (latch == LFB_EXCLUSIVE)
		lfb_frame_begin_change();
	lfb_give_page(worker, frame, data, latch, file, out);
	if (!only_saturated) {
		lfb_note_hit(worker, frame);
		return 0;
	}
	lfb_private_count_hit(&worker->hit, lfb_inline_frame(frame));
	return latch == LFB_SHARED && unlikely(lfb_bias_due(&worker->bias))
		       ? offer_bias(worker, frame)
		       : 0;
}

static NOINLINE int pin_and_rank(lfb_worker *worker, lfb_file *file, uint64_t page_no,
				 lfb_latch latch, lfb_page *out)
{
	return pin_hinted(worker, file, page_no, latch, out,
			  lfb_private_hint(&worker->hit, file->id, page_no), false,
			  pin_through_table);
}

/* A copy for each latch, so that its masks are constants. */
int lfb_private_pin(lfb_worker *worker, lfb_file *file, uint64_t page_no, lfb_latch latch,
		    lfb_page *out, uint32_t hint)
{
	if (likely(latch == LFB_SHARED))
		return pin_hinted(worker, file, page_no, LFB_SHARED, out, hint, true, pin_and_rank);
	if (latch == LFB_EXCLUSIVE && lfb_file_writable(file))
		return pin_hinted(worker, file, page_no, LFB_EXCLUSIVE, out, hint, true,
				  pin_and_rank);
	if (latch == LFB_UNLATCHED)
		return pin_hinted(worker, file, page_no, LFB_UNLATCHED, out, hint, true,
				  pin_and_rank);
	return pin_through_table(worker, file, page_no, latch, out);
}

int lfb_pin(lfb_worker *worker, lfb_file *file, uint64_t page_no, lfb_latch latch, lfb_page *out)
{
	return lfb_private_inline_pin(worker, file, page_no, latch, out);
}

static NOINLINE int unpin_checked(lfb_worker *worker, lfb_page *page)
{
	lfb_latch latch = lfb_page_latch(page);

	if (unlikely(!lfb_holds(worker, page, latch)))
		return lfb_refuse_handle(worker, page, "unpin");
	page->private_holder = 0;
	lfb_count_release(worker, latch);
	lfb_latch_release(page->private_frame, lfb_latch_hold(latch), 0);
	return 0;
}

static NOINLINE int unpin_uncounted(lfb_worker *worker, const lfb_page *page, lfb_latch latch)
{
	worker->pins[latch]++;
	return lfb_refuse_handle(worker, page, "unpin");
}

/* In a child of fork() the word was zero, so the subtraction's borrow leads here too. */
static NOINLINE int wake_after_unpin(lfb_worker *worker, struct lfb_frame *frame, lfb_latch latch)
{
	if (lfb_frames_inherited(worker->frames))
		return -ECHILD;
	lfb_latch_wake(frame, lfb_latch_hold(latch));
	return 0;
}

/* It does not look at the frame first: on a hot page that would fetch the line twice. */
static ALWAYS_INLINE int unpin_reader(lfb_worker *worker, lfb_page *page, lfb_latch latch)
{
	struct lfb_frame *frame = page->private_frame;

	page->private_holder = 0;
	if (unlikely(--worker->pins[latch] < 0))
		return unpin_uncounted(worker, page, latch);
	if (unlikely(lfb_latch_subtract(frame, lfb_latch_hold(latch))))
		return wake_after_unpin(worker, frame, latch);
	return 0;
}

int lfb_private_unpin(lfb_worker *worker, lfb_page *page)
{
	if (likely(page->private_holder == lfb_holder(worker, LFB_SHARED)))
		return unpin_reader(worker, page, LFB_SHARED);
	if (page->private_holder == lfb_holder(worker, LFB_UNLATCHED))
		return unpin_reader(worker, page, LFB_UNLATCHED);
	return unpin_checked(worker, page);
}

int lfb_unpin(lfb_worker *worker, lfb_page *page)
{
	return lfb_private_inline_unpin(worker, page);
}

int lfb_mark_dirty(lfb_worker *worker, lfb_page *page, uint64_t lsn)
{
	if (unlikely(!lfb_holds(worker, page, LFB_EXCLUSIVE)))
		return lfb_refuse_change(worker, page);
	lfb_dirty_mark(&worker->residence.shared->dirty, page->private_frame, lsn);
	return 0;
}
