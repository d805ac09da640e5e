/* options.c - The command line of "lfb-bench compare": its own options, and those it passes on. */
#include "compare/options.h"

#include <glib.h>
#include <string.h>

#include "kit/memory.h"
#include "kit/rounds.h"

static const char doc[] =
	"Measure two builds of lfb-bench in turn, and say which differences are real. "
	"Each round starts 'PROGRAM run' once for each, in random order. "
	"Defaults are in parentheses; they are small, since many short rounds bear noise best.\v"
	"'lfb-bench run --help' describes the workloads.\n"
	"\n"
	"Examples:\n"
	"  lfb-bench compare old/bench/lfb-bench build/bench/lfb-bench\n"
	"  lfb-bench compare ./old ./new --workload zipf,hot --threads 1,2 --repeat 300";

#define AT(member) OPTION_AT(struct comparison, member)

static const struct option_spec own_options[] = {
	{ .help = "The results:", .group = RUN_RESULTS_GROUP },
	{ "repeat", "N", "Rounds; choose them before you see a result", OPTION_COUNT, AT(rounds),
	  .preset = "100", .min = 2, .max = ROUNDS_MAX },
	{ "error-rate", "SHARE", "The odds that equal builds are called different in any row",
	  OPTION_SHARE, AT(error_rate), .preset = "1%" },
	{ "order-seed", "N", "Seed of the order within rounds (a new one each time)", OPTION_COUNT,
	  AT(order_seed), .max = INT64_MAX },
	{ 0 },
};

static const struct {
	const char *option, *preset;
	const char *unless; /* An option that takes its place. */
} small_defaults[] = {
	{ "threads", "1", NULL },
	{ "duration", "10ms", "requests" },
	{ "data-size", "8MB", "file" },
	{ "pool-size", "2MB", NULL },
};

/* The rest are left to each program, since an older one may not know them. */
static bool is_passed_on(const struct options *options, const struct option_state *option)
{
	if (option->given)
		return true;
	for (size_t i = 0; i < COUNT_OF(small_defaults); i++)
		if (option == options_find(options, small_defaults[i].option))
			return !small_defaults[i].unless ||
			       !options_find(options, small_defaults[i].unless)->given;
	return false;
}

static char *argument_for(const struct option_state *option)
{
	GString *argument = g_string_new("--");

	g_string_append(argument, option->spec->name);
	for (size_t i = 0; i < option->count; i++)
		g_string_append_printf(argument, "%c%s", i ? ',' : '=', option->values[i]);
	if (option->text)
		g_string_append_printf(argument, "=%s", option->text);
	return g_string_free(argument, false);
}

/* Of the first @count options. */
static char **run_arguments(const struct options *options, size_t count)
{
	char **arguments = g_new0(char *, count + 3), **next = arguments;

	*next++ = g_strdup("run");
	*next++ = g_strdup("--output=json");
	for (size_t i = 0; i < count; i++)
		if (is_passed_on(options, &options->at[i]))
			*next++ = argument_for(&options->at[i]);
	return arguments;
}

void comparison_from_arguments(struct comparison *comparison, int argc, char **argv)
{
	static struct settings checked; /* Parsed only so that a mistake is caught here. */
	struct options *options = &comparison->options;

	*comparison = (struct comparison){ .options = { .doc = doc,
							.operands = "OLD_PROGRAM NEW_PROGRAM" },
					   .order_seed = g_random_int() };
	options_add(options, run_options, &checked);

	size_t run_option_count = options->count;

	options_add(options, own_options, comparison);
	options_add(options, output_options, &comparison->format);
	for (size_t i = 0; i < COUNT_OF(small_defaults); i++)
		options_preset(options, small_defaults[i].option, small_defaults[i].preset);

	char **operands = options_parse(options, argc, argv);

	if (g_strv_length(operands) != BUILDS)
		usage_error("give two programs, the old and then the new");
	if (options_find(options, "rate")->given)
		usage_error("--rate would fix the throughput that is to be compared");
	if (comparison->error_rate == 0 || comparison->error_rate > 0.5)
		usage_error("--error-rate must be more than 0, and at most 50%%");
	memcpy(comparison->programs, operands, sizeof(comparison->programs));
	comparison->arguments = run_arguments(options, run_option_count);
}
