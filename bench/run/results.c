/* results.c - The runs' table, its notes, and their plot. */
#include "run/results.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kit/memory.h"
#include "kit/plot.h"
#include "kit/team.h"
#include "run/rows.h"

enum { EFFICIENCY_COLUMN = 3, P99_COLUMN = 9 };

static const struct report_column figures[] = {
	{ .field = "threads" },
	{ .field = "round" },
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

static const struct report_column contention[] = {
	{ "cas_retries", "retries", .scale = REPORT_COUNT },
	{ "buffers_alloc", "allocs", .scale = REPORT_COUNT },
	{ "buffers_backend_clocksweep", "swept", .scale = REPORT_COUNT },
	{ "buffers_touched_freelist", "touched", .scale = REPORT_COUNT },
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
static bool shows_contention(const struct plan *plan)
{
	return !plan->host->columns && !plan_compares(plan, "engine");
}

struct report_column *results_setting_columns(const struct plan *plan, struct report_column *next)
{
	if (plan->host->simulated)
		*next++ = simulated;
	return options_columns(&plan->options, next);
}

static void print_rows(const struct plan *plan, const report *rows)
{
	const struct report_column *more = plan->host->columns;
	size_t more_count = 0;

	while (more && more[more_count].field)
		more_count++;

	struct report_column *columns =
		must_calloc(OPTIONS_MAX + COUNT_OF(figures) + COUNT_OF(contention) + more_count + 3,
			    sizeof(*columns));
	struct report_column *next = results_setting_columns(plan, columns);

	/* A terminal has room for only one of these two. */
	for (size_t i = 0; i < COUNT_OF(figures); i++)
		if (i != (shows_scaling(plan) ? P99_COLUMN : EFFICIENCY_COLUMN))
			*next++ = figures[i];
	if (plan_compares(plan, "engine") || plan_compares(plan, "reclaim"))
		*next++ = background;
	if (shows_contention(plan))
		next = mempcpy(next, contention, sizeof(contention));
	for (size_t i = 0; i < more_count; i++)
		*next++ = more[i];
	report_print(rows, plan->format, columns);
	free(columns);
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
	else if (shows_contention(plan) && plan->runs[0].settings.config.engine->is_lfbuf)
		puts("retries: failed compare-and-swaps. allocs: frames given to new pages; "
		     "swept:\n"
		     "those a worker swept for. touched: freelist entries dropped as in use "
		     "again.");
	if (shows_scaling(plan))
		puts("effic.: the rate, over the threads times the rate of one thread.");
	if (oversubscribed && !plan->host->simulated)
		printf("Threads outnumber cores (%u here): those rows show how the cache bears\n"
		       "preemption, not how it scales.\n",
		       cores);
	fflush(stdout);
}

static bool draw(const struct plan *plan, const report *rows)
{
	char *title =
		plan->host->simulated
			? must_format("%s run, simulated: a core for each thread", plan->host->name)
			: must_format("%s run, %u cores", plan->host->name, team_cores());
	struct plot plot = {
		.title = title,
		.x = { "threads", "threads", .logarithmic = true },
		.y = { { "ops_per_sec", "operations a second", .large = true },
		       { "p999_ns", "p99.9 latency (ns)", .logarithmic = true, .large = true } },
	};
	const char **field = plot.line_fields;

	for (size_t i = 0; i < plan->options.count; i++)
		if (plan->options.at[i].spec->shown)
			*field++ = plan->options.at[i].spec->column.field;

	bool drawn = plot_write(rows, &plot, plan->common.plot_path);

	free(title);
	return drawn;
}

bool results_print(struct plan *plan)
{
	report *rows = rows_of(plan);

	print_rows(plan, rows);
	if (plan->format == REPORT_TABLE)
		print_notes(plan);

	bool drawn = !plan->common.plot_path || draw(plan, rows);

	report_free(rows);
	return drawn;
}
