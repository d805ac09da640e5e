/*
 * rig.c - Sets up the pool under test, and the moves that most tests make.
 */
#include "rig.h"

#include <fcntl.h>
#include <unistd.h>

#include "support/invariants.h"

struct rig rig;

void need_direct_io(void)
{
	int fd = open("probe", O_RDWR | O_CREAT | O_DIRECT | O_CLOEXEC, 0600);

	if (fd < 0)
		skip_because("this file system has no direct I/O");
	close(fd);
}

static void make_real_file(void)
{
	rig.fd = open(DATA_PATH, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
	assert_return_code(rig.fd, errno);
	pagefile_fill(rig.fd, rig.page_size, DATA_FILE_NO, rig.pages);
}

static void make_disk(struct rig_options *options)
{
	rig.disk = options->crashable ? disk_create_crashable() : disk_create();
	disk_add_file(rig.disk, DATA_PATH, rig.page_size, DATA_FILE_NO, rig.pages);
	rig.fd = disk_fd(rig.disk, DATA_PATH);
	if (!options->minds_spares)
		disk_overlook_spares(rig.disk);
	if (options->logged)
		disk_set_hook(rig.disk, wal_guard, &rig.wal);
	if (!options->pool.storage)
		options->pool.storage = &disk_storage;
	options->pool.storage_arg = rig.disk;
}

void rig_open_with(struct rig_options options)
{
	lfb_pool_options *pool = &options.pool;

	rig_close();
	rig.frames = options.frames ? options.frames : 32;
	rig.pages = options.pages ? options.pages : 4 * rig.frames;
	rig.page_size = pool->page_size ? pool->page_size : 1024;
	if (options.real_files)
		make_real_file();
	else
		make_disk(&options);

	pool->page_size = rig.page_size;
	pool->size_bytes = rig.frames * rig.page_size;
	pool->partitions = pool->partitions ? pool->partitions : 1;
	pool->policy = pool->policy ? pool->policy : unit_policy();
	pool->no_background_threads = !options.reclaimers;
	if (options.logged) {
		pool->flush_log = wal_flush;
		pool->hook_arg = &rig.wal;
	}
	assert_ok(lfb_pool_open(pool, &rig.pool));
	assert_ok(lfb_worker_open(rig.pool, &rig.worker));
	rig.file = open_file(DATA_PATH, options.open_flags);
}

void rig_close(void)
{
	if (rig.disk)
		disk_heal(rig.disk);
	if (rig.pool) {
		require_invariants(rig.pool);
		assert_ok(lfb_pool_close(rig.pool));
	}
	if (rig.disk)
		disk_destroy(rig.disk);
	else if (rig.frames)
		close(rig.fd);
	memset(&rig, 0, sizeof(rig));
}

struct stranger stranger_open(void)
{
	lfb_pool_options options = { .size_bytes = 32 << 10,
				     .page_size = 1024,
				     .no_background_threads = true };
	struct stranger stranger = { 0 };

	assert_ok(lfb_pool_open(&options, &stranger.pool));
	assert_ok(lfb_worker_open(stranger.pool, &stranger.worker));
	return stranger;
}

int stranger_try(const char *path, unsigned flags)
{
	struct stranger stranger = stranger_open();
	int error = lfb_file_open(stranger.worker, path, flags, &stranger.file);

	if (error)
		assert_contains(lfb_last_error(stranger.worker), path);
	assert_ok(lfb_pool_close(stranger.pool));
	return error;
}

lfb_file *open_file(const char *path, unsigned flags)
{
	lfb_file *file;

	assert_ok(lfb_file_open(rig.worker, path, flags, &file));
	return file;
}

lfb_page pin(uint64_t page_no, lfb_latch latch)
{
	lfb_page page;

	assert_ok(lfb_pin(rig.worker, rig.file, page_no, latch, &page));
	return page;
}

void unpin(lfb_page *page)
{
	lfb_unpin(rig.worker, page);
}

void pin_range(lfb_page *pages, uint64_t first_page, size_t count)
{
	for (size_t i = 0; i < count; i++)
		pages[i] = pin(first_page + i, LFB_UNLATCHED);
}

void unpin_all(lfb_page *pages, size_t count)
{
	for (size_t i = 0; i < count; i++)
		unpin(&pages[i]);
}

/* lfb_pin() has a fast path of its own, so most tests should go through it. */
static int pin_with(lfb_worker *worker, uint64_t page_no, lfb_latch latch, unsigned flags,
		    lfb_page *page)
{
	return flags ? lfb_pin_with(worker, rig.file, page_no, latch, flags, page)
		     : lfb_pin(worker, rig.file, page_no, latch, page);
}

int try_read(lfb_worker *worker, uint64_t page_no, unsigned flags, uint64_t *version)
{
	lfb_page page;
	int error = pin_with(worker, page_no, LFB_SHARED, flags, &page);

	if (error)
		return error;
	assert_int_not_equal(version_of(page.data, page_no), PAGE_DAMAGED);
	if (version)
		*version = version_of(page.data, page_no);
	lfb_unpin(worker, &page);
	return 0;
}

int try_write(lfb_worker *worker, uint64_t page_no, unsigned flags, uint64_t version, uint64_t lsn)
{
	lfb_page page;
	int error = pin_with(worker, page_no, LFB_EXCLUSIVE, flags, &page);

	if (error)
		return error;
	assert_int_not_equal(version_of(page.data, page_no), PAGE_DAMAGED);
	page_fill(page.data, rig.page_size, DATA_FILE_NO, page_no, version);
	lfb_mark_dirty(worker, &page, lsn);
	lfb_unpin(worker, &page);
	return 0;
}

uint64_t read_page(uint64_t page_no)
{
	uint64_t version = PAGE_DAMAGED;

	assert_ok(try_read(rig.worker, page_no, 0, &version));
	return version;
}

void read_range(uint64_t first_page, uint64_t count)
{
	for (uint64_t i = 0; i < count; i++)
		read_page(first_page + i);
}

void write_page(uint64_t page_no, uint64_t version)
{
	assert_ok(try_write(rig.worker, page_no, 0, version, 0));
}

void write_range(uint64_t first_page, uint64_t count, uint64_t version)
{
	for (uint64_t i = 0; i < count; i++)
		write_page(first_page + i, version);
}

void log_page(uint64_t page_no, uint64_t lsn)
{
	assert_ok(try_write(rig.worker, page_no, 0, lsn, lsn));
}

/* Holds every frame for a file that is never read or written, then abandons it. */
void evict_everything(void)
{
	lfb_file *filler = open_file("filler", LFB_CREATE);
	lfb_page *pages = calloc(rig.frames, sizeof(*pages));
	uint64_t first;

	REQUIRE(pages);
	assert_ok(lfb_file_extend(rig.worker, filler, rig.frames, &first));
	for (size_t i = 0; i < rig.frames; i++)
		assert_ok(lfb_pin_with(rig.worker, filler, first + i, LFB_EXCLUSIVE,
				       LFB_PIN_OVERWRITE, &pages[i]));
	unpin_all(pages, rig.frames);
	assert_ok(lfb_file_abandon(rig.worker, filler));
	free(pages);
}

uint64_t version_of(const void *data, uint64_t page_no)
{
	return page_version(data, rig.page_size, DATA_FILE_NO, page_no);
}

uint64_t stored_version(uint64_t page_no)
{
	return pagefile_version(rig.fd, rig.page_size, DATA_FILE_NO, page_no);
}

void assert_stored(uint64_t first_page, uint64_t count, uint64_t version)
{
	for (uint64_t i = 0; i < count; i++)
		assert_int_equal(stored_version(first_page + i), version);
}

lfb_stats stats(void)
{
	lfb_stats now;

	lfb_pool_stats(rig.pool, &now);
	return now;
}

lfb_resident_page residence(uint64_t page_no)
{
	lfb_resident_page entry;

	for (size_t cursor = 0; lfb_next_resident(rig.pool, &cursor, &entry);)
		if (entry.file == rig.file && entry.page_no == page_no)
			return entry;
	return (lfb_resident_page){ 0 };
}

bool is_resident(uint64_t page_no)
{
	return residence(page_no).file != NULL;
}

bool is_dirty(uint64_t page_no)
{
	return residence(page_no).dirty;
}
