/* freelist.c - "lfb-bench freelist": lfbuf's queue beside others, under contention. */
#include <err.h>
#include <stdlib.h>

#include "commands.h"
#include "freelist/race.h"
#include "kit/args.h"
#include "kit/memory.h"
#include "kit/progress.h"
#include "kit/rounds.h"
#include "kit/team.h"

static const struct queue_kind *const kinds[] = {
	&lfbuf_queue,	 &lfbuf_batch_queue, &ck_ring_queue,
	&ck_stack_queue, &ck_fifo_queue,     &mutex_queue,
};

struct freelist_options {
	const struct queue_kind *queues[ARG_LIST_MAX];
	unsigned threads[ARG_LIST_MAX];
	size_t queue_count, thread_count;
	struct rounds rounds;
};

enum { KEY_QUEUE = 256, KEY_THREADS };

static const char *kind_name(size_t index)
{
	return index < COUNT_OF(kinds) ? kinds[index]->name : NULL;
}

static void parse_queues(const struct argp_state *state, char *text,
			 struct freelist_options *options)
{
	struct arg_list list = arg_list(state, "--queue", text);

	for (size_t i = 0; i < list.count; i++) {
		options->queues[i] = kinds[arg_choice(state, "--queue", list.items[i], kind_name)];
		if (!options->queues[i]->open)
			usage_error(state, "--queue: %s needs a double-width CAS", list.items[i]);
	}
	options->queue_count = list.count;
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct freelist_options *options = state->input;

	if (key == ARGP_KEY_INIT) {
		state->child_inputs[0] = &options->rounds;
		for (size_t i = 0; i < COUNT_OF(kinds); i++)
			if (kinds[i]->open)
				options->queues[options->queue_count++] = kinds[i];
	} else if (key == KEY_QUEUE) {
		parse_queues(state, arg, options);
	} else if (key == KEY_THREADS) {
		struct arg_list list = arg_list(state, "--threads", arg);

		for (size_t i = 0; i < list.count; i++)
			options->threads[i] = (unsigned)arg_count(state, "--threads", list.items[i],
								  1, QUEUE_MAX_THREADS);
		options->thread_count = list.count;
	} else {
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static const struct argp argp = {
	.options =
		(const struct argp_option[]){
			{ "queue", KEY_QUEUE, "Q,..", 0,
			  "lfbuf, lfbuf-batch, ck_ring, ck_stack, ck_fifo, mutex (all)", 0 },
			{ "threads", KEY_THREADS, "N,..", 0, "Up to 256 (2,8,32,128)", 0 },
			{ 0 },
		},
	.parser = parse_option,
	.children = rounds_argp,
	.doc = "Measure threads that pop a value from one queue and push it back. "
	       "The command fails if a value is lost or doubled.",
};

static const struct report_column columns[] = {
	{ .field = "repeats", .setting = true },
	{ .field = "cores", .setting = true },
	{ .field = "threads" },
	{ .field = "queue" },
	{ "ops_per_sec", "ops/s", .scale = REPORT_COUNT },
	{ "spread", .percent = true },
	{ "false_empties", .heading = "false empties" },
	{ .field = "lost" },
	{ .field = "doubled" },
	{ 0 },
};

struct contender {
	const struct queue_kind *kind;
	unsigned threads;
	double ops_per_sec[ROUNDS_MAX];
	uint64_t false_empties, lost, doubled; /* Over all rounds. */
};

static void run_round(struct contender *run, unsigned round, const struct rounds *rounds)
{
	progress_show("[%u/%u] %s, %u threads", round + 1, rounds->count, run->kind->name,
		      run->threads);

	struct race_result result = race_run(run->kind, run->threads, rounds->duration_ns);

	progress_clear();
	run->ops_per_sec[round] = result.ops_per_sec;
	run->false_empties += result.false_empties;
	run->lost += result.lost;
	run->doubled += result.doubled;
}

static void add_row(report *rows, struct contender *run, const struct rounds *rounds)
{
	report_row(rows);
	report_text(rows, "queue", run->kind->name);
	report_count(rows, "threads", run->threads);
	rounds_report(rounds, rows, "ops_per_sec", run->ops_per_sec);
	report_count(rows, "false_empties", run->false_empties);
	report_count(rows, "lost", run->lost);
	report_count(rows, "doubled", run->doubled);
	report_count(rows, "cores", team_cores());
	report_flag(rows, "oversubscribed", run->threads > team_cores());
}

int freelist_main(int argc, char **argv)
{
	struct freelist_options options = { .threads = { 2, 8, 32, 128 }, .thread_count = 4 };
	int status = EXIT_SUCCESS;

	argp_parse(&argp, argc, argv, 0, NULL, &options);

	size_t count = options.thread_count * options.queue_count;
	struct contender *runs = must_calloc(count, sizeof(*runs));
	report *rows = report_new();

	for (size_t i = 0; i < count; i++) {
		runs[i].kind = options.queues[i % options.queue_count];
		runs[i].threads = options.threads[i / options.queue_count];
	}
	for (unsigned round = 0; round < options.rounds.count; round++)
		for (size_t i = 0; i < count; i++)
			run_round(&runs[i], round, &options.rounds);
	for (struct contender *run = runs; run < runs + count; run++) {
		add_row(rows, run, &options.rounds);
		if (run->lost || run->doubled) {
			warnx("%s lost or doubled values at %u threads", run->kind->name,
			      run->threads);
			status = EXIT_FAILURE;
		}
	}
	report_print(rows, options.rounds.format, columns);
	report_free(rows);
	free(runs);
	return status;
}
