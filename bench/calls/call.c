/* call.c - Each call, with what must come before and after it. */
#include "calls/call.h"

#include <err.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "kit/memory.h"
#include "pool/pool.h"

/* ---- Pools and workers ------------------------------------------------- */

static void open_pool(struct subject *s)
{
	s->spare.pool = fixture_pool(s->setting.pool_bytes, s->setting.no_sync);
}

static void close_empty_pool(struct subject *s)
{
	if (lfb_pool_close(s->spare.pool) != 0)
		errx(EXIT_FAILURE, "cannot close an empty pool");
}

static void close_pool(struct subject *s)
{
	fixture_close(&s->fixture);
}

static void open_worker(struct subject *s)
{
	s->spare.worker = fixture_worker(&s->fixture);
}

static void close_worker(struct subject *s)
{
	if (lfb_worker_close(s->spare.worker) != 0)
		errx(EXIT_FAILURE, "cannot close an idle worker");
}

/* ---- Durability -------------------------------------------------------- */

static void dirty_page_of(struct subject *s, lfb_file *file, uint64_t lsn)
{
	lfb_page page;

	fixture_check(&s->fixture,
		      lfb_pin(s->fixture.worker, file, s->page_no, LFB_EXCLUSIVE, &page));
	++*(uint64_t *)page.data;
	lfb_mark_dirty(s->fixture.worker, &page, lsn);
	lfb_unpin(s->fixture.worker, &page);
}

static void dirty_page(struct subject *s)
{
	dirty_page_of(s, s->file, 0);
}

static void dirty_logged_page(struct subject *s)
{
	dirty_page_of(s, s->file, 1);
}

static void checkpoint(struct subject *s)
{
	fixture_check(&s->fixture, lfb_checkpoint(s->fixture.worker));
}

/* A commit as PostgreSQL made it in 1998: it finds what is dirty by looking at every header. */
static void scan_and_checkpoint(struct subject *s)
{
	const lfb_pool *pool = s->fixture.pool;
	unsigned dirty = 0;

	for (uint32_t i = 0; i < pool->residence.frames.count; i++)
		dirty +=
			(load_relaxed(&pool->residence.frames.headers[i].state) & STATE_DIRTY) != 0;
	LFB_COUNT_IN(s->fixture.worker->residence.counts, 0, frames_visited,
		     pool->residence.frames.count);
	if (dirty)
		checkpoint(s);
}

static void checkpoint_file(struct subject *s)
{
	const lfb_checkpoint_options options = { .file = s->file };

	fixture_check(&s->fixture, lfb_checkpoint_with(s->fixture.worker, &options));
}

static void recovery_lsn(struct subject *s)
{
	if (lfb_recovery_lsn(s->fixture.pool) != 1)
		errx(EXIT_FAILURE, "the recovery LSN is wrong");
}

static void write_error(struct subject *s)
{
	fixture_check(&s->fixture, lfb_write_error(s->fixture.worker));
}

/* ---- Files ------------------------------------------------------------- */

static void open_file(struct subject *s)
{
	s->file = fixture_open_file(&s->fixture, &s->data, 0);
}

static void close_file(struct subject *s)
{
	fixture_check(&s->fixture, lfb_file_close(s->fixture.worker, s->file));
}

static void abandon_file(struct subject *s)
{
	fixture_check(&s->fixture, lfb_file_abandon(s->fixture.worker, s->file));
}

static void extend_file(struct subject *s)
{
	uint64_t page_no;

	fixture_check(&s->fixture, lfb_file_extend(s->fixture.worker, s->file, 1, &page_no));
}

static void undo_extend(struct subject *s)
{
	fixture_check(&s->fixture,
		      lfb_file_truncate(s->fixture.worker, s->file, data_pages(&s->data)));
}

static void truncate_file(struct subject *s)
{
	fixture_check(&s->fixture, lfb_file_truncate(s->fixture.worker, s->file, 0));
}

static void undo_truncate(struct subject *s)
{
	if (data_pages(&s->data) == 1) {
		extend_file(s);
		return;
	}
	/* The pool would reserve disk space for all of a long file. */
	abandon_file(s);
	fixture_resize(&s->data, data_pages(&s->data));
	open_file(s);
}

static void discard_file(struct subject *s)
{
	fixture_check(&s->fixture,
		      lfb_file_discard(s->fixture.worker, s->file, 0, data_pages(&s->data)));
}

/* The subject's own file has no name to remove. */
static void open_named_file(struct subject *s)
{
	if (!data_create_named(&s->spare.data, FIXTURE_PAGE_SIZE))
		exit(EXIT_FAILURE);
	fixture_resize(&s->spare.data, data_pages(&s->data));
	s->spare.file = fixture_open_file(&s->fixture, &s->spare.data, 0);
	dirty_page_of(s, s->spare.file, 0);
}

