/*
 * wrong.c - Designs that look right, for the stress programs to catch.
 *
 * The linker's --wrap lists them after the library's own, in place of the real ones.
 */
#include "designs/design.h"
#include "designs/victim.h"
#include "support/require.h"
#include "support/wrap.h"
#include "sys/memory.h"

static uint32_t counted(struct lfb_reclaim_worker *worker, uint32_t frame_no)
{
	LFB_COUNT_IN(worker->counts, 0, buffers_backend_clocksweep, frame_no != LFB_NO_FRAME);
	return frame_no;
}

static uint32_t next_nominee(struct lfb_reclaim_worker *worker, uint64_t *seen)
{
	struct lfb_sweep *sweep = &worker->searches[0].sweep;
	uint64_t budget = lfb_sweep_budget(sweep);

	return lfb_sweep_next(worker, sweep, &budget, seen);
}

/* No one was using the page, so it takes the frame to be free. */
static uint32_t take_unclaimed(struct lfb_reclaim_worker *worker)
{
	return counted(worker, next_nominee(worker, &(uint64_t){ 0 }));
}

/* So that its claim seldom fails, it reads the word again; but it does not judge it again. */
static uint32_t take_by_fresh_word(struct lfb_reclaim_worker *worker)
{
	uint32_t frame_no = next_nominee(worker, &(uint64_t){ 0 });

	if (frame_no == LFB_NO_FRAME)
		return frame_no;
	uint64_t word = load_relaxed(&worker->frames->headers[frame_no].state);

	return victim_take(worker, frame_no, word) > 0 ? counted(worker, frame_no) : LFB_NO_FRAME;
}

static uint32_t claim_one(struct lfb_reclaim_worker *worker)
{
	uint64_t seen;
	uint32_t frame_no = next_nominee(worker, &seen);

	return frame_no != LFB_NO_FRAME && victim_take(worker, frame_no, seen) > 0 ? frame_no
										   : LFB_NO_FRAME;
}

/* It evicts two pages at a time, and keeps one frame for the next miss, which may never come. */
static uint32_t take_two(struct lfb_reclaim_worker *worker)
{
	_Atomic uint32_t *kept = worker->shared->state;
	uint32_t frame_no = atomic_exchange(kept, LFB_NO_FRAME);

	if (frame_no == LFB_NO_FRAME && (frame_no = claim_one(worker)) != LFB_NO_FRAME)
		atomic_store(kept, claim_one(worker));
	return counted(worker, frame_no);
}

static int open_kept(struct lfb_reclaim *reclaim)
{
	_Atomic uint32_t *kept = reclaim->state = lfb_alloc(sizeof(*kept));

	REQUIRE(kept);
	atomic_init(kept, LFB_NO_FRAME);
	return 0;
}

static void close_kept(struct lfb_reclaim *reclaim)
{
	lfb_free(reclaim->state);
}

static const struct lfb_source unclaimed = { .take = take_unclaimed };
static const struct lfb_source fresh_word = { .take = take_by_fresh_word };
static const struct lfb_source hoarding = { take_two, .open = open_kept, .close = close_kept };

static const struct {
	const char *name;
	struct design design;
} designs[] = {
	{ "partitioned", { .has_partitions = true } },
	{ "unclaimed", { .source = &unclaimed } },
	{ "fresh-word", { .source = &fresh_word } },
	{ "hoarding", { .source = &hoarding } },
};

WRAP(design_name);
WRAP(design_at);

const char *wrap_design_name(size_t index)
{
	return index < COUNT_OF(designs) ? designs[index].name : NULL;
}

const struct design *wrap_design_at(size_t index)
{
	return &designs[index].design;
}
