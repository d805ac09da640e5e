/* cleaner.c - Estimating demand, and cleaning ahead of it. */
#include <math.h>

#include "designs/strategy.h"
#include "io/writeback.h"

#define SMOOTHING_SAMPLES 16
#define LRU_MULTIPLIER 2.0
/* Even an idle pool is scanned once in this long. */
#define WHOLE_POOL_NS 120e9

static double smoothed(double average, double sample)
{
	return average + (sample - average) / SMOOTHING_SAMPLES;
}

static void learn_density(struct cleaner *self, uint64_t frames, uint64_t victims)
{
	if (frames && victims)
		self->frames_per_alloc =
			smoothed(self->frames_per_alloc, (double)frames / (double)victims);
}

/* Returns how many more reusable frames should lie between the hand and the scan. */
static double shortfall(struct cleaner *self, const struct lfb_hand *clock)
{
	uint64_t hand = lfb_hand_position(clock), allocs = lfb_hand_evictions(clock);
	double recent = (double)(allocs - self->allocs);

	learn_density(self, hand - self->hand, allocs - self->allocs);
	/* It follows a rise at once, and a fall slowly. */
	self->allocs_per_round = fmax(recent, smoothed(self->allocs_per_round, recent));
	self->hand = hand;
	self->allocs = allocs;
	if (self->position < hand)
		self->position = hand;

	double ready = (double)(self->position - hand) / self->frames_per_alloc;

	return fmax(self->allocs_per_round * LRU_MULTIPLIER - ready,
		    floor(lfb_hand_frames(clock) * (CLEANER_DELAY_NS / WHOLE_POOL_NS)));
}

/* True if the frame is reusable, and now clean. */
static bool clean(struct lfb_reclaim_worker *worker, uint32_t frame_no)
{
	uint64_t state = load_relaxed(&worker->frames->headers[frame_no].state);
	struct lfb_write_batch batch;

	if (!reusable(state) || !(state & STATE_DIRTY))
		return reusable(state);
	lfb_write_begin(&batch, LFB_WRITE_BY_RECLAIMER);
	return !lfb_write_add(worker->io, &batch, frame_no, state) &&
	       !lfb_write_back(worker->io, &batch);
}

void cleaner_round(struct lfb_reclaim_worker *worker)
{
	struct strategy *strategy = strategy_of(worker);
	struct cleaner *self = &strategy->cleaner;
	const struct lfb_hand *hand = worker->searches->sweep.hand;
	uint32_t frames = lfb_hand_frames(hand); /* Not the pool's greatest size. */
	double wanted = shortfall(self, hand);
	uint64_t start = self->position, found = 0;

	while (self->position < self->hand + frames && (double)found < wanted &&
	       !daemon_stopping(&strategy->writer)) {
		uint32_t frame_no = (uint32_t)(self->position++ % frames);

		if (!clean(worker, frame_no))
			continue;
		found++;
		if (self->found)
			self->found(worker, frame_no);
	}
	learn_density(self, self->position - start, found);
	LFB_COUNT_IN(worker->counts, 0, frames_swept, self->position - start);
}
