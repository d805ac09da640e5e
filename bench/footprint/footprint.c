/* footprint.c - "lfb-bench footprint": the memory that a pool takes beyond its pages. */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "calls/fixture.h"
#include "kit/commit.h"
#include "kit/memory.h"
#include "kit/options.h"
#include "kit/random.h"
#include "pool/pool.h"

/* Enough to fill the pool, and then to replace every page. */
enum { READS_PER_FRAME = 2 };

struct sizes {
	uint64_t pool_bytes, data_bytes;
};

static const struct option_spec table[] = {
	{ "pool-size", "SIZE", "Memory for 8KB pages", OPTION_SIZE,
	  OPTION_AT(struct sizes, pool_bytes), .preset = "1GB" },
	{ "data-size", "SIZE", "Size of the sparse scratch file", OPTION_SIZE,
	  OPTION_AT(struct sizes, data_bytes), .preset = "1TB" },
	{ 0 },
};

static const char doc[] =
	"Measure how much this process grows when it opens a pool, and when it has read "
	"twice as many random pages as the pool holds. Page tables count.";

static const struct report_column columns[] = {
	{ "pool_pages", "pool pages", .setting = true },
	{ "data_pages", "data pages", .setting = true },
	{ .field = "stage" },
	{ "resident_bytes", "bytes resident", .scale = REPORT_COUNT },
	{ "page_bytes", "of them pages", .scale = REPORT_COUNT },
	{ "overhead_bytes", "the rest", .scale = REPORT_COUNT },
	{ "overhead_ratio", "of the pool", .decimals = 2, .percent = true },
	{ 0 },
};

/* Anonymous memory and page tables: all that grows with a pool. */
static uint64_t process_bytes(void)
{
	FILE *status = fopen("/proc/self/status", "re");
	uint64_t total_kib = 0, kib;
	char line[256];

	if (!status)
		err(EXIT_FAILURE, "cannot open /proc/self/status");
	while (fgets(line, sizeof(line), status))
		if (sscanf(line, "RssAnon: %" SCNu64, &kib) == 1 ||
		    sscanf(line, "VmPTE: %" SCNu64, &kib) == 1)
			total_kib += kib;
	fclose(status);
	return total_kib << 10;
}

/* Asks the kernel, since a huge page brings in frames that are not yet used. */
static uint64_t page_bytes(const lfb_pool *pool)
{
	size_t unit = (size_t)sysconf(_SC_PAGESIZE);
	uint64_t bytes = 0;

	for (size_t at = 0; at < pool->residence.frames.count * pool->residence.frames.page_size;
	     at += unit) {
		unsigned char resident;

		if (mincore(pool->residence.frames.pages + at, unit, &resident) != 0)
			err(EXIT_FAILURE, "cannot ask which pages are in memory");
		bytes += resident & 1 ? unit : 0;
	}
	return bytes;
}

struct sample {
	const char *stage;
	uint64_t process_bytes, page_bytes;
};

static void add_row(report *rows, const struct sizes *sizes, struct sample sample,
		    uint64_t bytes_before)
{
	uint64_t all =
		sample.process_bytes > bytes_before ? sample.process_bytes - bytes_before : 0;
	uint64_t overhead = all > sample.page_bytes ? all - sample.page_bytes : 0;

	report_row(rows);
	report_text(rows, "stage", sample.stage);
	report_count(rows, "pool_pages", sizes->pool_bytes / FIXTURE_PAGE_SIZE);
	report_count(rows, "data_pages", sizes->data_bytes / FIXTURE_PAGE_SIZE);
	report_count(rows, "resident_bytes", all);
	report_count(rows, "page_bytes", sample.page_bytes);
	report_count(rows, "overhead_bytes", overhead);
	report_real(rows, "overhead_ratio", (double)overhead / (double)sizes->pool_bytes);
	report_text(rows, "commit", build_commit);
}

static int footprint_main(int argc, char **argv)
{
	struct options options = { .doc = doc };
	enum report_format format;
	struct data_file data;
	struct sizes sizes;

	options_add(&options, table, &sizes);
	options_add(&options, output_options, &format);
	options_parse(&options, argc, argv);
	if (sizes.data_bytes < FIXTURE_PAGE_SIZE ||
	    sizes.data_bytes / FIXTURE_PAGE_SIZE > UINT32_MAX)
		usage_error("--data-size must be at least 8KB and under 32TB");

	uint64_t pages = sizes.data_bytes / FIXTURE_PAGE_SIZE;
	struct rng random = { 1 };
	uint64_t before = process_bytes();
	struct fixture fixture = fixture_open(sizes.pool_bytes, true);
	lfb_file *file = fixture_file(&fixture, &data, pages);
	report *rows = report_new();

	add_row(rows, &sizes, (struct sample){ "open", process_bytes(), page_bytes(fixture.pool) },
		before);
	lfb_set_kernel_readahead(fixture.worker, false);
	for (uint64_t i = 0; i < (uint64_t)READS_PER_FRAME * fixture.pool->residence.frames.count;
	     i++)
		fixture_read(&fixture, file, rng_below(&random, pages));
	add_row(rows, &sizes, (struct sample){ "read", process_bytes(), page_bytes(fixture.pool) },
		before);
	report_print(rows, format, columns);
	report_free(rows);
	fixture_close(&fixture);
	data_close(&data);
	return EXIT_SUCCESS;
}

const struct command footprint_command = {
	"footprint", footprint_main, "Measure the memory that a pool takes beyond its pages"
};
