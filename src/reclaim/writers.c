/* writers.c - When writers are needed, and what each one does. */
#include "reclaim/writers.h"

#include <stdio.h>

#include "sys/memory.h"
#include "sys/pause.h"

/* Each holds a frame under I/O. This leaves half of the pool's allowance to streams. */
#define FRAMES_PER_WRITER 8U
/* One write says too little of the storage, and is never given to io_uring. */
#define LEAST_SAMPLE 2U
#define PAGES_A_SYNC 64U
/* After this many writes in a row that seem not to need writers, the reclaimer tries alone. */
#define QUICK_WRITES_TO_STAND_DOWN 16U

/* A failed write's error stays with its page. */
bool lfb_writers_do_without(struct lfb_reclaim_worker *worker, struct lfb_writers *writers,
			    struct lfb_write_batch *batch)
{
	uint32_t cleaned[LFB_WRITE_BATCH], count = 0;
	int error = lfb_write_back(worker->io, batch);

	for (uint32_t i = 0; i < batch->count; i++)
		if (!batch->pages[i].error)
			cleaned[count++] = batch->pages[i].frame_no;
	lfb_freelist_push(writers->list, worker->counts, cleaned, count);
	return !error;
}

void lfb_writers_consider(struct lfb_reclaim *reclaim, struct lfb_writers *writers,
			  const struct lfb_write_pace *pace)
{
	if (pace->pages < LEAST_SAMPLE || (pace->sleeps * 2 <= pace->pages && !pace->twice))
		return;
	if (!load_relaxed(&writers->count))
		lfb_writers_hire(reclaim, writers);
	store_relaxed(&writers->for_direct, pace->direct);
	store_relaxed(&writers->in_batches, pace->twice);
	store_relaxed(&writers->needed, load_relaxed(&writers->count) > 0);
}

/* Returns -ENOBUFS if it wants writing, and the batch cannot have it. */
static int take(struct lfb_reclaim_worker *worker, struct lfb_writers *writers,
		struct lfb_write_batch *batch, uint32_t frame_no)
{
	uint64_t state = load_relaxed(&worker->frames->headers[frame_no].state);

	LFB_PAUSE(WRITER_CHOSE_VICTIM);
	if (!state_idle(state) || !(state & STATE_QUEUED)) /* It has been used since. */
		return 0;
	if (state & STATE_DIRTY)
		return lfb_write_add(worker->io, batch, frame_no, state);
	lfb_freelist_push(writers->list, worker->counts, &frame_no, 1);
	return 0;
}

/* Pages that are written twice share a sync, so a writer takes several of those. */
static void take_more(struct lfb_reclaim_worker *worker, struct lfb_writers *writers,
		      struct lfb_write_batch *batch)
{
	uint32_t frame_no;

	while (batch->count < PAGES_A_SYNC &&
	       lfb_queue_pop(&writers->backlog, &frame_no, 1,
			     &worker->counts[writers->list->partition]))
		if (take(worker, writers, batch, frame_no) == -ENOBUFS) {
			lfb_writers_call(writers, worker->counts, &frame_no, 1);
			return;
		}
}

static void serve(struct lfb_reclaim_worker *worker, struct lfb_writers *writers, uint32_t frame_no,
		  uint32_t *quick_writes)
{
	struct lfb_write_pace pace = { 0 };
	struct lfb_write_batch batch;

	lfb_write_begin(&batch, LFB_WRITE_BY_RECLAIMER);
	take(worker, writers, &batch, frame_no);
	if (!batch.count)
		return;
	if (lfb_inode_spare(batch.pages->inode))
		take_more(worker, writers, &batch);
	batch.pace = &pace;
	lfb_trouble_forget(&worker->io->trouble);
	lfb_writers_do_without(worker, writers, &batch);

	/* A direct write always sleeps, but the reclaimer's io_uring might overlap it. */
	bool confirms = (pace.sleeps || pace.twice) &&
			pace.direct == load_relaxed(&writers->for_direct) &&
			pace.twice == load_relaxed(&writers->in_batches);

	*quick_writes = confirms ? 0 : (*quick_writes + 1) % QUICK_WRITES_TO_STAND_DOWN;
	if (!confirms && !*quick_writes)
		store_relaxed(&writers->needed, false);
}

static void write_backlog(struct lfb_reclaim_worker *worker, void *arg)
{
	struct lfb_writers *writers = arg;
	uint32_t frame_no, quick_writes = 0;

	worker->io->purse = writers->list->partition;
	for (;;) {
		uint32_t calls = lfb_event_read(&writers->calls);

		if (atomic_load(&writers->stopping))
			return;
		if (lfb_queue_pop(&writers->backlog, &frame_no, 1,
				  &worker->counts[writers->list->partition]))
			serve(worker, writers, frame_no, &quick_writes);
		else
			lfb_event_wait(&writers->calls, calls);
	}
}

void lfb_writers_call(struct lfb_writers *writers, struct lfb_counters *counts,
		      const uint32_t *frames, uint32_t count)
{
	if (lfb_queue_push(&writers->backlog, frames, count, &counts[writers->list->partition]))
		lfb_event_signal(&writers->calls, load_relaxed(&writers->in_batches) ? 1 : count);
}

/* They inherit the reclaimer's CPUs. */
void lfb_writers_hire(struct lfb_reclaim *reclaim, struct lfb_writers *writers)
{
	uint32_t count = load_relaxed(&writers->count);
	uint32_t wanted = min_u32(count + count / 2 + 2, writers->most);
	char name[16];

	if (!lfb_backoff_tries(&writers->hiring))
		return;
	snprintf(name, sizeof(name), "lfb-write-%u", (uint8_t)writers->list->partition);
	while (count < wanted && !lfb_background_start(reclaim, name, write_backlog, writers,
						       &writers->members[count]))
		store_release(&writers->count, ++count); /* Pairs with lfb_writers_cpu_ns(). */
	lfb_backoff_learn(&writers->hiring, count == wanted);
}

uint64_t lfb_writers_cpu_ns(const struct lfb_writers *writers)
{
	uint64_t sum = 0;

	for (uint32_t i = load_acquire(&writers->count); i > 0; i--)
		sum += lfb_background_cpu_ns(writers->members[i - 1]);
	return sum;
}

int lfb_writers_open(struct lfb_writers *writers, struct lfb_freelist *list, uint32_t most,
		     uint32_t frame_count)
{
	writers->list = list;
	most = min_u32(most, frame_count / FRAMES_PER_WRITER);
	if (most < 2)
		return 0;
	writers->most = most;
	writers->members = lfb_alloc(most * sizeof(*writers->members));
	return writers->members ? lfb_queue_open(&writers->backlog, list->marks.most) : -ENOMEM;
}

void lfb_writers_close(struct lfb_writers *writers)
{
	atomic_store(&writers->stopping, true);
	lfb_event_signal(&writers->calls, LFB_EVERYONE);
	for (uint32_t i = 0; i < load_relaxed(&writers->count); i++)
		lfb_background_join(writers->members[i]);
	lfb_queue_close(&writers->backlog);
	lfb_free(writers->members);
}
