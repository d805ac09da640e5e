/*
 * empties.c - Frames that hold no page, which are used before any page is evicted.
 *
 * All here are hints. Ownership comes from the CAS in lfb_residence_claim().
 *
 * The order of filling is a compromise. Each partition should hold pages of every age, or the
 * first would keep all the hot ones; but the first page in each touches a huge page of memory. So
 * partitions start one after another, with a long first turn, and then fill in short turns.
 */
#include "residence/residence.h"

#define FIRST_TURN_DIVISOR 32U
/* A huge page of the usual pages, unless that is over an eighth of the partition. */
#define LEAST_FIRST_TURN 256U
#define LATER_TURN_FRAMES 16U
#define NO_PARTITION LFB_MAX_PARTITIONS

/*
 * A set changes only when a partition's stock runs out or comes back. A giver pushes and then
 * reads the set; a taker that leaves it then pops again. All four steps are sequentially
 * consistent, so one of the two sees the other.
 */
static void join(struct lfb_partition_set *set, unsigned index)
{
	if (!lfb_partition_set_has(set, index))
		atomic_fetch_or(&set->words[index / 64], UINT64_C(1) << index % 64);
}

static void leave(struct lfb_partition_set *set, unsigned index)
{
	if (lfb_partition_set_has(set, index))
		atomic_fetch_and(&set->words[index / 64], ~(UINT64_C(1) << index % 64));
}

/* Each of the members within @run in turn, or NO_PARTITION. */
static unsigned member(const struct lfb_partition_set *set, struct lfb_home run, unsigned turn)
{
	uint8_t members[LFB_MAX_PARTITIONS];
	unsigned count = 0;

	for (unsigned word = run.first / 64U; word * 64 < run.first + run.count; word++)
		for (uint64_t bits = load_relaxed(&set->words[word]); bits; bits &= bits - 1) {
			unsigned index = word * 64 + (unsigned)__builtin_ctzll(bits);

			if (index - run.first < run.count)
				members[count++] = (uint8_t)index;
		}
	return count ? members[turn % count] : NO_PARTITION;
}

static uint32_t next_emptied(struct lfb_residence_worker *worker, unsigned index)
{
	struct lfb_queue *queue = &worker->shared->partitions[index].empties;
	struct lfb_counters *here = &worker->counts[index];
	uint32_t frame_no;

	if (lfb_queue_pop(queue, &frame_no, 1, here))
		return frame_no;
	leave(&worker->shared->empties.emptied, index);
	if (!lfb_queue_pop(queue, &frame_no, 1, here))
		return LFB_NO_FRAME;
	join(&worker->shared->empties.emptied, index);
	return frame_no;
}

/*
 * A growth lengthens the run, winds the count back and joins the set. All is sequentially
 * consistent, so a number drawn after that meets the new run, and a late leaver joins again.
 */
static uint32_t next_untouched(struct lfb_residence *self, unsigned index)
{
	_Atomic uint64_t *frames_used = &self->partitions[index].frames_used;
	uint64_t used = atomic_fetch_add(frames_used, 1);
	uint32_t size = lfb_partition_run(&self->frames, index);

	if (used + 1 >= max_u32(size / FIRST_TURN_DIVISOR, min_u32(LEAST_FIRST_TURN, size / 8)))
		leave(&self->empties.starting, index);
	if (used + 1 >= size) {
		leave(&self->empties.untouched, index);
		if (atomic_load(frames_used) < lfb_partition_run(&self->frames, index))
			join(&self->empties.untouched, index);
	}
	return used < size ? lfb_partition_start(&self->frames, index) + (uint32_t)used
			   : LFB_NO_FRAME;
}

/* False if @run has no more. Frames that held a page come first: their memory is touched. */
static bool next_hint(struct lfb_residence_worker *worker, struct lfb_home run, uint32_t *frame_no)
{
	const struct lfb_empties *empties = &worker->shared->empties;
	unsigned turn = worker->home + worker->allocations / LATER_TURN_FRAMES;
	unsigned index = member(&empties->emptied, run, turn);

	if (index != NO_PARTITION) {
		*frame_no = next_emptied(worker, index);
		return true;
	}
	index = member(&empties->starting, run, 0);
	if (index == NO_PARTITION)
		index = member(&empties->untouched, run, turn);
	if (index != NO_PARTITION)
		*frame_no = next_untouched(worker->shared, index);
	return index != NO_PARTITION;
}

static bool may_have_any(const struct lfb_residence *self)
{
	for (unsigned word = 0; word * 64 < self->frames.partition_count; word++)
		if (load_relaxed(&self->empties.emptied.words[word]) |
		    load_relaxed(&self->empties.untouched.words[word]))
			return true;
	return false;
}

uint32_t lfb_empties_take(struct lfb_residence_worker *worker)
{
	struct lfb_residence *self = worker->shared;
	uint32_t frame_no;

	if (likely(!may_have_any(self)))
		return LFB_NO_FRAME;

	struct lfb_home near = self->homes[(unsigned)worker->node % self->node_limit];
	struct lfb_home all = { 0, (uint16_t)self->frames.partition_count };
	while (next_hint(worker, near, &frame_no) || next_hint(worker, all, &frame_no)) {
		if (frame_no == LFB_NO_FRAME)
			continue;
		uint64_t state = load_relaxed(&self->frames.headers[frame_no].state);

		if (state_phase(state) == PHASE_EMPTY &&
		    lfb_residence_claim(worker, frame_no, state, false))
			return frame_no;
	}
	return LFB_NO_FRAME;
}

void lfb_empties_put(struct lfb_residence_worker *worker, uint32_t frame_no)
{
	struct lfb_residence *self = worker->shared;
	unsigned index = lfb_partition_of(&self->frames, frame_no);

	lfb_queue_push(&self->partitions[index].empties, &frame_no, 1, &worker->counts[index]);
	join(&self->empties.emptied, index);
}

void lfb_empties_extend(struct lfb_residence *self, unsigned partition, uint32_t old_run)
{
	_Atomic uint64_t *frames_used = &self->partitions[partition].frames_used;

	for (uint64_t used = atomic_load(frames_used);
	     used > old_run && !cas(frames_used, &used, old_run);)
		;
	join(&self->empties.untouched, partition);
}

void lfb_empties_open(struct lfb_residence *self)
{
	for (unsigned i = 0; i < self->frames.partition_count; i++) {
		join(&self->empties.untouched, i);
		join(&self->empties.starting, i);
	}
}
