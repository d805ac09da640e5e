/* calls.c - "lfb-bench calls": what one call costs, in pools of several sizes. */
#include <stdlib.h>

#include "calls/call.h"
#include "kit/commit.h"
#include "kit/memory.h"
#include "kit/progress.h"
#include "kit/rounds.h"

struct run {
	size_t call;
	uint64_t pool_bytes;
	bool no_sync;
	struct subject *subject;
	double mean_ns[ROUNDS_MAX], frames_visited;
};

static const struct option_spec table[] = {
	{ "call", "C,..", "What to time, as below", OPTION_CHOICE, OPTION_AT(struct run, call),
	  .preset = OPTION_ALL, .names = call_name, .sweep = 1 },
	{ "pool-size", "SIZE,..", "Memory for 8KB pages", OPTION_SIZE,
	  OPTION_AT(struct run, pool_bytes), .preset = "64MB", .sweep = 1 },
	{ "no-sync", NULL, "Never sync the file", OPTION_SWITCH, OPTION_AT(struct run, no_sync) },
	{ 0 },
};

static const char doc[] =
	"Time single calls on a file of one page, in a full pool.\v"
	"Calls:\n"
	"  checkpoint, close, truncate  with the page dirty\n"
	"  scan-checkpoint              a look at every header, then a checkpoint\n"
	"  length, lseek, fstat         ask lfbuf or the kernel for the file's length\n"
	"  pin, lseek-pin               a hit, alone or after an lseek";

static const struct report_column columns[] = {
	{ "no_sync", "no sync", .setting = true },
	{ .field = "repeats", .setting = true },
	{ .field = "call" },
	{ "pool_pages", .heading = "pool pages" },
	{ "mean_ns", "time", .scale = REPORT_TIME },
	{ "spread", .percent = true },
	{ "frames_visited", .heading = "frames visited" },
	{ 0 },
};

static void run_round(struct run *run, unsigned round, const struct rounds *rounds)
{
	progress_show("[%u/%u] %s", round + 1, rounds->count, call_name(run->call));

	struct call_cost cost = call_measure(run->call, run->subject, rounds->duration_ns);

	progress_clear();
	run->mean_ns[round] = cost.ns;
	run->frames_visited = cost.frames_visited;
}

static void print_runs(const struct run *runs, size_t count, unsigned rounds,
		       enum report_format format)
{
	report *rows = report_new();

	for (const struct run *run = runs; run < runs + count; run++) {
		report_row(rows);
		report_text(rows, "call", call_name(run->call));
		report_count(rows, "pool_pages", run->subject->pool_pages);
		rounds_report(rows, "mean_ns", run->mean_ns, rounds);
		report_count(rows, "repeats", rounds);
		report_real(rows, "frames_visited", run->frames_visited);
		report_flag(rows, "no_sync", run->no_sync);
		report_text(rows, "commit", build_commit);
	}
	report_print(rows, format, columns);
	report_free(rows);
}

static int calls_main(int argc, char **argv)
{
	struct subject subjects[OPTION_MAX_VALUES];
	struct options options = { .doc = doc };
	struct run selected = { 0 };
	enum report_format format;
	struct rounds rounds;

	options_add(&options, table, &selected);
	options_add(&options, rounds_options, &rounds);
	options_add(&options, output_options, &format);
	options_parse(&options, argc, argv);

	size_t pools = options_find(&options, "pool-size")->count;
	struct run *runs = must_calloc(options.points, sizeof(*runs));

	/* The size varies fastest, and all calls share the pool of each size. */
	for (size_t i = 0; i < options.points; i++) {
		options_select(&options, i);
		runs[i] = selected;
		runs[i].subject = &subjects[i % pools];
		if (i < pools)
			subject_open(&subjects[i], selected.pool_bytes, selected.no_sync);
	}
	for (unsigned round = 0; round < rounds.count; round++)
		for (size_t i = 0; i < options.points; i++)
			run_round(&runs[i], round, &rounds);
	print_runs(runs, options.points, rounds.count, format);
	for (size_t i = 0; i < pools; i++)
		subject_close(&subjects[i]);
	free(runs);
	return EXIT_SUCCESS;
}

const struct command calls_command = { "calls", calls_main,
				       "Time single calls, in pools of several sizes" };
