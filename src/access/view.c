/*
 * view.c - Reading a page without a pin, as under a sequence lock.
 *
 * V1  Whoever changes a frame's bytes first shuts views out in the word (EXCLUSIVE,
 *     or a phase other than RESIDENT), and raises the version before letting them in.
 * V2  So a view reads the version and then the word to begin, and the word and then
 *     the version to validate. Any change in between shows in one or the other.
 *
 * Validation needs the word too, not only the version: an evictor may freeze before
 * raising the version, while the page is loaded and changed in another frame.
 */
#ifndef LFB_NO_INLINE
#define LFB_NO_INLINE /* The plain functions are defined here. */
#endif

#include "access/pin.h"
#include "frame/wait.h"

static NOINLINE int view_by_pinning(lfb_worker *worker, lfb_file *file, uint64_t page_no,
				    lfb_view *out)
{
	struct lfb_want want = lfb_want_page(file, page_no, LFB_UNLATCHED, 0);
	lfb_page page;
	int error = lfb_check_call(worker, file);

	if (!error)
		error = lfb_pin_wanted(worker, &want, &page);
	if (error) {
		/* Valid to ask about, and never valid. */
		*out = (lfb_view){ .private_frame = worker->frames->headers,
				   .private_version = UINT64_MAX };
		return error;
	}
	LFB_RECORD_CALL(worker, PIN, file->inode, .page = page_no);
	/* No latch: a view must neither wait behind a waiting writer nor delay one. */
	struct lfb_frame *frame = page.private_frame;
	for (;;) {
		uint64_t version = load_acquire(&frame->version);
		uint64_t state = load_acquire(&frame->state);

		*out = (lfb_view){ page.data, frame, version, file, worker->frames->page_size };
		if (state_readable(state))
			break;
		lfb_frame_wait(worker->residence.counts, frame, state, STATE_EXCLUSIVE);
	}
	lfb_unpin(worker, &page);
	return 0;
}

/* Begins a view of a frame, if it has the page. For a SATURATED one it writes nothing shared. */
static ALWAYS_INLINE bool view_frame(lfb_worker *worker, lfb_file *file, uint64_t page_no,
				     uint32_t frame_no, lfb_view *out)
{
	if (frame_no >= worker->hit.frame_count)
		return false;
	struct lfb_frame *frame = &worker->frames->headers[frame_no];
	/* These acquires pair with lfb_frame_bump_version() and lfb_latch_leave_exclusive(). */
	uint64_t version = load_acquire(&frame->version);
	LFB_PAUSE(VIEW_READ_VERSION);
	uint64_t state = load_acquire(&frame->state);

	if (!state_readable(state) || !lfb_frame_has(frame, (struct lfb_tag){ file->id, page_no }))
		return false;
	LFB_PAUSE(VIEW_CHECKED_TAG);

	/* Relaxed, and not retried: it is only advice to the policy. */
	uint64_t used = lfb_state_used(&worker->residence.shared->ranking, state);
	if (used == state || !cas_relaxed(&frame->state, &state, used))
		state = LFB_WORD_UNCHANGED;
	lfb_note_hit(worker, frame, state);
	*out = (lfb_view){ lfb_frame_data(worker->frames, frame_no), frame, version, file,
			   worker->frames->page_size };
	return true;
}

int lfb_private_view(lfb_worker *worker, lfb_file *file, uint64_t page_no, lfb_view *out,
		     uint32_t hint)
{
	struct lfb_tag tag = { file->id, page_no };

	if (view_frame(worker, file, page_no, hint, out))
		return 0;
	uint32_t frame_no = lfb_residence_find(&worker->residence, tag);
	if (!view_frame(worker, file, page_no, frame_no, out))
		return view_by_pinning(worker, file, page_no, out);
	lfb_table_mend_hint(&worker->residence.shared->table, tag, frame_no,
			    &worker->hints_refused);
	return 0;
}

int lfb_view_begin(lfb_worker *worker, lfb_file *file, uint64_t page_no, lfb_view *out)
{
	return lfb_private_inline_view(worker, file, page_no, out);
}

static bool unchanged(const lfb_view *view)
{
	return load_acquire(&view->private_frame->version) == view->private_version;
}

bool lfb_view_valid(const lfb_view *view)
{
	return lfb_private_inline_valid(view);
}

