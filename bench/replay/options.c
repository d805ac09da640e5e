/* options.c - The command line of lfb-bench replay. */
#include "replay/options.h"

#include <stdlib.h>
#include <string.h>

#include "kit/memory.h"
#include "kit/plot.h"
#include "policy/policy.h"

enum key {
	KEY_POLICY = 256,
	KEY_POOL_PAGES,
	KEY_PREFER_CLEAN,
	KEY_RECLAIMERS,
	KEY_PARTITIONS,
	KEY_THREADS,
	KEY_FORMAT,
	KEY_PAGE_COLUMN,
	KEY_FILE_COLUMN,
	KEY_OP_COLUMN,
	KEY_OUTPUT,
	KEY_PLOT,
};

static const struct argp_option option_table[] = {
	{ .doc = "The pool (each list multiplies the runs):", .group = 1 },
	{ "policy", KEY_POLICY, "P,..", 0, "Replacement policies", 0 },
	{ "pool-pages", KEY_POOL_PAGES, "N,..", 0,
	  "Pool sizes: pages, at least 16, or percentages of the trace's distinct pages "
	  "(default 1%,5%,10%,25%,50%)",
	  0 },
	{ "prefer-clean", KEY_PREFER_CLEAN, NULL, 0, "Spare dirty victims for a while", 0 },
	{ "reclaimers", KEY_RECLAIMERS, NULL, 0, "Run the background reclaimers", 0 },
	{ "partitions", KEY_PARTITIONS, "N", 0, "Partitions of the pool (default 1)", 0 },
	{ "threads", KEY_THREADS, "N,..", 0, "Threads that share the requests (default 1)", 0 },
	{ .doc = "The trace:", .group = 2 },
	{ "format", KEY_FORMAT, "F", 0,
	  "txt (a number a line), lis (ARC), csv or oracleGeneral (default: by the file's name, "
	  "or else txt)",
	  0 },
	{ "page-column", KEY_PAGE_COLUMN, "C", 0,
	  "The CSV column of page ids: its name, or its position from 1 (default: by the header)",
	  0 },
	{ "file-column", KEY_FILE_COLUMN, "C", 0, "Likewise for files, or 'none'", 0 },
	{ "op-column", KEY_OP_COLUMN, "C", 0, "Likewise for read or write, or 'none'", 0 },
	{ .doc = "Results:", .group = 3 },
	{ "output", KEY_OUTPUT, "FORM", 0, "table (default), csv or json", 0 },
	{ "plot", KEY_PLOT, "FILE.svg", 0, "Also draw miss ratio against pool size", 0 },
	{ 0 },
};

/* The library's policies, then the bound. */
static const char *policy_name(size_t index)
{
	size_t count = 0;

	while (lfb_policies[count])
		count++;
	if (index < count)
		return lfb_policies[index]->name;
	return index == count ? BELADY : NULL;
}

static char *filter_help(int key, const char *text, void *input)
{
	char *names, *longer;

	(void)input;
	if (key != KEY_POLICY)
		return (char *)text;
	names = arg_choices(policy_name);
	longer = must_format("%s: %s (default %s)", text, names, policy_name(0));
	free(names);
	return longer;
}

static void parse_policies(const struct argp_state *state, char *text, struct replay_options *out)
{
	out->policies = arg_list(state, "--policy", text);
	for (size_t i = 0; i < out->policies.count; i++)
		arg_choice(state, "--policy", out->policies.items[i], policy_name);
}

static void parse_sizes(const struct argp_state *state, char *text, struct replay_options *out)
{
	struct arg_list list = arg_list(state, "--pool-pages", text);

	for (size_t i = 0; i < list.count; i++) {
		const char *item = list.items[i];
		struct pool_size size = { 0 };

		if (strchr(item, '%'))
			size.share = arg_share(state, "--pool-pages", item);
		else
			size.pages = arg_count(state, "--pool-pages", item, MIN_POOL_PAGES,
					       TAPE_MAX_PAGES);
		if (!size.pages && size.share == 0)
			usage_error(state, "--pool-pages: '%s' is no pool at all", item);
		out->sizes[i] = size;
	}
	out->size_count = list.count;
}

