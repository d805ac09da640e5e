/*
 * side.c - Reporting a page, and waiting for a report.
 *
 * A reporter clears its frame's flag and then reads waiters; a waiter counts itself in and then
 * reads the flag. All four are sequentially consistent, so the waiter sees the flag clear, or is
 * signalled.
 */
#include "residence/side.h"

#include <string.h>

#include "sys/memory.h"

int lfb_side_open(struct lfb_side *side, const struct lfb_frames *frames, size_t size,
		  lfb_side_reporter *report, void *arg)
{
	side->frames = frames;
	side->stride = (size + sizeof(uint64_t) - 1) / sizeof(uint64_t) * sizeof(uint64_t);
	size_t bytes = frames->count * side->stride;
	bool may_grow = lfb_frames_present(frames) < frames->count;

	/* What is derived from a page may be as secret as the page. */
	if (size)
		side->bytes =
			lfb_undumped(may_grow ? lfb_reserve(bytes) : lfb_map_huge(bytes), bytes);
	side->unreported = report ? lfb_map(frames->count * sizeof(*side->unreported)) : NULL;
	if ((size && !side->bytes) || (report && !side->unreported))
		return -ENOMEM;
	side->in_use = size || report;
	side->report = report;
	side->arg = arg;
	for (unsigned i = 0; may_grow && i < frames->partition_count; i++)
		lfb_side_fit_pages(side, i);
	return 0;
}

void lfb_side_fit_pages(const struct lfb_side *side, unsigned partition)
{
	if (side->bytes)
		lfb_partition_fit_array(side->frames, partition, side->bytes, side->stride);
}

void lfb_side_release(const struct lfb_side *side, uint32_t first, uint32_t end)
{
	if (side->bytes)
		lfb_release(lfb_side_data(side, first), (end - first) * side->stride);
}

void lfb_side_close(struct lfb_side *side)
{
	if (!side->frames)
		return;
	for (uint32_t frame_no = 0; side->report && frame_no < side->frames->count;
	     frame_no = lfb_frames_next(side->frames, frame_no + 1))
		if (load_relaxed(&side->unreported[frame_no]))
			side->report(side->arg, frame_no); /* H2 */
	lfb_unmap(side->bytes, side->frames->count * side->stride);
	lfb_unmap(side->unreported, side->frames->count * sizeof(*side->unreported));
}

void lfb_side_report_and_clear(struct lfb_side *side, uint32_t frame_no)
{
	if (side->report) {
		assert(load_relaxed(&side->unreported[frame_no])); /* H2 */
		side->report(side->arg, frame_no);
		atomic_store(&side->unreported[frame_no], false);
		if (atomic_load(&side->waiters))
			lfb_event_signal(&side->reported, LFB_EVERYONE);
	}
	if (side->bytes)
		memset(lfb_side_data(side, frame_no), 0, side->stride); /* H1 */
}

/*
 * The flag comes first. A frame that is then CLAIMED has lost the page that the flag was set for,
 * so a signal is still to come, even if the tag is of a later life.
 */
static bool is_being_reported(const struct lfb_side *side, uint32_t frame_no, struct lfb_tag first,
			      uint64_t end)
{
	const struct lfb_frame *frame = &side->frames->headers[frame_no];

	if (!atomic_load(&side->unreported[frame_no]) ||
	    state_phase(atomic_load(&frame->state)) != PHASE_CLAIMED)
		return false;
	struct lfb_tag tag = lfb_frame_tag(frame);

	return tag.file_id == first.file_id && tag.page_no >= first.page_no && tag.page_no < end;
}

void lfb_side_await(struct lfb_side *side, const struct lfb_roster *roster, struct lfb_tag first,
		    uint64_t end)
{
	if (!side->report)
		return;
	atomic_fetch_add(&side->waiters, 1);
	for_each_entry (entry, roster) {
		uint32_t frame_no = load_acquire(&entry->last_victim);

		for (;;) {
			uint32_t reports = lfb_event_read(&side->reported);

			if (!is_being_reported(side, frame_no, first, end))
				break;
			lfb_event_wait(&side->reported, reports);
		}
	}
	atomic_fetch_sub(&side->waiters, 1);
}
