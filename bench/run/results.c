/* results.c - The runs' tables and their notes. */
#include "run/results.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kit/memory.h"
#include "kit/team.h"
#include "run/drawing.h"
#include "run/rows.h"

static const struct report_column which_row[] = { { .field = "threads" }, { .field = "round" } };

enum { EFFICIENCY_COLUMN = 1, P99_COLUMN = 7 };

static const struct report_column figures[] = {
	{ "ops_per_sec", "ops/s", .scale = REPORT_COUNT },
	[EFFICIENCY_COLUMN] = { "efficiency", "effic.", .decimals = 1, .percent = true },
	{ "spread", .percent = true },
	{ "vs_best_rival", "vs rival", .decimals = 2 },
	{ "miss_ratio", "misses", .decimals = 1, .percent = true },
	{ "hot_hit_ratio", "hot hits", .decimals = 1, .percent = true },
	{ "p50_ns", "p50", .scale = REPORT_TIME },
	[P99_COLUMN] = { "p99_ns", "p99", .scale = REPORT_TIME },
	{ "p999_ns", "p99.9", .scale = REPORT_TIME },

	{ .field = "checkpoints" },
	{ "checkpoint_mean_ns", "each", .scale = REPORT_TIME },
};

static const struct report_column background = { "background_cpu_ns", "bg CPU",
						 .scale = REPORT_TIME };

static const struct report_column allocation[] = {
	{ "buffers_alloc", "allocs", .scale = REPORT_COUNT },
	{ "buffers_backend_clocksweep", "swept", .scale = REPORT_COUNT },
	{ "buffers_touched_freelist", "touched", .scale = REPORT_COUNT },
};

static const struct report_column open_loop[] = {
	{ "max_ns", "max", .scale = REPORT_TIME },
	{ "backlog", .scale = REPORT_COUNT },
};

static const struct report_column top_cause = { "top_cause", .heading = "cause" };

static const struct report_column intervals[] = {
	{ "time_ns", "time", .scale = REPORT_TIME },
	{ "ops_per_sec", "ops/s", .scale = REPORT_COUNT },
	{ "miss_ratio", "misses", .decimals = 1, .percent = true },
	{ "low_mark", .heading = "low" },
	{ "high_mark", .heading = "high" },
	{ "freelist_depth", .heading = "listed" },
	{ "buffers_backend_clocksweep", "swept", .scale = REPORT_COUNT },
	{ "contention_ns", "lost", .scale = REPORT_TIME },
	{ "top_cause", .heading = "cause" },
};

static const struct report_column rankings[] = {
	{ "fairness", .decimals = 2 },
	{ "ranking", .heading = "time lost to each cause (and its count)" },
};

static bool shows_scaling(const struct plan *plan)
{
	for (const struct run *run = plan->runs; run < plan->runs + plan->run_count; run++)
		if (run->baseline && run->baseline != run)
			return true;
	return false;
}

static const struct report_column simulated = { "simulated", .setting = true };

/* Only lfbuf has those counters, and a terminal has no room for them beside a host's. */
static bool shows_allocation(const struct plan *plan)
{
	return !plan->host->columns && !plan_compares(plan, "engine") &&
	       !plan->common.config.rate && !plan->common.config.series_ns;
}

struct report_column *results_setting_columns(const struct plan *plan, struct report_column *next)
{
	if (plan->host->simulated)
		*next++ = simulated;
	return options_columns(&plan->options, next);
}

static struct report_column *total_columns(const struct plan *plan, struct report_column *next)
{
	/* A terminal has room for only one of these two. */
	for (size_t i = 0; i < COUNT_OF(figures); i++)
		if (i != (shows_scaling(plan) ? P99_COLUMN : EFFICIENCY_COLUMN))
			*next++ = figures[i];
	if (plan->common.config.rate)
		next = mempcpy(next, open_loop, sizeof(open_loop));
	if (plan_compares(plan, "engine") || plan_compares(plan, "reclaim"))
		*next++ = background;
	if (shows_allocation(plan))
		next = mempcpy(next, allocation, sizeof(allocation));
	*next++ = top_cause;
	return next;
}

