/* freelist.c - "lfb-bench freelist": lfbuf's queue beside others, under contention. */
#include <err.h>
#include <stdlib.h>

#include "freelist/race.h"
#include "kit/commit.h"
#include "kit/memory.h"
#include "kit/progress.h"
#include "kit/rounds.h"
#include "kit/team.h"

static const struct queue_kind *const kinds[] = {
	&lfbuf_queue,	 &lfbuf_batch_queue, &ck_ring_queue,
	&ck_stack_queue, &ck_fifo_queue,     &mutex_queue,
};

static const char *kind_name(size_t index)
{
	return index < COUNT_OF(kinds) ? kinds[index]->name : NULL;
}

struct run {
	size_t queue;
	unsigned threads;
	const struct queue_kind *kind;
	double ops_per_sec[ROUNDS_MAX];
	uint64_t false_empties[ROUNDS_MAX], lost[ROUNDS_MAX], doubled[ROUNDS_MAX];
};

static const struct option_spec table[] = {
	{ "threads", "N,..", "Up to 256", OPTION_COUNT, OPTION_AT(struct run, threads),
	  .preset = "2,8,32,128", .min = 1, .max = QUEUE_MAX_THREADS, .sweep = 1 },
	{ "queue", "Q,..", "What to measure", OPTION_CHOICE, OPTION_AT(struct run, queue),
	  .preset = OPTION_ALL, .names = kind_name, .sweep = 1 },
	{ 0 },
};

static const char doc[] = "Measure threads that pop a value from one queue and push it back. "
			  "The command fails if a value is lost or doubled.";

static const struct report_column columns[] = {
	{ .field = "repeats", .setting = true },
	{ .field = "cores", .setting = true },
	{ .field = "threads" },
	{ .field = "queue" },
	{ .field = "round" },
	{ "ops_per_sec", "ops/s", .scale = REPORT_COUNT },
	{ "spread", .percent = true },
	{ "false_empties", .heading = "false empties" },
	{ .field = "lost" },
	{ .field = "doubled" },
	{ 0 },
};

static void run_round(struct run *run, unsigned round, const struct rounds *rounds)
{
	progress_show("[%u/%u] %s, %u threads", round + 1, rounds->count, run->kind->name,
		      run->threads);

	struct race_result result = race_run(run->kind, run->threads, rounds->duration_ns);

	progress_clear();
	run->ops_per_sec[round] = result.ops_per_sec;
	run->false_empties[round] = result.false_empties;
	run->lost[round] = result.lost;
	run->doubled[round] = result.doubled;
}

static uint64_t sum_of(const uint64_t *counts, struct span span)
{
	uint64_t sum = 0;

	for (unsigned i = 0; i < span.count; i++)
		sum += counts[span.first + i];
	return sum;
}

static void add_row(report *rows, const struct run *run, unsigned rounds, struct span span)
{
	report_row(rows);
	report_text(rows, "queue", run->kind->name);
	report_count(rows, "threads", run->threads);
	rounds_report(rows, "ops_per_sec", run->ops_per_sec + span.first, span.count);
	report_count(rows, "repeats", rounds);
	report_count(rows, "false_empties", sum_of(run->false_empties, span));
	report_count(rows, "lost", sum_of(run->lost, span));
	report_count(rows, "doubled", sum_of(run->doubled, span));
	report_count(rows, "cores", team_cores());
	report_flag(rows, "oversubscribed", run->threads > team_cores());
	report_text(rows, "commit", build_commit);
	span_report(rows, span);
}

static int freelist_main(int argc, char **argv)
{
	struct options options = { .doc = doc };
	struct run selected = { 0 };
	int status = EXIT_SUCCESS;
	enum report_format format;
	struct rounds rounds = { 0 };
	size_t count = 0;

	options_add(&options, table, &selected);
	options_add(&options, rounds_options, &rounds);
	options_add(&options, output_options, &format);
	options_parse(&options, argc, argv);

	struct run *runs = must_calloc(options.points, sizeof(*runs));
	report *rows = report_new();

	for (size_t point = 0; point < options.points; point++) {
		options_select(&options, point);
		selected.kind = kinds[selected.queue];
		if (selected.kind->open)
			runs[count++] = selected;
		else if (options_find(&options, "queue")->given)
			usage_error("--queue: %s needs a double-width CAS", selected.kind->name);
	}
	for (unsigned round = 0; round < rounds.count; round++)
		for (size_t i = 0; i < count; i++)
			run_round(&runs[i], round, &rounds);
	for (struct run *run = runs; run < runs + count; run++) {
		struct span all = { .count = rounds.count };

		for (struct span span = { 0 }; span_next(&span, rounds.count, rounds.each);)
			add_row(rows, run, rounds.count, span);
		if (sum_of(run->lost, all) || sum_of(run->doubled, all)) {
			warnx("%s lost or doubled values at %u threads", run->kind->name,
			      run->threads);
			status = EXIT_FAILURE;
		}
	}
	report_print(rows, format, columns);
	report_free(rows);
	free(runs);
	return status;
}

const struct command freelist_command = { "freelist", freelist_main,
					  "Measure the freelist's queue beside others" };
