/*
 * pending.h - A worker's requests in flight.
 *
 * With io_uring they overlap. Where it is forbidden, or the storage has no
 * descriptor, they are gathered for its transfer(); or, if it has none, each runs
 * as it is started. Callers see no other difference.
 */
#ifndef LFB_IO_PENDING_H
#define LFB_IO_PENDING_H

#include "io/request.h"

#define LFB_MOST_PENDING 256U

/* Whether io_uring may stand in for the storage's reads, or its writes. */
bool lfb_pending_may_bypass(const lfb_pool_options *options, bool is_write);
/* The descriptor for that, or -1 if this request should go through the storage's calls. */
int lfb_pending_descriptor(const struct lfb_request *request);

/* Sets up io_uring, once, if it can. Blocking; without it requests run one by one. */
void lfb_pending_open(struct lfb_io_worker *worker);

/* Whether a write to the file would only be handed to the kernel, with no wait on the way. */
bool lfb_pending_overlaps(const struct lfb_io_worker *worker, const struct lfb_inode *inode);

/* Any of these may run the finished() of any of the worker's requests. */
void lfb_pending_start(struct lfb_io_worker *worker, struct lfb_request *request);
/* Submits what was started and finishes what is ready. With @wait, at least one, if any is in
 * flight. */
void lfb_pending_poll(struct lfb_io_worker *worker, bool wait);
/* Likewise for the reads of @inode. But what is gathered goes on growing, until one must @wait. */
void lfb_pending_poll_for(struct lfb_io_worker *worker, const struct lfb_inode *inode, bool wait);

#endif
