/* check.c - "lfb-sim check": the published loops on virtual cores, beside their real figures. */
#include <stdio.h>
#include <stdlib.h>

#include "kit/commit.h"
#include "kit/options.h"
#include "simulated/profile.h"
#include "simulated/published.h"

static const char doc[] =
	"Run loops whose speed on large machines has been published, each on the built-in profile "
	"of that processor's maker. Rates are millions of operations a second.";

static const struct report_column columns[] = {
	{ .field = "machine" },
	{ .field = "loop" },
	{ .field = "threads" },
	{ .field = "nodes" },
	{ .field = "stripes" },
	{ "published_mops", "published", .decimals = 1 },
	{ "simulated_mops", "simulated", .decimals = 1 },
	{ "ratio", .decimals = 2 },
	{ .field = "fitted" },
	{ 0 },
};

static void add_row(report *rows, const struct published_series *series,
		    const struct published_point *point)
{
	struct sim_machine machine = profile_load(series->profile);
	struct loop loop = { series->turn, point->threads, point->stripes, series->work_ns };

	machine.nodes = point->nodes;
	double rate = loop_rate(&machine, &loop);

	report_row(rows);
	report_text(rows, "machine", series->profile);
	report_text(rows, "loop", series->name);
	report_count(rows, "threads", point->threads);
	report_count(rows, "nodes", point->nodes);
	report_count(rows, "stripes", point->stripes);
	report_real(rows, "published_mops", point->rate);
	report_real(rows, "simulated_mops", rate);
	report_real(rows, "ratio", rate / point->rate);
	report_flag(rows, "fitted", point->fitted);
	report_text(rows, "source", series->source);
	report_text(rows, "commit", build_commit);
}

static int check(int argc, char **argv)
{
	struct options options = { .doc = doc };
	enum report_format format;

	options_add(&options, output_options, &format);
	options_parse(&options, argc, argv);

	report *rows = report_new();

	for (const struct published_series *series = published; series->name; series++)
		for (const struct published_point *point = series->points; point->threads; point++)
			add_row(rows, series, point);
	report_print(rows, format, columns);
	report_free(rows);
	if (format == REPORT_TABLE) {
		puts("");
		for (const struct published_series *series = published; series->name; series++)
			printf("%s, %s: %s\n", series->profile, series->name, series->source);
	}
	return EXIT_SUCCESS;
}

const struct command check_command = { "check", check,
				       "Compare the simulator with figures from large machines" };
