/*
 * cache.c - Single cases in which the kernel's cache and the disk disagree.
 *
 * Each starts with one page whose OLD version is durable and whose NEW one is written.
 */
#include <errno.h>
#include <inttypes.h>
#include <lfbuf.h>
#include <stdio.h>

#include "crash/kernel/kernel.h"
#include "harness/flags.h"
#include "kit/policy.h"
#include "support/async.h"
#include "support/require.h"
#include "support/scratch.h"

#define PAGE_BYTES ((size_t)2048)

enum { OLD = 1, NEW };

static lfb_pool *pool;
/* The bystander acts from inside the worker's system calls, as another thread might. */
static lfb_worker *worker, *bystander;
static lfb_file *file;

/* ---- Steps ------------------------------------------------------------- */

static void open_file(unsigned how)
{
	lfb_pool_options options = { .size_bytes = 16 * PAGE_BYTES,
				     .page_size = PAGE_BYTES,
				     .policy = flags_policy(0),
				     .no_background_threads = true,
				     .no_io_uring = true };

	if (!pool) {
		policy_resolve(&options);
		REQUIRE(lfb_pool_open(&options, &pool) == 0);
		REQUIRE(lfb_worker_open(pool, &worker) == 0);
		REQUIRE(lfb_worker_open(pool, &bystander) == 0);
	}
	REQUIRE(lfb_file_open(worker, kernel_paths[0], how, &file) == 0);
}

static void change(uint64_t version)
{
	lfb_page page;

	REQUIRE(lfb_pin(worker, file, 0, LFB_EXCLUSIVE, &page) == 0);
	page_fill(page.data, PAGE_BYTES, 0, 0, version);
	lfb_mark_dirty(worker, &page, version);
	lfb_unpin(worker, &page);
}

static void write_unsynced(void)
{
	open_file(LFB_CREATE);
	REQUIRE(lfb_file_extend(worker, file, 1, &(uint64_t){ 0 }) == 0);
	change(OLD);
	REQUIRE(lfb_checkpoint(worker) == 0);
	change(NEW);
	REQUIRE(lfb_checkpoint_with(worker, &(lfb_checkpoint_options){ .write_only = true }) == 0);
}

/* The page is then in the kernel's cache alone. */
static void lose_the_write(void)
{
	write_unsynced();
	REQUIRE(lfb_file_discard(worker, file, 0, 1) == 0);
	kernel_lose_dirty();
}

static void fail_a_sync(void)
{
	lose_the_write();
	REQUIRE(lfb_checkpoint(worker) == -EIO);
}

static void abandon_and_reopen(void)
{
	REQUIRE(lfb_file_abandon(worker, file) == 0);
	open_file(0);
}

/* The page's version, or the pin's error. */
static int64_t read_page(lfb_worker *reader)
{
	lfb_page page;
	int error = lfb_pin(reader, file, 0, LFB_SHARED, &page);

	if (error)
		return error;
	uint64_t version = page_version(page.data, PAGE_BYTES, 0, 0);

	lfb_unpin(reader, &page);
	return (int64_t)version;
}

static int read_asynchronously(void)
{
	return pin_patiently(worker, file, 0, LFB_SHARED, LFB_PIN_ASYNC, &(lfb_page){ 0 });
}

/* ---- Checks ------------------------------------------------------------ */

static void require_durable(void)
{
	char page[PAGE_BYTES];

	kernel_read_durable(0, 0, PAGE_BYTES / SECTOR_SIZE, page);
	if (page_version(page, PAGE_BYTES, 0, 0) != NEW)
		DIE("an earlier process's write was never synced");
}

static void require_what_the_disk_holds(void)
{
	if (read_page(worker) != OLD)
		DIE("a read gave bytes that the disk has lost");
}

static void require_refused(const char *what, int64_t result)
{
	if (result != -EIO)
		DIE("after a failed sync, %s gave %" PRId64 ", not -EIO", what, result);
}

/* ---- Cases ------------------------------------------------------------- */

static void read_after_abandon(void)
{
	fail_a_sync();
	abandon_and_reopen();
	require_what_the_disk_holds();
	change(NEW);
	REQUIRE(lfb_checkpoint(worker) == 0);
	require_durable();
}

/* An abandon may take the kernel's one report of a loss only if it also drops the cache. */
static void abandon_before_any_sync(void)
{
	lose_the_write();
	abandon_and_reopen();
	if (read_page(worker) != OLD && lfb_checkpoint(worker) != -EIO)
		DIE("an abandon hid a lost write");
}

