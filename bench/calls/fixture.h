/* fixture.h - One thread's pool over sparse scratch files. Any failure ends the program. */
#ifndef BENCH_CALLS_FIXTURE_H
#define BENCH_CALLS_FIXTURE_H

#include <lfbuf.h>

#include "workloads/data.h"

enum { FIXTURE_PAGE_SIZE = 8192 };

struct fixture {
	lfb_pool *pool;
	lfb_worker *worker;
};

lfb_pool *fixture_pool(uint64_t pool_bytes, bool skip_sync);

/* Such a pool, with one worker. */
struct fixture fixture_open(uint64_t pool_bytes, bool skip_sync);
void fixture_close(const struct fixture *fixture);

lfb_worker *fixture_worker(const struct fixture *fixture);
lfb_stats fixture_stats(const struct fixture *fixture);

/* Takes what a call on the fixture's worker returned. */
void fixture_check(const struct fixture *fixture, int error);

/* Raises the limit on descriptors to suit @files scratch files, or refuses as bad usage. */
void fixture_allow_files(uint64_t files);

/* Makes @data a file of @pages holes. */
void fixture_sparse(struct data_file *data, uint64_t pages);
void fixture_resize(struct data_file *data, uint64_t pages);

lfb_file *fixture_open_file(const struct fixture *fixture, const struct data_file *data,
			    unsigned flags);

/* fixture_sparse(), then an open. Close @data after the fixture. */
lfb_file *fixture_file(const struct fixture *fixture, struct data_file *data, uint64_t pages);

/* Pins a page and lets it go. */
void fixture_read(const struct fixture *fixture, lfb_file *file, uint64_t page_no);

#endif