static void remove_named_file(struct subject *s)
{
	fixture_check(&s->fixture, lfb_file_remove(s->fixture.worker, s->spare.data.path));
}

static void close_named_file(struct subject *s)
{
	fixture_check(&s->fixture, lfb_file_close(s->fixture.worker, s->spare.file));
	data_close(&s->spare.data);
}

/* ---- Reading ahead ----------------------------------------------------- */

static void open_stream(struct subject *s)
{
	const lfb_stream_options options = { .first_page = s->page_no,
					     .page_count = 1,
					     .latch = LFB_SHARED };

	fixture_check(&s->fixture,
		      lfb_stream_open(s->fixture.worker, s->file, &options, &s->spare.stream));
}

static void open_and_read_stream(struct subject *s)
{
	lfb_page page;

	open_stream(s);
	fixture_check(&s->fixture, lfb_stream_next(s->spare.stream, &page, NULL));
	lfb_unpin(s->fixture.worker, &page);
}

static void close_stream(struct subject *s)
{
	lfb_stream_close(s->spare.stream);
}

static void discard_page(struct subject *s)
{
	fixture_check(&s->fixture, lfb_file_discard(s->fixture.worker, s->file, s->page_no, 1));
}

static void prefetch(struct subject *s)
{
	fixture_check(&s->fixture, lfb_prefetch(s->fixture.worker, s->file, &s->page_no, 1));
}

/* ---- Inspection -------------------------------------------------------- */

static void pool_stats(struct subject *s)
{
	fixture_stats(&s->fixture);
}

static void partition_stats(struct subject *s)
{
	lfb_stats stats;

	if (lfb_partition_stats(s->fixture.pool, 0, &stats) != 0)
		errx(EXIT_FAILURE, "the pool has no partition");
}

static void next_resident(struct subject *s)
{
	lfb_resident_page page;

	if (!lfb_next_resident(s->fixture.pool, &s->cursor, &page))
		s->cursor = 0;
}

/* ---- Lengths and hits -------------------------------------------------- */

static void expect_length(const struct subject *s, int64_t bytes)
{
	if (bytes != (int64_t)s->data.bytes)
		errx(EXIT_FAILURE, "the scratch file's length is wrong");
}

static void cached_length(struct subject *s)
{
	expect_length(s, (int64_t)lfb_file_pages(s->file) * FIXTURE_PAGE_SIZE);
}

static void lseek_length(struct subject *s)
{
	expect_length(s, lseek(s->data.fd, 0, SEEK_END));
}

static void fstat_length(struct subject *s)
{
	struct stat status;

	expect_length(s, fstat(s->data.fd, &status) == 0 ? status.st_size : -1);
}

static void pin(struct subject *s)
{
	fixture_read(&s->fixture, s->file, s->page_no);
}

static void lseek_and_pin(struct subject *s)
{
	lseek_length(s);
	pin(s);
}

const struct call calls[] = {
	{ "pool-open", open_pool, .after = close_empty_pool },
	{ "pool-close", close_pool, dirty_page, subject_open_pool, .ends_pool = true },
	{ "worker-open", open_worker, .after = close_worker },
	{ "worker-close", close_worker, .before = open_worker },
	{ "open", open_file, .before = close_file },
	{ "close", close_file, dirty_page, .after = open_file },
	{ "abandon", abandon_file, dirty_page, .after = open_file },
	{ "extend", extend_file, .after = undo_extend },
	{ "truncate", truncate_file, dirty_page, .after = undo_truncate },
	{ "discard", discard_file, .before = dirty_page },
	{ "remove", remove_named_file, open_named_file, .after = close_named_file },
	{ "stream-open", open_stream, pin, .after = close_stream },
	{ "stream-close", close_stream, .before = open_and_read_stream },
	{ "prefetch", prefetch, .before = discard_page },
	{ "checkpoint", checkpoint, .before = dirty_page },
	{ "checkpoint-file", checkpoint_file, .before = dirty_page },
	{ "scan-checkpoint", scan_and_checkpoint, .before = dirty_page },
	{ "recovery-lsn", recovery_lsn, dirty_logged_page, checkpoint, .repeatable = true },
	{ "write-error", write_error, dirty_page, checkpoint, .repeatable = true },
	{ "pool-stats", pool_stats, .repeatable = true },
	{ "partition-stats", partition_stats, .repeatable = true },
	{ "next-resident", next_resident, .repeatable = true },
	{ "length", cached_length, .repeatable = true },
	{ "lseek", lseek_length, .repeatable = true },
	{ "fstat", fstat_length, .repeatable = true },
	{ "pin", pin, .repeatable = true },
	{ "lseek-pin", lseek_and_pin, .repeatable = true },
};

const char *call_name(size_t index)
{
	return index < COUNT_OF(calls) ? calls[index].name : NULL;
}
