/*
 * frame.h - The buffer header, and the array of them.
 *
 * Headers are never freed while the pool lives, so a stale frame number is always
 * safe to follow. state.h has the transitions.
 */
#ifndef LFB_FRAME_FRAME_H
#define LFB_FRAME_FRAME_H

#include "frame/counters.h"
#include "frame/state.h"
#include "lfbuf_policy.h"
#include "sys/event.h"

/* A tag's file id is its pool's number, modulo 2^20, above a serial one. */
#define LFB_FILE_SERIAL_BITS 44
/* The serial's top bit. So a frame tells it, without a hold on its file. */
#define LFB_TEMPORARY_ID (UINT64_C(1) << (LFB_FILE_SERIAL_BITS - 1))

static inline bool lfb_is_temporary(uint64_t file_id)
{
	return file_id & LFB_TEMPORARY_ID;
}

struct lfb_frame {
	alignas(CACHE_LINE) _Atomic uint64_t state;
	/* For views. Raised before an exclusive latch or CLAIMED is given up, by its holder. */
	_Atomic uint64_t version;
	/* The tag. Written by the owner of a CLAIMED frame that is out of the table. */
	_Atomic uint64_t file_id, page_no;
	/* The page table's link. */
	_Atomic uint64_t next;
	/* The highest and lowest LSN since it was clean. Written under EXCLUSIVE or WRITING. */
	_Atomic uint64_t last_lsn, first_lsn;
	/* What waiters sleep on; see wait.c. */
	struct lfb_event wakeups;
	/* The errno of its last write-back, if that failed. Written under WRITING. */
	_Atomic uint16_t write_errno;
	/* How often a sweep has spared it for being dirty, or one of the two below. Only advice. */
	_Atomic uint8_t times_spared;
	/* Written with the tag, so that a hit is counted without a division. */
	_Atomic uint8_t partition;
};

static_assert(sizeof(struct lfb_frame) == CACHE_LINE, "a header is one cache line");

/* A stream has read the page and has yet to deliver it; and a sweep has come to it since. */
enum { SPARED_FOR_STREAM = 254, SPARED_FOR_STREAM_AND_PASSED };

static inline bool lfb_frame_awaited(const struct lfb_frame *frame)
{
	return unlikely(load_relaxed(&frame->times_spared) >= SPARED_FOR_STREAM);
}

/* The same header, as lfbuf_inline.h knows it. */
static inline struct lfb_private_frame *lfb_inline_frame(struct lfb_frame *frame)
{
	return (struct lfb_private_frame *)frame;
}

/*
 * Which of a partition's frames are in use, counted from its start. Only a resize writes them.
 *
 *   0            run              end          span
 *   | all in use | strays, retired | none in use |
 *
 * Z1  A frame at or past @end is RETIRED, or has never been below it. So a search may stop there.
 */
struct lfb_extent {
	_Atomic uint32_t run, end;
	_Atomic uint32_t size; /* The run and the strays, when the last resize ended. */
	uint32_t reached;      /* The highest @end so far. Later headers are untouched. */
};

/* A pool's frames. Only a resize changes anything here. */
struct lfb_frames {
	struct lfb_frame *headers;
	char *pages;
	size_t page_size;
	/* The first and the last are for the greatest size: they bound frame numbers. */
	uint32_t count, partition_count, partition_frames;
	_Atomic uint32_t present;
	bool *in_own_process; /* True, in memory that a fork wipes. */
	struct lfb_bias *bias;
	struct lfb_turns *turns;
	struct lfb_extent *extents; /* By partition. */
};

/* Close copes with an open that failed, as it does in every layer. */
int lfb_frames_open(struct lfb_frames *frames, size_t page_size, uint32_t present, uint32_t count,
		    unsigned partitions);
void lfb_frames_close(struct lfb_frames *frames);

/* True in a child of fork(), where the pool has no pages, no threads and no files. */
static inline bool lfb_frames_inherited(const struct lfb_frames *frames)
{
	return unlikely(!*frames->in_own_process);
}

