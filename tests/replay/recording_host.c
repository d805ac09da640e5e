/*
 * recording_host.c - One thread makes seeded calls of every kind on a pool that records them.
 *
 * usage: recording_host TRACE POLICY FRAMES SEED STEPS [MAX_FRAMES]
 * It prints the pool's misses, pages written, log flushes and dropped records. With MAX_FRAMES
 * it also resizes the pool.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "kit/random.h"
#include "support/disk.h"
#include "support/require.h"

enum { FILES = 3, WORKERS = 2, HELD = 6, STREAMS = 3, PAGE_BYTES = 512, LEAST_FRAMES = 32 };

static const char *const paths[FILES] = { "a", "b", "c" };

static struct host {
	struct rng rng;
	uint64_t frames, max_frames, log_end;
	lfb_pool *pool;
	lfb_worker *workers[WORKERS];
	lfb_file *files[FILES];
	lfb_page held[HELD];	      /* By the first worker, of the first file. */
	lfb_stream *streams[STREAMS]; /* Likewise. */
} host;

static uint64_t below(uint64_t bound)
{
	return rng_below(&host.rng, bound);
}

static uint64_t some_page(const lfb_file *file)
{
	return below(1 + below(1 + below(lfb_file_pages(file))));
}

/* A log that is flushed in blocks. */
static int flush_log(void *arg, uint64_t lsn)
{
	(void)arg;
	lfb_log_durable(host.pool, lsn + 7 < host.log_end ? lsn + 7 : host.log_end);
	return 0;
}

static void touch(lfb_worker *worker, lfb_file *file, uint64_t page_no, bool change, unsigned flags)
{
	lfb_latch latch = change ? LFB_EXCLUSIVE : LFB_SHARED;
	lfb_page page;

	REQUIRE(!(flags ? lfb_pin_with(worker, file, page_no, latch, flags, &page)
			: lfb_pin(worker, file, page_no, latch, &page)));
	REQUIRE(!change || !lfb_mark_dirty(worker, &page, ++host.log_end));
	REQUIRE(!lfb_unpin(worker, &page));
}

/* All but the first of the held pages are detached. */
static void release(lfb_page *page)
{
	lfb_worker *worker = host.workers[page != host.held];

	REQUIRE(!page->data || page == host.held || !lfb_attach(worker, page));
	REQUIRE(!page->data || !lfb_unpin(worker, page));
}

static void swap_held_page(void)
{
	lfb_page *page = &host.held[below(HELD)];
	lfb_view view;

	release(page);
	REQUIRE(!lfb_view_begin(host.workers[0], host.files[0], some_page(host.files[0]), &view));
	REQUIRE(!lfb_view_pin(host.workers[0], &view, LFB_UNLATCHED, page));
	REQUIRE(page == host.held || !lfb_detach(host.workers[0], page));
}

static void advance_stream(void)
{
	lfb_stream **stream = &host.streams[below(STREAMS)];
	lfb_stream_options options = { some_page(host.files[0]) / 2, below(host.frames),
				       .flags = below(2) ? LFB_PIN_BULK_READ : 0 };
	lfb_page page;

	REQUIRE(*stream || !lfb_stream_open(host.workers[0], host.files[0], &options, stream));
	int error = lfb_stream_next(*stream, &page, NULL);

	REQUIRE(error == -ENODATA || (!error && !lfb_unpin(host.workers[0], &page)));
	if (error || !below(100)) {
		lfb_stream_close(*stream);
		*stream = NULL;
	}
}

static void reopen(lfb_worker *worker, size_t index)
{
	lfb_file **file = &host.files[index], *reader = NULL;

	REQUIRE(below(2) || !lfb_file_open(worker, paths[index], LFB_READ_ONLY, &reader));
	REQUIRE(!(below(2) ? lfb_file_close(worker, *file) : lfb_file_abandon(worker, *file)));
	REQUIRE(!lfb_file_open(worker, paths[index], 0, file));
	REQUIRE(!reader || !lfb_file_close(worker, reader));
}

