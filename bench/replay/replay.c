/* replay.c - lfb-bench replay: record the trace, play every run, report. */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "kit/commit.h"
#include "kit/plot.h"
#include "kit/team.h"
#include "replay/options.h"

static const struct report_column table_columns[] = {
	{ .field = "trace", .setting = true },
	{ .field = "requests", .setting = true },
	{ .field = "distinct_pages", .setting = true },
	{ .field = "policy" },
	{ .field = "pool_pages" },
	{ .field = "threads", .setting = true },
	{ .field = "misses" },
	{ .field = "miss_ratio", .decimals = 6 },
	{ .field = "writes" },
	{ .field = "log_flushes" },
	{ 0 },
};

static void record(struct tape *tape, struct replay_options *options)
{
	struct trace *trace = &options->trace;
	bool piped = strcmp(options->path, "-") == 0;

	trace->name = piped ? "standard input" : options->path;
	trace->stream = piped ? stdin : fopen(options->path, "rb");
	if (!trace->stream)
		err(EXIT_FAILURE, "cannot open %s", options->path);
	if (!tape_record(tape, trace))
		errx(EXIT_FAILURE, "%s", trace->error);
	if (!piped)
		fclose(trace->stream);
}

static uint64_t pages_of(struct pool_size size, const struct tape *tape)
{
	/* The nudge keeps 29% of 100 from being 28. */
	uint64_t pages = size.pages ? size.pages : (uint64_t)(size.share * tape->pages + 1e-6);

	return pages > MIN_POOL_PAGES ? pages : MIN_POOL_PAGES;
}

static void add_run(report *rows, const char *name, const struct tape *tape,
		    const struct play_setup *setup, bool pooled)
{
	uint64_t start_ns = team_clock_ns();
	struct play_result result =
		pooled ? play_pool(tape, setup) : play_belady(tape, setup->pool_pages);
	double seconds = (double)(team_clock_ns() - start_ns) / 1e9;

	report_row(rows);
	report_text(rows, "trace", name);
	report_text(rows, "policy", setup->policy);
	report_count(rows, "pool_pages", setup->pool_pages);
	report_count(rows, "requests", tape->requests);
	report_count(rows, "misses", result.misses);
	report_real(rows, "miss_ratio", (double)result.misses / (double)tape->requests);
	report_count(rows, "writes", result.writes);
	report_count(rows, "dirty_at_end", result.dirty_at_end);
	report_count(rows, "log_flushes", result.log_flushes);
	report_count(rows, "distinct_pages", tape->pages);
	report_count(rows, "threads", setup->threads);
	report_count_if(rows, pooled, "partitions", setup->partitions);
	report_flag_if(rows, pooled, "reclaimers", setup->reclaimers);
	report_flag_if(rows, pooled, "prefer_clean", setup->prefer_clean);
	report_real(rows, "ops_per_sec", (double)tape->requests / seconds);
	report_text(rows, "commit", build_commit);
}

static void add_runs(report *rows, const struct tape *tape, struct replay_options *options)
{
	struct play_setup *setup = &options->setup;

	for (size_t point = 0; point < options->line.points; point++) {
		options_select(&options->line, point);

		bool pooled = strcmp(setup->policy, BELADY) != 0;

		setup->pool_pages = pages_of(options->size, tape);
		setup->threads = pooled ? setup->threads : 1;
		if (!options_repeats(&options->line, point, pooled ? POOLED : 0))
			add_run(rows, options->trace.name, tape, setup, pooled);
	}
}

static int replay_main(int argc, char **argv)
{
	struct plot plot = {
		.x = { "pool_pages", "pool size (pages)", .logarithmic = true },
		.y = { { "miss_ratio", "miss ratio", .logarithmic = false } },
		.line_fields = { "policy", "threads" },
	};
	struct replay_options options;
	struct tape tape;
	report *rows;
	bool ok;

	replay_parse_options(argc, argv, &options);
	record(&tape, &options);
	rows = report_new();
	add_runs(rows, &tape, &options);
	tape_close(&tape);

	report_print(rows, options.output, table_columns);
	plot.title = basename(options.trace.name);
	ok = !options.plot || plot_write(rows, &plot, options.plot);
	report_free(rows);
	return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command replay_command = { "replay", replay_main,
					"Play a trace through the pool, and count misses" };
