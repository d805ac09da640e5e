/* contract.c - A breach is named where it happens, and not by its effect on some later page. */
#include "harness/contract.h"

#include "reclaim/reclaim.h"
#include "support/require.h"

static const struct lfb_source *inner;

struct work {
	uint64_t frames, writes;
};

/* Relaxed: only this thread writes its counters. */
static struct work work_of(const struct lfb_reclaim_worker *worker)
{
	struct work sum = { 0 };

	for (unsigned i = 0; i < worker->frames->partition_count; i++) {
		sum.frames += load_relaxed(&worker->counts[i].freelist_allocs) +
			      load_relaxed(&worker->counts[i].buffers_backend_clocksweep);
		sum.writes += load_relaxed(&worker->counts[i].writes_by_worker);
	}
	return sum;
}

static bool is_claimed(const struct lfb_frames *frames, uint32_t frame_no)
{
	return frame_no < frames->count &&
	       state_phase(load_relaxed(&frames->headers[frame_no].state)) == PHASE_CLAIMED;
}

static uint32_t take(struct lfb_reclaim_worker *worker)
{
	struct work before = work_of(worker);
	uint32_t frame_no = inner->take(worker);
	struct work after = work_of(worker);

	if (frame_no != LFB_NO_FRAME && !is_claimed(worker->frames, frame_no))
		DIE("take() gave frame %u, which it has not claimed", frame_no);
	if (after.frames - before.frames != (frame_no != LFB_NO_FRAME))
		DIE("take() must count each frame that it gives, once");
	if (worker->passed && after.writes != before.writes)
		DIE("take() wrote a page, though worker->passed forbids it");
	return frame_no;
}

const struct design *contract_enforced(const struct design *design)
{
	static struct lfb_source source;
	static struct design enforced;

	/* The library's is known by its address, and has its own assertions. */
	if (!design->source)
		return design;
	inner = design->source;
	source = *inner;
	source.take = take;
	enforced = *design;
	enforced.source = &source;
	return &enforced;
}
