/*
 * shrink.c - Shorten the runs, then retire what lies beyond them.
 *
 * Nothing is barred meanwhile. Pages beyond a run can be hit, and a ring, an old hint or the last
 * resort may even load new ones there. Each frame goes by the CAS of an ordinary eviction.
 */
#include "resize/shrink.h"

#include "io/pending.h"
#include "io/writeback.h"
#include "resize/keep.h"

/* When too many frames are held, it waits for about a second. */
#define LONG_NAPS 100U
#define LONG_NAP_NS (NS_PER_SEC / LONG_NAPS)
/* While writes fail, this share of the new size must be left for reading into. */
#define SPARE_DIVISOR 4U

struct shrink {
	struct lfb_census *census;
	lfb_worker *worker;
	uint32_t size;
	struct lfb_frame_list going;
	int write_error;
};

static void shorten_run(struct shrink *self, unsigned partition, uint32_t run)
{
	const struct lfb_frames *frames = self->worker->frames;
	uint32_t first = lfb_partition_start(frames, partition);
	uint32_t old_run = lfb_partition_run(frames, partition);

	if (run >= old_run)
		return;
	lfb_residence_set_run(self->census->residence, partition, run);
	for (uint32_t offset = run; offset < old_run; offset++)
		lfb_frame_list_add(&self->going, frames, first + offset);
}

static void try_retiring(struct shrink *self, uint32_t frame_no)
{
	uint64_t state = load_relaxed(&self->worker->frames->headers[frame_no].state);

	if (!lfb_census_is_stray(self->census, frame_no) || !lfb_is_evictable(state) ||
	    !lfb_residence_claim(&self->worker->residence, frame_no, state, false))
		return;
	lfb_census_retire(self->census, frame_no);
	/* The runs may already have paid for this one. */
	lfb_census_fill(self->census, self->size);
}

/* Retires those of the list, from @first on, that need no write, and strikes them off. */
static void retire_clean(struct shrink *self, uint32_t first)
{
	struct lfb_frame_list *list = &self->going;
	uint32_t kept = first;

	for (uint32_t i = first; i < list->count; i++) {
		uint32_t frame_no = list->frames[i].frame_no;

		try_retiring(self, frame_no);
		if (lfb_census_is_stray(self->census, frame_no))
			list->frames[kept++] = lfb_frame_note(self->worker->frames, frame_no);
	}
	list->count = kept;
}

/* Each batch is retired as soon as it is written, before its pages can be changed again. */
static void retire_all(struct shrink *self, uint32_t first)
{
	retire_clean(self, first);

	struct lfb_listed_frame *frames = self->going.frames + first;
	uint32_t count = self->going.count - first;
	uint64_t newest_lsn = lfb_frames_newest_lsn(self->worker, frames, count);

	lfb_frames_sort(frames, count, IN_FILE_ORDER);
	for (uint32_t done = 0; done < count; done += LFB_WRITE_BATCH) {
		uint32_t part = min_u32(count - done, LFB_WRITE_BATCH);
		int error = lfb_frames_clean(self->worker, frames + done, part, newest_lsn);

		self->write_error = error ? error : self->write_error;
		for (uint32_t i = done; i < done + part; i++)
			try_retiring(self, frames[i].frame_no);
	}
	retire_clean(self, first);
}

static void try_again(struct shrink *self)
{
	lfb_pending_poll(&self->worker->io, false); /* Its own streams' reads end only so. */
	retire_all(self, 0);
}

static bool could_be_had(const struct shrink *self, const struct lfb_frame *frame)
{
	uint64_t state = load_relaxed(&frame->state);

	return (state_phase(state) == PHASE_EMPTY || state_idle(state)) &&
	       !(self->write_error && (state & STATE_DIRTY)) &&
	       !lfb_bias_pins(self->worker->frames, frame, state);
}

