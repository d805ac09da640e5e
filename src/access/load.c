/*
 * load.c - A miss.
 *
 * The frame enters the table before its read begins. So others find it and wait, and
 * no write of that page can slip in between the read and its publication.
 *
 * A loader that loses the CPU would keep them waiting for a round of the scheduler.
 * So where a second read costs only a copy, a load is YIELDING until its read returns,
 * and another pin may overtake it: cancel it, and read the page into a frame of its own.
 *
 * O1  A cancelled read may have raced with a write or a truncate. Neither its bytes
 *     nor its error reach the caller or a hook.
 * O2  Only a pin's first try yields or overtakes, so pins cannot cancel each other for ever.
 * O3  An overtaker has its frame before it cancels, so it cannot fail for want of one.
 * O4  No fence finds a cancelled load, yet its pin still uses the file. So the worker
 *     names the file until that pin returns, and the last close refuses meanwhile.
 */
#include "access/load.h"

#include <inttypes.h>
#include <stdio.h>

#include "frame/wait.h"
#include "io/request.h"
#include "io/timing.h"

struct lfb_ring *lfb_load_ring(lfb_worker *worker, unsigned flags)
{
	if (!(flags & LFB_PIN_BULK))
		return NULL;
	return flags & LFB_PIN_BULK_READ ? &worker->reclaim.read_ring : &worker->reclaim.write_ring;
}

lfb_advice lfb_load_advice(const lfb_worker *worker, unsigned flags)
{
	if (!worker->advises_kernel)
		return LFB_ADVICE_NORMAL;
	return flags & LFB_PIN_BULK ? LFB_ADVICE_SEQUENTIAL : LFB_ADVICE_RANDOM;
}

int lfb_load_check_range(lfb_worker *worker, const struct lfb_want *want)
{
	uint64_t pages = lfb_file_pages(want->file);
	char cause[80];

	if (likely(want->tag.page_no < pages))
		return 0;
	snprintf(cause, sizeof(cause), "past the end of the file, which has %" PRIu64 " pages",
		 pages);
	return lfb_want_refuse(worker, want, -ERANGE, cause);
}

bool lfb_load_begin(lfb_worker *worker, const struct lfb_want *want, uint32_t frame_no,
		    uint64_t bits)
{
	struct lfb_inode *inode = want->file->inode;

	__builtin_prefetch(&worker->files->of_frame[frame_no], 1);
	store_relaxed(&worker->frames->headers[frame_no].times_spared,
		      state_phase(bits) == PHASE_AHEAD ? SPARED_FOR_STREAM : 0);
	if (lfb_residence_enter(&worker->residence, frame_no, want->tag, bits)) {
		LFB_PAUSE(LOAD_INSERTED);
		lfb_trail_note(&inode->trail, want->tag.page_no, frame_no, lfb_inode_pages(inode));
		/* In this order: a truncate shortens the file before it lowers its fence. */
		if (!lfb_fence_in_the_way(inode, want->tag.page_no) &&
		    want->tag.page_no < lfb_inode_pages(inode))
			return true;
	}
	lfb_residence_drop(&worker->residence, frame_no);
	return false;
}

int lfb_load_run_hooks(lfb_worker *worker, const struct lfb_want *want, uint32_t frame_no,
		       const char **action)
{
	const lfb_pool_options *options = worker->files->options;

	LFB_COUNT(worker->residence.counts, &worker->frames->headers[frame_no], pages_read);
	if (unlikely(worker->asker))
		add_relaxed(&worker->asker->delegated.pages_read, 1);
	if (!options->verify_page && !options->decode_page)
		return 0;
	const lfb_file *file = lfb_inode_file(want->file->inode);
	void *data = lfb_frame_data(worker->frames, frame_no);
	int result = 0;

	*action = "verify";
	if (options->verify_page)
		result = options->verify_page(options->hook_arg, file, want->tag.page_no, data);
	if (!result && options->decode_page) {
		*action = "decode";
		result = options->decode_page(options->hook_arg, file, want->tag.page_no, data);
	}
	return lfb_as_error(result);
}

