/* contention.c - Each cause's counter beside its probe. */
#include "frame/contention.h"

#include "sys/probe.h"

void lfb_count_latch_wait(struct lfb_counters *here, struct lfb_tag page)
{
	lfb_counter_add(&here->latch_waits, 1);
	LFB_PROBE(latch_wait, page.file_id, page.page_no);
	LFB_PROBE(wait, page.file_id, page.page_no);
}

void lfb_count_io_wait(struct lfb_counters *here, struct lfb_tag page)
{
	lfb_counter_add(&here->io_waits, 1);
	LFB_PROBE(io_wait, page.file_id, page.page_no);
	LFB_PROBE(wait, page.file_id, page.page_no);
}

void lfb_count_frame_wait(struct lfb_counters *here, uint64_t file_id, uint32_t nap_ns)
{
	lfb_counter_add(&here->frame_waits, 1);
	LFB_PROBE(frame_wait, file_id, nap_ns);
}

void lfb_count_pin_retry(struct lfb_counters *here, const struct lfb_frame *frame)
{
	lfb_counter_add(&here->pin_retries, 1);
	LFB_PROBE(pin_retry, load_relaxed(&frame->file_id), load_relaxed(&frame->page_no));
}

void lfb_count_table_retry(struct lfb_counters *here, struct lfb_tag page)
{
	lfb_counter_add(&here->table_retries, 1);
	LFB_PROBE(table_retry, page.file_id, page.page_no);
}

void lfb_count_freelist_retry(struct lfb_counters *here, const void *queue, bool pushing)
{
	lfb_counter_add(&here->freelist_retries, 1);
	LFB_PROBE(freelist_retry, (uintptr_t)queue, pushing);
}

void lfb_count_sweep_retry(struct lfb_counters *here, const struct lfb_frame *victim)
{
	lfb_counter_add(&here->sweep_retries, 1);
	LFB_PROBE(sweep_retry, load_relaxed(&victim->file_id), load_relaxed(&victim->page_no));
}
