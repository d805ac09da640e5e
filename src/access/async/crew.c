/*
 * crew.c - Errands that take a thread each: where there is no io_uring, or something to wait for.
 *
 * The crew begins as one runner, and grows whenever all are busy.
 */
#include "access/async/crew.h"

#include <ck_pr.h>

#include "access/load.h"
#include "frame/wait.h"
#include "io/writeback.h"
#include "sys/bell.h"

/* No one tells a runner that the allowance has come back. */
#define ALLOWANCE_WAIT_NS (NS_PER_SEC / 100)

void lfb_crew_add(struct lfb_crew *crew, lfb_worker *worker, const struct lfb_errand *errand)
{
	uint32_t number = lfb_errand_number(crew->errands, errand);

	lfb_queue_push(&crew->waiting, &number, 1,
		       worker->residence.counts); /* It has room for all. */
}

void lfb_crew_call(struct lfb_crew *crew)
{
	lfb_event_signal(&crew->calls, 1);
}

void lfb_crew_post(struct lfb_crew *crew, lfb_worker *worker, const struct lfb_errand *errand)
{
	lfb_crew_add(crew, worker, errand);
	lfb_crew_call(crew);
}

uint32_t lfb_crew_take_clean(struct lfb_crew *crew, lfb_worker *worker, uint64_t file_id)
{
	struct lfb_passed passed;

	passed.count = 0;
	worker->reclaim.passed = &passed;
	uint32_t frame_no = lfb_allocate_if_easy(&worker->reclaim, file_id, NULL);

	worker->reclaim.passed = NULL;
	if (passed.count) {
		lfb_queue_push(&crew->dirty, passed.frames, passed.count, worker->residence.counts);
		lfb_crew_call(crew);
	}
	return frame_no;
}

static void write_victims(lfb_worker *worker, struct lfb_write_batch *batch)
{
	const struct lfb_source *source = worker->reclaim.shared->source;

	if (batch->count)
		lfb_write_back(&worker->io, batch); /* An error stays with its page. */
	for (uint32_t i = 0; i < batch->count && source->cleaned; i++)
		source->cleaned(&worker->reclaim, batch->pages[i].frame_no);
	lfb_write_begin(batch, LFB_WRITE_BY_RECLAIMER);
}

static int add_victim(lfb_worker *worker, struct lfb_write_batch *batch, uint32_t frame_no)
{
	uint64_t state = load_relaxed(&worker->frames->headers[frame_no].state);

	return (state & STATE_DIRTY) && state_still_offered(state & ~STATE_DIRTY)
		       ? lfb_write_add(&worker->io, batch, frame_no, state)
		       : -EAGAIN;
}

static void clean(lfb_worker *worker, const struct lfb_passed *victims)
{
	struct lfb_write_batch batch;

	lfb_trouble_forget(&worker->io.trouble);
	lfb_write_begin(&batch, LFB_WRITE_BY_RECLAIMER);
	for (uint32_t i = 0; i < victims->count; i++)
		if (add_victim(worker, &batch, victims->frames[i]) == -ENOBUFS) {
			write_victims(worker, &batch);
			add_victim(worker, &batch, victims->frames[i]);
		}
	write_victims(worker, &batch);
}

/* For a frame that held the page a moment ago. Returns 0 if a pin would wait for no I/O. */
static int await_page(lfb_worker *worker, const struct lfb_want *want, uint32_t frame_no)
{
	struct lfb_frame *frame = &worker->frames->headers[frame_no];
	uint64_t state = load_acquire(&frame->state); /* Pairs with lfb_residence_enter(). */
	enum lfb_phase phase = state_phase(state);

	if (!lfb_frame_has(frame, want->tag))
		return LFB_LOOK_AGAIN;
	if (phase == PHASE_AHEAD)
		lfb_frame_cancel(frame, state); /* E2 */
	else if (lfb_want_meets_io(want, state))
		lfb_frame_wait(worker->residence.counts, frame, state, STATE_PHASE | STATE_WRITING);
	else if (phase == PHASE_RESIDENT)
		return 0;
	return LFB_LOOK_AGAIN;
}

static int load(struct lfb_crew *crew, lfb_worker *worker, struct lfb_errand *errand)
{
	const struct lfb_want *want = &errand->want;
	uint32_t frame_no = lfb_crew_take_clean(crew, worker, want->tag.file_id);
	int result = frame_no == LFB_NO_FRAME ? lfb_load_allocate(worker, want, &frame_no) : 0;

	if (result)
		return result;
	if (!lfb_errand_begin_load(worker, errand, frame_no))
		return lfb_load_await_fence(worker, want);
	return lfb_errand_end_load(worker, errand,
				   lfb_load_read(worker, want, frame_no, errand->request.advice));
}

static int load_within_allowance(struct lfb_crew *crew, lfb_worker *worker,
				 struct lfb_errand *errand)
{
	uint32_t repaid = lfb_event_read(&crew->repaid);
	int result = LFB_LOOK_AGAIN;

