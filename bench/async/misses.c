/* misses.c - The event loop of docs/event-loops.md, and a loop of plain pins. */
#include "async/misses.h"

#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/eventfd.h>

#include "calls/fixture.h"
#include "kit/random.h"
#include "kit/team.h"

struct loop {
	struct fixture fixture;
	lfb_file *file;
	struct rng rng;
	unsigned depth;
	int bell;
	uint64_t wanted[MOST_DEPTH];
};

static uint64_t any_page(struct loop *loop)
{
	return rng_below(&loop->rng, lfb_file_pages(loop->file));
}

/* False if the page is on its way. */
static bool read_page(const struct loop *loop, uint64_t page_no)
{
	lfb_page page;
	int error = lfb_pin_with(loop->fixture.worker, loop->file, page_no, LFB_SHARED,
				 loop->depth ? LFB_PIN_ASYNC : 0, &page);

	if (error == -EINPROGRESS)
		return false;
	fixture_check(&loop->fixture, error);
	if (((const struct page_head *)page.data)->stamp != stamp_of(page_no))
		errx(EXIT_FAILURE, "page %" PRIu64 " came with the wrong contents", page_no);
	lfb_unpin(loop->fixture.worker, &page);
	return true;
}

static void take_turn(struct loop *loop)
{
	if (!loop->depth) {
		read_page(loop, any_page(loop));
		return;
	}
	for (unsigned i = 0; i < loop->depth; i++)
		while (read_page(loop, loop->wanted[i]))
			loop->wanted[i] = any_page(loop);
	while (eventfd_read(loop->bell, &(eventfd_t){ 0 }))
		poll(&(struct pollfd){ loop->bell, .events = POLLIN }, 1, -1);
}

static struct fixture open_pool(const struct miss_setting *setting)
{
	char error[256];
	struct fixture fixture;
	lfb_pool_options options = { .size_bytes = setting->pool_bytes,
				     .page_size = FIXTURE_PAGE_SIZE,
				     .no_io_uring = !setting->io_uring,
				     .error = error,
				     .error_size = sizeof(error) };

	if (lfb_pool_open(&options, &fixture.pool))
		errx(EXIT_FAILURE, "%s", error);
	fixture.worker = fixture_worker(&fixture);
	return fixture;
}

double misses_measure(const struct miss_setting *setting, const struct data_file *data,
		      uint64_t duration_ns, uint64_t seed)
{
	struct loop loop = { open_pool(setting), .rng = { seed }, .depth = setting->depth };

	loop.file = fixture_open_file(&loop.fixture, data,
				      LFB_READ_ONLY | (setting->direct ? LFB_DIRECT : 0));
	if (loop.depth)
		fixture_check(&loop.fixture, lfb_worker_eventfd(loop.fixture.worker, &loop.bell));
	for (unsigned i = 0; i < loop.depth; i++)
		loop.wanted[i] = any_page(&loop);
	while (!fixture_stats(&loop.fixture).evictions)
		take_turn(&loop);

	uint64_t before = fixture_stats(&loop.fixture).misses, start_ns = team_clock_ns();

	do
		take_turn(&loop);
	while (team_clock_ns() - start_ns < duration_ns);

	double misses = (double)(fixture_stats(&loop.fixture).misses - before);
	double rate = misses * 1e9 / (double)(team_clock_ns() - start_ns);

	fixture_close(&loop.fixture);
	return rate;
}