int lfb_load_judge(lfb_worker *worker, const struct lfb_want *want, uint32_t frame_no,
		   const struct lfb_request *request)
{
	const char *action = "read";
	int error = request->error ? request->error
				   : lfb_load_run_hooks(worker, want, frame_no, &action);

	return error ? lfb_fail_page(&worker->error, error, request->inode, want->tag.page_no,
				     action, request->cause)
		     : 0;
}

bool lfb_load_publish(lfb_worker *worker, const struct lfb_want *want, uint32_t frame_no,
		      uint64_t hold)
{
	const struct lfb_policy *policy = worker->residence.shared->ranking.policy;
	bool prefetched = (want->flags & LFB_PIN_PREFETCH) && policy->prefetched_rank;
	unsigned rank = prefetched ? policy->prefetched_rank : policy->first_rank;

	/* Release pairs with describe_page(), which then sees that the frame has a new life. */
	store_release(&worker->files->of_frame[frame_no], want->file->inode);
	return lfb_residence_publish(&worker->residence, frame_no, hold,
				     want->flags & LFB_PIN_BULK ? 0 : rank);
}

bool lfb_load_is_there(const lfb_worker *worker, struct lfb_tag tag, uint32_t frame_no)
{
	const struct lfb_frame *frame = &worker->frames->headers[frame_no];
	enum lfb_phase phase = state_phase(load_relaxed(&frame->state));

	return (phase == PHASE_RESIDENT || phase == PHASE_FENCED) && lfb_frame_has(frame, tag);
}

void lfb_load_stop_sparing(lfb_worker *worker, uint32_t frame_no, struct lfb_ring *ring)
{
	struct lfb_ranking *ranking = &worker->residence.shared->ranking;
	_Atomic uint8_t *spared = &worker->frames->headers[frame_no].times_spared;
	bool was_passed = load_relaxed(spared) == SPARED_FOR_STREAM_AND_PASSED;

	store_relaxed(spared, 0);
	if (ring)
		lfb_ring_add(ring, frame_no);
	else if (was_passed && ranking->policy->spared)
		ranking->policy->spared(ranking, frame_no);
}

/* Ends YIELDING. If the load is not cancelled by then, its page never left the table. */
static bool keep_load(struct lfb_frame *frame)
{
	uint64_t state = load_relaxed(&frame->state);

	/* F4. Meets lfb_frame_cancel() on one word, so one of the two loses. */
	while (state_yielding(state) && !cas(&frame->state, &state, state & ~STATE_YIELDING))
		;
	return state_phase(state) == PHASE_LOADING;
}

int lfb_load_read(lfb_worker *worker, const struct lfb_want *want, uint32_t frame_no,
		  lfb_advice advice)
{
	struct lfb_frame *frame = &worker->frames->headers[frame_no];
	struct iovec part = { lfb_frame_data(worker->frames, frame_no), worker->frames->page_size };
	struct lfb_request request = { want->file->inode, want->tag.page_no, &part, 1,
				       .advice = advice };

	LFB_TIME_IO(&worker->io, read_ns);
	lfb_request_run(&request);
	LFB_PAUSE(LOAD_READ_RETURNED);
	if (!keep_load(frame)) /* O1 */
		return LFB_LOOK_AGAIN;
	return lfb_load_judge(worker, want, frame_no, &request);
}

int lfb_load_await_fence(lfb_worker *worker, const struct lfb_want *want)
{
	const struct lfb_inode *inode = want->file->inode;
	uint32_t turn = lfb_fence_in_the_way(inode, want->tag.page_no);

	if (turn && (want->flags & LFB_PIN_TRY))
		return lfb_want_refuse(worker, want, -EAGAIN, "the page is being dropped");
	if (turn) {
		struct lfb_counters *home = &worker->residence.counts[worker->residence.home];

		lfb_count_io_wait(home, want->tag);
		LFB_TIME(&home->io_wait_ns);
		lfb_event_wait(&inode->fence_turn, turn);
	}
	return LFB_LOOK_AGAIN;
}

