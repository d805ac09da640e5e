/* residence.c - Giving a frame a page, and taking it away. */
#include "residence/residence.h"

#include "frame/bias.h"
#include "frame/wait.h"
#include "sys/memory.h"
#include "sys/pause.h"
#include "sys/probe.h"
#include "sys/topology.h"

int lfb_residence_open(struct lfb_residence *self, const lfb_pool_options *options)
{
	int nodes[LFB_MAX_PARTITIONS];
	unsigned node_count = lfb_memory_nodes(nodes, LFB_MAX_PARTITIONS);
	uint32_t present = (uint32_t)(options->size_bytes / options->page_size);
	uint32_t count = (uint32_t)(options->max_size_bytes / options->page_size);

	pthread_mutex_init(&self->roster.lock, NULL);
	pthread_mutex_init(&self->resize_lock, NULL);
	if (lfb_frames_open(&self->frames, options->page_size, present, count,
			    lfb_partitions_wanted(options, node_count, lfb_cpu_count())))
		return -ENOMEM;
	self->next_fenced = lfb_map(count * sizeof(*self->next_fenced));
	self->strays.frames = lfb_map(count * sizeof(*self->strays.frames));
	if (!self->next_fenced || !self->strays.frames ||
	    lfb_table_open(&self->table, &self->frames) ||
	    lfb_dirty_open(&self->dirty, &self->frames) ||
	    lfb_partitions_open(self, nodes, node_count))
		return -ENOMEM;
	return lfb_ranking_open(&self->ranking, options->custom_policy, options->policy_arg,
				&self->frames);
}

void lfb_residence_close(struct lfb_residence *self)
{
	lfb_ranking_close(&self->ranking);
	lfb_partitions_close(self);
	lfb_dirty_close(&self->dirty);
	lfb_table_close(&self->table);
	lfb_unmap(self->next_fenced, self->frames.count * sizeof(*self->next_fenced));
	lfb_unmap(self->strays.frames, self->frames.count * sizeof(*self->strays.frames));
	lfb_frames_close(&self->frames);
	lfb_roster_close(&self->roster);
}

int lfb_residence_worker_open(struct lfb_residence_worker *worker, struct lfb_residence *shared)
{
	worker->shared = shared;
	worker->entry =
		lfb_roster_join(&shared->roster, shared->frames.partition_count, &worker->serial);
	worker->counts = worker->entry ? worker->entry->counts : NULL;
	return worker->entry ? 0 : -ENOMEM;
}

static void report_revisits(struct lfb_residence_worker *worker, unsigned partition)
{
	struct lfb_ranking *ranking = &worker->shared->ranking;
	struct lfb_arrivals *arrivals = &worker->arrivals;
	uint32_t count = 0;

	for (uint32_t i = 0; i < arrivals->revisit_count; i++)
		if (lfb_word_life(lfb_ranking_word(ranking, arrivals->revisits[i])) ==
		    arrivals->revisit_lives[i])
			arrivals->revisits[count++] = arrivals->revisits[i];
	if (count)
		ranking->policy->revisited(ranking, partition, arrivals->revisits, count);
	arrivals->revisit_count = 0;
}

NOINLINE void lfb_residence_report_hit(struct lfb_residence_worker *worker,
				       const struct lfb_frame *frame, uint64_t before)
{
	struct lfb_ranking *ranking = &worker->shared->ranking;
	struct lfb_arrivals *arrivals = &worker->arrivals;
	uint32_t frame_no = lfb_frame_number(&worker->shared->frames, frame);

	if (ranking->policy->hit)
		ranking->policy->hit(ranking, frame_no);
	if (!ranking->policy->revisited || state_rank(before) >= ranking->policy->revisits_below)
		return;
	arrivals->revisit_lives[arrivals->revisit_count] = (uint16_t)lfb_word_life(before);
	arrivals->revisits[arrivals->revisit_count++] = frame_no;
	if (!arrivals->count || arrivals->revisit_count == LFB_MOST_LINED_UP)
		report_revisits(worker, load_relaxed(&frame->partition));
}

