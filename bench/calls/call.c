/* call.c - Each call, with what must come before and after it. */
#include "calls/call.h"

#include <err.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "kit/memory.h"
#include "kit/team.h"
#include "pool/pool.h"

/* Calls that need no preparation are timed this many at once, to drown the clock's cost. */
enum { QUICK_CALLS = 1000 };

void subject_open(struct subject *subject, uint64_t pool_bytes, bool skip_sync)
{
	subject->fixture = fixture_open(pool_bytes, skip_sync);
	subject->pool_pages = pool_bytes / FIXTURE_PAGE_SIZE;
	subject->file = fixture_file(&subject->fixture, &subject->data, 1);

	lfb_file *ballast = fixture_file(&subject->fixture, &subject->ballast, subject->pool_pages);

	/* One frame stays empty, so that no call has to evict. */
	for (uint64_t page_no = 1; page_no < subject->pool_pages; page_no++)
		fixture_read(&subject->fixture, ballast, page_no);
}

void subject_close(struct subject *subject)
{
	fixture_close(&subject->fixture);
	data_close(&subject->data);
	data_close(&subject->ballast);
}

static void dirty_page(struct subject *s)
{
	lfb_page page;

	fixture_check(&s->fixture, lfb_pin(s->fixture.worker, s->file, 0, LFB_EXCLUSIVE, &page));
	++*(uint64_t *)page.data;
	lfb_mark_dirty(s->fixture.worker, &page, 0);
	lfb_unpin(s->fixture.worker, &page);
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

static void close_file(struct subject *s)
{
	fixture_check(&s->fixture, lfb_file_close(s->fixture.worker, s->file));
}

static void reopen_file(struct subject *s)
{
	fixture_check(&s->fixture, lfb_file_open(s->fixture.worker, s->data.path, 0, &s->file));
}

static void truncate_file(struct subject *s)
{
	fixture_check(&s->fixture, lfb_file_truncate(s->fixture.worker, s->file, 0));
}

static void extend_file(struct subject *s)
{
	uint64_t page_no;

	fixture_check(&s->fixture, lfb_file_extend(s->fixture.worker, s->file, 1, &page_no));
}

static void expect_one_page(int64_t bytes)
{
	if (bytes != FIXTURE_PAGE_SIZE)
		errx(EXIT_FAILURE, "the scratch file's length is wrong");
}

static void cached_length(struct subject *s)
{
	expect_one_page((int64_t)lfb_file_pages(s->file) * FIXTURE_PAGE_SIZE);
}

static void lseek_length(struct subject *s)
{
	expect_one_page(lseek(s->data.fd, 0, SEEK_END));
}

static void fstat_length(struct subject *s)
{
	struct stat status;

	expect_one_page(fstat(s->data.fd, &status) == 0 ? status.st_size : -1);
}

static void pin(struct subject *s)
{
	fixture_read(&s->fixture, s->file, 0);
}

static void lseek_and_pin(struct subject *s)
{
	lseek_length(s);
	pin(s);
}

static const struct call {
	const char *name;
	void (*timed)(struct subject *subject);
	void (*before)(struct subject *subject);
	void (*after)(struct subject *subject);
} calls[] = {
	{ "checkpoint", checkpoint, .before = dirty_page },
	{ "scan-checkpoint", scan_and_checkpoint, .before = dirty_page },
	{ "close", close_file, dirty_page, reopen_file },
	{ "truncate", truncate_file, dirty_page, extend_file },
	{ "length", .timed = cached_length },
	{ "lseek", .timed = lseek_length },
	{ "fstat", .timed = fstat_length },
	{ "pin", .timed = pin },
	{ "lseek-pin", .timed = lseek_and_pin },
};

const char *call_name(size_t index)
{
	return index < COUNT_OF(calls) ? calls[index].name : NULL;
}

static uint64_t time_batch(const struct call *call, struct subject *subject, unsigned batch)
{
	if (call->before)
		call->before(subject);

	uint64_t start_ns = team_clock_ns();

	for (unsigned i = 0; i < batch; i++)
		call->timed(subject);

	uint64_t spent_ns = team_clock_ns() - start_ns;

	if (call->after)
		call->after(subject);
	return spent_ns;
}

static uint64_t frames_visited(const struct subject *subject)
{
	lfb_stats stats;

	lfb_pool_stats(subject->fixture.pool, &stats);
	return stats.frames_visited;
}

struct call_cost call_measure(size_t index, struct subject *subject, uint64_t duration_ns)
{
	const struct call *call = &calls[index];
	unsigned batch = call->before ? 1 : QUICK_CALLS;
	uint64_t visited = frames_visited(subject), start_ns = team_clock_ns();
	double spent_ns = 0, count = 0;

	do {
		spent_ns += (double)time_batch(call, subject, batch);
		count += batch;
	} while (team_clock_ns() - start_ns < duration_ns);
	return (struct call_cost){ spent_ns / count,
				   (double)(frames_visited(subject) - visited) / count };
}
