/* allocate.c - The order in which frames are sought, down to the last resort. */
#include "frame/bias.h"
#include "frame/contention.h"
#include "io/pending.h"
#include "reclaim/sweep.h"
#include "sys/topology.h"

/* Allocations between two checks of which node the worker runs on. */
#define LOCATE_EVERY 16

/*
 * How many passes in a row must find nothing to be had. A pass is not one instant: a
 * thread that hops between two pages can be seen holding both. So a pass marks each
 * pinned frame QUEUED, which an ordinary pin clears, and a few settle it if the marks stay.
 * Two would, if other searchers were not marking too.
 */
#define PASSES_IF_STILL 6
/* A page that is always pinned may also be always hit, so the marks may never stay. */
#define PASSES_IF_REPINNED 32
/* A stream's frames come back only when its caller next calls. Either is about a second. */
#define PASSES_IF_STREAMING 1000
#define STREAMING_NS NS_PER_SEC
/* The passes from which it tries a file that has just failed, and its pages that failed before. */
enum { TRIES_FAILING_FILE = 1, TRIES_FAILED_PAGES };
/* Likewise a file that seems to hang: after 20 ms, or a second if other frames are being read. */
enum { TRIES_STALLED_FILE = 25, STOPS_WAITING_FOR_READS = 1000 };
#define FIRST_NAP_NS 20000U
#define LONGEST_NAP_NS 1000000U

/* What one pass over the whole pool found in the way. */
struct obstacles {
	uint64_t lives;	 /* A digest of which pages are there. */
	bool in_flux;	 /* Some frame may soon be had. */
	unsigned passes; /* How many like it would settle the matter. */
	bool reading;	 /* Some frame is being loaded. */
	int error;	 /* Some page cannot be written. */
};

/* The error that spares a dirty page a try in this pass, or 0. */
static int foreseen_error(const struct lfb_reclaim_worker *worker, const struct lfb_frame *frame,
			  unsigned pass)
{
	const struct lfb_trouble *trouble = &worker->io->trouble;
	int earlier = -load_relaxed(&frame->write_errno);
	uint64_t file_id = load_relaxed(&frame->file_id);

	if (lfb_log_holds_back(worker->shared->io, frame))
		return -EAGAIN;
	if (lfb_trouble_refuses(trouble, load_relaxed(&frame->last_lsn)))
		return trouble->log_error;

	/* However many other files fail, this one may be well; above all the one that is wanted. */
	uint32_t most = LFB_MOST_FAILURES;
	if (!lfb_trouble_of_file(trouble, file_id))
		most += file_id == worker->missing_file ? LFB_FAILURES_OF_A_FILE : 0;
	else if (pass < (earlier ? TRIES_FAILED_PAGES : TRIES_FAILING_FILE))
		most = 0;
	else if (!earlier)
		most -= LFB_MOST_FAILURES / 4;
	return trouble->failures < most ? 0 : earlier ? earlier : trouble->error;
}

/* Takes the frame if it can be had, whatever the policy thinks of it. Otherwise says why not. */
static bool take_or_tally(struct lfb_reclaim_worker *worker, uint32_t frame_no, unsigned pass,
			  struct obstacles *found)
{
	struct lfb_frame *frame = &worker->frames->headers[frame_no];
	uint64_t state = load_acquire(&frame->state); /* Pairs with the end of a write-back. */
	enum lfb_phase phase = state_phase(state);
	int outcome = 0;

	if (phase == PHASE_RETIRED)
		return false;
	LFB_COUNT(worker->counts, frame, frames_swept);
	found->lives += lfb_tag_hash((struct lfb_tag){ frame_no, state & STATE_GENERATION });
	if (state_pins(state) ||
	    ((state & STATE_BIAS) && !lfb_bias_drain(worker->frames, frame, NULL))) {
		state = load_relaxed(&frame->state);
		if (state_resident(state) && !(state & STATE_QUEUED)) {
			lfb_freelist_offer(frame, state);
			found->passes = max_u32(found->passes, PASSES_IF_REPINNED);
		}
		return false;
	}
	state &= ~STATE_BIAS;
	if (state & STATE_DIRTY)
		outcome = state_idle(state) ? foreseen_error(worker, frame, pass)
					    : -load_relaxed(&frame->write_errno);
	if (phase == PHASE_EMPTY || (state_idle(state) && !outcome))
		outcome = lfb_sweep_take(worker, frame_no, state);
	found->reading |= phase == PHASE_CLAIMED || phase == PHASE_LOADING;
	if (outcome < 0)
		found->error = outcome;
	else if (state_streaming(state))
		found->passes = PASSES_IF_STREAMING;
	else
		found->in_flux = true;
	return outcome > 0;
}

static uint32_t search_frames(struct lfb_reclaim_worker *worker, uint32_t first, uint32_t end,
			      unsigned pass, struct obstacles *found)
{
	for (uint32_t frame_no = lfb_frames_next(worker->frames, first); frame_no < end;
	     frame_no = lfb_frames_next(worker->frames, frame_no + 1))
		if (take_or_tally(worker, frame_no, pass, found))
			return frame_no;
	return LFB_NO_FRAME;
}