/* How many frames the pool has, or is being brought to. For proportions, so it is relaxed. */
static inline uint32_t lfb_frames_present(const struct lfb_frames *frames)
{
	return load_relaxed(&frames->present);
}

static inline void *lfb_frame_data(const struct lfb_frames *frames, uint32_t frame_no)
{
	return frames->pages + frame_no * frames->page_size;
}

static inline uint32_t lfb_frame_number(const struct lfb_frames *frames,
					const struct lfb_frame *frame)
{
	return (uint32_t)(frame - frames->headers);
}

/* A partition is a run of frames. The last also takes the remainder. */
static inline uint32_t lfb_partition_start(const struct lfb_frames *frames, unsigned partition)
{
	return partition < frames->partition_count ? partition * frames->partition_frames
						   : frames->count;
}

/* How many frames it has at the pool's greatest size. */
static inline uint32_t lfb_partition_span(const struct lfb_frames *frames, unsigned partition)
{
	return lfb_partition_start(frames, partition + 1) - lfb_partition_start(frames, partition);
}

static inline uint32_t lfb_partition_size(const struct lfb_frames *frames, unsigned partition)
{
	return load_relaxed(&frames->extents[partition].size);
}

/* Pairs with lfb_residence_set_run(): who finds a frame in the run finds it below the end (Z1). */
static inline uint32_t lfb_partition_run(const struct lfb_frames *frames, unsigned partition)
{
	return atomic_load(&frames->extents[partition].run);
}

/* A partition's part of so many frames. Never more than its span. */
uint32_t lfb_partition_share(const struct lfb_frames *frames, unsigned partition, uint32_t total);
/* Has its run in huge pages, and the rest in none: the kernel would fill those up again. */
void lfb_partition_fit_pages(const struct lfb_frames *frames, unsigned partition);
/* Likewise for another mapping, which has @stride bytes for each frame. */
void lfb_partition_fit_array(const struct lfb_frames *frames, unsigned partition, void *array,
			     size_t stride);

static inline unsigned lfb_partition_of(const struct lfb_frames *frames, uint32_t frame_no)
{
	return min_u32(frame_no / frames->partition_frames, frames->partition_count - 1);
}

/* The first frame from @frame_no on that may be in use (Z1), or frames->count. */
uint32_t lfb_frames_next(const struct lfb_frames *frames, uint32_t frame_no);

/*
 * Acquire pairs with the release stores in lfb_residence_enter(): whoever sees a new
 * tag then sees the state and link changes that came before it.
 */
static inline struct lfb_tag lfb_frame_tag(const struct lfb_frame *frame)
{
	return (struct lfb_tag){ load_acquire(&frame->file_id), load_acquire(&frame->page_no) };
}

static inline bool lfb_frame_has(const struct lfb_frame *frame, struct lfb_tag tag)
{
	return likely(load_acquire(&frame->page_no) == tag.page_no) &&
	       likely(load_acquire(&frame->file_id) == tag.file_id);
}

/* File order, for sorting. */
static inline int lfb_tag_compare(struct lfb_tag a, struct lfb_tag b)
{
	if (a.file_id != b.file_id)
		return a.file_id < b.file_id ? -1 : 1;
	return (a.page_no > b.page_no) - (a.page_no < b.page_no);
}

/* Release pairs with the acquire loads of the version in view.c. */
static inline void lfb_frame_bump_version(struct lfb_frame *frame)
{
	store_release(&frame->version, load_relaxed(&frame->version) + 1);
}

/*
 * Comes between the CAS that shuts views out and the first write to the page.
 * Pairs with the acquire fence in lfb_view_valid(): a view that saw any such write
 * then sees the CAS.
 */
static inline void lfb_frame_begin_change(void)
{
	atomic_thread_fence(memory_order_release);
}

/* Clears the caller's WRITING, and @also, which must be set. The file may then close at once. */
void lfb_frame_end_io(struct lfb_frame *frame, uint64_t also);

/* Tries to take a page from the stream, or the YIELDING load, that is reading it. Wakes no one. */
void lfb_frame_cancel(struct lfb_frame *frame, uint64_t seen);

#endif