static void line_up(struct lfb_residence_worker *worker)
{
	struct lfb_ranking *ranking = &worker->shared->ranking;

	ranking->policy->line_up(ranking, worker->arrivals.frames, worker->arrivals.count);
	worker->arrivals.count = 0;
	if (worker->arrivals.revisit_count)
		report_revisits(worker, worker->arrivals.partition);
}

static void arrive(struct lfb_residence_worker *worker, uint32_t frame_no)
{
	const struct lfb_frame *headers = worker->shared->frames.headers;
	struct lfb_arrivals *arrivals = &worker->arrivals;
	uint8_t partition = load_relaxed(&headers[frame_no].partition);

	if (arrivals->count && partition != arrivals->partition)
		line_up(worker);
	arrivals->partition = partition;
	arrivals->frames[arrivals->count++] = frame_no;
	if (!arrivals->more_coming || arrivals->count == LFB_MOST_LINED_UP)
		line_up(worker);
	arrivals->more_coming = false;
}

void lfb_residence_worker_close(struct lfb_residence_worker *worker)
{
	if (worker->arrivals.count)
		line_up(worker);
	if (worker->entry)
		lfb_roster_leave(&worker->shared->roster, worker->entry);
}

/* The caller has just moved the frame from @last to CLAIMED. */
static void vacate(struct lfb_residence_worker *worker, uint32_t frame_no, uint64_t last,
		   bool replaced)
{
	struct lfb_residence *self = worker->shared;
	bool was_admitted = state_resident(last) || state_phase(last) == PHASE_FENCED;

	LFB_PAUSE(EVICT_CLAIMED);
	lfb_frame_bump_version(&self->frames.headers[frame_no]);
	lfb_frame_begin_change();
	if (was_admitted && self->ranking.policy->left)
		self->ranking.policy->left(&self->ranking, frame_no, last, replaced);
	lfb_table_remove(&self->table, worker->counts, frame_no);
	LFB_PAUSE(EVICT_UNLINKED);
	if (was_admitted) {
		LFB_COUNT(worker->counts, &self->frames.headers[frame_no], pages_left);
		lfb_side_leave(&self->side, frame_no);
	}
}

bool lfb_residence_claim(struct lfb_residence_worker *worker, uint32_t frame_no, uint64_t seen,
			 bool replaced)
{
	struct lfb_frame *frame = &worker->shared->frames.headers[frame_no];
	bool empty = state_phase(seen) == PHASE_EMPTY;

	assert(empty || state_idle(seen)); /* F1 */
	assert(!(seen & STATE_DIRTY));	   /* F2 */
	if (unlikely(seen & STATE_BIAS) && !lfb_bias_drain(&worker->shared->frames, frame, NULL))
		return false;
	seen &= ~STATE_BIAS; /* B1 */
	lfb_side_name_victim(&worker->shared->side, worker->entry, frame_no);
	LFB_PAUSE(EVICT_CHOSE_VICTIM);

	/*
	 * Pairs with the releases of pins and of WRITING: all who used the page have
	 * finished before it is overwritten. Any idle, clean page may go, so a
	 * generation that wrapped does no harm. An empty frame may only have gained
	 * or lost WRITING (F5), and giving up would lose its hint.
	 */
	while (!cas(&frame->state, &seen, state_claimed(seen)))
		if (!empty || state_phase(seen) != PHASE_EMPTY)
			return false;
	lfb_frame_wake(frame, seen); /* Their waker may be frozen, and the bit has now gone. */
	if (state_resident(seen)) {
		LFB_PROBE(evict, load_relaxed(&frame->file_id), load_relaxed(&frame->page_no));
		LFB_COUNT(worker->counts, frame, evictions);
		worker->evictions++;
		vacate(worker, frame_no, seen, replaced);
	}
	return true;
}

/* Gives a CLAIMED frame the phase and flags in @bits. A store could wipe WRITING (F5). */
static void leave_claimed(struct lfb_frame *frame, uint64_t bits)
{
	uint64_t state = load_relaxed(&frame->state);

	while (!cas(&frame->state, &state, state_reset(state, PHASE_EMPTY) | bits))
		;
}

