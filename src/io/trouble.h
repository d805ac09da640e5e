/*
 * trouble.h - What has gone wrong in one miss, refill or checkpoint, so that it does not try the
 * like again for every page. The next one starts afresh, and so finds out when the cause has gone.
 */
#ifndef LFB_IO_TROUBLE_H
#define LFB_IO_TROUBLE_H

#include "frame/frame.h"

/* A search for a victim makes so many attempts, and a few more for the file that it serves. */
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
	uint64_t stalled_file, last_file;
	uint32_t in_a_row; /* Failures of @last_file, with no write in between. */
	uint64_t files[LFB_MOST_FAILURES + LFB_FAILURES_OF_A_FILE]; /* Of the first failures. */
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
	if (trouble->failures < sizeof(trouble->files) / sizeof(*trouble->files))
		trouble->files[trouble->failures] = file_id;
	trouble->failures++;
	trouble->in_a_row = file_id == trouble->last_file ? trouble->in_a_row + 1 : 1;
	trouble->last_file = file_id;
}

static inline uint32_t lfb_trouble_of_file(const struct lfb_trouble *trouble, uint64_t file_id)
{
	uint32_t known =
		min_u32(trouble->failures, sizeof(trouble->files) / sizeof(*trouble->files));
	uint32_t count = 0;

	for (uint32_t i = 0; i < known; i++)
		count += trouble->files[i] == file_id;
	return count;
}

static inline bool lfb_trouble_refuses(const struct lfb_trouble *trouble, uint64_t lsn)
{
	return trouble->refused_lsn && lsn >= trouble->refused_lsn;
}

#endif
