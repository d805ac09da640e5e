/* fixture.c - Pools and files without error paths. */
#include "calls/fixture.h"

#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "kit/args.h"
#include "kit/memory.h"

/* A scratch file's own and the pool's; and stdio's, io_uring's and the like. */
enum { DESCRIPTORS_PER_FILE = 2, SPARE_DESCRIPTORS = 64 };

lfb_pool *fixture_pool(uint64_t pool_bytes, bool skip_sync)
{
	char reason[256] = "";
	const lfb_pool_options options = {
		.size_bytes = pool_bytes,
		.page_size = FIXTURE_PAGE_SIZE,
		.skip_sync = skip_sync,
		.error = reason,
		.error_size = sizeof(reason),
	};
	lfb_pool *pool;

	if (lfb_pool_open(&options, &pool) != 0)
		errx(EXIT_FAILURE, "%s", reason);
	return pool;
}

struct fixture fixture_open(uint64_t pool_bytes, bool skip_sync)
{
	struct fixture fixture = { .pool = fixture_pool(pool_bytes, skip_sync) };

	fixture.worker = fixture_worker(&fixture);
	return fixture;
}

void fixture_close(const struct fixture *fixture)
{
	fixture_check(fixture, lfb_pool_close(fixture->pool));
}

lfb_worker *fixture_worker(const struct fixture *fixture)
{
	lfb_worker *worker;

	if (lfb_worker_open(fixture->pool, &worker) != 0)
		must(NULL);
	return worker;
}

lfb_stats fixture_stats(const struct fixture *fixture)
{
	lfb_stats stats;

	lfb_pool_stats(fixture->pool, &stats);
	return stats;
}

void fixture_check(const struct fixture *fixture, int error)
{
	if (error)
		errx(EXIT_FAILURE, "%s", lfb_last_error(fixture->worker));
}

void fixture_allow_files(uint64_t files)
{
	uint64_t needed = files * DESCRIPTORS_PER_FILE + SPARE_DESCRIPTORS;
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
		err(EXIT_FAILURE, "cannot read the limit on descriptors");
	if (needed > limit.rlim_max)
		usage_error("these runs keep %" PRIu64 " files open, which takes %" PRIu64
			    " descriptors, and the hard limit is %" PRIu64 " (ulimit -Hn)",
			    files, needed, (uint64_t)limit.rlim_max);
	if (needed <= limit.rlim_cur)
		return;
	limit.rlim_cur = needed;
	if (setrlimit(RLIMIT_NOFILE, &limit) != 0)
		err(EXIT_FAILURE, "cannot raise the limit on descriptors to %" PRIu64, needed);
}

void fixture_sparse(struct data_file *data, uint64_t pages)
{
	if (!data_create(data, FIXTURE_PAGE_SIZE, 0, 0))
		exit(EXIT_FAILURE);
	fixture_resize(data, pages);
}

void fixture_resize(struct data_file *data, uint64_t pages)
{
	data->bytes = pages * FIXTURE_PAGE_SIZE;
	if (ftruncate(data->fd, (off_t)data->bytes) != 0)
		err(EXIT_FAILURE, "cannot size a sparse scratch file (TMPDIR chooses the place)");
}

lfb_file *fixture_open_file(const struct fixture *fixture, const struct data_file *data,
			    unsigned flags)
{
	lfb_file *file;

	fixture_check(fixture, lfb_file_open(fixture->worker, data->path, flags, &file));
	return file;
}

lfb_file *fixture_file(const struct fixture *fixture, struct data_file *data, uint64_t pages)
{
	fixture_sparse(data, pages);
	return fixture_open_file(fixture, data, 0);
}

void fixture_read(const struct fixture *fixture, lfb_file *file, uint64_t page_no)
{
	lfb_page page;

	fixture_check(fixture, lfb_pin(fixture->worker, file, page_no, LFB_SHARED, &page));
	lfb_unpin(fixture->worker, &page);
}
