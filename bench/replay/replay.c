/* replay.c - lfb-bench replay: record each trace, play every run, report. */
#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "kit/commit.h"
#include "kit/memory.h"
#include "kit/plot.h"
#include "kit/team.h"
#include "kit/text.h"
#include "replay/options.h"
#include "replay/summary.h"

static const struct report_column table_columns[] = {
	{ .field = "trace", .setting = true },
	{ .field = "requests", .setting = true },
	{ .field = "distinct_pages", .setting = true },
	{ .field = "policy" },
	{ .field = "pool_pages" },
	{ .field = "threads", .setting = true },
	{ .field = "misses" },
	{ .field = "miss_ratio", .decimals = 6 },
	{ .field = "misses_over_baseline", .heading = "over baseline", .decimals = 4 },
	{ .field = "writes" },
	{ .field = "log_flushes" },
	{ 0 },
};

struct run {
	struct play_setup setup;
	struct play_result result;
	double seconds;
};

/* One trace's runs, with those that only served as a baseline at the end. */
struct runs {
	const char *name;
	struct tape tape;
	struct run *at;
	size_t count;
};

static bool is_piped(const char *path)
{
	return strcmp(path, "-") == 0;
}

static const char *name_of(const char *path)
{
	return is_piped(path) ? "standard input" : path;
}

static void record(struct tape *tape, const struct replay_options *options, const char *path)
{
	char *name = text_printable(name_of(path));
	struct trace trace = { .stream = is_piped(path) ? stdin : fopen(path, "rbe"),
			       .name = name,
			       .format = replay_format(options, path),
			       .choices = options->choices };

	if (!trace.stream)
		err(EXIT_FAILURE, "cannot open %s", name);
	if (!tape_record(tape, &trace))
		errx(EXIT_FAILURE, "%s", trace.error);
	if (trace.notes[0])
		warnx("%s: %s", name, trace.notes);
	if (!is_piped(path))
		fclose(trace.stream);
	free(name);
}

static uint64_t pages_of(struct pool_size size, const struct tape *tape)
{
	/* The nudge keeps 29% of 100 from being 28. */
	uint64_t pages = size.pages ? size.pages : (uint64_t)(size.share * tape->pages + 1e-6);

	return pages > MIN_POOL_PAGES ? pages : MIN_POOL_PAGES;
}

static bool is_given(const struct replay_options *options, const char *name)
{
	return options_find(&options->line, name)->given;
}

/* Unless told otherwise, a recorded trace is played in a pool like the one that made it. */
static struct play_setup setup_for(const struct replay_options *options, const struct tape *tape)
{
	const struct recorded_pool *recorded = &tape->recorded;
	struct play_setup setup = options->setup;

	setup.pool_pages = recorded->frames && !is_given(options, "pool-pages")
				   ? recorded->frames
				   : pages_of(options->size, tape);
	if (setup.pool_pages == recorded->frames && !is_given(options, "partitions"))
		setup.partitions = (unsigned)recorded->partitions;
	if (setup.pool_pages == recorded->frames)
		setup.max_pages = recorded->max_frames;
	setup.resizes = !is_given(options, "pool-pages");
	setup.prefer_clean |= recorded->prefers_clean && !is_given(options, "prefer-clean");
	return setup;
}

static bool is_pooled(const char *policy)
{
	return strcmp(policy, BELADY) != 0;
}

static const struct run *play(struct runs *runs, struct play_setup setup)
{
	struct run *run = &runs->at[runs->count++];
	uint64_t start_ns = team_clock_ns();

	run->setup = setup;
	run->result = is_pooled(setup.policy) ? play_pool(&runs->tape, &setup)
					      : play_belady(&runs->tape, setup.pool_pages);
	run->seconds = (double)(team_clock_ns() - start_ns) / 1e9;
	return run;
}

