/* rounds.c - How long, how often, and in what form. */
#include "kit/rounds.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "kit/args.h"

enum { KEY_DURATION = 512, KEY_REPEAT, KEY_OUTPUT };
enum { DEFAULT_DURATION_NS = 200000000, DEFAULT_ROUNDS = 3 };

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct rounds *rounds = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		*rounds = (struct rounds){ DEFAULT_ROUNDS, DEFAULT_DURATION_NS, REPORT_TABLE };
		return 0;
	case KEY_DURATION:
		rounds->duration_ns = arg_duration(state, "--duration", arg);
		if (!rounds->duration_ns)
			usage_error(state, "--duration must be more than 0");
		return 0;
	case KEY_REPEAT:
		rounds->count = (unsigned)arg_count(state, "--repeat", arg, 1, ROUNDS_MAX);
		return 0;
	case KEY_OUTPUT:
		rounds->format =
			(enum report_format)arg_choice(state, "--output", arg, report_format_name);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp_option help[] = {
	{ "duration", KEY_DURATION, "TIME", 0, "Measure each run this long (200ms)", 0 },
	{ "repeat", KEY_REPEAT, "N", 0, "Interleave N rounds of all runs, and give medians (3)",
	  0 },
	{ "output", KEY_OUTPUT, "FORMAT", 0, "table, csv or json (table)", 0 },
	{ 0 },
};

static const struct argp argp = { .options = help, .parser = parse_option };

const struct argp_child rounds_argp[] = { { .argp = &argp }, { 0 } };

static int ascending(const void *a, const void *b)
{
	double x = *(const double *)a, y = *(const double *)b;

	return (x > y) - (x < y);
}

static void add_bound(report *rows, const char *field, const char *bound, double value)
{
	char name[64];

	snprintf(name, sizeof(name), "%s_%s", field, bound);
	report_real(rows, name, value);
}

void rounds_report(const struct rounds *rounds, report *rows, const char *field, double *values)
{
	size_t last = rounds->count - 1;

	qsort(values, rounds->count, sizeof(*values), ascending);

	double least = values[0], median = values[last / 2], most = values[last];

	report_real(rows, field, median);
	add_bound(rows, field, "min", least);
	add_bound(rows, field, "max", most);
	report_real(rows, "spread", last && median > 0 ? (most - least) / median : NAN);
	report_count(rows, "repeats", rounds->count);
}
