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
#include "access/pin.h"
#include "frame/wait.h"

static NOINLINE int view_through_table(lfb_worker *worker, lfb_file *file, uint64_t page_no,
				       lfb_view *out)
{
	struct lfb_want want = lfb_want_page(file, page_no, LFB_UNLATCHED, 0);
	lfb_page page;
	int error = lfb_check_call(worker, file);

	if (!error)
		error = lfb_pin_wanted(worker, &want, &page);
	if (error) {
		out->data = NULL; /* The attempts before left a stranger's page there. */
		out->private_size = 0;
		return error;
	}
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

/* As in hit.c, a first attempt serves only SATURATED pages, for which it writes nothing shared. */
static ALWAYS_INLINE int
view_hinted(lfb_worker *worker, lfb_file *file, uint64_t page_no, lfb_view *out,
	    bool only_saturated, int (*otherwise)(lfb_worker *, lfb_file *, uint64_t, lfb_view *))
{
	const struct lfb_residence *residence = worker->residence.shared;
	struct lfb_tag tag = { file->id, page_no };
	uint32_t frame_no = lfb_table_hint(&residence->table, tag);

	if (unlikely(frame_no >= residence->frames.count))
		return view_through_table(worker, file, page_no, out);

	struct lfb_frame *frame = &residence->frames.headers[frame_no];
	uint64_t watched = STATE_PHASE | STATE_EXCLUSIVE, wanted = STATE_RESIDENT;

	if (only_saturated) {
		wanted |= STATE_SATURATED;
		watched |= STATE_SATURATED | STATE_QUEUED;
	}

	/* These acquires pair with lfb_frame_bump_version() and lfb_latch_leave_exclusive(). */
	*out = (lfb_view){ lfb_frame_data(&residence->frames, frame_no), frame,
			   load_acquire(&frame->version), file, residence->frames.page_size };
	LFB_PAUSE(VIEW_READ_VERSION);
	uint64_t state = load_acquire(&frame->state);
	if (unlikely(!state_matches(state, watched, wanted) || !lfb_frame_has(frame, tag)))
		return otherwise(worker, file, page_no, out);
	LFB_PAUSE(VIEW_CHECKED_TAG);

	if (only_saturated) {
		lfb_count_hit(worker, residence, frame);
	} else {
		/* Relaxed, and not retried: it is only advice to the policy. */
		cas_relaxed(&frame->state, &state, lfb_state_used(&residence->ranking, state));
		lfb_note_hit(worker, frame);
	}
	return 0;
}

static NOINLINE int view_and_rank(lfb_worker *worker, lfb_file *file, uint64_t page_no,
				  lfb_view *out)
{
	return view_hinted(worker, file, page_no, out, false, view_through_table);
}

int lfb_view_begin(lfb_worker *worker, lfb_file *file, uint64_t page_no, lfb_view *out)
{
	return view_hinted(worker, file, page_no, out, true, view_and_rank);
}

static bool unchanged(const lfb_view *view)
{
	return load_acquire(&view->private_frame->version) == view->private_version;
}

bool lfb_view_valid(const lfb_view *view)
{
	const struct lfb_frame *frame = view->private_frame;

	/* Pairs with lfb_frame_begin_change(), and keeps the caller's reads before ours. */
	atomic_thread_fence(memory_order_acquire);
	if (unlikely(!state_readable(load_acquire(&frame->state))))
		return false;
	LFB_PAUSE(VIEW_CHECKED_STATE);
	return load_acquire(&frame->version) == view->private_version;
}

/* Volatile, or the compiler would call memcpy(), which ThreadSanitizer intercepts. */
__attribute__((no_sanitize("thread"), noinline)) static void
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
		error = lfb_latch_acquire(worker->residence.counts, frame, latch, true);
		*hold = error ? *hold : lfb_latch_hold(latch);
		error = error || unchanged(view) ? error : -ESTALE;
	}
	if (error)
		lfb_latch_give_up(frame, *hold);
	return error;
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

	/* A stale view's file may be closed, so these errors cannot name it. */
	int error = pin_if_unchanged(worker, view, latch, &hold);
	if (error)
		return lfb_fail(&worker->error, error, "cannot pin a view: %s",
				lfb_latch_trouble(error));
	lfb_give_page(
		worker, frame,
		lfb_frame_data(&residence->frames, lfb_frame_number(&residence->frames, frame)),
		latch, view->private_file, out);
	return 0;
}
