/* pace.h - When a checkpoint may write its next batch, and whether it should go on at all. */
#ifndef LFB_MAINTENANCE_PACE_H
#define LFB_MAINTENANCE_PACE_H

#include "io/writeback.h"
#include "worker/worker.h"

struct lfb_pace {
	lfb_worker *worker;
	const lfb_checkpoint_options *options;
	struct lfb_inode *only;
	uint64_t pages_per_sec; /* 0 once it has been hurried. */
	uint64_t start_ns, pages_written;
	uint32_t hurries; /* As they stood at its start. */

	/* With a reference: the file that it has written since the kernel was last told to. */
	struct lfb_inode *unpushed;
	uint64_t unpushed_since_ns;
};

void lfb_pace_begin(struct lfb_pace *self, lfb_worker *worker, struct lfb_inode *only,
		    const lfb_checkpoint_options *options);
void lfb_pace_end(struct lfb_pace *self);
/* An unpaced checkpoint hurries the paced ones whose files it covers. */
void lfb_pace_hurry_others(const struct lfb_pace *self);

bool lfb_pace_fills(const struct lfb_pace *self, const struct lfb_write_batch *batch);
/* As lfb_write_back(), and sees that the kernel does not hoard the pages. */
int lfb_pace_write(struct lfb_pace *self, struct lfb_write_batch *batch);
/* Reports progress, and waits until the next batch is due. False if the host cancels. */
bool lfb_pace_wait(struct lfb_pace *self, uint64_t done, uint64_t total);

#endif
