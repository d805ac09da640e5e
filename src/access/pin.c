/* pin.c - Pinning in every case: look the page up, then join it, wait for it or load it. */
#include "access/pin.h"

#include <ck_backoff.h>
#include <string.h>

#include "access/async.h"
#include "access/load.h"
#include "frame/wait.h"

#define KNOWN_FLAGS                                                                                \
	(LFB_PIN_TRY | LFB_PIN_RESIDENT | LFB_PIN_OVERWRITE | LFB_PIN_BULK | LFB_PIN_ASYNC)
/* Further results of a try. From LFB_LOOK_AGAIN up, they call for another. */
#define PINNED_IN_SLOT (LFB_LOOK_AGAIN - 1)
#define LOST_CAS (LFB_LOOK_AGAIN + 1)
#define LONGEST_BACKOFF (1U << 16)

int lfb_want_refuse(lfb_worker *worker, const struct lfb_want *want, int error, const char *cause)
{
	return lfb_fail_page(&worker->error, error, want->file->inode, want->tag.page_no, "pin",
			     cause);
}

int lfb_want_check(lfb_worker *worker, const struct lfb_want *want)
{
	int error = lfb_check_call(worker, want->file);

	if (error)
		return error;
	if (want->latch > LFB_EXCLUSIVE)
		return lfb_want_refuse(worker, want, -EINVAL, "no such latch");
	if (want->latch > want->file->strongest_latch)
		return lfb_want_refuse(worker, want, -EROFS,
				       "an exclusive latch on a file opened read-only");
	if ((want->flags & ~KNOWN_FLAGS) || (want->flags & LFB_PIN_BULK) == LFB_PIN_BULK)
		return lfb_want_refuse(worker, want, -EINVAL, "unknown or conflicting flags");
	if ((want->flags & LFB_PIN_ASYNC) &&
	    (want->flags & ~(unsigned)(LFB_PIN_ASYNC | LFB_PIN_TRY)))
		return lfb_want_refuse(worker, want, -EINVAL,
				       "LFB_PIN_ASYNC goes with no flag but LFB_PIN_TRY");
	if ((want->flags & LFB_PIN_OVERWRITE) && want->latch != LFB_EXCLUSIVE)
		return lfb_want_refuse(worker, want, -EINVAL,
				       "LFB_PIN_OVERWRITE needs LFB_EXCLUSIVE");
	return 0;
}

const char *lfb_latch_trouble(int error)
{
	switch (error) {
	case -EAGAIN:
		return "the page is busy";
	case -EDEADLK:
		return "another holder waits for this one to let go";
	case -EOVERFLOW:
		return "the page has too many pins";
	case -EROFS:
		return "the file was opened read-only";
	case -ESTALE:
		return "the page has changed or gone";
	default:
		return lfb_error_text(error);
	}
}

int lfb_fail_latch(lfb_worker *worker, int error, const lfb_page *page)
{
	return lfb_fail_page(&worker->error, error, page->private_file->inode,
			     load_relaxed(&page->private_frame->page_no), "latch",
			     lfb_latch_trouble(error));
}

int lfb_pin_frame(lfb_worker *worker, struct lfb_frame *frame, uint64_t seen, uint64_t next,
		  lfb_latch latch, uint64_t *hold)
{
	bool latch_free = !(seen & lfb_latch_bars(latch)) && !(seen & STATE_CROWDED);

	if (lfb_bias_overflows(worker->frames, frame, seen, STATE_PIN))
		return -EOVERFLOW;
	*hold = latch_free ? lfb_latch_hold(latch) : STATE_PIN;
	LFB_PAUSE(PIN_CHECKED_TAG);
	/* Pairs with the releases in latch.h. */
	if (!cas(&frame->state, &seen, next + *hold)) {
		lfb_note_lost_cas(worker, frame);
		return -EAGAIN;
	}
	LFB_PAUSE(PIN_TOOK_PIN);
	lfb_frame_begin_change();
	return 0;
}

static int join_resident(lfb_worker *worker, const struct lfb_want *want, struct lfb_frame *frame,
			 uint64_t state)
{
	bool is_use = !(want->flags & (LFB_PIN_BULK | LFB_PIN_WAS_READ_AHEAD));
	const struct lfb_ranking *ranking = &worker->residence.shared->ranking;
	uint64_t hold;
	int error =
		lfb_pin_frame(worker, frame, state, is_use ? lfb_state_used(ranking, state) : state,
			      want->latch, &hold);

	if (error)
		return error == -EAGAIN
			       ? LOST_CAS
			       : lfb_want_refuse(worker, want, error, lfb_latch_trouble(error));
	if (!lfb_frame_has(frame, want->tag)) { /* F3 */
		lfb_latch_give_up(frame, hold);
		return LFB_LOOK_AGAIN;
	}
	if (is_use) /* The rank has risen, even if the latch is refused. */
		lfb_residence_hit(&worker->residence, frame, state);
	if (hold != lfb_latch_hold(want->latch))
		error = lfb_latch_acquire(worker->frames, worker->residence.counts, frame,
					  want->latch, !(want->flags & LFB_PIN_TRY));
	if (error) {
		lfb_latch_give_up(frame, hold);
		return lfb_want_refuse(worker, want, error, lfb_latch_trouble(error));
	}
	if (is_use)
		lfb_private_count_hit(&worker->hit, lfb_inline_frame(frame), false);
	else if (!(want->flags & LFB_PIN_WAS_READ_AHEAD))
		LFB_COUNT(worker->residence.counts, frame, hits);
	lfb_consider_bias(worker, frame, state, want->latch);
	return 0;
}

