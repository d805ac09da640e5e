/* summary.c - Each policy's misses over a baseline's, summed up across traces and pool sizes. */
#include "replay/summary.h"

#include <jansson.h>
#include <math.h>

static const struct report_column table_columns[] = {
	{ .field = "baseline", .heading = "misses over those of", .setting = true },
	{ .field = "policy" },
	{ .field = "threads", .setting = true },
	{ .field = "runs" },
	{ .field = "geometric_mean", .decimals = 4 },
	{ .field = "worst", .decimals = 4 },
	{ .field = "worst_pool_pages", .heading = "at pool_pages" },
	{ .field = "worst_trace", .heading = "of trace" },
	{ 0 },
};

static bool agree(const json_t *a, const json_t *b, const char *field)
{
	return json_equal(json_object_get(a, field), json_object_get(b, field));
}

static bool same_group(const json_t *a, const json_t *b)
{
	return agree(a, b, "policy") && agree(a, b, "threads");
}

static double ratio_of(const json_t *run)
{
	return json_number_value(json_object_get(run, "misses_over_baseline"));
}

/* Small shares of a small trace give one pool, which must not weigh more for that. */
static bool is_repeat(const report *runs, size_t index)
{
	const json_t *run = json_array_get(runs, index);

	while (index-- > 0 && agree(run, json_array_get(runs, index), "trace"))
		if (same_group(run, json_array_get(runs, index)) &&
		    agree(run, json_array_get(runs, index), "pool_pages"))
			return true;
	return false;
}

static void add_group(report *rows, const report *runs, const json_t *first)
{
	const json_t *worst = first;
	double logarithms = 0;
	uint64_t count = 0;

	for (size_t i = 0; i < json_array_size(runs); i++) {
		const json_t *run = json_array_get(runs, i);

		if (!same_group(first, run) || is_repeat(runs, i))
			continue;
		logarithms += log(ratio_of(run));
		count++;
		if (ratio_of(run) > ratio_of(worst))
			worst = run;
	}
	report_row(rows);
	report_value(rows, "policy", json_object_get(first, "policy"));
	report_value(rows, "threads", json_object_get(first, "threads"));
	report_value(rows, "baseline", json_object_get(first, "baseline"));
	report_count(rows, "runs", count);
	report_real(rows, "geometric_mean", exp(logarithms / (double)count));
	report_real(rows, "worst", ratio_of(worst));
	report_value(rows, "worst_trace", json_object_get(worst, "trace"));
	report_value(rows, "worst_pool_pages", json_object_get(worst, "pool_pages"));
	report_value(rows, "commit", json_object_get(first, "commit"));
}

void summary_print(const report *runs, enum report_format format)
{
	report *rows = report_new();

	for (size_t i = 0; i < json_array_size(runs); i++) {
		const json_t *run = json_array_get(runs, i);
		bool done = false;

		for (size_t row = 0; row < json_array_size(rows); row++)
			done |= same_group(run, json_array_get(rows, row));
		if (!done)
			add_group(rows, runs, run);
	}
	report_print(rows, format, table_columns);
	report_free(rows);
}
