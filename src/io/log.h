/* log.h - Bringing the log up to a batch of pages (W2). */
#ifndef LFB_IO_LOG_H
#define LFB_IO_LOG_H

#include "io/writeback.h"

/* Gives an error to each page that the log does not then cover. */
void lfb_log_flush_for(struct lfb_io_worker *worker, struct lfb_write_batch *batch);

#endif
