/* options.c - The command line of lfb-bench replay. */
#include "replay/options.h"

#include <ctype.h>
#include <string.h>

#include "kit/plot.h"
#include "kit/policy.h"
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

static void parse_unit(struct arg arg, void *member)
{
	uint64_t *unit = member;

	if (strcmp(arg.text, "bytes") == 0)
		*unit = 1;
	else if (strcmp(arg.text, "sectors") == 0)
		*unit = TRACE_SECTOR_BYTES;
	else if (strcmp(arg.text, "pages") == 0)
		*unit = UNIT_PAGES;
	else if (isdigit((unsigned char)*arg.text))
		*unit = arg_size(arg);
	else
		usage_error("--%s: '%s' is not bytes, sectors, pages or a size", arg.option,
			    arg.text);
}

#define AT(member) OPTION_AT(struct replay_options, member)

static const struct option_spec table[] = {
	{ .help = "The pool (each list multiplies the runs):", .group = 1 },
	{ "policy", "P,..", "Replacement policies, or paths of shared objects", OPTION_NAME,
	  AT(setup.policy), .preset = OPTION_FIRST, .names = policy_name,
	  .accepts = policy_accepts_path, .sweep = 1 },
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

	{ .help = "The traces (by default, as their names, headers and values show):", .group = 2 },
	{ "format", "F", "txt or csv (a number a line, or a table), lis (ARC) or oracleGeneral",
	  AT(format), .parse = parse_format },
	{ "page-column", "C",
	  "The column of pages, keys or offsets: its name, or its position from 1", OPTION_TEXT,
	  AT(choices.columns[ROLE_PAGE]) },
	{ "file-column", "C,..", "The columns that together name a file, or 'none'", OPTION_TEXT,
	  AT(choices.columns[ROLE_FILE]) },
	{ "op-column", "C", "The column that says read or write, or 'none'", OPTION_TEXT,
	  AT(choices.columns[ROLE_OP]) },
	{ "size-column", "C", "The column of request sizes, or 'none'", OPTION_TEXT,
	  AT(choices.columns[ROLE_SIZE]) },
	{ "count-column", "C", "The column that says how often a request repeats, or 'none'",
	  OPTION_TEXT, AT(choices.columns[ROLE_COUNT]) },
	{ "page-size", "SIZE", "The page that offsets and sizes are cut into (4096)", OPTION_SIZE,
	  AT(choices.page_bytes) },
	{ "offset-unit", "U", "What the page column counts: bytes, sectors, pages, or a size",
	  AT(choices.offset_unit), .parse = parse_unit },
	{ "size-unit", "U", "Likewise for the size column", AT(choices.size_unit),
	  .parse = parse_unit },
	{ "ignore-sizes", NULL,
	  "One page a request; and unless a page size or unit is given, a page to each offset",
	  OPTION_SWITCH, AT(choices.ignore_sizes) },
	{ "write-ops", "OP,..", "The ops that write; all others read", OPTION_TEXT,
	  AT(choices.write_ops) },
	{ "text-keys", NULL, "Pages and files are names, even those that look like numbers",
	  OPTION_SWITCH, AT(choices.text_keys) },

	{ .help = "Results:", .group = 3 },
	{ "baseline", "P", "The policy whose misses the others' are divided by", OPTION_NAME,
	  AT(baseline), .preset = "clock", .names = policy_name, .accepts = policy_accepts_path },
	{ "summary", NULL, "Print only each policy's geometric mean and worst case", OPTION_SWITCH,
	  AT(summary_only) },
	{ "plot", "FILE.svg", "Also draw miss ratio against pool size", AT(plot),
	  .parse = plot_parse_path },
	{ 0 },
};

static const char doc[] =
	"Play a trace of page requests through the pool, and count misses and writes.\v"
	"TRACE is a file, or '-' for standard input, plain or compressed. "
	"Several traces are also summed up. "
	"With one thread and no reclaimers, the counts are the same every time.\n\n"
	"Example:\n"
	"  lfb-bench replay t.csv.zst --policy clock,adaptive --pool-pages 4096,10%";

static bool has_columns(const struct replay_options *options)
{
	for (enum trace_role role = 0; role < TRACE_ROLES; role++)
		if (options->choices.columns[role])
			return true;
	return false;
}

enum trace_format replay_format(const struct replay_options *options, const char *path)
{
	if (options_find(&options->line, "format")->given)
		return options->format;
	return has_columns(options) ? TRACE_CSV : trace_format_of_path(path);
}

bool replay_compares(const struct replay_options *options)
{
	return options->paths[1] || options->summary_only ||
	       options_find(&options->line, "baseline")->given;
}

void replay_parse_options(int argc, char **argv, struct replay_options *out)
{
	*out = (struct replay_options){ .line = { doc, .operands = "TRACE..." } };
	options_add(&out->line, table, out);
	options_add(&out->line, output_options, &out->output);
	out->paths = options_parse(&out->line, argc, argv);

	if (!out->paths[0])
		usage_error("no trace given; '-' is standard input");
	for (char **path = out->paths; *path; path++)
		for (char **earlier = out->paths; earlier < path; earlier++)
			if (strcmp(*earlier, *path) == 0)
				usage_error("the trace '%s' is given twice", *path);
	if (has_columns(out) && replay_format(out, out->paths[0]) != TRACE_CSV)
		usage_error("only --format csv has columns to choose");
}