static NOINLINE int fail_for_room(lfb_worker *worker, const struct lfb_want *want, int error)
{
	char cause[512] = "every frame of the pool is pinned";

	if (error == -EAGAIN && !worker->files->options->flush_log && !worker->error.text[0])
		snprintf(cause, sizeof(cause), "every page that could make room waits for the log");
	else if (error != -ENOBUFS)
		snprintf(cause, sizeof(cause),
			 "no dirty page could be written to make room: %.400s",
			 worker->error.text[0] ? worker->error.text : lfb_error_text(error));
	return lfb_want_refuse(worker, want, error, cause);
}

int lfb_load_allocate(lfb_worker *worker, const struct lfb_want *want, uint32_t *frame_no)
{
	int error = lfb_allocate(&worker->reclaim, want->tag.file_id,
				 lfb_load_ring(worker, want->flags), frame_no);

	if (error && lfb_residence_find(&worker->residence, want->tag) != LFB_NO_FRAME)
		return LFB_LOOK_AGAIN; /* The last frame went to this very page. */
	return error ? fail_for_room(worker, want, error) : 0;
}

static int load_into(lfb_worker *worker, const struct lfb_want *want, uint32_t frame_no,
		     bool yielding)
{
	if (!lfb_load_begin(worker, want, frame_no,
			    state_with_phase(yielding ? STATE_YIELDING : 0, PHASE_LOADING)))
		return lfb_load_await_fence(worker, want);

	int result = want->flags & LFB_PIN_OVERWRITE
			     ? 0
			     : lfb_load_read(worker, want, frame_no,
					     lfb_load_advice(worker, want->flags));
	if (result)
		lfb_residence_drop(&worker->residence, frame_no);
	else
		lfb_load_publish(worker, want, frame_no, lfb_latch_hold(want->latch));
	return result;
}

SHALLOW int lfb_load(lfb_worker *worker, const struct lfb_want *want, bool may_yield,
		     uint32_t *frame_no)
{
	DEFER_CANCELLATION();
	const char *loss = lfb_inode_loss(want->file->inode);
	int error = loss ? lfb_want_refuse(worker, want, -EIO, loss)
			 : lfb_load_check_range(worker, want);

	if (!error)
		error = want->flags & LFB_PIN_ASYNC ? -EINPROGRESS
						    : lfb_load_allocate(worker, want, frame_no);
	if (error)
		return error;

	bool yielding = may_yield && load_relaxed(&want->file->inode->rereads_are_cheap);
	/* O4. The insertion publishes it, to a fence that reads the chain or the word later. */
	if (yielding)
		store_relaxed(&worker->residence.entry->yielding_on, want->tag.file_id);
	return load_into(worker, want, *frame_no, yielding);
}

int lfb_load_overtake(lfb_worker *worker, const struct lfb_want *want, uint64_t seen,
		      uint32_t *frame_no)
{
	DEFER_CANCELLATION();
	struct lfb_frame *loading = &worker->frames->headers[*frame_no];
	struct lfb_timer spin =
		lfb_timer_start(&lfb_counts_of(worker->residence.counts, loading)->io_wait_ns);
	bool stalls = lfb_frame_stalls(loading, &seen, STATE_PHASE | STATE_YIELDING);

	lfb_timer_stop(&spin);
	if (!stalls)
		return LFB_LOOK_AGAIN;
	*frame_no = lfb_allocate_if_easy(&worker->reclaim, want->tag.file_id, NULL); /* O3 */
	if (*frame_no == LFB_NO_FRAME)
		return LFB_LOOK_AGAIN;
	/* If the load has been kept since, the insertion fails and frees the frame. */
	lfb_frame_cancel(loading, seen);
	LFB_PAUSE(LOAD_OVERTOOK);
	lfb_frame_rouse(loading); /* SLEEPERS stays, so the loader wakes them if we freeze. */
	return load_into(worker, want, *frame_no, false);
}