static int refuse_absent(lfb_worker *worker, const struct lfb_want *want)
{
	int error = lfb_load_check_range(worker, want);

	return error ? error : lfb_want_refuse(worker, want, -ENOENT, "the page is not resident");
}

/* For a frame that held the page a moment ago. */
static int join(lfb_worker *worker, const struct lfb_want *want, bool may_race, uint32_t *frame_no,
		lfb_page *out)
{
	struct lfb_frame *frame = &worker->frames->headers[*frame_no];
	uint64_t state = load_acquire(&frame->state); /* Pairs with lfb_residence_publish(). */
	enum lfb_phase phase = state_phase(state);

	if (!lfb_frame_has(frame, want->tag))
		return LFB_LOOK_AGAIN;
	if (want->latch == LFB_SHARED &&
	    lfb_pin_in_slot(worker, want->file, want->tag, frame, out)) {
		if (!(want->flags & LFB_PIN_WAS_READ_AHEAD))
			LFB_COUNT(worker->residence.counts, frame, hits);
		return PINNED_IN_SLOT;
	}
	if (unlikely(want->flags & LFB_PIN_ASYNC) && lfb_want_meets_io(want, state))
		return -EINPROGRESS;
	if (phase == PHASE_RESIDENT)
		return join_resident(worker, want, frame, state);
	if ((phase == PHASE_LOADING || phase == PHASE_AHEAD) && (want->flags & LFB_PIN_RESIDENT))
		return refuse_absent(worker, want);
	if (may_race && state_yielding(state))
		return lfb_load_overtake(worker, want, state, frame_no);

	if (phase == PHASE_AHEAD) {
		lfb_frame_cancel(frame, state);
	} else if (phase == PHASE_LOADING || phase == PHASE_FENCED) {
		if (want->flags & LFB_PIN_TRY)
			return lfb_want_refuse(worker, want, -EAGAIN, lfb_latch_trouble(-EAGAIN));
		lfb_frame_wait(worker->residence.counts, frame, state, STATE_PHASE);
	}
	return LFB_LOOK_AGAIN;
}

/* With @may_race, it may overtake a load, or be overtaken. */
static int try_pin(lfb_worker *worker, const struct lfb_want *want, bool may_race,
		   uint32_t *frame_no, lfb_page *out)
{
	*frame_no = lfb_residence_find(&worker->residence, want->tag);
	if (*frame_no != LFB_NO_FRAME) {
		LFB_PAUSE(TABLE_FOUND_FRAME);
		lfb_table_prefetch_hint(&worker->residence.shared->table, want->tag, *frame_no);
		return join(worker, want, may_race, frame_no, out);
	}
	return want->flags & LFB_PIN_RESIDENT ? refuse_absent(worker, want)
					      : lfb_load(worker, want, may_race, frame_no);
}

/* Returns the next back-off. Only one after a CAS lost on a frame is a pin's retry. */
static NOINLINE ck_backoff_t back_off(lfb_worker *worker, uint32_t lost_frame_no,
				      ck_backoff_t backoff)
{
	struct lfb_counters *counts = worker->residence.counts;
	LFB_TIME(lost_frame_no == LFB_NO_FRAME
			 ? NULL
			 : &counts[lfb_partition_of(worker->frames, lost_frame_no)].pin_retry_ns);

	ck_backoff_eb(&backoff);
	return min_u32(backoff, LONGEST_BACKOFF);
}

int lfb_pin_wanted(lfb_worker *worker, const struct lfb_want *want, lfb_page *out)
{
	ck_backoff_t backoff = CK_BACKOFF_INITIALIZER;
	bool may_race = !want->flags; /* Flags forbid a wait or a read, or ask for a ring. */
	unsigned evictions = worker->residence.evictions;
	uint32_t frame_no;
	int result;

	while ((result = try_pin(worker, want, may_race, &frame_no, out)) >= LFB_LOOK_AGAIN) {
		may_race = false; /* O2 */
		backoff = back_off(worker, result == LOST_CAS ? frame_no : LFB_NO_FRAME, backoff);
	}
	store_release(&worker->residence.entry->yielding_on,
		      0); /* O4; pairs with lfb_roster_yields_on(). */
	if (result < 0)
		return result;

	struct lfb_frame *frame = &worker->frames->headers[frame_no];

	/* In a full pool a page gets its hint from its first hit: many never have one. */
	if (worker->residence.evictions == evictions)
		lfb_table_mend_hint(&worker->residence.shared->table, want->tag, frame_no,
				    &worker->hints_refused);
	if (result != PINNED_IN_SLOT)
		lfb_give_page(worker, frame, lfb_frame_data(worker->frames, frame_no), want->latch,
			      want->file, out);
	return 0;
}

SHALLOW int lfb_pin_with(lfb_worker *worker, lfb_file *file, uint64_t page_no, lfb_latch latch,
			 unsigned flags, lfb_page *out)
{
	struct lfb_want want = lfb_want_page(file, page_no, latch, flags);
	int error = lfb_want_check(worker, &want);

	if (!error)
		error = flags & LFB_PIN_ASYNC ? lfb_async_pin(worker, &want, out)
					      : lfb_pin_wanted(worker, &want, out);
	if (!error)
		LFB_RECORD_CALL(worker, PIN, file->inode, .page = page_no,
				.value = flags & LFB_PIN_BULK);
	if (!error && (flags & LFB_PIN_OVERWRITE)) {
		memset(out->data, 0, worker->frames->page_size);
		lfb_mark_dirty(worker, out, 0);
	}
	return error;
}
