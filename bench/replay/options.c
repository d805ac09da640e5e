/* options.c - The command line of lfb-bench replay. */
#include "replay/options.h"

#include <string.h>

#include "kit/plot.h"
#include "policy/policy.h"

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

static void parse_size(struct arg arg, void *member)
{
	struct pool_size size = { 0 };

	if (strchr(arg.text, '%'))
		size.share = arg_share(arg);
	else
		size.pages = arg_count(arg, MIN_POOL_PAGES, TAPE_MAX_PAGES);
	if (!size.pages && size.share == 0)
		usage_error("--pool-pages: '%s' is no pool at all", arg.text);
	*(struct pool_size *)member = size;
}

static void parse_format(struct arg arg, void *member)
{
	if (!trace_format_named(arg.text, member))
		usage_error("--format: '%s' is not one of txt, lis, csv, oracleGeneral", arg.text);
}

#define AT(member) OPTION_AT(struct replay_options, member)

static const struct option_spec table[] = {
	{ .help = "The pool (each list multiplies the runs):", .group = 1 },
	{ "policy", "P,..", "Replacement policies", OPTION_NAME, AT(setup.policy),
	  .preset = OPTION_FIRST, .names = policy_name, .sweep = 1 },
	{ "pool-pages", "N,..",
	  "Pool sizes: pages, at least 16, or percentages of the trace's distinct pages", AT(size),
	  .preset = "1%,5%,10%,25%,50%", .parse = parse_size, .sweep = 1 },
	{ "prefer-clean", NULL, "Spare dirty victims for a while", OPTION_SWITCH,
	  AT(setup.prefer_clean) },
	{ "reclaimers", NULL, "Run the background reclaimers", OPTION_SWITCH,
	  AT(setup.reclaimers) },
	{ "partitions", "N", "Partitions of the pool", OPTION_COUNT, AT(setup.partitions),
	  .preset = "1", .min = 1, .max = 256 },
	{ "threads", "N,..", "Threads that share the requests", OPTION_COUNT, AT(setup.threads),
	  .preset = "1", .min = 1, .max = 1024, .sweep = 1, .needs = POOLED },

	{ .help = "The trace:", .group = 2 },
	{ "format", "F",
	  "txt (a number a line), lis (ARC), csv or oracleGeneral (default: by the file's name, "
	  "or else txt)",
	  AT(trace.format), .parse = parse_format },
	{ "page-column", "C",
	  "The CSV column of page ids: its name, or its position from 1 (default: by the header)",
	  OPTION_TEXT, AT(trace.columns[ROLE_PAGE]) },
	{ "file-column", "C", "Likewise for files, or 'none'", OPTION_TEXT,
	  AT(trace.columns[ROLE_FILE]) },
	{ "op-column", "C", "Likewise for read or write, or 'none'", OPTION_TEXT,
	  AT(trace.columns[ROLE_OP]) },

	{ .help = "Results:", .group = 3 },
	{ "plot", "FILE.svg", "Also draw miss ratio against pool size", AT(plot),
	  .parse = plot_parse_path },
	{ 0 },
};

static const char doc[] =
	"Play a trace of page requests through the pool, and count misses and writes.\v"
	"TRACE is a file, or '-' for standard input, plain or compressed with zstd. "
	"With one thread and no reclaimers, the counts are the same every time.\n\n"
	"Example:\n"
	"  lfb-bench replay t.csv.zst --policy clock,adaptive --pool-pages 4096,10%";

static void settle_format(struct replay_options *options)
{
	struct trace *trace = &options->trace;
	bool has_columns =
		trace->columns[ROLE_PAGE] || trace->columns[ROLE_FILE] || trace->columns[ROLE_OP];

	if (!options_find(&options->line, "format")->given)
		trace->format = has_columns ? TRACE_CSV : trace_format_of_path(options->path);
	if (has_columns && trace->format != TRACE_CSV)
		usage_error("only --format csv has columns to choose");
}

void replay_parse_options(int argc, char **argv, struct replay_options *out)
{
	*out = (struct replay_options){ .line = { doc, .operands = "TRACE" } };
	options_add(&out->line, table, out);
	options_add(&out->line, output_options, &out->output);

	char **paths = options_parse(&out->line, argc, argv);

	if (!paths[0])
		usage_error("no trace given; '-' is standard input");
	if (paths[1])
		usage_error("one trace at a time: '%s' is a second", paths[1]);
	out->path = paths[0];
	settle_format(out);
}
