/* plugin.c - A shared object with the archive inside, which uses several pools at once. */
#include <lfbuf.h>
#include <stdio.h>

#include "check.h"

enum { POOLS = 3, FRAMES = 16, PAGES = 100 };

static struct {
	lfb_pool *pool;
	lfb_worker *worker;
	lfb_file *file;
} pools[POOLS];

static void visit_page(unsigned pool, unsigned page_no, bool write)
{
	lfb_worker *worker = pools[pool].worker;
	lfb_page page;

	CHECK(lfb_pin(worker, pools[pool].file, page_no, LFB_EXCLUSIVE, &page) == 0);
	if (write) {
		*(unsigned *)page.data = pool * PAGES + page_no;
		lfb_mark_dirty(worker, &page, 0);
	}
	CHECK(*(unsigned *)page.data == pool * PAGES + page_no);
	lfb_unpin(worker, &page);
}

void use_pools(void (*meanwhile)(void));

/* Calls @meanwhile while the pools and their threads are alive. */
void use_pools(void (*meanwhile)(void))
{
	for (unsigned i = 0; i < POOLS; i++) {
		size_t page_size = (size_t)1024 << i;
		lfb_pool_options options = { .size_bytes = FRAMES * page_size,
					     .page_size = page_size };
		char path[] = { 'p', (char)('0' + i), 0 };
		uint64_t first;

		remove(path);
		CHECK(lfb_pool_open(&options, &pools[i].pool) == 0);
		CHECK(lfb_worker_open(pools[i].pool, &pools[i].worker) == 0);
		CHECK(lfb_file_open(pools[i].worker, path, LFB_CREATE, &pools[i].file) == 0);
		CHECK(lfb_file_extend(pools[i].worker, pools[i].file, PAGES, &first) == 0);
	}
	for (unsigned i = 0; i < POOLS * PAGES; i++)
		visit_page(i % POOLS, i / POOLS, true);
	meanwhile();
	for (unsigned i = 0; i < POOLS; i++) { /* Closing one must not disturb the next. */
		for (unsigned page_no = 0; page_no < PAGES; page_no++)
			visit_page(i, page_no, false);
		CHECK(lfb_pool_close(pools[i].pool) == 0);
	}
}
