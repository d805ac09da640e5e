/* stage.h - The real pool, on storage that does nothing. Any failure ends the program. */
#ifndef BENCH_REPLAY_STAGE_H
#define BENCH_REPLAY_STAGE_H

#include <lfbuf.h>

#include "replay/play.h"

struct stage {
	lfb_pool *pool;
	uint64_t file_number, file_pages; /* Of the file that is being opened. */
};

/* If that is too many to count, a size that the pool refuses. */
size_t stage_bytes(uint64_t pages, size_t page_size);

/* The caller's @options give the page size and the log's hook. */
void stage_open(struct stage *stage, const struct play_setup *setup, lfb_pool_options options);
/* Counts, and closes all. No page may be pinned. */
struct play_result stage_close(struct stage *stage);

lfb_worker *stage_worker(const struct stage *stage);
/* Files with the same @number are one. */
lfb_file *stage_file(struct stage *stage, lfb_worker *worker, uint64_t number, uint64_t pages,
		     unsigned flags);

/* Takes what a call on @worker returned. */
void stage_check(const lfb_worker *worker, int result);

#endif
