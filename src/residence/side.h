/*
 * side.h - The host's own bytes beside each frame, and telling the host when a page has left.
 *
 * H1  Side data is zero unless its frame is resident or fenced, or its page is leaving. Whoever
 *     takes the page away zeroes it, so a load has nothing to do.
 * H2  A page that was published is reported once, by the one who moved its frame to CLAIMED, or by
 *     the pool's close.
 * H3  No fence finds a page whose eviction has begun, yet the report still uses its file. So an
 *     evictor names its victim in the roster before the CAS, and a drop waits for such reports.
 *     No pin waits for one.
 */
#ifndef LFB_RESIDENCE_SIDE_H
#define LFB_RESIDENCE_SIDE_H

#include "residence/roster.h"

#define LFB_MOST_SIDE_BYTES 4096U

typedef void lfb_side_reporter(void *arg, uint32_t frame_no);

/* All zeros, in a pool that uses neither. */
struct lfb_side {
	bool in_use;
	size_t stride;
	char *bytes;
	const struct lfb_frames *frames;
	lfb_side_reporter *report;
	void *arg;
	atomic_bool *unreported; /* By frame. Only with a reporter. */
	_Atomic uint32_t waiters;
	struct lfb_event reported; /* Signalled only while there are waiters. */
};

/* @size may be 0, and @report NULL. */
int lfb_side_open(struct lfb_side *side, const struct lfb_frames *frames, size_t size,
		  lfb_side_reporter *report, void *arg);
/* Reports the pages that remain. No other thread may be using the pool. */
void lfb_side_close(struct lfb_side *side);

/* As lfb_partition_fit_pages(). */
void lfb_side_fit_pages(const struct lfb_side *side, unsigned partition);
/* Gives back the memory of frames that are out of use. It reads as zeros, as it did (H1). */
void lfb_side_release(const struct lfb_side *side, uint32_t first, uint32_t end);

static inline void *lfb_side_data(const struct lfb_side *side, uint32_t frame_no)
{
	return side->bytes ? side->bytes + frame_no * side->stride : NULL;
}

/* For the publisher, while it still holds the page. Release pairs with is_being_reported(). */
static inline void lfb_side_arrive(struct lfb_side *side, uint32_t frame_no)
{
	if (unlikely(side->report))
		store_release(&side->unreported[frame_no], true);
}

/* H3. The claim's CAS publishes it. Release pairs with lfb_side_await(), for the last report. */
static inline void lfb_side_name_victim(const struct lfb_side *side, struct lfb_roster_entry *entry,
					uint32_t frame_no)
{
	if (unlikely(side->report))
		store_release(&entry->last_victim, frame_no);
}

void lfb_side_report_and_clear(struct lfb_side *side, uint32_t frame_no);

/* For the owner of a CLAIMED frame whose page had been published. */
static inline void lfb_side_leave(struct lfb_side *side, uint32_t frame_no)
{
	if (unlikely(side->in_use))
		lfb_side_report_and_clear(side, frame_no);
}

/* Waits for the reports of evicted pages from @first up to page @end, behind a fence (H3). */
void lfb_side_await(struct lfb_side *side, const struct lfb_roster *roster, struct lfb_tag first,
		    uint64_t end);

#endif