static void reopen_and_read(void)
{
	open_file(0);
	require_what_the_disk_holds();
}

static void miss_in_every_way(void)
{
	lfb_stream *stream;

	fail_a_sync();
	kernel_drop_clean();
	require_refused("a pin", read_page(worker));
	require_refused("an asynchronous pin", read_asynchronously());
	require_refused("a view", lfb_view_begin(worker, file, 0, &(lfb_view){ 0 }));
	require_refused("a prefetch", lfb_prefetch(worker, file, &(uint64_t){ 0 }, 1));
	REQUIRE(lfb_stream_open(worker, file, &(lfb_stream_options){ .page_count = 1 }, &stream) ==
		0);
	require_refused("a stream", lfb_stream_next(stream, &(lfb_page){ 0 }, NULL));
	lfb_stream_close(stream);
	abandon_and_reopen();
	require_what_the_disk_holds();
}

static void miss_now(void)
{
	kernel_hooks.after_drop = NULL;
	require_refused("a pin", read_page(bystander));
}

static void miss_as_the_cache_is_dropped(void)
{
	lose_the_write();
	kernel_hooks.after_drop = miss_now;
	REQUIRE(lfb_checkpoint(worker) == -EIO);
	if (kernel_hooks.after_drop)
		DIE("a failed sync left the kernel's cache alone");
}

static void fail_a_sync_now(void)
{
	kernel_hooks.before_read = NULL;
	REQUIRE(lfb_checkpoint(bystander) == -EIO);
	kernel_drop_clean();
}

static void fail_a_sync_during_a_miss(void)
{
	lose_the_write();
	kernel_hooks.before_read = fail_a_sync_now;
	require_refused("a pin", read_page(worker));
}

static void fail_a_sync_during_an_errand(void)
{
	lose_the_write();
	kernel_hooks.before_read = fail_a_sync_now;
	require_refused("an asynchronous pin", read_asynchronously());
}

static void reopen_and_checkpoint(void)
{
	open_file(0);
	REQUIRE(read_page(worker) == NEW);
	REQUIRE(lfb_checkpoint(worker) == 0);
	require_durable();
}

static void reopen_and_close(void)
{
	open_file(0);
	REQUIRE(lfb_file_close(worker, file) == 0);
	require_durable();
}

static void reopen_read_only_first(void)
{
	open_file(LFB_READ_ONLY);
	REQUIRE(lfb_checkpoint(worker) == 0);
	reopen_and_checkpoint();
}

static void reopen_and_hear_of_the_loss(void)
{
	open_file(0);
	if (lfb_checkpoint(worker) != -EIO)
		DIE("an earlier process's lost write was never reported");
}

static const struct {
	const char *name;
	void (*first_process)(void), (*second_process)(void);
} cases[] = {
	{ "after a failed sync and an abandon, reads give the disk", read_after_abandon, NULL },
	{ "so they do after a failed sync and a kill", fail_a_sync, reopen_and_read },
	{ "after a failed sync, every kind of miss is refused", miss_in_every_way, NULL },
	{ "so is one as the cache is dropped", miss_as_the_cache_is_dropped, NULL },
	{ "so is one that began before the sync", fail_a_sync_during_a_miss, NULL },
	{ "also if it is asynchronous", fail_a_sync_during_an_errand, NULL },
	{ "a checkpoint syncs what a killed process wrote", write_unsynced, reopen_and_checkpoint },
	{ "so does a close", write_unsynced, reopen_and_close },
	{ "so it does if the first open was read-only", write_unsynced, reopen_read_only_first },
	{ "it reports what a killed process lost", lose_the_write, reopen_and_hear_of_the_loss },
	{ "an abandon hides no loss that is still to be told", abandon_before_any_sync, NULL },
};

int main(int argc, char **argv)
{
	unsigned failed = 0;

	flags_parse(argc, argv, "Tries cases where the kernel's cache and the disk differ.", NULL);
	flags_refuse_designs("its cases are of files and syncs, whoever chooses the victims");
	flags_threads(1, 1, 1);
	scratch_enter();
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		kernel_boot(flags.seed);
		bool passed = kernel_run(cases[i].first_process) &&
			      (!cases[i].second_process || kernel_run(cases[i].second_process));

		printf("%-6s %s\n", passed ? "ok" : "FAILED", cases[i].name);
		failed += !passed;
	}
	scratch_leave();
	if (failed)
		DIE("%u of %zu cases failed", failed, COUNT_OF(cases));
	return 0;
}