static void parse_threads(const struct argp_state *state, char *text, struct replay_options *out)
{
	struct arg_list list = arg_list(state, "--threads", text);

	for (size_t i = 0; i < list.count; i++)
		out->threads[i] = (unsigned)arg_count(state, "--threads", list.items[i], 1, 1024);
	out->thread_count = list.count;
}

static void settle_format(const struct argp_state *state, struct replay_options *options)
{
	struct trace *trace = &options->trace;
	bool has_columns =
		trace->columns[ROLE_PAGE] || trace->columns[ROLE_FILE] || trace->columns[ROLE_OP];

	if (!options->format_given)
		trace->format = has_columns ? TRACE_CSV : trace_format_of_path(options->path);
	if (has_columns && trace->format != TRACE_CSV)
		usage_error(state, "only --format csv has columns to choose");
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct replay_options *options = state->input;

	switch (key) {
	case KEY_POLICY:
		parse_policies(state, arg, options);
		return 0;
	case KEY_POOL_PAGES:
		parse_sizes(state, arg, options);
		return 0;
	case KEY_PREFER_CLEAN:
		options->setup.prefer_clean = true;
		return 0;
	case KEY_RECLAIMERS:
		options->setup.reclaimers = true;
		return 0;
	case KEY_PARTITIONS:
		options->setup.partitions = (unsigned)arg_count(state, "--partitions", arg, 1, 256);
		return 0;
	case KEY_THREADS:
		parse_threads(state, arg, options);
		return 0;
	case KEY_FORMAT:
		options->format_given = true;
		if (!trace_format_named(arg, &options->trace.format))
			usage_error(state,
				    "--format: '%s' is not one of txt, lis, csv, oracleGeneral",
				    arg);
		return 0;
	case KEY_PAGE_COLUMN:
	case KEY_FILE_COLUMN:
	case KEY_OP_COLUMN:
		options->trace.columns[ROLE_PAGE + key - KEY_PAGE_COLUMN] = arg;
		return 0;
	case KEY_OUTPUT:
		options->output =
			(enum report_format)arg_choice(state, "--output", arg, report_format_name);
		return 0;
	case KEY_PLOT:
		options->plot = plot_path_arg(state, arg);
		return 0;
	case ARGP_KEY_ARG:
		if (options->path)
			usage_error(state, "one trace at a time: '%s' is a second", arg);
		options->path = arg;
		return 0;
	case ARGP_KEY_NO_ARGS:
		usage_error(state, "no trace given; '-' is standard input");
	case ARGP_KEY_END:
		settle_format(state, options);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

void replay_parse_options(int argc, char **argv, struct replay_options *out)
{
	static const struct argp argp = {
		.options = option_table,
		.parser = parse_option,
		.args_doc = "TRACE",
		.doc = "Play a trace of page requests through the pool, and count misses and "
		       "writes."
		       "\vTRACE is a file, or '-' for standard input, plain or compressed with "
		       "zstd. "
		       "With one thread and no reclaimers, the counts are the same every time.\n\n"
		       "Example:\n"
		       "  lfb-bench replay t.csv.zst --policy clock,adaptive --pool-pages 4096,10%",
		.help_filter = filter_help,
	};

	*out = (struct replay_options){
		.policies = { 1, { policy_name(0) } },
		.sizes = { { 0, 0.01 }, { 0, 0.05 }, { 0, 0.1 }, { 0, 0.25 }, { 0, 0.5 } },
		.size_count = 5,
		.threads = { 1 },
		.thread_count = 1,
		.setup.partitions = 1,
	};
	argp_parse(&argp, argc, argv, 0, NULL, out);
}