	if (lfb_io_reserve_frame(&worker->io)) {
		result = load(crew, worker, errand);
		lfb_io_return_frames(&worker->io, 1);
	} else if (!atomic_exchange(&crew->overdrawn, true)) {
		result = load(crew, worker, errand);
		atomic_store(&crew->overdrawn, false);
		lfb_event_signal(&crew->repaid, LFB_EVERYONE);
	} else {
		lfb_event_wait_for(&crew->repaid, repaid, ALLOWANCE_WAIT_NS);
	}
	return result;
}

void lfb_crew_run_errand(struct lfb_crew *crew, lfb_worker *worker, struct lfb_errand *errand)
{
	int result = LFB_LOOK_AGAIN;

	while (result == LFB_LOOK_AGAIN) {
		uint32_t frame_no = lfb_residence_find(&worker->residence, errand->want.tag);

		if (atomic_load(&crew->stopping))
			result = 0;
		else if (frame_no != LFB_NO_FRAME)
			result = await_page(worker, &errand->want, frame_no);
		else
			result = lfb_errand_is_moot(errand)
					 ? 0
					 : load_within_allowance(crew, worker, errand);
		ck_pr_stall();
	}
	lfb_errand_end(crew->errands, worker, errand, result);
	lfb_bell_ring(crew->errands->bell); /* E3 */
}

static void occupy(struct lfb_crew *crew)
{
	if (atomic_fetch_sub(&crew->unoccupied, 1) == 1)
		lfb_event_signal(&crew->all_busy, 1);
}

static bool try_errand(struct lfb_crew *crew, lfb_worker *worker)
{
	uint32_t number;

	if (!lfb_queue_pop(&crew->waiting, &number, 1, worker->residence.counts))
		return false;
	occupy(crew);
	crew->job(crew, worker, &crew->errands->all[number]);
	atomic_fetch_add(&crew->unoccupied, 1);
	return true;
}

/* One at a time, so that writes which hang cannot take the whole crew. */
static bool try_cleaning(struct lfb_crew *crew, lfb_worker *worker)
{
	struct lfb_passed victims;

	if (!lfb_queue_depth(&crew->dirty) || atomic_exchange(&crew->cleaning, true))
		return false;
	victims.count = lfb_queue_pop(&crew->dirty, victims.frames, LFB_MOST_PASSED,
				      worker->residence.counts);
	occupy(crew);
	clean(worker, &victims);
	atomic_fetch_add(&crew->unoccupied, 1);
	atomic_store(&crew->cleaning, false);
	return true;
}

static void *serve(void *arg)
{
	struct lfb_runner *self = arg;
	struct lfb_crew *crew = self->arg;

	for (;;) {
		uint32_t calls = lfb_event_read(&crew->calls);
		bool stopping = atomic_load(&crew->stopping);

		if (try_errand(crew, &self->worker))
			continue;
		if (stopping)
			return NULL;
		if (!try_cleaning(crew, &self->worker))
			lfb_event_wait(&crew->calls, calls);
	}
}

static int hire(struct lfb_crew *crew)
{
	atomic_fetch_add(&crew->unoccupied, 1);
	int error = lfb_runner_start(crew->owner, "lfb-async-run", serve, crew,
				     &crew->runners[crew->count]);

	if (error)
		atomic_fetch_sub(&crew->unoccupied, 1);
	else
		crew->count++;
	return error;
}

/* After a failure it tries again when the last runner next takes an errand. */
static void *hire_as_needed(void *arg)
{
	struct lfb_crew *crew = arg;
	uint32_t most = min_u32(crew->owner->frames->count / 4, LFB_LARGEST_CREW);

	while (crew->count < most) {
		uint32_t turn = lfb_event_read(&crew->all_busy);

		if (atomic_load(&crew->stopping))
			break;
		if (atomic_load(&crew->unoccupied) || hire(crew))
			lfb_event_wait(&crew->all_busy, turn);
	}
	return NULL;
}

int lfb_crew_open(struct lfb_crew *crew, lfb_worker *owner, struct lfb_errands *errands,
		  lfb_crew_job *job)
{
	crew->job = job;
	crew->owner = owner;
	crew->errands = errands;
	if (lfb_queue_open(&crew->waiting, LFB_ERRANDS) ||
	    lfb_queue_open(&crew->dirty, 2 * LFB_MOST_PASSED))
		return -ENOMEM;
	int error = hire(crew);

	if (!error)
		error = lfb_thread_start(&crew->hirer, "lfb-async-hire", hire_as_needed, crew);
	crew->has_hirer = !error;
	return error;
}

void lfb_crew_close(struct lfb_crew *crew)
{
	atomic_store(&crew->stopping, true);
	lfb_event_signal(&crew->all_busy, 1);
	if (crew->has_hirer)
		pthread_join(crew->hirer, NULL);
	lfb_event_signal(&crew->calls, LFB_EVERYONE);
	for (uint32_t i = 0; i < crew->count; i++)
		lfb_runner_join(crew->runners[i]);
	lfb_queue_close(&crew->dirty);
	lfb_queue_close(&crew->waiting);
}
