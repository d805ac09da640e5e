/*
 * script.c - The calls, and a model that changes only when a call succeeds.
 */
#include "script.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "harness/flags.h"
#include "support/async.h"
#include "support/disk_transfer.h"
#include "support/invariants.h"
#include "support/pagefile.h"
#include "support/require.h"
#include "support/wal.h"

#define FRAMES 32
#define GROWTH 4

struct model_file {
	const char *path;
	uint64_t number;
	lfb_file *handle; /* NULL unless it is open. */
	uint64_t pages, latest[SCRIPT_PAGES + GROWTH];
	bool gone; /* Removed, never made, or given up after a failed sync. */
};

static struct run {
	const struct script_setup *setup;
	lfb_pool *pool;
	lfb_worker *worker;
	struct wal wal;
	struct model_file old, new;
	unsigned failed_calls;
	_Atomic int64_t marked_pages; /* Those whose side data is set. */
} run;

struct trap log_trap;

static int flush_log(void *wal, uint64_t lsn)
{
	return trap_springs(&log_trap) ? run.setup->error : wal_flush(wal, lsn);
}

static int stamp_nothing(void *arg, const lfb_file *file, uint64_t page_no, void *copy)
{
	(void)arg, (void)file, (void)page_no, (void)copy;
	return 0;
}

static void page_left(void *arg, const lfb_file *file, uint64_t page_no, void *side)
{
	(void)arg, (void)file, (void)page_no;
	atomic_fetch_sub(&run.marked_pages, *(bool *)side);
}

static bool judge(int result, const char *call, const char *message)
{
	if (result == 0)
		return true;
	bool miss_after_sync = result == -EIO && strstr(message, "an earlier sync failed");

	if (!miss_after_sync &&
	    (result != run.setup->error ||
	     !strstr(message, result == -ENOMEM ? "memory" : strerror(-result))))
		DIE("%s gave %d (%s), saying \"%s\"", call, result, strerror(-result), message);
	run.failed_calls++;
	return false;
}

static bool judge_by_worker(int result, const char *call)
{
	return judge(result, call, lfb_last_error(run.worker));
}

#define WORKS(call) judge_by_worker(call, #call)

static void check(const struct model_file *file, uint64_t page_no, const void *data)
{
	REQUIRE(page_version(data, SCRIPT_PAGE_SIZE, file->number, page_no) ==
		file->latest[page_no]);
}

static void change(struct model_file *file, uint64_t page_no, lfb_page *page)
{
	uint64_t lsn = wal_append(&run.wal);
	bool *marked = lfb_page_side(run.worker, page);

	atomic_fetch_add(&run.marked_pages, !*marked);
	*marked = true;
	check(file, page_no, page->data);
	page_fill(page->data, SCRIPT_PAGE_SIZE, file->number, page_no, lsn);
	lfb_mark_dirty(run.worker, page, lsn);
	lfb_unpin(run.worker, page);
	file->latest[page_no] = lsn;
}

/* ---- The steps ---- */

static void update(struct model_file *file, uint64_t stride, unsigned pin_flags)
{
	for (uint64_t page_no = 0; page_no < file->pages; page_no += stride) {
		lfb_page page;

		if (WORKS(pin_patiently(run.worker, file->handle, page_no, LFB_EXCLUSIVE, pin_flags,
					&page)))
			change(file, page_no, &page);
	}
}

static void view_all(const struct model_file *file)
{
	for (uint64_t page_no = 0; page_no < file->pages; page_no++) {
		lfb_view view;

		if (WORKS(lfb_view_begin(run.worker, file->handle, page_no, &view)))
			check(file, page_no, view.data);
	}
}

static void update_by_stream(struct model_file *file)
{
	lfb_stream_options options = { .page_count = file->pages, .latch = LFB_EXCLUSIVE };
	lfb_stream *stream;
	uint64_t page_no;
	lfb_page page;

	if (!WORKS(lfb_stream_open(run.worker, file->handle, &options, &stream)))
		return;
	for (uint64_t tries = 0; tries < file->pages; tries++)
		if (WORKS(lfb_stream_next(stream, &page, &page_no)))
			change(file, page_no, &page);
	lfb_stream_close(stream);
}

