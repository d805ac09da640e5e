/*
 * stream.c - Reading pages ahead of the caller.
 *
 * A stream runs only when its caller calls it, and the caller may be waiting for
 * anyone. So no one may wait for its reads: a thread that wants an AHEAD page
 * cancels the read and does its own.
 *
 * Reading ahead is only a head start. It takes no pin and reports no error;
 * each page reaches the caller through an ordinary pin, which reads it again if need
 * be. A stream therefore gives exactly the results that plain pins would.
 *
 * Until then sweeps and rings spare the page, and a budget keeps such pages few (ahead.h).
 */
#include "access/stream.h"

#include <ck_stack.h>

#include "access/load.h"
#include "io/gather.h"
#include "io/pending.h"
#include "io/timing.h"
#include "sys/memory.h"

#define DEFAULT_DEPTH 32U
#define LONGEST_RUN 32U
#define LONGEST_RUN_BYTES (1U << 20)
#define WIDEST_WINDOW 1024U
/* Even alone, a stream displaces no more of the pool than this share, or twice its depth. */
#define LONE_SHARE_DIVISOR 32

/* A page that has been named and not yet pinned. */
struct slot {
	uint64_t page_no;
	uint32_t frame_no;
	enum { SLOT_UNREAD, SLOT_READING, SLOT_READ } progress;
};

struct read {
	struct lfb_request request;
	ck_stack_entry_t link;
	lfb_stream *stream;
	uint64_t first_slot;
	uint32_t count;
	struct iovec parts[LONGEST_RUN];
};

struct lfb_stream {
	alignas(16) ck_stack_t idle_reads;
	lfb_worker *worker;
	lfb_stream *next; /* The worker's. */
	lfb_file *file;
	lfb_stream_options options;
	uint32_t number;       /* Among its worker's, in a trace. */
	struct lfb_ring *ring; /* If it is a bulk one. */
	uint32_t grant, window, longest_run, reads_in_flight;
	/* Positions in the sequence: pinned <= started <= named. */
	uint64_t pinned, started, named;
	bool ended, has_budget;
	struct slot slots[WIDEST_WINDOW];
	struct read reads[];
};

#define RECORD(stream, name, page_no)                                                              \
	LFB_RECORD_CALL((stream)->worker, name, (stream)->file->inode, .page = (page_no),          \
			.value = (stream)->number)

static struct slot *slot_at(lfb_stream *stream, uint64_t position)
{
	return &stream->slots[position % WIDEST_WINDOW];
}

static struct lfb_want want_ahead(const lfb_stream *stream, const struct slot *slot)
{
	return lfb_want_page(stream->file, slot->page_no, LFB_UNLATCHED, stream->options.flags);
}

static void name_pages(lfb_stream *stream)
{
	const lfb_stream_options *options = &stream->options;

	while (!stream->ended && stream->named - stream->pinned < stream->window) {
		uint64_t page_no = options->first_page + stream->named;

		stream->ended = options->next_page ? !options->next_page(options->arg, &page_no)
						   : stream->named == options->page_count;
		if (stream->ended)
			break;
		*slot_at(stream, stream->named++) = (struct slot){ .page_no = page_no };
		RECORD(stream, AHEAD, page_no);
	}
}

static void count_unused(const lfb_stream *stream, const struct slot *slot)
{
	LFB_COUNT(stream->worker->residence.counts,
		  &stream->worker->frames->headers[slot->frame_no], unused_read_ahead);
}

static void end_loan(lfb_stream *stream, struct slot *slot)
{
	if (stream->ring)
		stream->ring->lent--;
	slot->progress = SLOT_UNREAD;
}

static bool is_still_there(const lfb_stream *stream, const struct slot *slot)
{
	return lfb_load_is_there(stream->worker, want_ahead(stream, slot).tag, slot->frame_no);
}

static void stop_awaiting(lfb_stream *stream, struct slot *slot)
{
	end_loan(stream, slot);
	if (is_still_there(stream, slot))
		lfb_load_stop_sparing(stream->worker, slot->frame_no, stream->ring);
}

