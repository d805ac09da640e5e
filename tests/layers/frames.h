/* frames.h - Bare frames, for a test of one layer. */
#ifndef LAYERS_FRAMES_H
#define LAYERS_FRAMES_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "frame/frame.h"

enum { FRAMES = 130, PARTITIONS = 2 };

static struct lfb_frames frames;
static struct lfb_counters counts[PARTITIONS];

static inline int open_frames(void **state)
{
	(void)state;
	for (unsigned i = 0; i < PARTITIONS; i++)
		counts[i] = (struct lfb_counters){ 0 };
	return lfb_frames_open(&frames, 512, FRAMES, FRAMES, PARTITIONS);
}

static inline int close_frames(void **state)
{
	(void)state;
	lfb_frames_close(&frames);
	return 0;
}

#define LAYER_TEST(name) cmocka_unit_test_setup_teardown(name, open_frames, close_frames)
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it is a parameter. */
#define UNUSED_STATE void **state __attribute__((unused))

/* Gives a frame a page, as the layer above would. */
static inline struct lfb_frame *fill(uint32_t frame_no, uint64_t page_no, uint64_t bits)
{
	struct lfb_frame *frame = &frames.headers[frame_no];

	frame->file_id = 1;
	frame->page_no = page_no;
	frame->partition = (uint8_t)lfb_partition_of(&frames, frame_no);
	frame->state = state_reset(frame->state + STATE_LIFE, PHASE_RESIDENT) | bits;
	return frame;
}

#endif
