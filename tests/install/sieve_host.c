/* sieve_host.c - A host with the example policy linked in. It exits with 0 if that decides. */
#include <lfbuf_policy.h>

#include "check.h"

extern const struct lfb_policy sieve_policy;

enum { FRAMES = 16, PAGES = 100 };

static void use(lfb_worker *worker, lfb_file *file, uint64_t page_no)
{
	lfb_page page;

	CHECK(lfb_pin(worker, file, page_no, LFB_SHARED, &page) == 0);
	lfb_unpin(worker, &page);
}

int main(void)
{
	lfb_pool_options options = { .size_bytes = FRAMES * 8192,
				     .custom_policy = &sieve_policy,
				     .no_background_threads = true };
	lfb_pool *pool;
	lfb_worker *worker;
	lfb_file *file;
	lfb_stats stats;
	uint64_t first;

	CHECK(lfb_pool_open(&options, &pool) == 0);
	CHECK(lfb_worker_open(pool, &worker) == 0);
	CHECK(lfb_file_open(worker, "sieve.data", LFB_CREATE_NEW, &file) == 0);
	CHECK(lfb_file_extend(worker, file, PAGES, &first) == 0);

	/* The hand passes page 0 once, and then never catches up with the scan. */
	use(worker, file, 0);
	for (uint64_t page_no = 0; page_no < PAGES; page_no++)
		use(worker, file, page_no);
	use(worker, file, 0);
	lfb_pool_stats(pool, &stats);
	CHECK(stats.misses == PAGES);
	return lfb_pool_close(pool) != 0;
}
