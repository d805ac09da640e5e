/* frame.c - Mapping the frames, and the steps that concern one header alone. */
#include "frame/frame.h"

#include <ck_pr.h>

#include "frame/bias.h"
#include "frame/claim.h"
#include "frame/turns.h"
#include "frame/wait.h"
#include "sys/memory.h"
#include "sys/pause.h"

/* Slack, because some engines read a little past the end of a corrupt page. */
#define OVERREAD_BYTES 4096

static size_t turns_bytes(const struct lfb_frames *frames)
{
	return sizeof(*frames->turns) + frames->count * sizeof(*frames->turns->lines);
}

int lfb_frames_open(struct lfb_frames *frames, size_t page_size, uint32_t present, uint32_t count,
		    unsigned partitions)
{
	size_t bytes = count * page_size + OVERREAD_BYTES;
	size_t header_bytes = count * sizeof(*frames->headers);
	bool may_grow = present < count;

	*frames = (struct lfb_frames){ .page_size = page_size,
				       .count = count,
				       .partition_count = partitions,
				       .partition_frames = count / partitions,
				       .present = present };
	if (may_grow && !lfb_could_map(present * page_size))
		return -ENOMEM;
	frames->pages = lfb_undumped(may_grow ? lfb_reserve(bytes) : lfb_map_huge(bytes), bytes);
	frames->headers = may_grow ? lfb_reserve(header_bytes) : lfb_map_huge(header_bytes);
	frames->in_own_process = lfb_map(sizeof(bool));
	frames->bias = lfb_map(sizeof(*frames->bias));
	frames->turns = lfb_map(turns_bytes(frames));
	frames->extents = lfb_alloc(partitions * sizeof(*frames->extents));
	if (!frames->pages || !frames->headers || !frames->in_own_process || !frames->bias ||
	    !frames->turns || !frames->extents)
		return -ENOMEM;
	*frames->in_own_process = true;
	for (unsigned i = 0; i < partitions; i++) {
		uint32_t share = lfb_partition_share(frames, i, present);

		frames->extents[i] = (struct lfb_extent){ share, share, share, share };
		if (may_grow)
			lfb_partition_fit_pages(frames, i);
	}
	return 0;
}

void lfb_frames_close(struct lfb_frames *frames)
{
	lfb_unmap(frames->pages, frames->count * frames->page_size + OVERREAD_BYTES);
	lfb_unmap(frames->headers, frames->count * sizeof(*frames->headers));
	lfb_unmap(frames->in_own_process, sizeof(bool));
	lfb_unmap(frames->bias, sizeof(*frames->bias));
	lfb_unmap(frames->turns, turns_bytes(frames));
	lfb_free(frames->extents);
}

/* Frames are dealt in turn until only the last has room, so no share falls as the total rises. */
uint32_t lfb_partition_share(const struct lfb_frames *frames, unsigned partition, uint32_t total)
{
	unsigned count = frames->partition_count;
	uint32_t dealt = min_u32(total, frames->partition_frames * count);

	return dealt / count + (partition == count - 1 ? total - dealt : partition < dealt % count);
}

void lfb_partition_fit_array(const struct lfb_frames *frames, unsigned partition, void *array,
			     size_t stride)
{
	char *start = (char *)array + lfb_partition_start(frames, partition) * stride;
	uint32_t run = lfb_partition_run(frames, partition);
	uint32_t rest = lfb_partition_span(frames, partition) - run;

	lfb_prefer_huge(start, run * stride, true);
	lfb_prefer_huge(start + run * stride, rest * stride, false);
}

void lfb_partition_fit_pages(const struct lfb_frames *frames, unsigned partition)
{
	lfb_partition_fit_array(frames, partition, frames->pages, frames->page_size);
	lfb_partition_fit_array(frames, partition, frames->headers, sizeof(*frames->headers));
}

/* Sequentially consistent, for a fence: the end rose before a page entered a frame below it. */
uint32_t lfb_frames_next(const struct lfb_frames *frames, uint32_t frame_no)
{
	for (unsigned i = lfb_partition_of(frames, frame_no); i < frames->partition_count; i++) {
		if (frame_no - lfb_partition_start(frames, i) <
		    atomic_load(&frames->extents[i].end))
			break;
		frame_no = lfb_partition_start(frames, i + 1);
	}
	return frame_no;
}

/*
 * Returns false if the bit was set already. x86 has no OR that returns the old word, so compilers
 * may make a loop of CASes, which pins could starve: hence `lock bts`, except under checkers. On
 * Arm it is one `ldset`, but before Armv8.1 a loop of exclusive loads and stores, like every step.
 */
static bool raise_writing(struct lfb_frame *frame)
{
#ifdef LFB_INLINE_X86
	return !ck_pr_bts_64((uint64_t *)&frame->state, STATE_WRITING_SHIFT);
#else
	return !(atomic_fetch_or_explicit(&frame->state, STATE_WRITING, memory_order_relaxed) &
		 STATE_WRITING);
#endif
}

/* The bit may land on any phase or page. It is ours all the same (F5), so we can look later. */
bool lfb_frame_claim_for_checkpoint(struct lfb_frame *frame, struct lfb_tag tag)
{
	LFB_PAUSE(CHECKPOINT_CHOSE_PAGE);
	if (!raise_writing(frame))
		return false;
	LFB_PAUSE(CHECKPOINT_RAISED_WRITING);

	/* Pairs with lfb_residence_publish(), and the releases of EXCLUSIVE and WRITING. */
	uint64_t state = load_acquire(&frame->state);

	if (state_resident(state) && (state & STATE_DIRTY) && lfb_frame_has(frame, tag))
		return true; /* F1, F3 */
	lfb_frame_end_io(frame, 0);
	return false;
}

/* It subtracts, because on x86 an AND that returns the old word is a loop of CASes. */
void lfb_frame_end_io(struct lfb_frame *frame, uint64_t also)
{
	/* Pairs with the CAS of the next writer, evictor or fence. */
	uint64_t before = atomic_fetch_sub(&frame->state, STATE_WRITING | also);

	assert(!(~before & (STATE_WRITING | also))); /* F5 */
	lfb_frame_wake(frame, before);
}

/* If the generation wrapped, a stranger's read is wasted, and no more. */
void lfb_frame_cancel(struct lfb_frame *frame, uint64_t seen)
{
	uint64_t state = seen;

	assert(state_phase(seen) == PHASE_AHEAD || state_yielding(seen));
	while (!cas(&frame->state, &state, state_with_phase(state, PHASE_CANCELLED)))
		if ((state ^ seen) & ~(STATE_SLEEPERS | STATE_WRITING))
			return;
}