static uint32_t search_pool(struct lfb_reclaim_worker *worker, unsigned pass,
			    struct obstacles *found)
{
	const struct lfb_frames *frames = worker->frames;
	const struct lfb_hand *hands = worker->shared->residence->ranking.hands;
	/* Searchers start apart, so that they do not fight over the same frames. */
	uint64_t lot = lfb_tag_hash((struct lfb_tag){ worker->residence->serial,
						      worker->residence->allocations }) >>
		       32;
	uint32_t start = lfb_hand_frame(&hands[lot % frames->partition_count],
					lot / frames->partition_count);
	uint32_t frame_no = search_frames(worker, start, frames->count, pass, found);

	return frame_no != LFB_NO_FRAME ? frame_no : search_frames(worker, 0, start, pass, found);
}

/* For when the source finds nothing: frames are pinned, unwritable or under I/O. */
static int last_resort(struct lfb_reclaim_worker *worker, uint32_t *frame_no)
{
	struct lfb_counters *home = &worker->counts[worker->residence->home];
	uint64_t lives = 0, agreed_since_ns = 0;
	uint32_t nap_ns = FIRST_NAP_NS;
	bool reading = false;

	if (!worker->io->trouble.failures)
		worker->io->error->text[0] = '\0';
	for (unsigned pass = 0, agreed = 0, still = 0;; pass++) {
		struct obstacles found = { .passes = PASSES_IF_STILL };
		LFB_TIME(pass ? &home->frame_wait_ns : NULL);

		if (pass) {
			lfb_count_frame_wait(home, worker->missing_file, nap_ns);
			lfb_sleep(nap_ns);
			nap_ns = min_u32(2 * nap_ns, LONGEST_NAP_NS);
		}
		lfb_pending_poll(worker->io, false);
		found.in_flux = found.reading = worker->io->pending > 0;
		worker->takes_risks =
			pass >= (reading ? STOPS_WAITING_FOR_READS : TRIES_STALLED_FILE);
		*frame_no = search_pool(worker, pass, &found);
		worker->takes_risks = false;
		reading = found.reading;
		if (*frame_no != LFB_NO_FRAME)
			return 0;

		agreed = found.in_flux ? 0 : found.lives == lives ? agreed + 1 : 1;
		lives = found.lives;
		still = agreed && found.passes == PASSES_IF_STILL ? still + 1 : 0;
		if (agreed <= 1)
			agreed_since_ns = lfb_clock_ns();
		if (still >= PASSES_IF_STILL ||
		    agreed >= max_u32(found.passes, PASSES_IF_REPINNED) ||
		    (found.passes == PASSES_IF_STREAMING &&
		     lfb_clock_ns() - agreed_since_ns >= STREAMING_NS))
			return found.error ? found.error : -ENOBUFS;
	}
}

static void record(struct lfb_reclaim_worker *worker, uint32_t frame_no)
{
	unsigned partition = lfb_partition_of(worker->frames, frame_no);
	int node = worker->shared->residence->partitions[partition].node;

	store_relaxed(&worker->frames->headers[frame_no].partition, (uint8_t)partition);
	LFB_COUNT_IN(worker->counts, partition, buffers_alloc, 1);
	if (node == worker->residence->node || node == LFB_ANY_NODE)
		LFB_COUNT_IN(worker->counts, partition, local_allocs, 1);
	else
		LFB_COUNT_IN(worker->counts, partition, remote_allocs, 1);
}

uint32_t lfb_allocate_if_easy(struct lfb_reclaim_worker *worker, uint64_t file_id,
			      struct lfb_ring *ring)
{
	worker->missing_file = file_id;
	lfb_trouble_forget(&worker->io->trouble);
	if (worker->residence->allocations++ % LOCATE_EVERY == 0) {
		lfb_partition_locate(worker->residence);
		worker->io->purse = worker->residence->home;
		lfb_reclaim_worker_fit(worker);
	}

	uint32_t frame_no = ring ? lfb_ring_take(worker, ring) : LFB_NO_FRAME;
	if (frame_no == LFB_NO_FRAME)
		frame_no = lfb_empties_take(worker->residence);
	if (frame_no == LFB_NO_FRAME &&
	    unlikely(load_relaxed(&worker->shared->residence->strays.count)))
		frame_no = lfb_strays_take(worker);
	if (frame_no == LFB_NO_FRAME)
		frame_no = worker->shared->source->take(worker);
	if (frame_no != LFB_NO_FRAME)
		record(worker, frame_no);
	return frame_no;
}

int lfb_allocate(struct lfb_reclaim_worker *worker, uint64_t file_id, struct lfb_ring *ring,
		 uint32_t *frame_no)
{
	*frame_no = lfb_allocate_if_easy(worker, file_id, ring);
	if (unlikely(*frame_no == LFB_NO_FRAME)) {
		int error = last_resort(worker, frame_no);

		if (error)
			return error;
		record(worker, *frame_no);
		LFB_COUNT(worker->counts, &worker->frames->headers[*frame_no],
			  buffers_backend_clocksweep);
	}
	if (ring)
		lfb_ring_add(ring, *frame_no);
	return 0;
}
