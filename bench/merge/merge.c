/* merge.c - "lfb-bench merge": one worker reads or writes several files in turn. */
#include <math.h>
#include <stdlib.h>

#include "calls/fixture.h"
#include "kit/commit.h"
#include "kit/memory.h"
#include "kit/progress.h"
#include "kit/rounds.h"
#include "kit/team.h"
#include "merge/pass.h"

enum { MAX_FILES = 4096 };

/* Runs that differ only in what varies fastest share their files. */
enum { SWEEP_FILES = 1, SWEEP_PASS };

struct run {
	struct pass_setting pass;
	unsigned files;
	bool direct;
	uint64_t data_bytes;
	struct file_set *set;
	double page_ns[ROUNDS_MAX];
	double most_reads[ROUNDS_MAX], most_writes[ROUNDS_MAX];
};

static const struct option_spec table[] = {
	{ "direct", NULL, "Bypass the kernel's cache", OPTION_SWITCH, OPTION_AT(struct run, direct),
	  .preset = "off", .sweep = SWEEP_FILES },
	{ "files", "N,..", "Files to take in turn", OPTION_COUNT, OPTION_AT(struct run, files),
	  .preset = "2,8,64", .min = 1, .max = MAX_FILES, .sweep = SWEEP_FILES },
	{ "pool-size", "SIZE,..", "Memory for 8KB pages", OPTION_SIZE,
	  OPTION_AT(struct run, pass.pool_bytes), .preset = "32MB", .sweep = SWEEP_PASS },
	{ "access", "A,..", "How to visit a page, as below", OPTION_CHOICE,
	  OPTION_AT(struct run, pass.access), .preset = OPTION_ALL, .names = access_name,
	  .sweep = SWEEP_PASS },
	{ "data-size", "SIZE", "Size of the scratch files together", OPTION_SIZE,
	  OPTION_AT(struct run, data_bytes), .preset = "128MB" },
	{ "no-sync", NULL, "Never sync the files", OPTION_SWITCH,
	  OPTION_AT(struct run, pass.no_sync) },
	{ 0 },
};

static const char doc[] =
	"Time one worker that takes a page of each of several files in turn, from their starts to "
	"their ends, in a full pool. Each run makes whole passes, and at least one.\v"
	"Accesses:\n"
	"  pin, stream     read by pins, or through a stream for each file\n"
	"  overwrite       LFB_PIN_OVERWRITE, with the final checkpoint timed too\n"
	"  bulk-...        the same with LFB_PIN_BULK_READ or LFB_PIN_BULK_WRITE";

static const struct report_column columns[] = {
	{ "pool_pages", "pool pages", .setting = true },
	{ "data_pages", "data pages", .setting = true },
	{ "no_sync", "no sync", .setting = true },
	{ .field = "repeats", .setting = true },
	{ .field = "direct", .setting = true },
	{ .field = "files" },
	{ .field = "access" },
	{ .field = "round" },
	{ "page_ns", "time a page", .scale = REPORT_TIME },
	{ "spread", .percent = true },
	{ "reads_per_page", "reads a page", .decimals = 3 },
	{ "writes_per_page", "writes a page", .decimals = 3 },
	{ 0 },
};

static void run_round(struct run *run, unsigned round, const struct rounds *rounds)
{
	uint64_t start_ns = team_clock_ns();
	double page_ns = 0, passes = 0;

	progress_show("[%u/%u] %s, %u files", round + 1, rounds->count,
		      access_name(run->pass.access), run->files);
	run->most_reads[round] = run->most_writes[round] = NAN;
	do {
		struct pass_cost cost = pass_measure(&run->pass, run->set);

		page_ns += cost.ns;
		passes++;
		run->most_reads[round] = fmax(run->most_reads[round], cost.reads);
		run->most_writes[round] = fmax(run->most_writes[round], cost.writes);
	} while (team_clock_ns() - start_ns < rounds->duration_ns);
	progress_clear();
	run->page_ns[round] = page_ns / passes;
}

static double most_of(const double *values, struct span span)
{
	double most = NAN;

	for (unsigned i = 0; i < span.count; i++)
		most = fmax(most, values[span.first + i]);
	return most;
}

static void add_row(report *rows, const struct run *run, unsigned rounds, struct span span)
{
	report_row(rows);
	report_text(rows, "access", access_name(run->pass.access));
	report_count(rows, "files", run->files);
	report_flag(rows, "direct", run->direct);
	report_count(rows, "pool_pages", run->pass.pool_bytes / FIXTURE_PAGE_SIZE);
	report_count(rows, "data_pages", run->files * run->set->pages_each);
	rounds_report(rows, "page_ns", run->page_ns + span.first, span.count);
	report_count(rows, "repeats", rounds);
	report_real(rows, "reads_per_page", most_of(run->most_reads, span));
	report_real(rows, "writes_per_page", most_of(run->most_writes, span));
	report_flag(rows, "no_sync", run->pass.no_sync);
	report_text(rows, "commit", build_commit);
	span_report(rows, span);
}

static void print_runs(const struct run *runs, size_t count, const struct rounds *rounds,
		       enum report_format format)
{
	report *rows = report_new();

	for (const struct run *run = runs; run < runs + count; run++)
		for (struct span span = { 0 }; span_next(&span, rounds->count, rounds->each);)
			add_row(rows, run, rounds->count, span);
	report_print(rows, format, columns);
	report_free(rows);
}

/* Every set stays open, so that the rounds can interleave. */
static void create_sets(const struct run *runs, size_t count, size_t runs_per_set)
{
	uint64_t pages = runs->data_bytes / FIXTURE_PAGE_SIZE, files = 0;

	for (const struct run *run = runs; run < runs + count; run += runs_per_set) {
		if (pages < run->files)
			usage_error("--data-size must give each of %u files 8KB", run->files);
		files += run->files;
	}
	fixture_allow_files(files);
	for (const struct run *run = runs; run < runs + count; run += runs_per_set)
		file_set_create(run->set, run->files, pages, run->direct);
}

static int merge_main(int argc, char **argv)
{
	struct options options = { .doc = doc };
	struct run selected = { 0 };
	enum report_format format;
	struct rounds rounds = { 0 };

	options_add(&options, table, &selected);
	options_add(&options, rounds_options, &rounds);
	options_add(&options, output_options, &format);
	options_parse(&options, argc, argv);

	size_t runs_per_set = options_find(&options, "files")->stride;
	size_t set_count = options.points / runs_per_set;
	struct file_set *sets = must_calloc(set_count, sizeof(*sets));
	struct run *runs = must_calloc(options.points, sizeof(*runs));

	for (size_t i = 0; i < options.points; i++) {
		options_select(&options, i);
		runs[i] = selected;
		runs[i].set = &sets[i / runs_per_set];
	}
	create_sets(runs, options.points, runs_per_set);
	for (unsigned round = 0; round < rounds.count; round++)
		for (size_t i = 0; i < options.points; i++)
			run_round(&runs[i], round, &rounds);
	print_runs(runs, options.points, &rounds, format);
	for (size_t i = 0; i < set_count; i++)
		file_set_close(&sets[i]);
	free(sets);
	free(runs);
	return EXIT_SUCCESS;
}

const struct command merge_command = {
	"merge", merge_main, "Time one worker that reads or writes several files in turn"
};
