/* async.c - "lfb-bench async": one thread's misses, with many in flight and with one. */
#include <stdlib.h>

#include "async/misses.h"
#include "calls/fixture.h"
#include "kit/commit.h"
#include "kit/memory.h"
#include "kit/progress.h"
#include "kit/rounds.h"

struct run {
	struct miss_setting setting;
	uint64_t data_bytes;
	double rates[ROUNDS_MAX];
};

static const struct option_spec table[] = {
	{ "direct", NULL, "Bypass the kernel's cache", OPTION_SWITCH,
	  OPTION_AT(struct run, setting.direct), .preset = "on", .sweep = 1 },
	{ "io-uring", NULL, "Let the pool use io_uring", OPTION_SWITCH,
	  OPTION_AT(struct run, setting.io_uring), .preset = "on", .sweep = 1 },
	{ "depth", "N,..", "Asynchronous pins in progress; 0 for plain pins", OPTION_COUNT,
	  OPTION_AT(struct run, setting.depth), .preset = "0,32", .max = MOST_DEPTH, .sweep = 2 },
	{ "pool-size", "SIZE", "Memory for 8KB pages", OPTION_SIZE,
	  OPTION_AT(struct run, setting.pool_bytes), .preset = "16MB" },
	{ "data-size", "SIZE", "Size of the scratch file", OPTION_SIZE,
	  OPTION_AT(struct run, data_bytes), .preset = "256MB" },
	{ 0 },
};

static const char doc[] = "Count the misses of one thread that reads random pages: by plain pins, "
			  "or as an event loop "
			  "does, with LFB_PIN_ASYNC. The speedup is over the first depth listed.";

static const struct report_column columns[] = {
	{ "pool_pages", "pool pages", .setting = true },
	{ "data_pages", "data pages", .setting = true },
	{ .field = "repeats", .setting = true },
	{ .field = "direct", .setting = true },
	{ "io_uring", "io_uring", .setting = true },
	{ .field = "depth" },
	{ .field = "round" },
	{ "misses_per_sec", "misses/s", .scale = REPORT_COUNT },
	{ "spread", .percent = true },
	{ "speedup", .decimals = 2 },
	{ 0 },
};

static void add_row(report *rows, const struct run *run, const struct run *first, unsigned rounds,
		    struct span span)
{
	report_row(rows);
	report_count(rows, "depth", run->setting.depth);
	report_flag(rows, "direct", run->setting.direct);
	report_flag(rows, "io_uring", run->setting.io_uring);
	report_count(rows, "pool_pages", run->setting.pool_bytes / FIXTURE_PAGE_SIZE);
	report_count(rows, "data_pages", run->data_bytes / FIXTURE_PAGE_SIZE);
	rounds_report(rows, "misses_per_sec", run->rates + span.first, span.count);
	report_reserve(rows, (const char *const[]){ "speedup", NULL });
	report_count(rows, "repeats", rounds);
	report_text(rows, "commit", build_commit);
	span_report(rows, span);
	rounds_report_ratio(rows, "speedup", run->rates + span.first, first->rates + span.first,
			    span.count);
}

static void run_round(struct run *run, struct data_file *data, unsigned round,
		      const struct rounds *rounds)
{
	progress_show("[%u/%u] depth %u", round + 1, rounds->count, run->setting.depth);
	if (!(run->setting.direct ? data_make_cold(data) : data_make_warm(data)))
		exit(EXIT_FAILURE);
	run->rates[round] = misses_measure(&run->setting, data, rounds->duration_ns, round);
	progress_clear();
}

static int async_main(int argc, char **argv)
{
	struct options options = { .doc = doc };
	struct run selected = { 0 };
	enum report_format format;
	struct rounds rounds = { 0 };
	struct data_file data;

	options_add(&options, table, &selected);
	options_add(&options, rounds_options, &rounds);
	options_add(&options, output_options, &format);
	options_parse(&options, argc, argv);

	size_t depths = options_find(&options, "io-uring")->stride;
	struct run *runs = must_calloc(options.points, sizeof(*runs));

	for (size_t i = 0; i < options.points; i++) {
		options_select(&options, i);
		runs[i] = selected;
	}
	uint64_t pages = selected.data_bytes / FIXTURE_PAGE_SIZE;

	if (selected.data_bytes / 2 < selected.setting.pool_bytes)
		usage_error("--data-size must be at least twice --pool-size");
	if (!data_create(&data, FIXTURE_PAGE_SIZE, pages, pages))
		exit(EXIT_FAILURE);
	for (unsigned round = 0; round < rounds.count; round++)
		for (size_t i = 0; i < options.points; i++)
			run_round(&runs[i], &data, round, &rounds);

	report *rows = report_new();

	for (size_t i = 0; i < options.points; i++)
		for (struct span span = { 0 }; span_next(&span, rounds.count, rounds.each);)
			add_row(rows, &runs[i], &runs[i - i % depths], rounds.count, span);
	report_print(rows, format, columns);
	report_free(rows);
	data_close(&data);
	free(runs);
	return EXIT_SUCCESS;
}

const struct command async_command = {
	"async", async_main, "Count one thread's misses, with many reads in flight and with one"
};