/* With a worker of its own, whose close leaves the pool quiet. */
static void update_asynchronously(struct model_file *file)
{
	lfb_worker *usual = run.worker;

	if (!judge(lfb_worker_open(run.pool, &run.worker), "lfb_worker_open", "memory"))
		return;
	update(file, 12, LFB_PIN_ASYNC);
	REQUIRE(lfb_worker_close(run.worker) == 0);
	run.worker = usual;
}

static void extend(struct model_file *file, uint64_t count)
{
	if (WORKS(lfb_file_extend(run.worker, file->handle, count, &(uint64_t){ 0 })))
		for (; count > 0; count--)
			file->latest[file->pages++] = 0;
	REQUIRE(lfb_file_pages(file->handle) == file->pages);
}

static void truncate_by_half(struct model_file *file)
{
	if (WORKS(lfb_file_truncate(run.worker, file->handle, file->pages / 2)))
		file->pages /= 2;
	REQUIRE(lfb_file_pages(file->handle) == file->pages);
}

static void require_written(const struct model_file *file)
{
	struct disk *disk = run.setup->disk;
	int fd;

	if (file->gone)
		return;
	fd = disk ? dup(disk_fd(disk, file->path)) : open(file->path, O_RDONLY | O_CLOEXEC);
	REQUIRE(pagefile_bytes(fd) == file->pages * SCRIPT_PAGE_SIZE);
	for (uint64_t page_no = 0; page_no < file->pages; page_no++)
		REQUIRE(pagefile_version(fd, SCRIPT_PAGE_SIZE, file->number, page_no) ==
			file->latest[page_no]);
	close(fd);
}

static void checkpoint(void)
{
	if (!WORKS(lfb_checkpoint(run.worker)))
		return;
	REQUIRE(lfb_recovery_lsn(run.pool) == 0);
	require_written(&run.old);
	require_written(&run.new);
}

static void checkpoint_below(uint64_t lsn)
{
	if (WORKS(lfb_checkpoint_with(run.worker, &(lfb_checkpoint_options){ .below_lsn = lsn })))
		REQUIRE(lfb_recovery_lsn(run.pool) - 1 >= lsn - 1);
}

static void resize(size_t frames)
{
	lfb_stats before, after;

	lfb_pool_stats(run.pool, &before);
	bool resized = WORKS(lfb_pool_resize(run.worker, frames * SCRIPT_PAGE_SIZE));

	lfb_pool_stats(run.pool, &after);
	REQUIRE(after.frames == (resized ? frames : before.frames));
}

static void use_old_file(struct model_file *file)
{
	static const uint64_t pages[] = { 1, 2, 3, 20, 40, 41 };
	uint64_t blocking = blocking_calls();
	lfb_file *reader;

	update(file, 1, 0);
	update(file, 2, LFB_PIN_BULK_WRITE);
	view_all(file);
	/* Those are lock-free. */
	REQUIRE(run.setup->policy || flags.design->takes_locks || blocking_calls() == blocking);

	update_by_stream(file);
	checkpoint();
	WORKS(lfb_prefetch(run.worker, file->handle, pages, COUNT_OF(pages)));
	update(file, 3, 0);
	truncate_by_half(file);
	extend(file, GROWTH);
	if (WORKS(lfb_file_open(run.worker, file->path, LFB_READ_ONLY, &reader)))
		REQUIRE(lfb_file_abandon(run.worker, reader) == 0);
	update(file, 5, 0);
}

static void use_changing_pool(struct model_file *file)
{
	update(file, 2, 0);
	update_asynchronously(file);
	resize(2 * FRAMES);
	update(file, 3, 0);
	checkpoint_below(WAL_START + run.wal.appended - GROWTH);
	resize(FRAMES / 2);
	resize(FRAMES);
}

static void use_new_file(struct model_file *file)
{
	file->gone = false;
	extend(file, 8);
	update(file, 1, 0);
	checkpoint();
	update(file, 2, 0);
	/* If only the directory's sync failed, the file is gone all the same. */
	file->gone = WORKS(lfb_file_remove(run.worker, file->path)) ||
		     lfb_file_pages(file->handle) < file->pages ||
		     (run.setup->disk && disk_fd(run.setup->disk, file->path) < 0);
	if (file->gone)
		file->pages = 0;
}

