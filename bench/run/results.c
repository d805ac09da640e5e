/* results.c - The runs' table, its notes, and their plot. */
#include "run/results.h"

#include <stdlib.h>
#include <string.h>

#include "kit/memory.h"
#include "kit/plot.h"
#include "kit/team.h"
#include "run/rows.h"

/* Shown above the table where all runs agree, and as columns where they do not. */
static const struct {
	struct report_column column;
	enum option_id axis; /* Shown only if this option was given; AXES for always. */
} settings[] = {
	{ { .field = "workload" }, AXES },
	{ { "write_share", "writes", .percent = true }, AXES },
	{ { .field = "dependent" }, OPT_DEPENDENT },
	{ { .field = "engine" }, AXES },
	{ { .field = "reclaim" }, OPT_RECLAIM },
	{ { .field = "policy" }, AXES },
	{ { "pool_pages", .heading = "pool pages" }, AXES },
	{ { .field = "direct" }, OPT_DIRECT },
	{ { .field = "cold" }, OPT_COLD },
	{ { "disk_latency_ns", "disk latency", .scale = REPORT_TIME }, OPT_DISK_LATENCY },
	{ { .field = "access" }, OPT_ACCESS },
	{ { .field = "depth" }, OPT_DEPTH },
	{ { .field = "ring" }, AXES },
	{ { "kernel_readahead", .heading = "read-ahead" }, OPT_KERNEL_READAHEAD },
	{ { "checkpoint_interval_ns", "interval", .scale = REPORT_TIME }, OPT_CHECKPOINT_INTERVAL },
	{ { .field = "partitions" }, OPT_PARTITIONS },
	{ { "max_writers", .heading = "max writers" }, OPT_MAX_WRITERS },
	{ { .field = "marks" }, OPT_MARKS },
	{ { "no_background_threads", .heading = "no background" }, OPT_NO_BACKGROUND_THREADS },
	{ { "prefer_clean", .heading = "prefer clean" }, OPT_PREFER_CLEAN },
	{ { "no_sync", .heading = "no sync" }, OPT_NO_SYNC },
	{ { "no_io_uring", .heading = "no io_uring" }, OPT_NO_IO_URING },
	{ { .field = "file" }, AXES },
	{ { "data_pages", .heading = "data pages" }, AXES },
	{ { "page_size", .heading = "page size" }, AXES },
	{ { .field = "seed" }, AXES },
	{ { .field = "repeats" }, AXES },
};

static const struct report_column figures[] = {
	{ .field = "threads" },
	{ "ops_per_sec", "ops/s", .scale = REPORT_COUNT },
	{ "spread", .percent = true },
	{ "vs_best_rival", "vs rival", .decimals = 2 },
	{ "miss_ratio", "misses", .decimals = 1, .percent = true },
	{ "hot_hit_ratio", "hot hits", .decimals = 1, .percent = true },
	{ "p50_ns", "p50", .scale = REPORT_TIME },
	{ "p99_ns", "p99", .scale = REPORT_TIME },
	{ "p999_ns", "p99.9", .scale = REPORT_TIME },

	{ .field = "checkpoints" },
	{ "checkpoint_mean_ns", "each", .scale = REPORT_TIME },
};

static const struct report_column background = { "background_cpu_ns", "bg CPU",
						 .scale = REPORT_TIME };

/* These give way when engines are compared, since only lfbuf has them. */
static const struct report_column contention[] = {
	{ "cas_retries", "retries", .scale = REPORT_COUNT },
	{ "buffers_alloc", "allocs", .scale = REPORT_COUNT },
	{ "buffers_backend_clocksweep", "swept", .scale = REPORT_COUNT },
	{ "buffers_touched_freelist", "touched", .scale = REPORT_COUNT },
};

static bool compares_engines(const struct plan *plan)
{
	return option_values(&plan->options, OPT_ENGINE) > 1;
}

static void print_rows(const struct plan *plan, const report *rows)
{
	struct report_column
		columns[COUNT_OF(settings) + COUNT_OF(figures) + COUNT_OF(contention) + 2] = { 0 };
	struct report_column *next = columns;

	for (size_t i = 0; i < COUNT_OF(settings); i++) {
		if (settings[i].axis == AXES || plan->options.axes[settings[i].axis].count) {
			*next = settings[i].column;
			next++->setting = true;
		}
	}
	next = mempcpy(next, figures, sizeof(figures));
	if (compares_engines(plan) || option_values(&plan->options, OPT_RECLAIM) > 1)
		*next++ = background;
	if (!compares_engines(plan))
		memcpy(next, contention, sizeof(contention));
	report_print(rows, (enum report_format)plan->options.output_format, columns);
}

static void print_versions(const struct plan *plan)
{
	for (size_t i = 0; i < plan->run_count; i++) {
		const struct engine *engine = plan->runs[i].config.engine;
		size_t first = 0;

		while (plan->runs[first].config.engine->version != engine->version)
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
		oversubscribed |= plan->runs[i].config.threads > cores;
	putchar('\n');
	if (compares_engines(plan))
		print_versions(plan);
	else if (plan->runs[0].config.engine == &lfbuf_engine)
		puts("retries: failed compare-and-swaps. allocs: frames given to new pages; "
		     "swept:\n"
		     "those a worker swept for. touched: freelist entries dropped as in use "
		     "again.");
	if (oversubscribed)
		printf("Threads outnumber cores (%u here): those rows show how the cache bears\n"
		       "preemption, not how it scales.\n",
		       cores);
	fflush(stdout);
}

static bool draw(const report *rows, const char *path)
{
	char *title = must_format("lfb-bench run, %u cores", team_cores());
	struct plot plot = {
		.title = title,
		.x = { "threads", "threads", .logarithmic = true },
		.y = { { "ops_per_sec", "operations a second", .large = true },
		       { "p999_ns", "p99.9 latency (ns)", .logarithmic = true, .large = true } },
	};

	_Static_assert(COUNT_OF(settings) <= COUNT_OF(plot.line_fields), "too many settings");
	for (size_t i = 0; i < COUNT_OF(settings); i++)
		plot.line_fields[i] = settings[i].column.field;

	bool drawn = plot_write(rows, &plot, path);

	free(title);
	return drawn;
}

bool results_print(struct plan *plan)
{
	if (plan->runs[0].round_count == 0)
		return true;

	report *rows = rows_of(plan);

	print_rows(plan, rows);
	if (plan->options.output_format == REPORT_TABLE)
		print_notes(plan);

	bool drawn = !plan->options.plot_path || draw(rows, plan->options.plot_path);

	report_free(rows);
	return drawn;
}