bool lfb_residence_enter(struct lfb_residence_worker *worker, uint32_t frame_no, struct lfb_tag tag,
			 uint64_t bits)
{
	struct lfb_residence *self = worker->shared;
	struct lfb_frame *frame = &self->frames.headers[frame_no];

	LFB_PAUSE(LOAD_GOT_FRAME);
	/* Release pairs with lfb_frame_tag() and lfb_frame_has(). */
	store_release(&frame->file_id, tag.file_id);
	store_release(&frame->page_no, tag.page_no);
	if (self->ranking.policy->foresee && !worker->arrivals.more_coming)
		self->ranking.policy->foresee(&self->ranking, frame_no);
	/* Sequentially consistent, for a fence that scans the frames rather than the table. */
	leave_claimed(frame, bits);
	return lfb_table_insert(&self->table, worker->counts, frame_no);
}

bool lfb_residence_publish(struct lfb_residence_worker *worker, uint32_t frame_no, uint64_t hold,
			   unsigned rank)
{
	struct lfb_residence *self = worker->shared;
	struct lfb_frame *frame = &self->frames.headers[frame_no];
	uint64_t state = load_relaxed(&frame->state);
	uint64_t bits = state_with_rank(hold, rank) | (rank ? 0 : STATE_QUEUED);

	LFB_PAUSE(LOAD_READ);
	/*
	 * Pairs with the acquire of every pin and view: they see the page and its tag.
	 * SLEEPERS stays, so that an unpin wakes them if we freeze.
	 */
	do {
		if (state_phase(state) == PHASE_CANCELLED)
			return false;
		if (state & hold & STATE_WRITING) /* F5 */
			return false;
	} while (!cas(&frame->state, &state,
		      state_reset(state, PHASE_RESIDENT) | bits | (state & STATE_SLEEPERS)));
	LFB_PAUSE(LOAD_PUBLISHED);

	lfb_frame_wake(frame, state);
	if (self->ranking.policy->admitted)
		self->ranking.policy->admitted(&self->ranking, frame_no, !rank);
	if (rank && self->ranking.policy->line_up)
		arrive(worker, frame_no);
	lfb_side_arrive(&self->side, frame_no);
	LFB_COUNT(worker->counts, frame, misses);
	LFB_PROBE(miss, load_relaxed(&frame->file_id), load_relaxed(&frame->page_no));
	return true;
}

void lfb_residence_drop(struct lfb_residence_worker *worker, uint32_t frame_no)
{
	struct lfb_residence *self = worker->shared;
	struct lfb_frame *frame = &self->frames.headers[frame_no];
	uint64_t last = load_relaxed(&frame->state);

	/* Pairs with the loads in wait.c, and with lfb_frame_cancel(). */
	while (!cas(&frame->state, &last, state_claimed(last)))
		;
	lfb_frame_wake(frame, last);
	if (last & STATE_DIRTY)
		lfb_dirty_forget(&self->dirty, frame_no);
	vacate(worker, frame_no, last, false);

	/* Pairs with the CAS in lfb_residence_claim(). */
	leave_claimed(frame, state_with_phase(0, PHASE_EMPTY));
	LFB_PAUSE(FRAME_FREED);
	lfb_empties_put(worker, frame_no);
}

void lfb_residence_retire(struct lfb_residence *self, uint32_t frame_no)
{
	struct lfb_frame *frame = &self->frames.headers[frame_no];

	/* No file has this id, so no fence waits for the frame. Pairs with lfb_frame_has(). */
	store_release(&frame->file_id, 0);
	leave_claimed(frame, state_with_phase(0, PHASE_RETIRED));
}

void lfb_residence_revive(struct lfb_residence *self, uint32_t frame_no)
{
	struct lfb_frame *frame = &self->frames.headers[frame_no];

	/* Pairs with the CAS in lfb_residence_claim(): the memory went before it is filled again.
	 */
	if (state_retired(load_relaxed(&frame->state)))
		leave_claimed(frame, state_with_phase(0, PHASE_EMPTY));
}

void lfb_residence_set_run(struct lfb_residence *self, unsigned partition, uint32_t run)
{
	uint32_t old_run = atomic_exchange(&self->frames.extents[partition].run, run);

	lfb_hand_set_frames(&self->ranking.hands[partition], run);
	if (run > old_run)
		lfb_empties_extend(self, partition, old_run);
}
