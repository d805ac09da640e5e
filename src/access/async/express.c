/*
 * express.c - Errands that need only a clean victim and one whole read.
 *
 * Other threads may be waiting for its loads, so it waits for nothing else. Whatever is harder, or
 * goes wrong in the ring, the crew does afresh; only the errors of its plain calls count.
 *
 * A hook may hang, so a page that needs one goes to the judges: a second crew, which does nothing
 * else. The first would not do, since all its runners may be waiting for that very frame.
 */
#include "access/async/express.h"

#include "access/load.h"
#include "io/own_ring.h"
#include "io/pending.h"
#include "sys/bell.h"

#define NAP_MS 10

/* Sequentially consistent, as the push is: the runner's last look finds it, or we find it asleep.
 */
void lfb_express_post(struct lfb_express *self, lfb_worker *worker, const struct lfb_errand *errand)
{
	uint32_t number = lfb_errand_number(self->crew->errands, errand);

	lfb_queue_push(&self->waiting, &number, 1, worker->residence.counts);
	if (atomic_load(&self->asleep) && atomic_exchange(&self->asleep, false))
		lfb_bell_ring(self->bell);
}

static bool start_read(struct lfb_express *self, lfb_worker *worker, struct lfb_errand *errand)
{
	const struct lfb_want *want = &errand->want;

	if (atomic_load(&self->stopping) || lfb_errand_is_moot(errand) ||
	    lfb_residence_find(&worker->residence, want->tag) != LFB_NO_FRAME)
		return false;
	uint32_t frame_no = lfb_crew_take_clean(self->crew, worker, want->tag.file_id);

	if (frame_no == LFB_NO_FRAME || !lfb_errand_begin_load(worker, errand, frame_no))
		return false;
	errand->part = (struct iovec){ lfb_frame_data(worker->frames, frame_no),
				       worker->frames->page_size };
	errand->request = (struct lfb_request){ want->file->inode, want->tag.page_no, &errand->part,
						1, .advice = errand->request.advice };
	int descriptor = lfb_pending_descriptor(&errand->request);

	if (descriptor < 0) {
		lfb_errand_end_load(worker, errand, LFB_LOOK_AGAIN);
		return false;
	}
	lfb_own_ring_add(self->ring, descriptor, &errand->request);
	self->reads++;
	return true;
}

static struct lfb_errand *peek(struct lfb_express *self, lfb_worker *worker)
{
	uint32_t number;

	if (!self->next && lfb_queue_pop(&self->waiting, &number, 1, worker->residence.counts))
		self->next = &self->crew->errands->all[number];
	return self->next;
}

/* Returns whether it took any errand. */
static bool start_reads(struct lfb_express *self, lfb_worker *worker)
{
	bool any = false;

	for (; self->reads < LFB_MOST_PENDING && peek(self, worker); any = true) {
		bool reserved = lfb_io_reserve_frame(&worker->io);

		if (!reserved && self->reads)
			break;
		if (!reserved || !start_read(self, worker, self->next)) {
			lfb_io_return_frames(&worker->io, reserved);
			lfb_crew_post(self->crew, worker, self->next);
		}
		self->next = NULL;
	}
	return any;
}

static int judge_read(lfb_worker *worker, struct lfb_errand *errand)
{
	if (errand->request.part_count)
		return LFB_LOOK_AGAIN;
	/* S2: nothing is left to read, but there may be a loss. */
	lfb_request_run(&errand->request);
	return lfb_load_judge(worker, &errand->want, load_relaxed(&errand->frame_no),
			      &errand->request);
}

/* Returns whether the errand has ended too, and so the bell is to ring (E3). */
static bool end_read(struct lfb_express *self, lfb_worker *worker, struct lfb_errand *errand)
{
	int result = lfb_errand_end_load(worker, errand, judge_read(worker, errand));

	lfb_io_return_frames(&worker->io, 1);
	if (result == LFB_LOOK_AGAIN)
		lfb_crew_post(self->crew, worker, errand);
	else
		lfb_errand_end(self->crew->errands, worker, errand, result);
	return result != LFB_LOOK_AGAIN;
}

