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

#include "frame/contention.h"
#include "frame/wait.h"
#include "sys/pause.h"

/* A run of a file's pages, and who is to see their frames. */
struct search {
	lfb_worker *worker;
	uint64_t file_id, first, end;
	lfb_range_visitor *visit;
	void *arg;
};

static void count_visits(lfb_worker *worker, uint64_t count)
{
	LFB_COUNT_IN(worker->residence.counts, worker->residence.home, frames_visited, count);
}

static int visit_by_page(const struct search *search, uint64_t end)
{
	struct lfb_tag tag = { search->file_id, search->first };
	int result = 0;

	count_visits(search->worker, end - tag.page_no);
	for (; tag.page_no < end && !result; tag.page_no++) {
		uint32_t frame_no = lfb_residence_find(&search->worker->residence, tag);

		if (frame_no != LFB_NO_FRAME)
			result = search->visit(search->arg, tag, frame_no);
	}
	return result;
}

/* The first @count frames of @trail or, without one, of the pool. */
static int visit_by_frame(const struct search *search, struct lfb_trail *trail, uint32_t count)
{
	const struct lfb_frames *frames = search->worker->frames;
	int result = 0;

	count_visits(search->worker, trail ? count : lfb_frames_present(frames));
	for (uint32_t i = 0; i < count && !result;
	     i = trail ? i + 1 : lfb_frames_next(frames, i + 1)) {
		uint32_t frame_no = trail ? atomic_load(lfb_trail_entry(trail, i)) : i;
		const struct lfb_frame *frame = &frames->headers[frame_no];
		uint64_t state = atomic_load(&frame->state);
		struct lfb_tag tag = lfb_frame_tag(frame);

		if (state_phase(state) != PHASE_EMPTY && tag.file_id == search->file_id &&
		    tag.page_no >= search->first && tag.page_no < search->end)
			result = search->visit(search->arg, tag, frame_no);
	}
	return result;
}