static void read_finished(struct lfb_io_worker *io, struct lfb_request *request)
{
	struct read *read = (struct read *)request;
	lfb_stream *stream = read->stream;
	lfb_worker *worker = stream->worker;

	for (uint32_t i = 0; i < read->count; i++) {
		struct slot *slot = slot_at(stream, read->first_slot + i);
		struct lfb_frame *frame = &worker->frames->headers[slot->frame_no];
		struct lfb_want want = want_ahead(stream, slot);
		/* A cancelled read may have raced with a write, so the hook must not judge it. */
		bool good = i < request->moved / worker->frames->page_size &&
			    state_phase(atomic_load(&frame->state)) == PHASE_AHEAD &&
			    !lfb_load_run_hooks(worker, &want, slot->frame_no,
						&(const char *){ NULL }) &&
			    lfb_load_publish(worker, &want, slot->frame_no, STATE_WRITING);

		/* An I/O claim, not a pin, which would make a truncate refuse rather than wait. */
		if (good) {
			lfb_frame_end_io(frame, 0);
			slot->progress = SLOT_READ;
		} else {
			count_unused(stream, slot);
			lfb_residence_drop(&worker->residence, slot->frame_no);
			end_loan(stream, slot);
		}
	}
	stream->reads_in_flight--;
	lfb_io_return_frames(io, read->count);
	ck_stack_push_spnc(&stream->idle_reads, &read->link);
}

enum claim { CLAIMED, NEEDS_NO_READ, NO_FRAME_TO_SPARE };

static enum claim claim_page(lfb_stream *stream, struct slot *slot)
{
	lfb_worker *worker = stream->worker;
	struct lfb_want want = want_ahead(stream, slot);

	if (slot->page_no >= lfb_file_pages(stream->file) ||
	    lfb_residence_find(&worker->residence, want.tag) != LFB_NO_FRAME)
		return NEEDS_NO_READ;
	/* Each search for a frame would try the failing writes again. */
	if (worker->io.trouble.failures || !lfb_io_reserve_frame(&worker->io))
		return NO_FRAME_TO_SPARE;
	slot->frame_no = lfb_allocate_if_easy(&worker->reclaim, want.tag.file_id, stream->ring);
	if (slot->frame_no != LFB_NO_FRAME &&
	    lfb_load_begin(worker, &want, slot->frame_no, state_with_phase(0, PHASE_AHEAD))) {
		slot->progress = SLOT_READING;
		if (stream->ring)
			stream->ring->lent++;
		return CLAIMED;
	}
	lfb_io_return_frames(&worker->io, 1);
	return slot->frame_no == LFB_NO_FRAME ? NO_FRAME_TO_SPARE : NEEDS_NO_READ;
}

/* Starts one read of the @count slots just claimed. */
static void start_read(lfb_stream *stream, uint32_t count)
{
	lfb_worker *worker = stream->worker;
	char *link = (char *)ck_stack_pop_npsc(&stream->idle_reads);
	struct read *read = (struct read *)(void *)(link - offsetof(struct read, link));

	read->first_slot = stream->started;
	read->count = count;
	for (uint32_t i = 0; i < count; i++)
		read->parts[i] = (struct iovec){
			lfb_frame_data(worker->frames,
				       slot_at(stream, stream->started++)->frame_no),
			worker->frames->page_size
		};
	read->request = (struct lfb_request){
		.inode = stream->file->inode,
		.first_page = slot_at(stream, read->first_slot)->page_no,
		.parts = read->parts,
		.part_count = (int)count,
		.advice = lfb_load_advice(worker, stream->options.flags),
		.finished = read_finished,
	};
	stream->reads_in_flight++;
	LFB_TIME_IO(&worker->io, read_ns);
	lfb_pending_start(&worker->io, &read->request);
}