static void do_chore(lfb_worker *worker)
{
	size_t index = 1 + below(FILES - 1);
	lfb_file *file = host.files[index];
	uint64_t pages[] = { some_page(file), some_page(file), some_page(file) };
	uint64_t length = lfb_file_pages(file);

	switch (below(8)) {
	case 0:
		REQUIRE(!lfb_checkpoint_with(
			worker, &(lfb_checkpoint_options){ .file = below(2) ? file : NULL }));
		break;
	case 1:
		REQUIRE(!lfb_file_discard(worker, file, pages[0], 20));
		break;
	case 2:
		REQUIRE(!lfb_file_truncate(worker, file, pages[0]));
		REQUIRE(!lfb_file_extend(worker, file, length - pages[0], NULL));
		break;
	case 3:
		reopen(worker, index);
		break;
	case 4:
		REQUIRE(!lfb_prefetch(worker, file, pages, COUNT_OF(pages)));
		break;
	case 5:
		REQUIRE(!lfb_worker_close(host.workers[1]) &&
			!lfb_worker_open(host.pool, &host.workers[1]));
		break;
	default:
		for (uint64_t page_no = pages[0], writes = below(2); page_no < length / 2;
		     page_no++)
			touch(worker, file, page_no, writes,
			      writes ? LFB_PIN_BULK_WRITE | LFB_PIN_OVERWRITE : LFB_PIN_BULK_READ);
	}
}

static void step(void)
{
	lfb_worker *worker = host.workers[below(WORKERS)];
	lfb_file *file = host.files[below(FILES)];
	uint64_t lot = below(1000);

	if (lot < 3)
		do_chore(worker);
	else if (lot == 3 && host.max_frames)
		REQUIRE(!lfb_pool_resize(worker,
					 (LEAST_FRAMES + below(host.max_frames - LEAST_FRAMES)) *
						 PAGE_BYTES));
	else if (lot < 10)
		lfb_log_durable(host.pool, host.log_end);
	else if (lot < 50)
		swap_held_page();
	else if (lot < 200)
		advance_stream();
	else
		touch(worker, file, some_page(file), lot % 4 == 0, 0);
}

int main(int argc, char **argv)
{
	REQUIRE(argc == 6 || argc == 7);
	struct disk *disk = disk_create();
	lfb_stats stats;

	host.frames = strtoull(argv[3], NULL, 10);
	host.max_frames = argc == 7 ? strtoull(argv[6], NULL, 10) : 0;
	host.rng = (struct rng){ strtoull(argv[4], NULL, 10) };
	lfb_pool_options options = { host.frames * PAGE_BYTES,
				     PAGE_BYTES,
				     flush_log,
				     .policy = argv[2],
				     .partitions = 1 + (unsigned)below(2),
				     .no_background_threads = true,
				     .prefer_clean = below(2),
				     .storage = &disk_storage,
				     .storage_arg = disk,
				     .trace_path = argv[1],
				     .max_size_bytes = host.max_frames * PAGE_BYTES };

	REQUIRE(!lfb_pool_open(&options, &host.pool));
	for (size_t i = 0; i < WORKERS; i++)
		REQUIRE(!lfb_worker_open(host.pool, &host.workers[i]));
	for (size_t i = 0; i < FILES; i++) {
		disk_add_file(disk, paths[i], PAGE_BYTES, i, 3 * host.frames);
		REQUIRE(!lfb_file_open(host.workers[0], paths[i], 0, &host.files[i]));
	}
	for (uint64_t steps = strtoull(argv[5], NULL, 10); steps; steps--)
		step();
	lfb_pool_stats(host.pool, &stats);
	printf("%" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", stats.misses,
	       stats.writes_by_worker + stats.writes_by_reclaimer + stats.writes_by_ring +
		       stats.writes_by_checkpoint,
	       stats.log_flushes, stats.trace_dropped);
	for (size_t i = 0; i < HELD; i++)
		release(&host.held[i]);
	REQUIRE(!lfb_pool_close(host.pool));
	disk_destroy(disk);
	return 0;
}
