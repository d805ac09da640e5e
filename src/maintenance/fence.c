/*
 * fence.c - Shutting everyone out of a run of a file's pages. It is no memory fence.
 *
 * A truncate must refuse while a page is pinned, and lose nothing if the kernel
 * refuses. So it first holds every page of the range in a phase that can be undone,
 * then changes the file, and only then drops them.
 *
 *   dropper                         loader
 *   1. raise the fence              a. enter the frame in the table
 *   2. list the range's frames      b. look at the fence
 *
 * All four are sequentially consistent, so either 2 finds the frame or b finds the
 * fence. No page of the range gets in unseen, and other pages are not delayed.
 */
#include "maintenance/fence.h"

#include "frame/wait.h"
#include "sys/pause.h"

static int visit_by_page(lfb_worker *worker, struct lfb_tag tag, uint64_t end,
			 lfb_range_visitor *visit, void *arg)
{
	int result = 0;

	LFB_COUNT_IN(worker->residence.counts, worker->residence.home, frames_visited,
		     end - tag.page_no);
	for (; tag.page_no < end && !result; tag.page_no++) {
		uint32_t frame_no = lfb_residence_find(&worker->residence, tag);

		if (frame_no != LFB_NO_FRAME)
			result = visit(arg, tag, frame_no);
	}
	return result;
}

static int visit_by_frame(lfb_worker *worker, struct lfb_tag first, uint64_t end,
			  lfb_range_visitor *visit, void *arg)
{
	int result = 0;

	LFB_COUNT_IN(worker->residence.counts, worker->residence.home, frames_visited,
		     worker->frames->count);
	for (uint32_t frame_no = 0; frame_no < worker->frames->count && !result; frame_no++) {
		uint64_t state = atomic_load(&worker->frames->headers[frame_no].state);
		struct lfb_tag tag = lfb_frame_tag(&worker->frames->headers[frame_no]);

		if (state_phase(state) != PHASE_EMPTY && tag.file_id == first.file_id &&
		    tag.page_no >= first.page_no && tag.page_no < end)
			result = visit(arg, tag, frame_no);
	}
	return result;
}

int lfb_range_visit(lfb_worker *worker, const struct lfb_inode *inode, uint64_t first, uint64_t end,
		    lfb_range_visitor *visit, void *arg)
{
	struct lfb_tag tag = { inode->read_only.id, first };
	uint64_t pages = lfb_inode_pages(inode);

	end = end < pages ? end : pages;
	if (first >= end)
		return 0;
	return end - first <= worker->frames->count ? visit_by_page(worker, tag, end, visit, arg)
						    : visit_by_frame(worker, tag, end, visit, arg);
}

static void unfence(struct lfb_frame *frame)
{
	uint64_t state = load_relaxed(&frame->state);

	while (!cas(&frame->state, &state, state_with_phase(state, PHASE_RESIDENT)))
		;
	if (state & STATE_SLEEPERS)
		lfb_frame_wake(frame, state);
}

/* Returns 0 if it now holds the page or the page has gone, or -EBUSY. */
static int hold_page(void *arg, struct lfb_tag tag, uint32_t frame_no)
{
	struct lfb_fence *fence = arg;
	lfb_worker *worker = fence->worker;
	struct lfb_frame *frame = &worker->frames->headers[frame_no];
	uint64_t state;

	for (;;) {
		state = atomic_load(&frame->state);
		if (state_phase(state) == PHASE_EMPTY || state_leaving(state) ||
		    !lfb_frame_has(frame, tag) ||
		    (fence->only_changed && !(state & (STATE_DIRTY | STATE_EXCLUSIVE))))
			return 0;
		LFB_PAUSE(FENCE_CHECKED_TAG);
		if (!state_pins(state) && (state & STATE_BIAS) &&
		    (lfb_bias_drain(worker->frames, frame, true) || !lfb_frame_has(frame, tag)))
			continue;
		if (state_pins(state) || (state & STATE_BIAS)) /* B1 */
			return lfb_fail_page(&worker->error, -EBUSY, fence->inode, tag.page_no,
					     fence->action, "the page is pinned");
		if (state_phase(state) == PHASE_AHEAD) {
			lfb_frame_cancel(frame, state);
		} else if (!state_idle(state)) {
			lfb_frame_wait(worker->residence.counts, frame, state,
				       STATE_PHASE | STATE_WRITING);
		} else if (cas(&frame->state, &state, state_with_phase(state, PHASE_FENCED))) {
			if (lfb_frame_has(frame, tag)) /* F3 */
				break;
			unfence(frame);
		}
	}
	worker->residence.shared->next_fenced[frame_no] =
		fence->last_held; /* The frame's owner writes it. */
	fence->last_held = frame_no;
	fence->holds_dirty |= (state & STATE_DIRTY) != 0;
	return 0;
}

int lfb_fence_raise(struct lfb_fence *fence, uint64_t first, uint64_t end)
{
	struct lfb_inode *inode = fence->inode;

	fence->last_held = LFB_NO_FRAME;
	pthread_mutex_lock(&inode->length_lock);
	atomic_store(&inode->fence_first, first);
	atomic_store(&inode->fence_end, end);
	lfb_event_signal(&inode->fence_turn, 0);
	LFB_PAUSE(FENCE_RAISED);

	int error = lfb_range_visit(fence->worker, inode, first, end, hold_page, fence);
	LFB_PAUSE(FENCE_HELD_PAGES);
	if (error)
		lfb_fence_lower(fence, false);
	return error;
}

void lfb_fence_lower(struct lfb_fence *fence, bool drop)
{
	lfb_worker *worker = fence->worker;
	struct lfb_inode *inode = fence->inode;

	for (uint32_t frame_no = fence->last_held, next; frame_no != LFB_NO_FRAME;
	     frame_no = next) {
		next = worker->residence.shared->next_fenced[frame_no];
		if (drop)
			lfb_residence_drop(&worker->residence, frame_no);
		else
			unfence(&worker->frames->headers[frame_no]);
	}
	lfb_event_signal(&inode->fence_turn, LFB_EVERYONE);
	pthread_mutex_unlock(&inode->length_lock);
}
