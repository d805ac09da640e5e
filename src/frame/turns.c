/*
 * turns.c - A ticket lock that sleeps.
 *
 * A newcomer raises drawn and then reads served; the first raises served and then reads drawn. All
 * four are sequentially consistent, so the newcomer finds itself first, or its bell is rung.
 */
#include "frame/turns.h"

#include "frame/contention.h"
#include "sys/pause.h"

static struct lfb_event *bell_of(struct lfb_turns *turns, uint32_t frame_no, uint32_t ticket)
{
	uint32_t first = frame_no * UINT32_C(0x9e3779b9) >> 16;

	return &turns->bells[(first + ticket) % (sizeof(turns->bells) / sizeof(*turns->bells))];
}

void lfb_turn_wait(const struct lfb_frames *frames, struct lfb_counters *counts,
		   const struct lfb_frame *frame)
{
	struct lfb_turns *turns = frames->turns;
	uint32_t frame_no = lfb_frame_number(frames, frame);
	uint32_t ticket = atomic_fetch_add(&turns->lines[frame_no].drawn, 1);
	struct lfb_event *bell = bell_of(turns, frame_no, ticket);

	LFB_PAUSE(TURN_DREW_TICKET);
	for (;;) {
		uint32_t rings = lfb_event_read(bell);

		if (atomic_load(&turns->lines[frame_no].served) == ticket)
			return;
		lfb_count_latch_wait(lfb_counts_of(counts, frame), lfb_probe_tag(frame));
		LFB_TIME(&lfb_counts_of(counts, frame)->latch_wait_ns);
		lfb_event_wait(bell, rings);
	}
}

void lfb_turn_pass(const struct lfb_frames *frames, const struct lfb_frame *frame)
{
	struct lfb_turns *turns = frames->turns;
	uint32_t frame_no = lfb_frame_number(frames, frame);
	uint32_t next = atomic_fetch_add(&turns->lines[frame_no].served, 1) + 1;

	if (atomic_load(&turns->lines[frame_no].drawn) != next)
		lfb_event_signal(bell_of(turns, frame_no, next), LFB_EVERYONE);
}