static void judge(struct lfb_crew *judges, lfb_worker *worker, struct lfb_errand *errand)
{
	if (end_read((struct lfb_express *)judges, worker, errand))
		lfb_bell_ring(judges->errands->bell);
}

/* Submits what has been started. Returns whether any read had ended. */
static bool end_reads(struct lfb_express *self, lfb_worker *worker)
{
	struct lfb_request *request;
	uint32_t before = self->reads;
	bool ended = false;

	for (; (request = lfb_own_ring_take(self->ring)); self->reads--) {
		if (self->has_judges)
			lfb_crew_add(&self->judges, worker, (struct lfb_errand *)request);
		else
			ended |= end_read(self, worker, (struct lfb_errand *)request);
	}
	if (ended)
		lfb_bell_ring(self->crew->errands->bell);
	if (self->has_judges && self->reads < before)
		lfb_crew_call(&self->judges);
	return self->reads < before;
}

static bool judges_lag(const struct lfb_express *self)
{
	return self->has_judges && lfb_queue_depth(&self->judges.waiting);
}

/*
 * No one says that the allowance has come back, and the reads that hold the rest may hang. Nor does
 * anyone say that the one judge who was called for a batch is stuck.
 */
static void rest(struct lfb_express *self)
{
	lfb_own_ring_wait(self->ring, self->next || judges_lag(self) ? NAP_MS : 0);
	if (judges_lag(self))
		lfb_crew_call(&self->judges);
}

static void serve(struct lfb_express *self, lfb_worker *worker)
{
	for (;;) {
		bool stopping = atomic_load(&self->stopping);
		bool announced = atomic_load(&self->asleep);
		bool started = start_reads(self, worker);

		if (!end_reads(self, worker) && !started) {
			if (stopping && !self->reads)
				return;
			if (!announced) { /* Then look once more. */
				atomic_store(&self->asleep, true);
				continue;
			}
			rest(self);
		}
		if (announced)
			atomic_store(&self->asleep, false);
	}
}

static void *run(void *arg)
{
	struct lfb_runner *runner = arg;
	struct lfb_express *self = runner->arg;

	self->ring = lfb_own_ring_open(LFB_MOST_PENDING, self->bell);
	lfb_event_signal(&self->started, 1);
	if (self->ring) {
		serve(self, &runner->worker);
		lfb_own_ring_close(self->ring);
	}
	return NULL;
}

static bool start(struct lfb_express *self)
{
	if (self->has_judges &&
	    lfb_crew_open(&self->judges, self->crew->owner, self->crew->errands, judge))
		return false;
	if (lfb_queue_open(&self->waiting, LFB_ERRANDS) ||
	    lfb_runner_start(self->crew->owner, "lfb-async-ring", run, self, &self->runner))
		return false;
	while (!lfb_event_read(&self->started))
		lfb_event_wait(&self->started, 0);
	return self->ring;
}

static void release(struct lfb_express *self)
{
	lfb_runner_join(self->runner);
	self->runner = NULL;
	if (self->has_judges)
		lfb_crew_close(&self->judges);
	lfb_queue_close(&self->waiting);
	close(self->bell);
}

void lfb_express_open(struct lfb_express *self, struct lfb_crew *crew)
{
	const lfb_pool_options *options = crew->owner->files->options;

	if (!lfb_pending_may_bypass(options, false))
		return;
	self->crew = crew;
	self->has_judges = options->verify_page || options->decode_page;
	self->bell = lfb_bell_open(0);
	if (self->bell >= 0 && !start(self))
		release(self);
}

void lfb_express_close(struct lfb_express *self)
{
	if (!self->runner)
		return;
	atomic_store(&self->stopping, true);
	lfb_bell_ring(self->bell);
	release(self);
}
