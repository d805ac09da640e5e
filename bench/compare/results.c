/* results.c - The verdicts, as rows and as a table. */
#include "compare/results.h"

#include <jansson.h>
#include <string.h>

#include "compare/verdict.h"
#include "kit/commit.h"
#include "kit/memory.h"

static const struct report_column figures[] = {
	{ "repeats", "rounds", .setting = true },
	{ "old_commit", "old commit", .setting = true },
	{ "new_commit", "new commit", .setting = true },
	{ .field = "threads" },
	{ "old_ops_per_sec", "old ops/s", .scale = REPORT_COUNT },
	{ "new_ops_per_sec", "new ops/s", .scale = REPORT_COUNT },
	{ "ratio", "new/old", .decimals = 3 },
	{ "ratio_ci_low", "from", .decimals = 3 },
	{ "ratio_ci_high", "to", .decimals = 3 },
	{ .field = "verdict" },
};

static void add_settings(report *rows, const json_t *ran)
{
	for (const struct option_spec *spec = run_options; spec->help; spec++)
		if (spec->column.field)
			report_value(rows, spec->column.field,
				     json_object_get(ran, spec->column.field));
}

static const char *verdict_text(struct verdict verdict)
{
	if (!verdict.different)
		return "unproven";
	return verdict.ratio > 1 ? "faster" : "slower";
}

static void add_row(report *rows, const struct comparison *comparison, const struct build *builds,
		    size_t row)
{
	double confidence = confidence_for(comparison->error_rate, build_row_count(&builds[NEW]));
	double old_rates[ROUNDS_MAX], new_rates[ROUNDS_MAX];
	unsigned rounds = comparison->rounds;

	build_rates(&builds[OLD], row, old_rates);
	build_rates(&builds[NEW], row, new_rates);

	struct verdict verdict = verdict_of(old_rates, new_rates, rounds, confidence);

	report_row(rows);
	add_settings(rows, build_row(&builds[NEW], row));
	report_real(rows, "old_ops_per_sec", old_rates[median_index(old_rates, rounds)]);
	report_real(rows, "new_ops_per_sec", new_rates[median_index(new_rates, rounds)]);
	report_real(rows, "ratio", verdict.ratio);
	report_real(rows, "ratio_ci_low", verdict.bounds.low);
	report_real(rows, "ratio_ci_high", verdict.bounds.high);
	report_real(rows, "ci_confidence", verdict.bounds.confidence);
	report_flag(rows, "different", verdict.different);
	report_text(rows, "verdict", verdict_text(verdict));
	report_real(rows, "error_rate", comparison->error_rate);
	report_count(rows, "repeats", rounds);
	report_count(rows, "order_seed", comparison->order_seed);
	report_value(rows, "old_commit", json_object_get(build_row(&builds[OLD], row), "commit"));
	report_value(rows, "new_commit", json_object_get(build_row(&builds[NEW], row), "commit"));
	report_text(rows, "commit", build_commit);
}

void comparison_print(const struct comparison *comparison, const struct build builds[BUILDS])
{
	struct report_column columns[OPTIONS_MAX + COUNT_OF(figures) + 1] = { 0 };
	report *rows = report_new();

	memcpy(options_columns(&comparison->options, columns), figures, sizeof(figures));
	for (size_t row = 0; row < build_row_count(&builds[NEW]); row++)
		add_row(rows, comparison, builds, row);
	report_print(rows, comparison->format, columns);
	if (comparison->format == REPORT_TABLE)
		printf("\nnew/old: the median of the rounds' ratios, and its interval. unproven: "
		       "that\n"
		       "includes 1. The odds that equal builds get another verdict in any row: "
		       "%g%%.\n",
		       100 * comparison->error_rate);
	report_free(rows);
}
