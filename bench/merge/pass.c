/* pass.c - The measured loop of a merge. */
#include "merge/pass.h"

#include <err.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "calls/fixture.h"
#include "kit/memory.h"
#include "kit/team.h"

static const struct access {
	const char *name;
	unsigned flags;
	bool streams;
} accesses[] = {
	{ "pin", .flags = 0 },
	{ "bulk-pin", .flags = LFB_PIN_BULK_READ },
	{ "stream", .streams = true },
	{ "bulk-stream", LFB_PIN_BULK_READ, .streams = true },
	{ "overwrite", .flags = LFB_PIN_OVERWRITE },
	{ "bulk-overwrite", .flags = LFB_PIN_OVERWRITE | LFB_PIN_BULK_WRITE },
};

const char *access_name(size_t index)
{
	return index < COUNT_OF(accesses) ? accesses[index].name : NULL;
}

struct lane {
	lfb_file *file;
	lfb_stream *stream;
};

struct pass {
	struct fixture fixture;
	const struct access *access;
	struct file_set *set;
	struct lane *lanes; /* One for each file. */
};

static void read_page(const struct pass *pass, const struct lane *lane, uint64_t page_no)
{
	lfb_worker *worker = pass->fixture.worker;
	lfb_page page;

	fixture_check(&pass->fixture,
		      lane->stream ? lfb_stream_next(lane->stream, &page, NULL)
				   : lfb_pin_with(worker, lane->file, page_no, LFB_SHARED,
						  pass->access->flags, &page));

	const struct page_head *head = page.data;

	if (head->stamp != stamp_of(page_no) || head->updates != pass->set->version)
		errx(EXIT_FAILURE, "page %" PRIu64 " came with the wrong contents", page_no);
	lfb_unpin(worker, &page);
}

static void write_page(const struct pass *pass, const struct lane *lane, uint64_t page_no)
{
	lfb_worker *worker = pass->fixture.worker;
	lfb_page page;

	fixture_check(&pass->fixture, lfb_pin_with(worker, lane->file, page_no, LFB_EXCLUSIVE,
						   pass->access->flags, &page));
	*(struct page_head *)page.data =
		(struct page_head){ stamp_of(page_no), pass->set->version };
	lfb_mark_dirty(worker, &page, 0);
	lfb_unpin(worker, &page);
}

static void visit_in_turn(const struct pass *pass,
			  void (*visit)(const struct pass *, const struct lane *, uint64_t page_no))
{
	for (uint64_t page_no = 0; page_no < pass->set->pages_each; page_no++)
		for (unsigned i = 0; i < pass->set->count; i++)
			visit(pass, &pass->lanes[i], page_no);
}

static void read_all(const struct pass *pass)
{
	const lfb_stream_options options = { .page_count = pass->set->pages_each,
					     .latch = LFB_SHARED,
					     .flags = pass->access->flags };
	unsigned streams = pass->access->streams ? pass->set->count : 0;

	for (struct lane *lane = pass->lanes; lane < pass->lanes + streams; lane++)
		fixture_check(&pass->fixture, lfb_stream_open(pass->fixture.worker, lane->file,
							      &options, &lane->stream));
	visit_in_turn(pass, read_page);
	for (struct lane *lane = pass->lanes; lane < pass->lanes + streams; lane++)
		lfb_stream_close(lane->stream);
}

/* Without the checkpoint, whichever left more pages dirty would look faster. */
static void write_all(const struct pass *pass)
{
	pass->set->version++;
	visit_in_turn(pass, write_page);
	fixture_check(&pass->fixture, lfb_checkpoint(pass->fixture.worker));
}

static uint64_t pages_written(const lfb_stats *stats)
{
	return stats->writes_by_worker + stats->writes_by_reclaimer + stats->writes_by_ring +
	       stats->writes_by_checkpoint;
}

static struct pass_cost time_pass(const struct pass *pass)
{
	bool writes = pass->access->flags & LFB_PIN_OVERWRITE;
	double pages = (double)(pass->set->count * pass->set->pages_each);
	lfb_stats before = fixture_stats(&pass->fixture);
	uint64_t start_ns = team_clock_ns();

	if (writes)
		write_all(pass);
	else
		read_all(pass);

	uint64_t spent_ns = team_clock_ns() - start_ns;
	lfb_stats after = fixture_stats(&pass->fixture);

	return (struct pass_cost){
		(double)spent_ns / pages,
		writes ? NAN : (double)(after.misses - before.misses) / pages,
		writes ? (double)(pages_written(&after) - pages_written(&before)) / pages : NAN,
	};
}

/* In an empty pool, the first touch of each frame would count against all but the rings. */
static void fill_pool(const struct fixture *fixture, struct data_file *ballast)
{
	uint64_t frames = fixture_stats(fixture).frames;
	lfb_file *file = fixture_file(fixture, ballast, frames);

	for (uint64_t page_no = 0; page_no < frames; page_no++)
		fixture_read(fixture, file, page_no);
}

struct pass_cost pass_measure(const struct pass_setting *setting, struct file_set *set)
{
	struct pass pass = { fixture_open(setting->pool_bytes, setting->no_sync),
			     &accesses[setting->access], set,
			     must_calloc(set->count, sizeof(*pass.lanes)) };
	struct data_file ballast;

	file_set_prepare(set);
	fill_pool(&pass.fixture, &ballast);
	for (unsigned i = 0; i < set->count; i++)
		pass.lanes[i].file = fixture_open_file(&pass.fixture, &set->files[i],
						       set->direct ? LFB_DIRECT : 0);
	/* A file counts as unsynced from its open. */
	fixture_check(&pass.fixture, lfb_checkpoint(pass.fixture.worker));

	struct pass_cost cost = time_pass(&pass);

	fixture_close(&pass.fixture);
	data_close(&ballast);
	free(pass.lanes);
	return cost;
}
