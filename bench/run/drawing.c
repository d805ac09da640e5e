/* drawing.c - Chooses a plot's x axis, its panels and its lines. */
#include "run/drawing.h"

#include <stdlib.h>
#include <string.h>

#include "kit/memory.h"
#include "kit/plot.h"
#include "kit/team.h"

static const struct plot_axis closed_loop[PLOT_PANELS] = {
	{ "ops_per_sec", "operations a second", .large = true },
	{ "p999_ns", "p99.9 latency (ns)", .logarithmic = true, .large = true },
};

static const struct plot_axis open_loop[PLOT_PANELS] = {
	{ "p50_ns", "p50 latency (ns)", .logarithmic = true, .large = true },
	{ "p99_ns", "p99 latency (ns)", .logarithmic = true, .large = true },
	{ "p999_ns", "p99.9 latency (ns)", .logarithmic = true, .large = true },
	{ "ops_per_sec", "operations served a second", .large = true },
};

static const struct plot_axis over_time[PLOT_PANELS] = {
	{ "ops_per_sec", "operations a second", .large = true },
	{ "miss_ratio", .label = "miss ratio" },
	{ "freelist_depth", "frames", .beside = { "low_mark", "high_mark" } },
	{ "contention_ns", "time lost to contention (ms)", .unit = 1e6 },
};

static const struct plot_axis time_axis = { "time_ns", "time (ms)", .unit = 1e6 };

/* The higher, the better an x axis. Words, such as engines, make better lines than numbers do. */
static size_t merit(const struct option_state *option, const report *rows)
{
	enum { WORDS = 1, PRESET_NUMBERS, NUMBERS, LOAD };
	const struct option_spec *spec = option->spec;

	if (option->count < 2 || !spec->column.field)
		return 0;

	size_t kind = strcmp(spec->name, "rate") == 0		    ? LOAD
		      : !plot_has_numbers(rows, spec->column.field) ? WORDS
		      : option->given				    ? NUMBERS
								    : PRESET_NUMBERS;

	return kind * OPTION_MAX_VALUES + option->count;
}

static const struct option_spec *swept_option(const struct plan *plan, const report *rows)
{
	const struct option_state *best = options_find(&plan->options, "threads");

	for (size_t i = 0; i < plan->options.count; i++)
		if (merit(&plan->options.at[i], rows) > merit(best, rows))
			best = &plan->options.at[i];
	return best->spec;
}

static struct plot_axis axis_of(const struct option_spec *spec)
{
	const struct report_column *column = &spec->column;
	struct plot_axis axis = { column->field, column->heading ? column->heading : column->field,
				  .logarithmic =
					  spec->kind != OPTION_SHARE && spec->kind != OPTION_REAL,
				  .marked_as = column };

	if (strcmp(spec->name, "rate") == 0)
		axis.label = "offered load (operations a second)";
	return axis;
}

/* Only options with lists tell lines apart. Other settings may follow from the x axis. */
static void choose_lines(const struct plan *plan, struct plot *plot)
{
	const char **next = plot->line_fields;

	/* The first also names a line that is alone. */
	*next++ = strcmp(plot->x.field, "workload") == 0 ? "engine" : "workload";
	for (size_t i = 0; i < plan->options.count; i++) {
		const char *field = plan->options.at[i].spec->column.field;

		if (plan->options.at[i].count > 1 && field && strcmp(field, plot->x.field) != 0 &&
		    strcmp(field, plot->line_fields[0]) != 0)
			*next++ = field;
	}
	*next = "round";
}

bool drawing_write(const struct plan *plan, const report *rows)
{
	const struct config *config = &plan->common.config;
	char *title =
		plan->host->simulated
			? must_format("%s run, simulated: a core for each thread", plan->host->name)
			: must_format("%s run, %u cores", plan->host->name, team_cores());
	struct plot plot = { title, .x = config->series_ns ? time_axis
							   : axis_of(swept_option(plan, rows)) };

	memcpy(plot.y,
	       config->series_ns ? over_time
	       : config->rate	 ? open_loop
				 : closed_loop,
	       sizeof(plot.y));
	choose_lines(plan, &plot);

	bool drawn = plot_write(rows, &plot, plan->common.plot_path);

	free(title);
	return drawn;
}