/* The run of @policy with the same pool and threads, which is played now if need be. */
static const struct run *run_of(struct runs *runs, struct play_setup setup, const char *policy)
{
	setup.policy = policy;
	setup.threads = is_pooled(policy) ? setup.threads : 1;
	for (const struct run *run = runs->at; run < runs->at + runs->count; run++)
		if (strcmp(run->setup.policy, policy) == 0 &&
		    run->setup.pool_pages == setup.pool_pages &&
		    run->setup.threads == setup.threads)
			return run;
	return play(runs, setup);
}

/* @baseline may be NULL. */
static void add_row(report *rows, const struct runs *runs, const struct run *run,
		    const struct run *baseline)
{
	const struct tape *tape = &runs->tape;
	const struct play_setup *setup = &run->setup;
	struct play_result result = run->result;
	bool pooled = is_pooled(setup->policy);

	report_row(rows);
	report_text(rows, "trace", runs->name);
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
	report_real(rows, "ops_per_sec", (double)tape->requests / run->seconds);
	report_text(rows, "commit", build_commit);
	report_text(rows, "baseline", baseline ? baseline->setup.policy : NULL);
	report_real(rows, "misses_over_baseline",
		    baseline ? (double)result.misses / (double)baseline->result.misses : NAN);
}

static void replay_trace(report *rows, struct replay_options *options, const char *path)
{
	struct runs runs = { .name = name_of(path),
			     .at = must_calloc(2 * options->line.points, sizeof(*runs.at)) };

	record(&runs.tape, options, path);
	for (size_t point = 0; point < options->line.points; point++) {
		options_select(&options->line, point);

		struct play_setup setup = setup_for(options, &runs.tape);
		bool pooled = is_pooled(setup.policy);

		setup.threads = pooled ? setup.threads : 1;
		if (runs.tape.recorded.frames && !is_given(options, "pool-pages"))
			run_of(&runs, setup,
			       setup.policy); /* The usual sizes all stand for that one. */
		else if (!options_repeats(&options->line, point, pooled ? POOLED : 0))
			play(&runs, setup);
	}
	for (size_t i = 0, asked = runs.count; i < asked; i++)
		add_row(rows, &runs, &runs.at[i],
			replay_compares(options)
				? run_of(&runs, runs.at[i].setup, options->baseline)
				: NULL);
	tape_close(&runs.tape);
	free(runs.at);
}

/* CSV and JSON hold one kind of row: the runs, or on request their summary. */
static void print(const report *rows, const struct replay_options *options)
{
	if (options->summary_only) {
		summary_print(rows, options->output);
		return;
	}
	report_print(rows, options->output, table_columns);
	if (options->output == REPORT_TABLE && replay_compares(options)) {
		putchar('\n');
		summary_print(rows, REPORT_TABLE);
	}
}

static int replay_main(int argc, char **argv)
{
	struct plot plot = {
		.x = { "pool_pages", "pool size (pages)", .logarithmic = true },
		.y = { { "miss_ratio", "miss ratio", .logarithmic = false } },
		.line_fields = { "policy", "threads", "trace" },
	};
	struct replay_options options;
	const char *first_name;
	report *rows;
	bool ok;

	replay_parse_options(argc, argv, &options);
	first_name = name_of(options.paths[0]);
	/* A slip in the last name should not cost the time of all runs before it. */
	for (char **path = options.paths; *path; path++)
		if (!is_piped(*path) && access(*path, R_OK) != 0)
			err(EXIT_FAILURE, "cannot open %s", *path);
	rows = report_new();
	for (char **path = options.paths; *path; path++)
		replay_trace(rows, &options, *path);

	print(rows, &options);
	plot.title = options.paths[1] ? "Miss ratios" : basename(first_name);
	ok = !options.plot || plot_write(rows, &plot, options.plot);
	report_free(rows);
	return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command replay_command = { "replay", replay_main,
					"Play a trace through the pool, and count misses" };