/* Volatile, or the compiler would call memcpy(), which ThreadSanitizer intercepts. */
#ifndef SIMULATED /* The simulator must see these loads, or a page's bytes would be free. */
__attribute__((no_sanitize("thread")))
#endif
static NOINLINE void
copy_unwatched(char *to, const char *from, size_t size)
{
	typedef uint64_t __attribute__((may_alias, aligned(1))) word;
	size_t done = 0;

	for (; size - done >= sizeof(word); done += sizeof(word))
		*(word *)(to + done) = *(const volatile word *)(from + done);
	for (; done < size; done++)
		to[done] = *(const volatile char *)(from + done);
}

bool lfb_view_copy(const lfb_view *view, size_t offset, void *to, size_t size)
{
	if (unlikely(offset > view->private_size || size > view->private_size - offset))
		return false;
	copy_unwatched(to, (const char *)view->data + offset, size);
	return lfb_view_valid(view);
}

/* Returns 0 with the pin's hold in @hold, -ESTALE, -EROFS or -EOVERFLOW. */
static int pin_if_unchanged(lfb_worker *worker, const lfb_view *view, lfb_latch latch,
			    uint64_t *hold)
{
	struct lfb_frame *frame = view->private_frame;
	int error;

	do {
		uint64_t state = load_acquire(&frame->state);

		if (!state_readable(state) || !unchanged(view))
			return -ESTALE;
		error = lfb_pin_frame(worker, frame, state, state & ~STATE_QUEUED, latch, hold);
	} while (error == -EAGAIN);
	if (error)
		return error;

	/* Checked before the file is touched or a stranger awaited (F3), and again after a wait. */
	if (!unchanged(view)) {
		error = -ESTALE;
	} else if (latch > view->private_file->strongest_latch) {
		error = -EROFS;
	} else if (*hold != lfb_latch_hold(latch)) {
		error = lfb_latch_acquire(worker->frames, worker->residence.counts, frame, latch,
					  true);
		*hold = error ? *hold : lfb_latch_hold(latch);
		error = error || unchanged(view) ? error : -ESTALE;
	}
	if (error)
		lfb_latch_give_up(frame, *hold);
	return error;
}

/* A slot that holds the view's own version can hold up no other page. */
static bool pin_unchanged_in_slot(lfb_worker *worker, const lfb_view *view, lfb_page *out)
{
	struct lfb_frame *frame = view->private_frame;
	uintptr_t *slot;

	/* Taking the slot reads the word again. */
	if (!LFB_PRIVATE_ADMITS_SLOTS(lfb_inline_frame(frame)->state, __ATOMIC_RELAXED) ||
	    !lfb_private_take_slot(worker, lfb_inline_frame(frame), view->private_version, &slot))
		return false;
	*out = (lfb_page){ lfb_frame_data(worker->frames, lfb_frame_number(worker->frames, frame)),
			   frame, (uintptr_t)slot, view->private_file };
	return true;
}

int lfb_view_pin(lfb_worker *worker, const lfb_view *view, lfb_latch latch, lfb_page *out)
{
	const struct lfb_residence *residence = worker->residence.shared;
	struct lfb_frame *frame = view->private_frame;
	uint64_t hold;

	if (lfb_frames_inherited(worker->frames))
		return -ECHILD;
	if (((uintptr_t)frame - (uintptr_t)residence->frames.headers) / sizeof(*frame) >=
	    residence->frames.count)
		return lfb_fail(&worker->error, -EINVAL,
				"cannot pin a view: it is of another pool");
	if (latch > LFB_EXCLUSIVE)
		return lfb_fail(&worker->error, -EINVAL, "cannot pin a view: no such latch");

	if (latch == LFB_SHARED && pin_unchanged_in_slot(worker, view, out))
		return 0;

	/* A stale view's file may be closed, so these errors cannot name it. */
	int error = pin_if_unchanged(worker, view, latch, &hold);
	if (error)
		return lfb_fail(&worker->error, error, "cannot pin a view: %s",
				lfb_latch_trouble(error));
	lfb_give_page(
		worker, frame,
		lfb_frame_data(&residence->frames, lfb_frame_number(&residence->frames, frame)),
		latch, view->private_file, out);
	LFB_RECORD_CALL(worker, HOLD, view->private_file->inode,
			.page = load_relaxed(&frame->page_no));
	lfb_consider_bias(worker, frame, load_relaxed(&frame->state), latch);
	return 0;
}
