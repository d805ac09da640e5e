/*
 * pulse.h - Whether a file's writes, or the log's flushes, are coming back.
 *
 * A miss may have to write another file's page. If that file's storage hangs, so would the miss.
 * So while a write or a resize is under way, it first waits a little for that to end. All of this
 * is advice, and relaxed.
 */
#ifndef LFB_FILE_PULSE_H
#define LFB_FILE_PULSE_H

#include "sys/base.h"

struct lfb_pulse {
	_Atomic uint32_t begun, ended;
	_Atomic uint32_t stalled_at; /* One more than @ended was, when a wait last ran out. */
};

static inline void lfb_pulse_begin(struct lfb_pulse *pulse, uint32_t count)
{
	add_relaxed(&pulse->begun, count);
}

static inline void lfb_pulse_end(struct lfb_pulse *pulse, uint32_t count)
{
	add_relaxed(&pulse->ended, count);
}

/* Only the first to ask of a stalled file waits, for some 20 ms. */
bool lfb_pulse_stalled(struct lfb_pulse *pulse);

#endif
