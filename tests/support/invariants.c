/*
 * invariants.c - What must hold of a quiet pool.
 */
#include "support/invariants.h"

#include <inttypes.h>

#include "pool/pool.h"
#include "support/require.h"
#include "sys/thread.h"

#define SETTLING_TIME_NS (10 * NS_PER_SEC)

#define STATE_HELD                                                                                 \
	(STATE_PINS | STATE_SHARERS | STATE_OWED | STATE_EXCLUSIVE | STATE_WRITER_WAITING |        \
	 STATE_UPGRADING | STATE_CLEANUP | STATE_WRITING)

static _Thread_local char complaint[256];

#define COMPLAIN(...) (snprintf(complaint, sizeof(complaint), __VA_ARGS__), complaint)

static bool has_bit(const _Atomic uint64_t *words, size_t index)
{
	return words[index / 64] >> index % 64 & 1;
}

static const char *check_dirtiness(lfb_pool *pool, uint32_t frame_no, bool dirty)
{
	const struct lfb_frame *frame = &pool->residence.frames.headers[frame_no];

	if (dirty != has_bit(pool->residence.dirty.bits, frame_no))
		return "disagrees with the dirty set";
	if (dirty && !has_bit(pool->residence.dirty.summary, frame_no / (CACHE_LINE * 8)))
		return "is hidden by the dirty set's summary";
	if (!dirty && (frame->first_lsn || frame->last_lsn || frame->write_errno))
		return "is clean, yet has an LSN or a write error";
	if (frame->first_lsn > frame->last_lsn || !frame->first_lsn != !frame->last_lsn)
		return "has LSNs that make no range";
	return NULL;
}

struct search {
	uint64_t id;
	const struct lfb_inode *found, *fenced;
};

static void look_at_file(struct lfb_inode *inode, void *arg)
{
	struct search *search = arg;

	if (inode->read_only.id == search->id)
		search->found = inode;
	if (inode->fence_turn.count % 2)
		search->fenced = inode;
}

static struct search search_files(lfb_pool *pool, uint64_t id)
{
	struct search search = { .id = id };

	lfb_registry_visit(&pool->files, FILES_OPEN, look_at_file, &search);
	return search;
}

static const char *check_frame(lfb_pool *pool, uint32_t frame_no, struct search *last)
{
	const struct lfb_frame *frame = &pool->residence.frames.headers[frame_no];
	uint64_t state = frame->state;
	const struct lfb_inode *inode;

	if (state & STATE_HELD)
		return "has a pin, a latch or a claim left";
	if (state_phase(state) == PHASE_EMPTY || state_retired(state))
		return state != state_reset(state, state_phase(state))
			       ? "is empty, yet has flags"
			       : check_dirtiness(pool, frame_no, false);
	if (!state_resident(state))
		return "is lost between two phases";
	inode = last->found && last->id == frame->file_id
			? last->found
			: (*last = search_files(pool, frame->file_id)).found;
	if (!inode || inode != pool->files.of_frame[frame_no] ||
	    frame->page_no >= lfb_inode_pages(inode))
		return "holds a page that no open file has";
	if (frame->partition != lfb_partition_of(&pool->residence.frames, frame_no))
		return "names the wrong partition";
	return check_dirtiness(pool, frame_no, state & STATE_DIRTY);
}

/* The first frame with the tag that the filters lead to (T5). The chains are known to end. */
static uint32_t first_with_tag(lfb_pool *pool, struct lfb_tag tag)
{
	const struct lfb_table *table = &pool->residence.table;
	uint32_t bit = lfb_link_bit(table, tag), frame_no;

	for (uint64_t link = *lfb_table_bucket(table, tag); (link & bit) == bit;
	     link = pool->residence.frames.headers[frame_no].next) {
		frame_no = lfb_link_frame(table, link);
		if (frame_no == LFB_NO_FRAME ||
		    lfb_frame_has(&pool->residence.frames.headers[frame_no], tag))
			return frame_no;
	}
	return LFB_NO_FRAME;
}