static uint64_t lesser(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

int lfb_range_visit(lfb_worker *worker, struct lfb_inode *inode, uint64_t first, uint64_t end,
		    lfb_range_visitor *visit, void *arg)
{
	end = lesser(end, lfb_inode_pages(inode));
	if (first >= end)
		return 0;

	struct search search = { worker, inode->read_only.id, first, end, visit, arg };
	uint32_t listed = lfb_trail_length(&inode->trail);
	uint64_t first_listed = lesser(atomic_load(&inode->trail.unlisted_below), end);

	first_listed = first_listed > first ? first_listed : first;
	if (listed >= end - first_listed) {
		first_listed = end;
		listed = 0;
	}
	if (first_listed - first + listed > lfb_frames_present(worker->frames))
		return visit_by_frame(&search, NULL, worker->frames->count);
	int result = visit_by_page(&search, first_listed);

	search.first = first_listed;
	return result ? result : visit_by_frame(&search, &inode->trail, listed);
}

static void unfence(struct lfb_frame *frame)
{
	uint64_t state = load_relaxed(&frame->state);

	while (!cas(&frame->state, &state, state_with_phase(state, PHASE_RESIDENT)))
		;
	if (state & STATE_SLEEPERS)
		lfb_frame_wake(frame, state);
}

enum fate { ALL_STAY, CLEAN_ONES_GO, ALL_GO };

/* In a link, 0 is for a frame that is in no list. Relaxed: a fence reads back only its own. */
static void list(struct lfb_fence *fence, uint32_t frame_no)
{
	store_relaxed(&fence->worker->residence.shared->next_fenced[frame_no],
		      fence->last_held + 2);
	fence->last_held = frame_no;
	fence->held++;
}

static void let_go(struct lfb_fence *fence, enum fate fate)
{
	lfb_worker *worker = fence->worker;
	_Atomic uint32_t *links = worker->residence.shared->next_fenced;
	uint32_t frame_no = fence->last_held;

	fence->last_held = LFB_NO_FRAME;
	fence->held = 0;
	for (uint32_t next; frame_no != LFB_NO_FRAME; frame_no = next) {
		struct lfb_frame *frame = &worker->frames->headers[frame_no];

		next = load_relaxed(&links[frame_no]) - 2;
		store_relaxed(&links[frame_no], 0);
		if (fate == ALL_STAY)
			unfence(frame);
		else if (fate == ALL_GO || !(load_relaxed(&frame->state) & STATE_DIRTY))
			lfb_residence_drop(&worker->residence, frame_no);
		else
			list(fence, frame_no);
	}
}

/* The I/O may never end. So it does not wait long for that while it crowds other files out. */
static void wait_for_io(struct lfb_fence *fence, struct lfb_frame *frame, uint64_t state,
			unsigned *naps)
{
	if (!lfb_fence_crowds(fence, 0)) {
		lfb_frame_wait(fence->worker->residence.counts, frame, state,
			       STATE_PHASE | STATE_WRITING);
	} else if (!lfb_nap(naps)) {
		let_go(fence, ALL_STAY);
		fence->holds_dirty = false;
		fence->let_some_go = true;
	}
}

/* A frame may be visited twice. Another file's fence may hold it too, for a moment (F3). */
static bool held_already(const struct lfb_fence *fence, uint32_t frame_no, uint64_t state)
{
	return state_phase(state) == PHASE_FENCED &&
	       load_relaxed(&fence->worker->residence.shared->next_fenced[frame_no]);
}

/* Returns 0 if it now holds the page or the page has gone, or -EBUSY. */
static int hold_page(void *arg, struct lfb_tag tag, uint32_t frame_no)
{
	struct lfb_fence *fence = arg;
	lfb_worker *worker = fence->worker;
	struct lfb_frame *frame = &worker->frames->headers[frame_no];
	uint64_t state;

	for (unsigned naps = 0;;) {
		state = atomic_load(&frame->state);
		if (state_phase(state) == PHASE_EMPTY || state_leaving(state) ||
		    !lfb_frame_has(frame, tag) || held_already(fence, frame_no, state) ||
		    (fence->only_changed && !(state & (STATE_DIRTY | STATE_EXCLUSIVE))))
			return 0;
		LFB_PAUSE(FENCE_CHECKED_TAG);
		if (!state_pins(state) && (state & STATE_BIAS) &&
		    (lfb_bias_drain(
			     worker->frames, frame,
			     &lfb_counts_of(worker->residence.counts, frame)->latch_wait_ns) ||
		     !lfb_frame_has(frame, tag)))
			continue;
		if (state_pins(state) || (state & STATE_BIAS)) /* B1 */
			return lfb_fail_page(&worker->error, -EBUSY, fence->inode, tag.page_no,
					     fence->action, "the page is pinned");
		if (state_phase(state) == PHASE_AHEAD) {
			lfb_frame_cancel(frame, state);
		} else if (!state_idle(state)) {
			wait_for_io(fence, frame, state, &naps);
		} else if (cas(&frame->state, &state, state_with_phase(state, PHASE_FENCED))) {
			if (lfb_frame_has(frame, tag)) /* F3 */
				break;
			unfence(frame);
		}
	}
	list(fence, frame_no);
	fence->holds_dirty |= (state & STATE_DIRTY) != 0;
	return 0;
}

int lfb_fence_raise(struct lfb_fence *fence, uint64_t first, uint64_t end)
{
	struct lfb_inode *inode = fence->inode;

	fence->last_held = LFB_NO_FRAME;
	fence->holds_dirty = false;
	pthread_mutex_lock(&inode->length_lock);
	atomic_store(&inode->fence_first, first);
	atomic_store(&inode->fence_end, end);
	lfb_event_signal(&inode->fence_turn, 0);
	LFB_PAUSE(FENCE_RAISED);

	int error;

	do {
		fence->let_some_go = false;
		error = lfb_range_visit(fence->worker, inode, first, end, hold_page, fence);
	} while (!error && fence->let_some_go);
	LFB_PAUSE(FENCE_HELD_PAGES);
	if (error)
		lfb_fence_lower(fence, false);
	return error;
}

static void undeclare(struct lfb_fence *fence)
{
	if (fence->declared)
		atomic_fetch_sub(&fence->worker->files->frames_fenced, fence->declared);
	fence->declared = 0;
}

void lfb_fence_drop(struct lfb_fence *fence, bool only_clean)
{
	let_go(fence, only_clean ? CLEAN_ONES_GO : ALL_GO);
	undeclare(fence);
}

void lfb_fence_lower(struct lfb_fence *fence, bool drop)
{
	struct lfb_inode *inode = fence->inode;

	let_go(fence, drop ? ALL_GO : ALL_STAY);
	undeclare(fence);
	if (drop)
		lfb_await_page_left(fence->worker, inode);
	lfb_event_signal(&inode->fence_turn, LFB_EVERYONE);
	pthread_mutex_unlock(&inode->length_lock);
}
