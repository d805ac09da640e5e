/* writers.c - When writers are needed, and what each one does. */
#include "reclaim/writers.h"

#include <stdio.h>

#include "io/writeback.h"
#include "pool/worker.h"
#include "sys/memory.h"
#include "sys/pause.h"
#include "sys/thread.h"

/* Each holds a frame under I/O. This leaves half of the pool's allowance to streams. */
#define FRAMES_PER_WRITER 8U
/* One write says too little of the storage, and is never given to io_uring. */
#define LEAST_SAMPLE 2U
/* After this many writes in a row that seem not to need writers, the reclaimer tries alone. */
#define DOUBTS_TO_STAND_DOWN 16U

/* A failed write's error stays with its page. */
static struct lfb_write_pace write_and_push(lfb_worker *worker, struct lfb_freelist *list,
					    struct lfb_write_batch *batch)
{
	uint32_t cleaned[LFB_WRITE_BATCH], count = 0;
	struct lfb_write_pace pace;

	batch->pace = &pace;
	lfb_write_back(worker, batch);
	batch->pace = NULL;
	for (uint32_t i = 0; i < batch->count; i++)
		if (!batch->pages[i].error)
			cleaned[count++] = batch->pages[i].frame_no;
	lfb_freelist_push(worker, list, cleaned, count);
	return pace;
}

bool lfb_writers_do_without(lfb_worker *worker, struct lfb_freelist *list,
			    struct lfb_write_batch *batch)
{
	struct lfb_writers *writers = &list->writers;
	struct lfb_write_pace pace = write_and_push(worker, list, batch);

	if (batch->count >= LEAST_SAMPLE && pace.sleeps * 2 > batch->count) {
		if (!load_relaxed(&writers->count))
			lfb_writers_hire(worker->pool, list);
		store_relaxed(&writers->for_direct, pace.direct);
		store_relaxed(&writers->needed, load_relaxed(&writers->count) > 0);
	}
	return !worker->write_error;
}

static void serve(lfb_worker *worker, struct lfb_freelist *list, uint32_t frame_no,
		  uint32_t *doubts)
{
	uint64_t state = load_relaxed(&worker->pool->frames[frame_no].state);
	struct lfb_write_batch batch;

	LFB_PAUSE(WRITER_CHOSE_VICTIM);
	if (!state_idle(state) || !(state & STATE_QUEUED)) /* It has been used since. */
		return;
	if (!(state & STATE_DIRTY)) {
		lfb_freelist_push(worker, list, &frame_no, 1);
		return;
	}
	lfb_write_begin(&batch, LFB_WRITE_BY_RECLAIMER);
	if (lfb_write_add(worker, &batch, frame_no, state))
		return;

	/* A direct write always sleeps, but the reclaimer's io_uring might overlap it. */
	struct lfb_write_pace pace = write_and_push(worker, list, &batch);
	bool confirms = pace.sleeps && pace.direct == load_relaxed(&list->writers.for_direct);

	*doubts = confirms ? 0 : (*doubts + 1) % DOUBTS_TO_STAND_DOWN;
	if (!confirms && !*doubts)
		store_relaxed(&list->writers.needed, false);
}

static void *write_backlog(void *arg)
{
	const struct lfb_writer *self = arg;
	struct lfb_writers *writers = &self->list->writers;
	uint32_t frame_no, doubts = 0;

	for (;;) {
		/* Read first: whoever pushes or stops us after we look then changes this. */
		uint32_t calls = atomic_load(&writers->calls);
		uint64_t retries = 0;

		if (atomic_load(&writers->stopping))
			return NULL;
		if (lfb_ring_pop(&writers->backlog, &frame_no, 1, &retries))
			serve(self->worker, self->list, frame_no, &doubts);
		else
			lfb_futex_wait(&writers->calls, calls);
	}
}

void lfb_writers_call(struct lfb_writers *writers, const uint32_t *frames, uint32_t count)
{
	uint64_t retries = 0;

	if (!lfb_ring_push(&writers->backlog, frames, count, &retries))
		return;
	atomic_fetch_add(&writers->calls, 1);
	lfb_futex_wake(&writers->calls, count);
}

/* The thread inherits the reclaimer's CPUs. */
static bool start(lfb_pool *pool, struct lfb_writer *writer)
{
	char name[16];

	if (lfb_worker_open_background(pool, &writer->worker))
		return false;
	snprintf(name, sizeof(name), "lfb-write-%u", (uint8_t)writer->list->partition->index);
	if (lfb_thread_start(&writer->thread, name, write_backlog, writer)) {
		lfb_worker_close(writer->worker);
		return false;
	}
	pthread_getcpuclockid(writer->thread, &writer->cpu_clock);
	return true;
}

void lfb_writers_hire(lfb_pool *pool, struct lfb_freelist *list)
{
	struct lfb_writers *writers = &list->writers;
	uint32_t count = load_relaxed(&writers->count);
	uint32_t wanted = min_u32(count + count / 2 + 2, writers->most);

	for (; count < wanted; count++) {
		writers->members[count].list = list;
		if (!start(pool, &writers->members[count]))
			return;
		store_release(&writers->count, count + 1); /* Pairs with lfb_writers_cpu_ns(). */
	}
}

uint64_t lfb_writers_cpu_ns(const struct lfb_writers *writers)
{
	uint64_t sum = 0;

	for (uint32_t i = load_acquire(&writers->count); i > 0; i--)
		sum += lfb_clock_ns(writers->members[i - 1].cpu_clock);
	return sum;
}

int lfb_writers_open(const lfb_pool *pool, struct lfb_freelist *list)
{
	struct lfb_writers *writers = &list->writers;
	uint32_t most = min_u32(pool->options.max_writers,
				list->partition->frame_count / FRAMES_PER_WRITER);

	if (most < 2)
		return 0;
	writers->most = most;
	writers->members = lfb_alloc(most * sizeof(*writers->members));
	return writers->members ? lfb_ring_open(&writers->backlog, list->marks.most) : -ENOMEM;
}

void lfb_writers_close(struct lfb_writers *writers)
{
	atomic_store(&writers->stopping, true);
	atomic_fetch_add(&writers->calls, 1);
	lfb_futex_wake_all(&writers->calls);
	for (uint32_t i = 0; i < load_relaxed(&writers->count); i++) {
		pthread_join(writers->members[i].thread, NULL);
		lfb_worker_close(writers->members[i].worker);
	}
	lfb_ring_close(&writers->backlog);
	lfb_free(writers->members);
}
