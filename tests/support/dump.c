/*
 * dump.c - A pool's state in words.
 */
#include <inttypes.h>

#include "pool/pool.h"
#include "support/invariants.h"
#include "support/require.h"

#define MAX_FRAMES_SHOWN 128

static const char *const phase_names[8] = {
	[PHASE_EMPTY] = "empty",   [PHASE_CLAIMED] = "claimed",	    [PHASE_LOADING] = "loading",
	[PHASE_AHEAD] = "ahead",   [PHASE_CANCELLED] = "cancelled", [PHASE_RESIDENT] = "resident",
	[PHASE_FENCED] = "fenced", [PHASE_RETIRED] = "retired",
};

static const struct {
	uint64_t bit;
	const char *name;
} flags[] = {
	{ STATE_OWED, "owed" },		  { STATE_BIAS, "may be in slots" },
	{ STATE_EXCLUSIVE, "exclusive" }, { STATE_WRITER_WAITING, "writer-waiting" },
	{ STATE_UPGRADING, "upgrading" }, { STATE_CLEANUP, "cleanup or yielding" },
	{ STATE_SLEEPERS, "sleepers" },	  { STATE_DIRTY, "dirty" },
	{ STATE_WRITING, "writing" },	  { STATE_QUEUED, "queued" },
};

static void dump_frame(const struct lfb_frame *frame, uint32_t frame_no, FILE *out)
{
	uint64_t state = frame->state;

	fprintf(out,
		"  frame %u: %s, file %" PRIx64 " page %" PRIu64 ", life %" PRIu64
		", rank %u, %u pins, %u sharers",
		frame_no, phase_names[state_phase(state)], frame->file_id, frame->page_no,
		(state & STATE_GENERATION) >> STATE_GENERATION_SHIFT, state_rank(state),
		state_pins(state), state_sharers(state));
	for (size_t i = 0; i < COUNT_OF(flags); i++)
		if (state & flags[i].bit)
			fprintf(out, ", %s", flags[i].name);
	fputc('\n', out);
}

void dump_pool(lfb_pool *pool, FILE *out)
{
	unsigned shown = 0;

	fprintf(out, "pool: %s, %u frames\n", pool->residence.ranking.policy->name,
		lfb_frames_present(&pool->residence.frames));
	for (unsigned i = 0; i < pool->residence.frames.partition_count; i++) {
		lfb_stats stats;

		lfb_partition_stats(pool, i, &stats);
		fprintf(out,
			"  partition %u: hand %" PRIu64 ", freelist %" PRIu64 " (marks %" PRIu64
			" to %" PRIu64 "), %" PRIu64 " evictions, I/O allowance %" PRId64 "\n",
			i, lfb_hand_position(&pool->residence.ranking.hands[i]),
			stats.freelist_depth, stats.low_mark, stats.high_mark, stats.evictions,
			pool->io.purses[i].frames);
	}
	for (int busy = 1; busy >= 0; busy--)
		for (uint32_t i = 0; i < pool->residence.frames.count && shown < MAX_FRAMES_SHOWN;
		     i++) {
			uint64_t state = pool->residence.frames.headers[i].state;

			if (state_phase(state) != PHASE_EMPTY && !state_retired(state) &&
			    state_idle(state) != busy) {
				dump_frame(&pool->residence.frames.headers[i], i, out);
				shown++;
			}
		}
}
