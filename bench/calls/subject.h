/* subject.h - What a call is timed on: a file with one page in use, in a full pool. */
#ifndef BENCH_CALLS_SUBJECT_H
#define BENCH_CALLS_SUBJECT_H

#include "calls/fixture.h"

/* The file, the ballast that fills the pool, and the spare. */
enum { SUBJECT_OWN_FILES = 3 };

struct subject_setting {
	uint64_t pool_bytes, file_pages;
	unsigned files, workers; /* Besides the subject's own. */
	bool no_sync;
};

struct subject {
	struct subject_setting setting;
	struct fixture fixture;
	struct data_file data, ballast, *others;
	lfb_file *file;
	uint64_t page_no; /* The last, so that a search from the start has furthest to go. */
	size_t cursor;	  /* For lfb_next_resident(). */

	/* What one step of a call opens for the next to close. */
	struct {
		lfb_pool *pool;
		lfb_worker *worker;
		lfb_stream *stream;
		lfb_file *file;
		struct data_file data;
	} spare;
};

void subject_open(struct subject *subject, const struct subject_setting *setting);
void subject_close(struct subject *subject);

/* Gives a subject whose pool has been closed a new one, with the same files and workers. */
void subject_open_pool(struct subject *subject);

#endif
