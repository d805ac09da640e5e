/*
 * trouble.h - What has gone wrong in one miss, refill or checkpoint, so that it does not try the
 * like again for every page. The next one starts afresh, and so finds out when the cause has gone.
 */
#ifndef LFB_IO_TROUBLE_H
#define LFB_IO_TROUBLE_H

#include "frame/frame.h"

/* A search for a victim makes no more attempts than this. */
#define LFB_MOST_FAILURES 32U
/* So many failures put the blame on a file, and not on its pages. */
#define LFB_FAILURES_OF_A_FILE 4U

struct lfb_trouble {
	bool any;
	int error;	   /* The last. */
	uint32_t failures; /* Calls of a hook or of the storage. */
	uint32_t log_failures;
	int log_error;
	uint64_t refused_lsn; /* The lowest that flush_log() has failed for, or 0. */
	uint64_t stalled_file, failing_file, last_file;
	uint32_t in_a_row; /* Failures of @last_file. */
};

static inline void lfb_trouble_forget(struct lfb_trouble *trouble)
{
	if (unlikely(trouble->any))
		*trouble = (struct lfb_trouble){ 0 };
}

static inline void lfb_trouble_note(struct lfb_trouble *trouble, int error, uint64_t file_id)
{
	trouble->any = true;
	trouble->error = error;
	trouble->failures++;
	trouble->in_a_row = file_id == trouble->last_file ? trouble->in_a_row + 1 : 1;
	trouble->last_file = file_id;
	if (trouble->in_a_row == LFB_FAILURES_OF_A_FILE)
		trouble->failing_file = file_id;
}

static inline bool lfb_trouble_refuses(const struct lfb_trouble *trouble, uint64_t lsn)
{
	return trouble->refused_lsn && lsn >= trouble->refused_lsn;
}

#endif
