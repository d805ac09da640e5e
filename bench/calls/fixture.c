/* fixture.c - Pools and files without error paths. */
#include "calls/fixture.h"

#include <err.h>
#include <stdlib.h>
#include <unistd.h>

#include "kit/memory.h"

struct fixture fixture_open(uint64_t pool_bytes, bool skip_sync)
{
	char reason[256] = "";
	const lfb_pool_options options = {
		.size_bytes = pool_bytes,
		.page_size = FIXTURE_PAGE_SIZE,
		.skip_sync = skip_sync,
		.error = reason,
		.error_size = sizeof(reason),
	};
	struct fixture fixture;

	if (lfb_pool_open(&options, &fixture.pool) != 0)
		errx(EXIT_FAILURE, "%s", reason);
	if (lfb_worker_open(fixture.pool, &fixture.worker) != 0)
		must(NULL);
	return fixture;
}

void fixture_close(const struct fixture *fixture)
{
	fixture_check(fixture, lfb_pool_close(fixture->pool));
}

void fixture_check(const struct fixture *fixture, int error)
{
	if (error)
		errx(EXIT_FAILURE, "%s", lfb_last_error(fixture->worker));
}

lfb_file *fixture_file(const struct fixture *fixture, struct data_file *data, uint64_t pages)
{
	lfb_file *file;

	if (!data_create(data, FIXTURE_PAGE_SIZE, 0, 0))
		exit(EXIT_FAILURE);
	if (ftruncate(data->fd, (off_t)(pages * FIXTURE_PAGE_SIZE)) != 0)
		err(EXIT_FAILURE, "cannot size a sparse scratch file (TMPDIR chooses the place)");
	fixture_check(fixture, lfb_file_open(fixture->worker, data->path, 0, &file));
	return file;
}

void fixture_read(const struct fixture *fixture, lfb_file *file, uint64_t page_no)
{
	lfb_page page;

	fixture_check(fixture, lfb_pin(fixture->worker, file, page_no, LFB_SHARED, &page));
	lfb_unpin(fixture->worker, &page);
}
