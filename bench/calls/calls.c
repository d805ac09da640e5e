/* calls.c - "lfb-bench calls": what one call costs, in pools of several sizes. */
#include <stdlib.h>

#include "calls/call.h"
#include "commands.h"
#include "kit/args.h"
#include "kit/memory.h"
#include "kit/progress.h"
#include "kit/rounds.h"

struct options {
	size_t calls[ARG_LIST_MAX], call_count;
	uint64_t pool_bytes[ARG_LIST_MAX];
	size_t pool_count;
	bool no_sync;
	struct rounds rounds;
};

enum { KEY_CALL = 256, KEY_POOL_SIZE, KEY_NO_SYNC };

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct options *options = state->input;
	struct arg_list list;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &options->rounds;
		for (; call_name(options->call_count); options->call_count++)
			options->calls[options->call_count] = options->call_count;
		return 0;
	case KEY_CALL:
		list = arg_list(state, "--call", arg);
		for (size_t i = 0; i < list.count; i++)
			options->calls[i] = arg_choice(state, "--call", list.items[i], call_name);
		options->call_count = list.count;
		return 0;
	case KEY_POOL_SIZE:
		list = arg_list(state, "--pool-size", arg);
		for (size_t i = 0; i < list.count; i++)
			options->pool_bytes[i] = arg_size(state, "--pool-size", list.items[i]);
		options->pool_count = list.count;
		return 0;
	case KEY_NO_SYNC:
		options->no_sync = true;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp_option help[] = {
	{ "call", KEY_CALL, "C,..", 0, "What to time (all); see below", 0 },
	{ "pool-size", KEY_POOL_SIZE, "SIZE,..", 0, "Memory for 8KB pages (64MB)", 0 },
	{ "no-sync", KEY_NO_SYNC, NULL, 0, "Never sync the file", 0 },
	{ 0 },
};

static const struct argp argp = {
	.options = help,
	.parser = parse_option,
	.children = rounds_argp,
	.doc = "Time single calls on a file of one page, in a full pool.\v"
	       "Calls:\n"
	       "  checkpoint, close, truncate  with the page dirty\n"
	       "  scan-checkpoint              a look at every header, then a checkpoint\n"
	       "  length, lseek, fstat         ask lfbuf or the kernel for the file's length\n"
	       "  pin, lseek-pin               a hit, alone or after an lseek",
};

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

struct run {
	size_t call;
	struct subject *subject;
	double mean_ns[ROUNDS_MAX], frames_visited;
};

static void run_round(struct run *run, unsigned round, const struct rounds *rounds)
{
	progress_show("[%u/%u] %s", round + 1, rounds->count, call_name(run->call));

	struct call_cost cost = call_measure(run->call, run->subject, rounds->duration_ns);

	progress_clear();
	run->mean_ns[round] = cost.ns;
	run->frames_visited = cost.frames_visited;
}

static void print_runs(const struct options *options, struct run *runs, size_t count)
{
	report *rows = report_new();

	for (struct run *run = runs; run < runs + count; run++) {
		report_row(rows);
		report_text(rows, "call", call_name(run->call));
		report_count(rows, "pool_pages", run->subject->pool_pages);
		rounds_report(&options->rounds, rows, "mean_ns", run->mean_ns);
		report_real(rows, "frames_visited", run->frames_visited);
		report_flag(rows, "no_sync", options->no_sync);
	}
	report_print(rows, options->rounds.format, columns);
	report_free(rows);
}

int calls_main(int argc, char **argv)
{
	struct options options = { .pool_bytes = { 64 << 20 }, .pool_count = 1 };
	struct subject subjects[ARG_LIST_MAX];

	argp_parse(&argp, argc, argv, 0, NULL, &options);
	for (size_t i = 0; i < options.pool_count; i++)
		subject_open(&subjects[i], options.pool_bytes[i], options.no_sync);

	size_t count = options.call_count * options.pool_count;
	struct run *runs = must_calloc(count, sizeof(*runs));

	for (size_t i = 0; i < count; i++) {
		runs[i].call = options.calls[i / options.pool_count];
		runs[i].subject = &subjects[i % options.pool_count];
	}
	for (unsigned round = 0; round < options.rounds.count; round++)
		for (size_t i = 0; i < count; i++)
			run_round(&runs[i], round, &options.rounds);
	print_runs(&options, runs, count);
	for (size_t i = 0; i < options.pool_count; i++)
		subject_close(&subjects[i]);
	free(runs);
	return EXIT_SUCCESS;
}
