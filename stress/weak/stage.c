/* stage.c - The disk is watched memory too, so a read that may miss a write is a data race. */
#include "weak/stage.h"

#include <inttypes.h>

#include "sys/memory.h"

#define PAGE_BYTES 512

struct stage stage;
static struct contents *disk;

uint64_t page_stamp(uint64_t page_no, uint64_t changes)
{
	return (page_no + 1) << 32 | changes;
}

bool succeeds(lfb_worker *worker, int result, int excused)
{
	EXPECT(!result || result == excused, "error %d: %s", result, lfb_last_error(worker));
	return !result;
}

static void check(const struct contents *page, uint64_t page_no)
{
	uint64_t stamp = page_stamp(page_no, stage.changes[page_no]);

	EXPECT(page->head == stamp && page->tail == stamp,
	       "a page has %#" PRIx64 " and %#" PRIx64 ", not %#" PRIx64, page->head, page->tail,
	       stamp);
}

void page_check(const lfb_page *page, uint64_t page_no)
{
	check(page->data, page_no);
	thread_dawdle();
	check(page->data, page_no);
}

void page_change(lfb_worker *worker, lfb_page *page, uint64_t page_no)
{
	struct contents *contents = page->data;

	check(contents, page_no);
	contents->head = page_stamp(page_no, ++stage.changes[page_no]);
	thread_dawdle();
	contents->tail = contents->head;
	succeeds(worker, lfb_mark_dirty(worker, page, 0), 0);
}

/* ---- Storage ---- */

/* Word by word, since the model does not see into memcpy(). */
static void copy(volatile struct contents *to, const struct contents *from)
{
	to->head = from->head;
	thread_dawdle();
	to->tail = from->tail;
	to->tuple = from->tuple;
}

static int open_disk(void *arg, const char *path, unsigned flags, size_t page_size,
		     lfb_storage_file *out)
{
	*out = (lfb_storage_file){ disk, { 1, 1 }, PAGES * PAGE_BYTES };
	return 0;
}

static void close_disk(void *arg, void *handle)
{
}

static int64_t read_disk(void *arg, void *handle, const struct iovec *parts, int count,
			 uint64_t offset, lfb_advice advice)
{
	copy(parts->iov_base, &disk[offset / PAGE_BYTES]);
	return PAGE_BYTES;
}

static int64_t write_disk(void *arg, void *handle, const struct iovec *parts, int count,
			  uint64_t offset)
{
	uint64_t page_no = offset / PAGE_BYTES;

	check(parts->iov_base, page_no);
	copy(&disk[page_no], parts->iov_base);
	stage.changes_written[page_no] = stage.changes[page_no];
	return PAGE_BYTES;
}

static int resize_disk(void *arg, void *handle, uint64_t old_bytes, uint64_t new_bytes)
{
	for (uint64_t page_no = new_bytes / PAGE_BYTES; page_no < PAGES; page_no++)
		copy(&disk[page_no], &(struct contents){ 0 });
	stage.truncated = true;
	return 0;
}

static int sync_disk(void *arg, void *handle)
{
	return 0;
}

void stage_open(bool with_reclaimer)
{
	static const lfb_storage storage = { open_disk,	 close_disk,  read_disk,
					     write_disk, resize_disk, sync_disk };
	static const char *const policies[] = { "adaptive", "clock" };
	lfb_pool_options options = { .size_bytes = FRAMES * PAGE_BYTES,
				     .page_size = PAGE_BYTES,
				     .policy = policies[rng_below(&chance, 2)],
				     .partitions = 1,
				     .no_background_threads = !with_reclaimer,
				     .max_writers = 1,
				     .no_io_uring = true,
				     .storage = &storage };

	stage = (struct stage){ 0 };
	disk = lfb_alloc(PAGES * sizeof(*disk));
	for (uint64_t page_no = 0; page_no < PAGES; page_no++)
		disk[page_no].head = disk[page_no].tail = page_stamp(page_no, 0);
	EXPECT(!lfb_pool_open(&options, &stage.pool) && !lfb_worker_open(stage.pool, &stage.host),
	       "the pool does not open");
	succeeds(stage.host, lfb_file_open(stage.host, "file", 0, &stage.file), 0);
}

void stage_close(void)
{
	succeeds(stage.host, lfb_pool_close(stage.pool), 0);
	if (!stage.truncated)
		check(&disk[HOT_PAGE], HOT_PAGE);
}