/* More than the pool holds. */
static void spill(void)
{
	struct model_file file = { .path = ".", .number = 2 };

	if (!WORKS(lfb_file_open(run.worker, file.path, LFB_TEMPORARY, &file.handle)))
		return;
	extend(&file, FRAMES + GROWTH);
	update(&file, 1, 0);
	view_all(&file);
	WORKS(lfb_file_discard(run.worker, file.handle, 0, file.pages));
	REQUIRE(lfb_file_close(run.worker, file.handle) == 0);
}

/* Only a failed sync outlasts the healing. */
static void close_healed(struct model_file *file)
{
	unsigned failed_calls = run.failed_calls;

	if (!file->handle)
		return;
	view_all(file);
	if (WORKS(lfb_file_close(run.worker, file->handle))) {
		REQUIRE(run.failed_calls == failed_calls);
	} else {
		REQUIRE(strstr(lfb_last_error(run.worker), "sync"));
		REQUIRE(lfb_file_abandon(run.worker, file->handle) == 0);
		file->gone = true;
	}
}

/* ---- The whole ---- */

static bool open_pool(const struct script_setup *setup)
{
	char error[256] = "";
	lfb_pool_options options = {
		.size_bytes = FRAMES * SCRIPT_PAGE_SIZE,
		.max_size_bytes = 2 * FRAMES * SCRIPT_PAGE_SIZE,
		.page_size = SCRIPT_PAGE_SIZE,
		.flush_log = flush_log,
		.hook_arg = &run.wal,
		.stamp_page = setup->stamped ? stamp_nothing : NULL,
		.page_left = page_left,
		.side_bytes = sizeof(bool),
		.policy = setup->policy,
		.partitions = setup->reclaimers ? 3 : 1,
		.no_background_threads = !setup->reclaimers,
		.skip_sync = !setup->disk,
		.storage = setup->disk ? &disk_storage : NULL,
		.storage_arg = setup->disk,
		.error = error,
		.error_size = sizeof(error),
	};

	if (setup->disk && setup->stamped)
		options.storage = disk_storage_with_transfer();
	if (setup->disk)
		disk_set_hook(setup->disk, wal_guard, &run.wal);
	return judge(flags_open_pool(&options, &run.pool), "lfb_pool_open", error);
}

/* Returns true if the pool closed while the trouble lasted. */
static bool live(void)
{
	enum script_act act = run.setup->act;

	if (WORKS(lfb_file_open(run.worker, run.old.path, 0, &run.old.handle))) {
		if (act == ACT_PAGES)
			use_old_file(&run.old);
		else if (act == ACT_SIZES)
			use_changing_pool(&run.old);
		else
			update(&run.old, 3, 0);
	}
	if (act == ACT_OTHER_FILES &&
	    WORKS(lfb_file_open(run.worker, run.new.path, LFB_CREATE_NEW, &run.new.handle)))
		use_new_file(&run.new);
	if (run.old.handle)
		update(&run.old, 4, 0);
	if (act == ACT_OTHER_FILES)
		spill();
	require_invariants(run.pool);

	int error = lfb_pool_close(run.pool);
	return error == 0 || judge_by_worker(error, "lfb_pool_close");
}

unsigned run_script(const struct script_setup *setup)
{
	bool closed = false;

	run = (struct run){
		.setup = setup,
		.old = { .path = SCRIPT_PATH, .pages = SCRIPT_PAGES },
		.new = { .path = "new.db", .number = 1, .gone = true },
	};
	for (size_t page_no = 0; page_no < SCRIPT_PAGES; page_no++)
		run.old.latest[page_no] = WAL_START;
	if (!open_pool(setup))
		return run.failed_calls;
	if (judge(lfb_worker_open(run.pool, &run.worker), "lfb_worker_open", "memory"))
		closed = live();

	setup->heal(setup);
	if (!closed) {
		close_healed(&run.old);
		close_healed(&run.new);
		require_invariants(run.pool);
		REQUIRE(lfb_pool_close(run.pool) == 0);
	}
	require_written(&run.old);
	require_written(&run.new);
	REQUIRE(atomic_load(&run.marked_pages) == 0);
	return run.failed_calls;
}
