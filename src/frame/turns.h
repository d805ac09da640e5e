/*
 * turns.h - The line of threads that have waited long for one frame's latch.
 *
 * Each draws a ticket, and sleeps until it is first. Only the first sleeps on the frame itself, so
 * a release wakes one thread, however long the line is.
 */
#ifndef LFB_FRAME_TURNS_H
#define LFB_FRAME_TURNS_H

#include "frame/frame.h"

struct lfb_turns {
	/* Tickets share these, but two in one line only if they are this far apart. */
	struct lfb_event bells[1024];
	struct {
		_Atomic uint32_t drawn, served;
	} lines[]; /* By frame. Untouched unless its latch is contended. */
};

/* Returns when the caller, who pins the frame, is first in its line. */
void lfb_turn_wait(const struct lfb_frames *frames, struct lfb_counters *counts,
		   const struct lfb_frame *frame);
/* The first leaves the line. */
void lfb_turn_pass(const struct lfb_frames *frames, const struct lfb_frame *frame);

#endif
