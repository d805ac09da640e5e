/* calls.c - "lfb-bench calls": what one call costs, as frames, files and workers multiply. */
#include <stdlib.h>

#include "calls/cost.h"
#include "kit/commit.h"
#include "kit/memory.h"
#include "kit/progress.h"
#include "kit/rounds.h"
#include "kit/stop.h"

enum { MAX_OTHERS = 1000000 };

struct run {
	size_t call;
	struct subject_setting setting;
	struct subject *subject;
	double mean_ns[ROUNDS_MAX], frames_visited[ROUNDS_MAX];
};

static const struct option_spec table[] = {
	{ "call", "C,..", "What to time, as below", OPTION_CHOICE, OPTION_AT(struct run, call),
	  .preset = OPTION_ALL, .names = call_name, .sweep = 1 },
	{ "pool-size", "SIZE,..", "Memory for 8KB pages", OPTION_SIZE,
	  OPTION_AT(struct run, setting.pool_bytes), .preset = "64MB", .sweep = 1 },
	{ "files", "N,..", "Other files open read-write, clean and synced", OPTION_COUNT,
	  OPTION_AT(struct run, setting.files), .preset = "0", .max = MAX_OTHERS, .sweep = 1 },
	{ "workers", "N,..", "Other workers open, and idle", OPTION_COUNT,
	  OPTION_AT(struct run, setting.workers), .preset = "0", .max = MAX_OTHERS, .sweep = 1 },
	{ "file-pages", "N,..", "The file's length; all but its last page are holes", OPTION_COUNT,
	  OPTION_AT(struct run, setting.file_pages), .preset = "1", .min = 1, .max = INT32_MAX,
	  .sweep = 1 },
	{ "no-sync", NULL, "Never sync the file", OPTION_SWITCH,
	  OPTION_AT(struct run, setting.no_sync) },
	{ 0 },
};

static const char doc[] =
	"Time single calls on a file with one page in use, in a full pool.\v"
	"Calls:\n"
	"  pool-open                    of a second pool of the same size\n"
	"  pool-close                   with its files and workers, and the page dirty\n"
	"  worker-open, worker-close    of one more worker\n"
	"  open, extend                 the file's only open; one more page\n"
	"  close, abandon, truncate,\n"
	"  discard, remove              of the whole file, with the page dirty\n"
	"  stream-open, stream-close    over the page, which is resident\n"
	"  prefetch                     of the page, which is not\n"
	"  checkpoint, checkpoint-file,\n"
	"  recovery-lsn, write-error    with the page dirty\n"
	"  pool-stats, partition-stats\n"
	"  next-resident                one step through the list of pages\n"
	"  scan-checkpoint              a look at every header, then a checkpoint\n"
	"  length, lseek, fstat         ask lfbuf or the kernel for the file's length\n"
	"  pin, lseek-pin               a hit, alone or after an lseek";

static const struct report_column columns[] = {
	{ "no_sync", "no sync", .setting = true },
	{ .field = "repeats", .setting = true },
	{ .field = "call" },
	{ "pool_pages", .heading = "pool pages" },
	{ .field = "files", .setting = true },
	{ .field = "workers", .setting = true },
	{ "file_pages", "file pages", .setting = true },
	{ .field = "round" },
	{ "mean_ns", "time", .scale = REPORT_TIME },
	{ "spread", .percent = true },
	{ "frames_visited", .heading = "frames visited" },
	{ 0 },
};

static void run_round(struct run *run, unsigned round, const struct rounds *rounds)
{
	progress_show("[%u/%u] %s", round + 1, rounds->count, call_name(run->call));

	struct call_cost cost = call_measure(&calls[run->call], run->subject, rounds->duration_ns);

	progress_clear();
	run->mean_ns[round] = cost.ns;
	run->frames_visited[round] = cost.frames_visited;
}

static void add_row(report *rows, const struct run *run, unsigned rounds, struct span span)
{
	report_row(rows);
	report_text(rows, "call", call_name(run->call));
	report_count(rows, "pool_pages", run->setting.pool_bytes / FIXTURE_PAGE_SIZE);
	report_count(rows, "files", run->setting.files);
	report_count(rows, "workers", run->setting.workers);
	report_count(rows, "file_pages", run->setting.file_pages);
	rounds_report(rows, "mean_ns", run->mean_ns + span.first, span.count);
	report_count(rows, "repeats", rounds);
	report_real(rows, "frames_visited", run->frames_visited[span.first + span.count - 1]);
	report_flag(rows, "no_sync", run->setting.no_sync);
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

/* Every pool stays open, so that the rounds can interleave. */
static void open_subjects(const struct run *runs, size_t count)
{
	uint64_t files = 0;

	for (size_t i = 0; i < count; i++)
		files += runs[i].setting.files + SUBJECT_OWN_FILES;
	fixture_allow_files(files);
	for (size_t i = 0; i < count; i++)
		subject_open(runs[i].subject, &runs[i].setting);
}

static int calls_main(int argc, char **argv)
{
	struct options options = { .doc = doc };
	struct run selected = { 0 };
	enum report_format format;
	struct rounds rounds = { 0 };

	options_add(&options, table, &selected);
	options_add(&options, rounds_options, &rounds);
	options_add(&options, output_options, &format);
	options_parse(&options, argc, argv);

	/* The call varies slowest, and all calls share the subject of each setting. */
	size_t pools = options_find(&options, "call")->stride;
	struct subject *subjects = must_calloc(pools, sizeof(*subjects));
	struct run *runs = must_calloc(options.points, sizeof(*runs));

	for (size_t i = 0; i < options.points; i++) {
		options_select(&options, i);
		runs[i] = selected;
		runs[i].subject = &subjects[i % pools];
	}
	open_subjects(runs, pools);
	/* Dying in the middle of "remove" would leave its file behind. */
	stop_on_signals();
	for (unsigned round = 0; round < rounds.count; round++)
		for (size_t i = 0; i < options.points && !stop_requested(); i++)
			run_round(&runs[i], round, &rounds);
	if (!stop_requested())
		print_runs(runs, options.points, &rounds, format);
	for (size_t i = 0; i < pools; i++)
		subject_close(&subjects[i]);
	free(subjects);
	free(runs);
	return stop_status();
}

const struct command calls_command = { "calls", calls_main,
				       "Time single calls, as frames, files and workers multiply" };
