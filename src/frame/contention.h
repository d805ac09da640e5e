/*
 * contention.h - Counting a sleep or a lost race, by its cause.
 *
 * Only these raise those counters, and each call fires its cause's probe, so the two agree.
 *
 * The time is the caller's to add, with frame/timer.h. It reads no clock until it has met an
 * obstacle, and none between its load of a word and its CAS, which would make it lose more often.
 */
#ifndef LFB_FRAME_CONTENTION_H
#define LFB_FRAME_CONTENTION_H

#include "frame/frame.h"
#include "frame/timer.h"

/* Of a worker's @counts, those for @frame's partition. All below take one partition's. */
static inline struct lfb_counters *lfb_counts_of(struct lfb_counters *counts,
						 const struct lfb_frame *frame)
{
	return &counts[load_relaxed(&frame->partition)];
}

/* Relaxed, so that a probe orders nothing. It may be torn if the frame is being reused. */
static inline struct lfb_tag lfb_probe_tag(const struct lfb_frame *frame)
{
	return (struct lfb_tag){ load_relaxed(&frame->file_id), load_relaxed(&frame->page_no) };
}

void lfb_count_latch_wait(struct lfb_counters *here, struct lfb_tag page);
void lfb_count_io_wait(struct lfb_counters *here, struct lfb_tag page);
void lfb_count_frame_wait(struct lfb_counters *here, uint64_t file_id, uint32_t nap_ns);

void lfb_count_pin_retry(struct lfb_counters *here, const struct lfb_frame *frame);
void lfb_count_table_retry(struct lfb_counters *here, struct lfb_tag page);
void lfb_count_freelist_retry(struct lfb_counters *here, const void *queue, bool pushing);
void lfb_count_sweep_retry(struct lfb_counters *here, const struct lfb_frame *victim);

#endif
