/* worker.c - The public calls that concern a worker alone. */
#include "worker/worker.h"

const char *lfb_last_error(const lfb_worker *worker)
{
	return lfb_frames_inherited(worker->frames)
		       ? "the pool was inherited through fork(), and only the parent can use it"
		       : worker->error.text;
}

size_t lfb_worker_pins(const lfb_worker *worker)
{
	return (size_t)(worker->pins[LFB_UNLATCHED] + worker->pins[LFB_SHARED] +
			worker->pins[LFB_EXCLUSIVE]);
}

void lfb_set_kernel_readahead(lfb_worker *worker, bool enabled)
{
	worker->advises_kernel = !enabled;
}
