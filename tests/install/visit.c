/* visit.c - A pool's whole life, with the calls that could leave something behind. */
#include "visit.h"

#include <lfbuf.h>

#include "check.h"

enum { PAGE_BYTES = 512, FRAMES = 16, PAGES = 40 };

static void write_pages(lfb_worker *worker, lfb_file *file)
{
	lfb_page page;

	for (uint64_t page_no = 0; page_no < PAGES; page_no++) {
		CHECK(lfb_pin(worker, file, page_no, LFB_EXCLUSIVE, &page) == 0);
		*(uint64_t *)page.data = page_no + 1;
		lfb_mark_dirty(worker, &page, 0);
		lfb_unpin(worker, &page);
	}
}

static void read_pages(lfb_worker *worker, lfb_file *file)
{
	lfb_stream_options options = { .page_count = PAGES, .latch = LFB_SHARED };
	lfb_stream *stream;
	lfb_page page;

	CHECK(lfb_stream_open(worker, file, &options, &stream) == 0);
	for (uint64_t page_no = 0; page_no < PAGES; page_no++) {
		CHECK(lfb_stream_next(stream, &page, NULL) == 0);
		CHECK(*(uint64_t *)page.data == page_no + 1);
		lfb_unpin(worker, &page);
	}
	lfb_stream_close(stream);
}

void visit(const char *path)
{
	lfb_pool_options options = { .size_bytes = FRAMES * PAGE_BYTES,
				     .page_size = PAGE_BYTES,
				     .skip_sync = true };
	lfb_pool *pool;
	lfb_worker *worker;
	lfb_file *file;
	lfb_stats stats;
	uint64_t first;

	CHECK(lfb_pool_open(&options, &pool) == 0);
	CHECK(lfb_worker_open(pool, &worker) == 0);
	CHECK(lfb_file_open(worker, path, LFB_CREATE_NEW, &file) == 0);
	CHECK(lfb_file_extend(worker, file, PAGES, &first) == 0);
	write_pages(worker, file);
	read_pages(worker, file);
	lfb_pool_stats(pool, &stats);
	CHECK(stats.evictions > 0);
	CHECK(lfb_file_close(worker, file) == 0);
	CHECK(lfb_file_remove(worker, path) == 0);
	CHECK(lfb_pool_close(pool) == 0);
}
