/* worker.c - The public calls that concern a worker alone. */
#include "worker/worker.h"

#include "frame/wait.h"

void lfb_worker_prepare_hits(lfb_worker *worker)
{
	const struct lfb_frames *frames = worker->frames;
	const struct lfb_table *table = &worker->residence.shared->table;
	struct lfb_private_worker *hit = &worker->hit;

	worker->holder_offset = worker->recorder ? sizeof(uintptr_t) : 0;
	hit->hints = (const uint32_t *)table->hints;
	hit->hint_mask = table->hint_mask;
	hit->frame_count = worker->recorder ? 0 : frames->count;
	hit->headers = lfb_inline_frame(frames->headers);
	hit->pages = frames->pages;
	hit->page_size = frames->page_size;
	hit->hits = (uint64_t *)&worker->residence.counts->hits;
	hit->hits_stride =
		frames->partition_count > 1 ? sizeof(struct lfb_counters) / sizeof(uint64_t) : 0;
}

int lfb_private_rouse(lfb_worker *worker, struct lfb_frame *frame)
{
	if (lfb_frames_inherited(worker->frames))
		return -ECHILD;
	lfb_frame_wake_and_tidy(frame);
	return 0;
}

const char *lfb_last_error(const lfb_worker *worker)
{
	return lfb_frames_inherited(worker->frames)
		       ? "the pool was inherited through fork(), and only the parent can use it"
		       : worker->error.text;
}

size_t lfb_worker_pins(const lfb_worker *worker)
{
	return (size_t)(worker->hit.pins[LFB_UNLATCHED] + worker->hit.pins[LFB_SHARED] +
			worker->hit.pins[LFB_EXCLUSIVE]) +
	       lfb_bias_worker_pins(&worker->hit);
}

static lfb_stats counted_so_far(const lfb_worker *worker)
{
	lfb_stats stats = { .hits = lfb_bias_worker_hits(worker->frames, &worker->hit) };

	for (unsigned i = 0; i < worker->frames->partition_count; i++)
		lfb_roster_entry_sum(worker->residence.entry, i, &stats);
	return stats;
}

void lfb_worker_start_counting(lfb_worker *worker)
{
	worker->counted_before = counted_so_far(worker);
}

int lfb_worker_stats(const lfb_worker *worker, lfb_stats *out)
{
	if (lfb_frames_inherited(worker->frames))
		return -ECHILD;
	*out = counted_so_far(worker);
#define X(name) out->name -= worker->counted_before.name;
	LFB_COUNTERS(X)
#undef X
	out->cas_retries -= worker->counted_before.cas_retries;
	out->misses += load_relaxed(&worker->delegated.misses);
	out->pages_read += load_relaxed(&worker->delegated.pages_read);
	return 0;
}

void lfb_set_kernel_readahead(lfb_worker *worker, bool enabled)
{
	worker->advises_kernel = !enabled;
}