/* The table has as many entries as there are pages, and each page is found: so no more. */
static const char *check_table(lfb_pool *pool, uint64_t resident)
{
	uint64_t entries = 0;

	for (uint64_t bucket = 0; bucket < pool->residence.table.bucket_count; bucket++)
		for (uint64_t link = pool->residence.table.buckets[bucket];
		     link & (LINK_TARGET | LINK_MARK);
		     link = pool->residence.frames
				    .headers[lfb_link_frame(&pool->residence.table, link)]
				    .next) {
			if ((link & LINK_MARK) || lfb_link_frame(&pool->residence.table, link) >=
							  pool->residence.frames.count)
				return COMPLAIN("chain %" PRIu64 " has a bad link", bucket);
			if (++entries > resident)
				return "the table has more entries than the pool has pages";
		}
	for (uint32_t frame_no = 0; frame_no < pool->residence.frames.count; frame_no++) {
		const struct lfb_frame *frame = &pool->residence.frames.headers[frame_no];
		uint32_t found = state_resident(frame->state)
					 ? first_with_tag(pool, lfb_frame_tag(frame))
					 : frame_no;

		if (found == LFB_NO_FRAME)
			return COMPLAIN("frame %u is missing from the table", frame_no);
		if (found != frame_no)
			return COMPLAIN("frames %u and %u hold the same page", found, frame_no);
	}
	return NULL;
}

/* Z1, Z2. Each frame in use is in a run or is the next stray, and they add up. */
static const char *check_extents(lfb_pool *pool)
{
	const struct lfb_frames *frames = &pool->residence.frames;
	const struct lfb_strays *strays = &pool->residence.strays;
	uint32_t total = 0, listed = 0;

	for (unsigned i = 0; i < frames->partition_count; i++) {
		const struct lfb_extent *extent = &frames->extents[i];
		uint32_t size = 0, first = lfb_partition_start(frames, i);

		for (uint32_t at = 0; at < extent->reached; at++) {
			bool in_use = !state_retired(frames->headers[first + at].state);

			if (at < extent->run
				    ? !in_use
				    : in_use && (at >= extent->end || listed == strays->count ||
						 strays->frames[listed++] != first + at))
				return COMPLAIN("frame %u is on the wrong side of a run",
						first + at);
			size += in_use;
		}
		if (size != extent->size)
			return COMPLAIN("partition %u has %u frames, not its size", i, size);
		total += size;
	}
	return total == frames->present && listed == strays->count ? NULL
								   : "the frames do not add up";
}

static const char *check_totals(lfb_pool *pool)
{
	const struct lfb_inode *fenced = search_files(pool, 0).fenced;
	const lfb_worker *worker;
	const struct lfb_empties *empties = &pool->residence.empties;
	int64_t allowance = 0;

	for (unsigned i = 0; i < pool->residence.frames.partition_count; i++) {
		const struct lfb_partition *partition = &pool->residence.partitions[i];

		allowance += pool->io.purses[i].frames;
		if ((lfb_queue_depth(&partition->empties) &&
		     !lfb_partition_set_has(&empties->emptied, i)) ||
		    (partition->frames_used < lfb_partition_run(&pool->residence.frames, i) &&
		     !lfb_partition_set_has(&empties->untouched, i)))
			return COMPLAIN("partition %u's empty frames are hidden", i);
	}
	if (allowance != lfb_frames_present(&pool->residence.frames) / 4)
		return "the I/O allowance is not whole";
	if (pool->files.frames_fenced || pool->files.paced_checkpoints ||
	    (pool->io.ahead.granted && !pool->io.ahead.streams))
		return "a fence, a checkpoint or a stream has left a count behind";
	cds_hlist_for_each_entry_2 (worker, &pool->workers, link)
		if (lfb_worker_pins(worker) != 0)
			return "a worker still counts a pin";
	return fenced ? COMPLAIN("%.200s is still fenced", fenced->path) : NULL;
}

const char *broken_invariant(lfb_pool *pool)
{
	struct search last = { 0 };
	uint64_t resident = 0;
	const char *problem;

	for (uint32_t frame_no = 0; frame_no < pool->residence.frames.count; frame_no++) {
		problem = check_frame(pool, frame_no, &last);
		if (problem)
			return COMPLAIN("frame %u %s", frame_no, problem);
		resident += state_resident(pool->residence.frames.headers[frame_no].state);
	}
	problem = check_table(pool, resident);
	problem = problem ? problem : check_extents(pool);
	return problem ? problem : check_totals(pool);
}

void require_invariants(lfb_pool *pool)
{
	uint64_t deadline = lfb_clock_ns() + SETTLING_TIME_NS;
	const char *problem;

	while ((problem = broken_invariant(pool))) {
		if (pool->options.no_background_threads || lfb_clock_ns() > deadline) {
			dump_pool(pool, stderr);
			DIE("invariant broken: %s", problem);
		}
		sched_yield();
	}
}