/* How many of the next pages are neighbours; 0 if it pays to wait for the window to move on. */
static uint32_t next_run(lfb_stream *stream)
{
	uint64_t first = stream->started, first_page = slot_at(stream, first)->page_no;
	uint64_t window_end = stream->pinned + stream->window;
	uint64_t end = stream->named < window_end ? stream->named : window_end;
	uint32_t count = 0;

	while (count < stream->longest_run && first + count < end &&
	       slot_at(stream, first + count)->page_no == first_page + count)
		count++;
	bool may_grow = count < stream->longest_run && first + count == end &&
			!(stream->ended && end == stream->named);
	return may_grow && first > stream->pinned ? 0 : count;
}

static void size_window(lfb_stream *stream)
{
	const struct lfb_frames *frames = stream->worker->frames;
	uint32_t run = min_u32(LONGEST_RUN, (uint32_t)(LONGEST_RUN_BYTES / frames->page_size));
	uint32_t depth = stream->options.depth;
	uint32_t most =
		stream->ring ? lfb_ring_window(stream->ring, frames)
			     : max_u32(lfb_frames_present(frames) / LONE_SHARE_DIVISOR, 2 * depth);
	uint32_t allowed = lfb_ahead_adjust(
		&stream->worker->io.shared->ahead, lfb_frames_present(frames), &stream->grant,
		min_u32(min_u32((depth + 1) * run, most), WIDEST_WINDOW),
		(uint32_t)(stream->started - stream->pinned));

	stream->window = max_u32(allowed, 1); /* The page that is wanted now needs no grant. */
	stream->longest_run = clamp_u32(stream->window / 2, 1, run);
}

static void join_budget(lfb_stream *stream)
{
	add_relaxed(&stream->worker->io.shared->ahead.streams, 1);
	if (stream->ring)
		stream->ring->streams++;
	stream->has_budget = true;
}

static void leave_budget(lfb_stream *stream)
{
	struct lfb_ahead_budget *budget = &stream->worker->io.shared->ahead;

	if (!stream->has_budget)
		return;
	add_relaxed(&budget->granted, -stream->grant);
	add_relaxed(&budget->streams, UINT32_MAX);
	if (stream->ring)
		stream->ring->streams--;
	stream->has_budget = false;
}

static void read_ahead(lfb_stream *stream)
{
	enum claim last = CLAIMED;

	name_pages(stream);
	lfb_trouble_forget(&stream->worker->io.trouble);
	/* Without io_uring each read ends at once, so the count bounds the caller's wait. */
	for (uint32_t reads = 0; reads < stream->options.depth && last != NO_FRAME_TO_SPARE &&
				 !CK_STACK_ISEMPTY(&stream->idle_reads);) {
		uint32_t run = next_run(stream), count = 0;

		if (!run)
			break;
		while (count < run &&
		       (last = claim_page(stream, slot_at(stream, stream->started + count))) ==
			       CLAIMED)
			count++;
		if (count) {
			start_read(stream, count);
			reads++;
		}
		if (last == NEEDS_NO_READ)
			stream->started++;
	}
}

int lfb_stream_next(lfb_stream *stream, lfb_page *out, uint64_t *page_no)
{
	DEFER_CANCELLATION();
	lfb_worker *worker = stream->worker;
	struct slot *slot = slot_at(stream, stream->pinned);

	if (lfb_frames_inherited(worker->frames))
		return -ECHILD;
	if (stream->has_budget)
		size_window(stream);
	do {
		read_ahead(stream);
		if (stream->pinned == stream->named) {
			leave_budget(stream);
			RECORD(stream, NO_MORE, 0);
			return lfb_fail(&worker->error, -ENODATA, "%s: the stream has ended",
					lfb_file_path(stream->file));
		}
		LFB_TIME_IO(&worker->io, read_ns);
		lfb_pending_poll_for(&worker->io, stream->file->inode,
				     slot->progress == SLOT_READING);
	} while (slot->progress == SLOT_READING);

	if (slot->progress == SLOT_READ && !is_still_there(stream, slot)) {
		count_unused(stream, slot);
		end_loan(stream, slot);
	}
	unsigned flags =
		stream->options.flags | (slot->progress == SLOT_READ ? LFB_PIN_WAS_READ_AHEAD : 0);
	struct lfb_want want =
		lfb_want_page(stream->file, slot->page_no, stream->options.latch, flags);
	if (page_no)
		*page_no = slot->page_no;
	int error = lfb_pin_wanted(worker, &want, out);
	if (error)
		return error;
	RECORD(stream, NEXT, slot->page_no);
	if (slot->progress == SLOT_READ)
		stop_awaiting(stream, slot);
	if (++stream->pinned > stream->started)
		stream->started = stream->pinned;
	if (stream->ended && stream->pinned == stream->named)
		leave_budget(stream);
	return 0;
}

