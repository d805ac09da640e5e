/*
 * hit.c - What lfbuf_inline.h leaves to the library, and the plain functions around it.
 *
 * A hit that raises the page's rank is served here, still by one CAS. Anything else goes to pin.c.
 */
#ifndef LFB_NO_INLINE
#define LFB_NO_INLINE /* The plain functions are defined here. */
#endif

#include <ck_backoff.h>

#include "access/pin.h"

/*
 * After a lost CAS, about this many cycles: the winner keeps the line for several pins. A worker
 * whose last loss was on the same frame takes it for a hot spot, and waits longer.
 */
#define BACKOFF 511
#define LONG_BACKOFF 2047

#define SAME_PLACE(field)                                                                          \
	(offsetof(struct lfb_frame, field) == offsetof(struct lfb_private_frame, field))
#define SLOT_BYTE(byte, bits)                                                                      \
	static_assert((uint64_t)(byte) << 8 * LFB_PRIVATE_SLOT_BYTE == (bits), #byte)
#define UPPER(name, bits) static_assert((uint64_t)LFB_PRIVATE_##name << 32 == (bits), #name)

static_assert(sizeof(struct lfb_frame) == sizeof(struct lfb_private_frame) && SAME_PLACE(state) &&
		      SAME_PLACE(version) && SAME_PLACE(file_id) && SAME_PLACE(page_no) &&
		      SAME_PLACE(partition) && !offsetof(lfb_file, id) &&
		      offsetof(lfb_file, strongest_latch) ==
			      offsetof(struct lfb_private_file, strongest_latch) &&
		      !offsetof(lfb_worker, hit),
	      "lfbuf_inline.h has the layouts right");
SLOT_BYTE(UINT8_MAX, STATE_BIAS | STATE_SATURATED | STATE_QUEUED | STATE_BARS_SHARED);
SLOT_BYTE(LFB_PRIVATE_SLOT_WANTED, BIAS_BIASED | STATE_SATURATED);
UPPER(VIEW_WATCHED, STATE_PHASE | STATE_EXCLUSIVE | STATE_SATURATED | STATE_QUEUED);
UPPER(VIEW_WANTED, STATE_RESIDENT | STATE_SATURATED);
UPPER(READABLE_WATCHED, STATE_PHASE | STATE_EXCLUSIVE);
UPPER(READABLE_WANTED, STATE_RESIDENT);

#define COUNTED(latch, hold, bars)                                                                 \
	static_assert(LFB_PRIVATE_HOLD(latch) == (hold) &&                                         \
			      LFB_PRIVATE_COUNT_WATCHED(latch) ==                                  \
				      (STATE_PHASE | STATE_CROWDED | STATE_SATURATED |             \
				       STATE_QUEUED | (bars)),                                     \
		      #latch)
COUNTED(LFB_UNLATCHED, STATE_PIN, 0);
COUNTED(LFB_SHARED, STATE_PIN + STATE_SHARER, STATE_BARS_SHARED);
COUNTED(LFB_EXCLUSIVE, STATE_PIN + STATE_EXCLUSIVE, STATE_BARS_EXCLUSIVE);
static_assert(LFB_PRIVATE_PINS == STATE_PINS && LFB_PRIVATE_SHARERS == STATE_SHARERS, "counts");
static_assert(LFB_PRIVATE_COUNT_WANTED == (STATE_RESIDENT | STATE_SATURATED), "COUNT_WANTED");

void lfb_private_back_off(lfb_worker *worker, struct lfb_frame *frame)
{
	LFB_TIME(&lfb_counts_of(worker->residence.counts, frame)->pin_retry_ns);
	ck_backoff_t backoff = frame == worker->last_lost ? LONG_BACKOFF : BACKOFF;

	worker->last_lost = frame;
	lfb_note_lost_cas(worker, frame);
	ck_backoff_eb(&backoff);
}

void lfb_private_leave_stranger(struct lfb_frame *frame, lfb_latch latch)
{
	lfb_latch_give_up(frame, lfb_latch_hold(latch));
}

void lfb_private_offer_bias(lfb_worker *worker, struct lfb_frame *frame)
{
	worker->hit.pins_until_offer =
		lfb_bias_offer(&worker->bias, &worker->hit, worker->frames, frame);
}

static ALWAYS_INLINE bool pin_and_rank(lfb_worker *worker, const lfb_file *file, uint64_t page_no,
				       lfb_latch latch, lfb_page *out)
{
	const struct lfb_residence *residence = worker->residence.shared;
	struct lfb_tag tag = { file->id, page_no };
	uint32_t frame_no = lfb_table_hint(&residence->table, tag);

	if (frame_no >= worker->hit.frame_count || latch > file->strongest_latch)
		return false;

	struct lfb_frame *frame = &residence->frames.headers[frame_no];
	void *data = lfb_frame_data(&residence->frames, frame_no);
	uint64_t state = load_acquire(&frame->state); /* Pairs with lfb_residence_publish(). */

	if (!lfb_frame_has(frame, tag) ||
	    (state & (STATE_PHASE | STATE_CROWDED | lfb_latch_bars(latch))) != STATE_RESIDENT)
		return false;
	__builtin_prefetch(data);
	if (!lfb_private_count_pin(worker, lfb_inline_frame(frame), state,
				   lfb_state_used(&residence->ranking, state), tag.file_id, page_no,
				   latch))
		return false;
	lfb_private_give(out, data, lfb_inline_frame(frame), lfb_private_holder(worker, latch),
			 file);
	lfb_note_hit(worker, frame, state);
	lfb_consider_bias(worker, frame, state, latch);
	return true;
}

int lfb_private_pin(lfb_worker *worker, lfb_file *file, uint64_t page_no, lfb_latch latch,
		    lfb_page *out)
{
	if (pin_and_rank(worker, file, page_no, latch, out))
		return 0;
	/* When misses are the rule, the CPU gets here while it still waits for the header. */
	__builtin_prefetch(lfb_table_bucket(&worker->residence.shared->table,
					    (struct lfb_tag){ file->id, page_no }),
			   1);
	return lfb_pin_with(worker, file, page_no, latch, 0, out);
}

int lfb_pin(lfb_worker *worker, lfb_file *file, uint64_t page_no, lfb_latch latch, lfb_page *out)
{
	return lfb_private_inline_pin(worker, file, page_no, latch, out);
}

static NOINLINE int unpin_and_record(lfb_worker *worker, const lfb_page *page)
{
	struct lfb_frame *frame = page->private_frame;
	lfb_latch latch = lfb_page_latch(page);

	if (!lfb_holds(worker, page, latch))
		return lfb_refuse_handle(worker, page->private_holder, "unpin");
	/* The pin keeps its file open. */
	LFB_RECORD_CALL(
		worker, UNPIN,
		load_relaxed(&worker->files->of_frame[lfb_frame_number(worker->frames, frame)]),
		.page = load_relaxed(&frame->page_no));
	lfb_count_release(worker, latch);
	lfb_latch_release(frame, lfb_latch_hold(latch), 0);
	return 0;
}

/* Ends an exclusive pin or a recorded one, or refuses a handle. */
int lfb_private_unpin(lfb_worker *worker, struct lfb_frame *frame, uintptr_t holder)
{
	const lfb_page page = { .private_frame = frame, .private_holder = holder };

	if (unlikely(worker->recorder))
		return unpin_and_record(worker, &page);
	if (unlikely(!lfb_holds(worker, &page, LFB_EXCLUSIVE)))
		return lfb_refuse_handle(worker, holder, "unpin");
	lfb_count_release(worker, LFB_EXCLUSIVE);
	lfb_latch_release(frame, lfb_latch_hold(LFB_EXCLUSIVE), 0);
	return 0;
}

/* In a child of fork() the word was zero, so the subtraction's borrow leads here too. */
int lfb_private_wake(lfb_worker *worker, struct lfb_frame *frame, lfb_latch latch)
{
	if (lfb_frames_inherited(worker->frames))
		return -ECHILD;
	lfb_latch_wake(frame, lfb_latch_hold(latch));
	return 0;
}

int lfb_unpin(lfb_worker *worker, lfb_page *page)
{
	return lfb_private_inline_unpin(worker, page);
}

int lfb_mark_dirty(lfb_worker *worker, lfb_page *page, uint64_t lsn)
{
	struct lfb_residence *residence = worker->residence.shared;
	struct lfb_ranking *ranking = &residence->ranking;

	if (unlikely(!lfb_holds(worker, page, LFB_EXCLUSIVE)))
		return lfb_refuse_change(worker, page);
	bool was_clean = lfb_dirty_mark(&residence->dirty, page->private_frame, lsn);

	if (was_clean)
		LFB_COUNT(worker->residence.counts, page->private_frame, pages_dirtied);
	if (was_clean && ranking->policy->dirtied)
		ranking->policy->dirtied(ranking,
					 lfb_frame_number(worker->frames, page->private_frame));
	LFB_RECORD_CALL(worker, DIRTY, page->private_file->inode,
			.page = load_relaxed(&page->private_frame->page_no), .value = lsn);
	return 0;
}
