/* frame.c - Taking a frame from its page, and giving it back empty. */
#include "frame/frame.h"

#include "frame/wait.h"
#include "pool/worker.h"
#include "sys/pause.h"
#include "sys/probe.h"

/* The caller has just moved the frame from @last to CLAIMED. */
static void vacate(lfb_worker *worker, uint32_t frame_no, uint64_t last, bool replaced)
{
	lfb_pool *pool = worker->pool;
	bool was_admitted = state_resident(last) || state_phase(last) == PHASE_FENCED;

	LFB_PAUSE(EVICT_CLAIMED);
	lfb_frame_bump_version(&pool->frames[frame_no]);
	lfb_frame_begin_change();
	if (was_admitted && pool->policy->left)
		pool->policy->left(pool, frame_no, last, replaced);
	lfb_table_remove(worker, frame_no);
	LFB_PAUSE(EVICT_UNLINKED);
}

bool lfb_frame_claim(lfb_worker *worker, uint32_t frame_no, uint64_t seen, bool replaced)
{
	struct lfb_frame *frame = &worker->pool->frames[frame_no];

	assert(state_phase(seen) == PHASE_EMPTY || state_idle(seen)); /* F1 */
	assert(!(seen & STATE_DIRTY));				      /* F2 */
	LFB_PAUSE(EVICT_CHOSE_VICTIM);

	/*
	 * Pairs with the releases of pins and of WRITING: all who used the page have
	 * finished before it is overwritten. Any idle, clean page may go, so a
	 * generation that wrapped does no harm.
	 */
	if (!cas(&frame->state, &seen, state_claimed(seen)))
		return false;
	if (state_resident(seen)) {
		LFB_PROBE(evict, load_relaxed(&frame->file_id), load_relaxed(&frame->page_no));
		LFB_COUNT(worker, frame, evictions);
		vacate(worker, frame_no, seen, replaced);
	}
	return true;
}

void lfb_frame_drop(lfb_worker *worker, uint32_t frame_no)
{
	lfb_pool *pool = worker->pool;
	struct lfb_frame *frame = &pool->frames[frame_no];
	uint64_t last = atomic_exchange(&frame->state, state_claimed(load_relaxed(&frame->state)));

	if (last & STATE_SLEEPERS)
		lfb_frame_wake(frame, last);
	if (last & STATE_DIRTY)
		lfb_dirty_forget(pool, frame_no);
	vacate(worker, frame_no, last, false);

	/* Release pairs with the CAS in lfb_frame_claim(). */
	store_release(&frame->state, state_with_phase(state_claimed(last), PHASE_EMPTY));
	LFB_PAUSE(FRAME_FREED);
	lfb_empties_put(worker, frame_no);
}

void lfb_frame_end_io(struct lfb_frame *frame, uint64_t also)
{
	/* Pairs with the CAS of the next writer, evictor or fence. */
	uint64_t before = atomic_fetch_and(&frame->state, ~(STATE_WRITING | also));

	if (before & STATE_SLEEPERS)
		lfb_frame_wake(frame, before);
}

/* If the generation wrapped, a stranger's read is wasted, and no more. */
void lfb_frame_cancel(struct lfb_frame *frame, uint64_t seen)
{
	uint64_t state = seen;

	assert(state_phase(seen) == PHASE_AHEAD || state_yielding(seen));
	while (!cas(&frame->state, &state, state_with_phase(state, PHASE_CANCELLED)))
		if ((state ^ seen) & ~STATE_SLEEPERS)
			return;
}