int lfb_stream_open(lfb_worker *worker, lfb_file *file, const lfb_stream_options *options,
		    lfb_stream **out)
{
	DEFER_CANCELLATION();
	struct lfb_want first =
		lfb_want_page(file, options->first_page, options->latch, options->flags);
	uint32_t depth = options->depth ? options->depth : DEFAULT_DEPTH;
	bool starts = options->start_at_open || !options->next_page;

	if ((options->flags & ~LFB_PIN_BULK) || depth > LFB_MOST_PENDING)
		return lfb_fail(&worker->error, -EINVAL,
				"%s: a stream takes only bulk flags, and a depth up to %u",
				lfb_file_path(file), LFB_MOST_PENDING);
	int error = lfb_want_check(worker, &first);
	if (error)
		return error;
	lfb_stream *stream = lfb_alloc(sizeof(*stream) + depth * sizeof(struct read));
	if (!stream)
		return lfb_fail_file(&worker->error, -ENOMEM, lfb_file_path(file), "open a stream");

	stream->worker = worker;
	stream->file = file;
	stream->options = *options;
	stream->options.depth = depth;
	stream->ring = lfb_load_ring(worker, options->flags);
	join_budget(stream);
	stream->number = ++worker->streams_opened;
	RECORD(stream, STREAM,
	       depth * LFB_RECORDED_DEPTH_UNIT + starts * LFB_RECORDED_START + options->flags);
	for (uint32_t i = 0; i < depth; i++) {
		stream->reads[i].stream = stream;
		ck_stack_push_spnc(&stream->idle_reads, &stream->reads[i].link);
	}
	lfb_pending_open(&worker->io);
	atomic_fetch_add(&file->inode->streams, 1);
	stream->next = worker->streams;
	*out = worker->streams = stream;
	if (starts) {
		size_window(stream);
		read_ahead(stream);
		LFB_TIME_IO(&worker->io, read_ns);
		lfb_pending_poll_for(&worker->io, file->inode,
				     lfb_gather_find(&worker->io, file->inode));
	}
	return 0;
}

void lfb_stream_load_for_later(lfb_stream *stream)
{
	stream->options.flags |= LFB_PIN_PREFETCH;
	RECORD(stream, FOR_LATER, 0);
}

void lfb_stream_close(lfb_stream *stream)
{
	DEFER_CANCELLATION();
	if (!stream || lfb_frames_inherited(stream->worker->frames))
		return;
	lfb_stream **link = &stream->worker->streams;

	while (stream->reads_in_flight)
		lfb_pending_poll_for(&stream->worker->io, stream->file->inode, true);
	for (; stream->pinned < stream->started; stream->pinned++) {
		struct slot *slot = slot_at(stream, stream->pinned);

		if (slot->progress == SLOT_READ) {
			count_unused(stream, slot);
			stop_awaiting(stream, slot);
		}
	}
	leave_budget(stream);
	RECORD(stream, STREAM_END, 0);
	while (*link != stream)
		link = &(*link)->next;
	*link = stream->next;
	atomic_fetch_sub(&stream->file->inode->streams, 1);
	lfb_free(stream);
}