/* Or a shrink that is bound to fail would first take the last frames from other threads. */
static bool runs_can_spare(const struct shrink *self, uint32_t count)
{
	const struct lfb_frames *frames = self->worker->frames;
	uint32_t wanted = count + (self->write_error ? self->size / SPARE_DIVISOR : 0);

	for (unsigned i = 0; i < frames->partition_count; i++) {
		const struct lfb_frame *run = &frames->headers[lfb_partition_start(frames, i)];

		for (uint32_t offset = lfb_partition_run(frames, i); offset > 0 && wanted; offset--)
			wanted -= could_be_had(self, &run[offset - 1]);
	}
	return !wanted;
}

static bool shares_have_room(const struct shrink *self, uint32_t size)
{
	const struct lfb_frames *frames = self->worker->frames;

	for (unsigned i = 0; i < frames->partition_count; i++) {
		const struct lfb_frame *run = &frames->headers[lfb_partition_start(frames, i)];
		uint32_t kept =
			min_u32(lfb_partition_run(frames, i), lfb_partition_share(frames, i, size));

		for (uint32_t offset = 0; offset < kept; offset++)
			if (could_be_had(self, &run[offset]))
				return true;
	}
	return false;
}

/* Likewise, if every frame of the new runs is held, they stay longer until the rest can go. */
static uint32_t first_goal(const struct shrink *self)
{
	uint32_t goal = self->size;

	while (goal < self->census->total && !shares_have_room(self, goal))
		goal = min_u32(goal + goal / SPARE_DIVISOR, self->census->total);
	return goal;
}

static unsigned longest_run(const struct lfb_frames *frames)
{
	unsigned longest = 0;

	for (unsigned i = 1; i < frames->partition_count; i++)
		if (lfb_partition_run(frames, i) > lfb_partition_run(frames, longest))
			longest = i;
	return longest;
}

/* Only frames that could be had count, or each of the others would cost a round and its search. */
static void take_from_runs(struct shrink *self, uint32_t count)
{
	const struct lfb_frames *frames = self->worker->frames;
	uint32_t first = self->going.count;

	while (count) {
		unsigned partition = longest_run(frames);
		uint32_t run = lfb_partition_run(frames, partition);

		if (!run)
			break;
		shorten_run(self, partition, run - 1);
		count -= could_be_had(
			self, &frames->headers[lfb_partition_start(frames, partition) + run - 1]);
	}
	retire_all(self, first);
}

/* The frames that are left stay as strays, and as many others go. */
static int make_up_for_strays(struct shrink *self)
{
	for (unsigned naps = 0; self->census->total > self->size;) {
		uint32_t excess = self->census->total - self->size;

		if (runs_can_spare(self, excess)) {
			take_from_runs(self, excess);
			continue;
		}
		if (self->write_error)
			return self->write_error;
		if (naps++ == LONG_NAPS)
			return lfb_fail(&self->worker->error, -EBUSY,
					"cannot shrink the pool to %u frames: more than that stay "
					"pinned, or held by streams",
					self->size);
		lfb_sleep(LONG_NAP_NS);
		try_again(self);
	}
	return 0;
}

int lfb_shrink(struct lfb_census *census, uint32_t size)
{
	lfb_worker *worker = census->worker;
	const struct lfb_strays *strays = &census->residence->strays;
	struct shrink self = { census, worker, .size = size };
	uint32_t goal = first_goal(&self);

	if (!lfb_frame_list_open(&self.going, census->total))
		return lfb_fail(&worker->error, -ENOMEM, "cannot shrink the pool: %s",
				lfb_error_text(-ENOMEM));
	lfb_trouble_forget(&worker->io.trouble);
	for (uint32_t i = 0; i < load_relaxed(&strays->count); i++)
		lfb_frame_list_add(&self.going, worker->frames, load_relaxed(&strays->frames[i]));
	for (unsigned i = 0; i < worker->frames->partition_count; i++)
		shorten_run(&self, i, lfb_partition_share(worker->frames, i, goal));
	lfb_census_announce(census, size);

	lfb_keep_hot_pages(census, &self.going, size);
	retire_all(&self, 0);
	for (unsigned naps = 0; self.going.count && !self.write_error && lfb_nap(&naps);)
		try_again(&self);
	int error = make_up_for_strays(&self);

	lfb_frame_list_close(&self.going);
	return error;
}