static void print_rows(const struct plan *plan, const report *rows)
{
	const struct report_column *more = plan->host->columns;
	size_t more_count = 0;

	while (more && more[more_count].field)
		more_count++;

	/* Each column but the host's is of an option or of a figure, and those are fewer. */
	struct report_column *columns = must_calloc(2 * OPTIONS_MAX + more_count, sizeof(*columns));
	struct report_column *next =
		mempcpy(results_setting_columns(plan, columns), which_row, sizeof(which_row));

	next = plan->common.config.series_ns ? mempcpy(next, intervals, sizeof(intervals))
					     : total_columns(plan, next);
	for (size_t i = 0; i < more_count; i++)
		*next++ = more[i];
	report_print(rows, plan->format, columns);
	free(columns);
}

/* A second table, whose rows are named by the options that have lists. */
static void print_rankings(const struct plan *plan)
{
	struct report_column
		columns[OPTIONS_MAX + COUNT_OF(which_row) + COUNT_OF(rankings) + 1] = { 0 },
										 *next = columns;
	report *rows = rows_of_rankings(plan);

	for (size_t i = 0; i < plan->options.count; i++)
		if (plan->options.at[i].count > 1 && plan->options.at[i].spec->shown)
			*next++ = plan->options.at[i].spec->column;
	memcpy(mempcpy(next, which_row, sizeof(which_row)), rankings, sizeof(rankings));
	if (!json_is_null(report_common_value(rows, "ranking"))) {
		putchar('\n');
		report_print(rows, REPORT_TABLE, columns);
	}
	report_free(rows);
}

static void print_versions(const struct plan *plan)
{
	for (size_t i = 0; i < plan->run_count; i++) {
		const struct engine *engine = plan->runs[i].settings.config.engine;
		size_t first = 0;

		while (plan->runs[first].settings.config.engine->version != engine->version)
			first++;
		if (first == i) {
			char *version = engine->version();

			printf("%s%s", i ? ", " : "", version);
			free(version);
		}
	}
	puts(".");
}

static void print_notes(const struct plan *plan)
{
	unsigned cores = team_cores();
	bool oversubscribed = false;

	for (size_t i = 0; i < plan->run_count; i++)
		oversubscribed |= plan->runs[i].settings.config.threads > cores;
	putchar('\n');
	if (plan_compares(plan, "engine"))
		print_versions(plan);
	else if (shows_allocation(plan) && plan->runs[0].settings.config.engine->is_lfbuf)
		puts("allocs: frames given to new pages; swept: those a worker swept for.\n"
		     "touched: freelist entries dropped as in use again.");
	if (plan->common.config.series_ns)
		puts("low, high: the water marks. listed: frames on the freelists. swept: frames "
		     "that\n"
		     "a worker swept for. lost: time lost to contention, in all threads.");
	else if (plan->common.config.rate)
		puts("Latency counts from when an operation was due. backlog: operations that were "
		     "due\n"
		     "and not begun at the end; each counts with the time that it had waited.");
	else if (shows_scaling(plan))
		puts("effic.: the rate, over the threads times the rate of one thread.");
	if (oversubscribed && !plan->host->simulated)
		printf("Threads outnumber cores (%u here): those rows show how the cache bears\n"
		       "preemption, not how it scales.\n",
		       cores);
	fflush(stdout);
}

bool results_print(struct plan *plan)
{
	report *rows = rows_of(plan);

	print_rows(plan, rows);
	if (plan->format == REPORT_TABLE) {
		print_rankings(plan);
		print_notes(plan);
	}

	bool drawn = !plan->common.plot_path || drawing_write(plan, rows);

	report_free(rows);
	return drawn;
}
