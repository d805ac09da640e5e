/* options.c - The options of "lfb-bench run": all that is said of each. */
#include "run/options.h"

#include <stdio.h>
#include <string.h>

#include "designs/design.h"
#include "engines/engine.h"
#include "kit/memory.h"
#include "kit/plot.h"
#include "kit/policy.h"
#include "kit/rounds.h"
#include "policy/policy.h"
#include "workloads/workload.h"

#define MAX_RATE UINT64_C(100000000000)

enum { MAX_THREADS = 4096, MIN_POOL_PAGES = 16, MAX_SKEW = 10 };

unsigned traits_of(const struct config *config)
{
	const struct design *design = config->design;
	bool background = !config->no_background_threads;
	unsigned traits = (config->workload->takes_write_share ? SHARES_WRITES : 0) |
			  (config->workload->takes_skew ? SKEWED : 0) |
			  (config->workload->appends ? 0 : CHOOSES_PAGES);

	if (!config->engine->is_lfbuf)
		return traits;
	return traits | ON_LFBUF | (config->workload->bulk ? IN_BULK : 0) |
	       (config->workload->on_tree ? ON_TREE : ON_PAGES) |
	       (config->direct || config->no_copy ? 0 : BUFFERED) |
	       (config->disk_latency_ns || config->no_copy ? 0 : ON_REAL_DISK) |
	       (design->has_partitions ? HAS_PARTITIONS : 0) |
	       (!design->source && background ? HAS_WRITERS : 0) |
	       (design->has_marks && background ? HAS_MARKS : 0);
}

static const char *policy_name(size_t index)
{
	return lfb_policies[index] ? lfb_policies[index]->name : NULL;
}

static const char *access_name(size_t index)
{
	return (const char *const[]){ "pin", "view", NULL }[index];
}

static void parse_page_size(struct arg arg, void *member)
{
	uint64_t size = arg_size(arg);

	if (size < 512 || size > 1 << 20 || (size & (size - 1)))
		usage_error("--page-size: %s is not a power of two from 512B to 1MB", arg.text);
	*(size_t *)member = size;
}

static void parse_pool_size(struct arg arg, void *member)
{
	struct config *config = member;

	config->pool_pages = arg_size(arg) / config->page_size;
	if (config->pool_pages < MIN_POOL_PAGES)
		usage_error("--pool-size: %s holds fewer than %d pages of %zu bytes", arg.text,
			    MIN_POOL_PAGES, config->page_size);
}

static void parse_marks(struct arg arg, void *member)
{
	const char *colon = strchr(arg.text, ':');
	struct config *config = member;
	char low[24];

	config->low_mark = config->high_mark = 0;
	if (strcmp(arg.text, "adaptive") == 0)
		return;
	if (!colon || colon - arg.text >= (ptrdiff_t)sizeof(low))
		usage_error("--marks: '%s' is neither LOW:HIGH nor adaptive", arg.text);
	snprintf(low, sizeof(low), "%.*s", (int)(colon - arg.text), arg.text);
	config->low_mark = (unsigned)arg_count((struct arg){ arg.option, low }, 1, UINT32_MAX);
	arg.text = colon + 1;
	config->high_mark = (unsigned)arg_count(arg, config->low_mark, UINT32_MAX);
}

enum { WORK = 1, DATA, CACHE, LFBUF, TREE };

#define AT(member) OPTION_AT(struct settings, member)
#define ALWAYS(...) .shown = SHOWN_ALWAYS, .column = { __VA_ARGS__, .setting = true }
#define IF_GIVEN(...) .shown = SHOWN_IF_GIVEN, .column = { __VA_ARGS__, .setting = true }
#define FOR_LFBUF(traits) .group = LFBUF, .sweep = SWEEP_LFBUF, .needs = (traits)
#define FOR_TREE .group = TREE, .sweep = SWEEP_LFBUF, .needs = ON_TREE

/* In the order of the table's columns. */
const struct option_spec run_options[] = {
	{ .help = "The work:", .group = WORK },
	{ "workload", "W,..", "Which pages to ask for, as below", OPTION_CHOICE, AT(workload),
	  .preset = OPTION_FIRST, .names = workload_name, .sweep = SWEEP_WORK, ALWAYS("workload") },
	{ "write-share", "S,..",
	  "Updates among the operations of uniform, zipf, hot and the B+tree (20%; 0 with --file, "
	  "--depth or an engine that only reads)",
	  OPTION_SHARE, AT(config.write_share), .sweep = SWEEP_WORK, .needs = SHARES_WRITES,
	  ALWAYS("write_share", "writes", .percent = true) },
	{ "skew", "S,..", "How steeply zipf's popularity falls, from 0 (not at all) to 10",
	  OPTION_REAL, AT(config.skew), .preset = "0.99", .max = MAX_SKEW, .sweep = SWEEP_WORK,
	  .needs = SKEWED, IF_GIVEN("skew") },
	{ "dependent", NULL, "Each page's contents lead to the next page, as in a B-tree descent",
	  OPTION_SWITCH, AT(config.dependent), .sweep = SWEEP_WORK, .needs = CHOOSES_PAGES,
	  IF_GIVEN("dependent") },
	{ "duration", "TIME", "Measure each run this long, after a warm-up of a quarter as long",
	  OPTION_TIME, AT(config.duration_ns), .preset = "2s", .min = 1 },
	{ "requests", "N", "End each run after N operations instead", OPTION_COUNT,
	  AT(config.requests), .min = 1, .max = INT64_MAX },

	{ .help = "The cache:", .group = CACHE },
	{ "engine", "E,..", "What serves the pages", OPTION_CHOICE, AT(engine),
	  .preset = OPTION_FIRST, .names = engine_name, .sweep = SWEEP_ENGINE, ALWAYS("engine") },
	{ "reclaim", "R,..", "How victims are found", OPTION_CHOICE, AT(design),
	  .preset = OPTION_FIRST, .names = design_name, .group = LFBUF, .sweep = SWEEP_DESIGN,
	  .needs = ON_LFBUF, IF_GIVEN("reclaim") },
	{ "policy", "P,..",
	  "The replacement policy, or the path of a shared object that has one; clock by default "
	  "with a historical --reclaim",
	  OPTION_NAME, AT(config.policy), .preset = OPTION_FIRST, .names = policy_name,
	  .accepts = policy_accepts_path, FOR_LFBUF(ON_LFBUF), ALWAYS("policy") },
	{ "pool-size", "SIZE,..", "Memory for pages", AT(config), .preset = "64MB",
	  .parse = parse_pool_size, .group = CACHE, .sweep = SWEEP_WORK,
	  ALWAYS("pool_pages", "pool pages") },

	{ .help = "The data:", .group = DATA },
	{ "direct", NULL, "Bypass the kernel's cache", OPTION_SWITCH, AT(config.direct),
	  .sweep = SWEEP_WORK, IF_GIVEN("direct") },
	{ "cold", NULL, "Drop the file from the kernel's cache, and do not warm up", OPTION_SWITCH,
	  AT(config.cold), .sweep = SWEEP_WORK, IF_GIVEN("cold") },
	{ "no-copy", NULL,
	  "Reads and writes move only a page's first 16 bytes, without the kernel, so that a miss "
	  "costs the pool's own work",
	  OPTION_SWITCH, AT(config.no_copy), .sweep = SWEEP_WORK, IF_GIVEN("no_copy", "no copy") },
	{ "disk-latency", "TIME,..", "Add this to every read, write and sync", OPTION_TIME,
	  AT(config.disk_latency_ns), .preset = "0", .sweep = SWEEP_WORK,
	  IF_GIVEN("disk_latency_ns", "disk latency", .scale = REPORT_TIME) },
	{ "threads", "N,..", "Threads that do so", OPTION_COUNT, AT(config.threads),
	  .preset = "8,16,32,64,128", .min = 1, .max = MAX_THREADS, .group = WORK,
	  .sweep = SWEEP_WORK, .column.field = "threads" },
	{ "rate", "N,..",
	  "Offer N operations a second in all, and count each one's latency from when it was due "
	  "(without it, each follows the last at once)",
	  OPTION_COUNT, AT(config.rate), .min = 1, .max = MAX_RATE, .sweep = SWEEP_WORK,
	  IF_GIVEN("rate", .scale = REPORT_COUNT) },

	{ .help = "For lfbuf alone:", .group = LFBUF },
	{ "access", "A,..", "Read under a shared latch, or optimistically", OPTION_CHOICE,
	  AT(config.view), .preset = OPTION_FIRST, .names = access_name, FOR_LFBUF(ON_PAGES),
	  IF_GIVEN("access") },
	{ "depth", "N,..", "Read through a stream with N reads in flight (0: no stream)",
	  OPTION_COUNT, AT(config.depth), .max = 256, FOR_LFBUF(ON_PAGES), IF_GIVEN("depth") },
	{ "ring", "on,off", "Scans and appends recycle a ring of frames", OPTION_SWITCH,
	  AT(config.ring), .preset = "on", FOR_LFBUF(IN_BULK), ALWAYS("ring") },
	{ "kernel-readahead", "on,off",
	  "Off advises the kernel that scans are sequential and all else random", OPTION_SWITCH,
	  AT(config.kernel_readahead), .preset = "on", FOR_LFBUF(BUFFERED),
	  IF_GIVEN("kernel_readahead", "read-ahead") },
	{ "checkpoint-interval", "TIME,..", "Start a checkpoint this often (0: never)", OPTION_TIME,
	  AT(config.checkpoint_interval_ns), FOR_LFBUF(ON_PAGES),
	  IF_GIVEN("checkpoint_interval_ns", "interval", .scale = REPORT_TIME) },
	{ "partitions", "N,..", "Partitions of the pool (0: by CPUs and nodes)", OPTION_COUNT,
	  AT(config.partitions), .max = 256, FOR_LFBUF(HAS_PARTITIONS), IF_GIVEN("partitions") },
	{ "max-writers", "N,..", "Threads that may write a partition's victims at once (0: 16)",
	  OPTION_COUNT, AT(config.max_writers), .max = 256, FOR_LFBUF(HAS_WRITERS),
	  IF_GIVEN("max_writers", "max writers") },
	{ "marks", "LOW:HIGH,..", "Fix each freelist's water marks, in frames", AT(config),
	  .preset = "adaptive", .parse = parse_marks, FOR_LFBUF(HAS_MARKS), IF_GIVEN("marks") },
	{ "no-background-threads", NULL, "Workers find and clean their own victims", OPTION_SWITCH,
	  AT(config.no_background_threads), FOR_LFBUF(ON_LFBUF),
	  IF_GIVEN("no_background_threads", "no background") },
	{ "prefer-clean", NULL, "Evict clean pages before dirty ones", OPTION_SWITCH,
	  AT(config.prefer_clean), FOR_LFBUF(ON_LFBUF), IF_GIVEN("prefer_clean", "prefer clean") },
	{ "no-sync", NULL, "Never sync the file", OPTION_SWITCH, AT(config.no_sync),
	  FOR_LFBUF(ON_LFBUF), IF_GIVEN("no_sync", "no sync") },
	{ "no-io-uring", NULL, "Use preadv and pwritev alone", OPTION_SWITCH,
	  AT(config.no_io_uring), FOR_LFBUF(ON_REAL_DISK), IF_GIVEN("no_io_uring", "no io_uring") },

	{ .help = "For the B+tree alone:", .group = TREE },
	{ "commit-every", "N,..", "Each thread commits after N updates (0: never)", OPTION_COUNT,
	  AT(config.commit_every), .preset = "100", .max = INT64_MAX, FOR_TREE,
	  IF_GIVEN("commit_every", "commit every") },
	{ "log-size", "SIZE", "The log's fixed size, at least 32 pages", OPTION_SIZE,
	  AT(config.log_bytes), .preset = "16MB", .group = TREE, .needs = ON_TREE,
	  IF_GIVEN("log_bytes", "log bytes") },
	{ "full-checkpoints", NULL, "Cut the log by writing all dirty pages, not only the oldest",
	  OPTION_SWITCH, AT(config.full_checkpoints), FOR_TREE,
	  IF_GIVEN("full_checkpoints", "full checkpoints") },
	{ "no-double-write", NULL, "Write each page once, so that a crash could tear it for good",
	  OPTION_SWITCH, AT(config.no_double_write), FOR_TREE,
	  IF_GIVEN("no_double_write", "no double write") },

	{ "file", "PATH", "Read this file instead; it is never written", OPTION_TEXT,
	  AT(config.file), .group = DATA, ALWAYS("file") },
	{ "data-size", "SIZE", "Size of the scratch file, made in $TMPDIR or /var/tmp", OPTION_SIZE,
	  AT(data_size), .preset = "256MB", ALWAYS("data_pages", "data pages") },
	{ "page-size", "SIZE", "A power of two, 512B to 1MB", AT(config.page_size), .preset = "8KB",
	  .parse = parse_page_size, ALWAYS("page_size", "page size") },
	{ "seed", "N", "Seed of the keys", OPTION_COUNT, AT(config.seed), .preset = "1",
	  .max = INT64_MAX, .group = WORK, ALWAYS("seed") },
	{ 0 },
};

const struct option_spec run_result_options[] = {
	{ .help = "The results:", .group = RUN_RESULTS_GROUP },
	{ "repeat", "N", "Interleave N rounds of all runs, and give medians", OPTION_COUNT,
	  AT(repeats), .preset = "1", .min = 1, .max = ROUNDS_MAX, ALWAYS("repeats") },
	{ "each-round", NULL, "Print a row for each round, in place of the medians", OPTION_SWITCH,
	  AT(each_round) },
	{ "series", "TIME", "Print a row for each interval of this length, in place of the totals",
	  OPTION_TIME, AT(config.series_ns), .min = 1 },
	{ "plot", "FILE", "Also draw the results against the option that has a list, as SVG",
	  AT(plot_path), .parse = plot_parse_path },
	{ 0 },
};

/*
 * A miss costs the kernel as much as a hundred hits cost the pool. So only about one operation
 * in 250 misses here, which still keeps the reclaimers busy.
 */
bool run_choose_default_work(struct options *options)
{
	/* With a rival it would be unfair: a sharded cache cannot hold data that only just fits. */
	static const char *const choosers[] = { "workload",    "engine",    "pool-size",
						"data-size",   "page-size", "file",
						"direct",      "cold",	    "no-copy",
						"disk-latency" };

	for (size_t i = 0; i < COUNT_OF(choosers); i++)
		if (options_find(options, choosers[i])->given)
			return false;
	options_preset_late(options, "workload", "zipf");
	options_preset_late(options, "skew", "0.5");
	options_preset_late(options, "data-size", "64.5MB");
	return true;
}

char *run_doc(const char *program)
{
	return must_format(
		"Measure threads that read and update the pages of a real file through a cache. "
		"Each list multiplies the runs. Defaults are in parentheses.\v"
		"Without --workload, --engine, --pool-size or an option of the data, four defaults "
		"differ, so that the run measures the pool and not the kernel: --workload zipf "
		"--skew 0.5 "
		"--data-size 64.5MB --write-share 1%%.\n"
		"\n"
		"Workloads:\n"
		"  uniform      every page is as likely as any other\n"
		"  zipf         popularity falls as 1/rank^skew\n"
		"  hot          one page\n"
		"  descent      a root, one of 64 inner pages, then a random leaf: 3 operations\n"
		"  select-only  pgbench -S: three index pages, then a table page\n"
		"  tpcb         pgbench's default transaction: 11 pages, 4 of them updated\n"
		"  scan         the file in order, shared among the threads\n"
		"  scan-mix     a scan, with every fifth read in a hot set of half the pool\n"
		"  append       extend an empty file a page at a time, up to --data-size\n"
		"  btree        a get or a put in a logged B+tree with --data-size of leaves\n"
		"  btree-zipf   the same, with leaves as popular as zipf's pages\n"
		"\n"
		"Examples:\n"
		"  %s run\n"
		"  %s run --engine lfbuf,rocksdb-hcc --threads 2 --repeat 5\n"
		"  %s run --file my.db --workload zipf --pool-size 64MB,1GB\n"
		"  %s run --threads 2 --rate 20000,200000,2000000 --plot load.svg\n"
		"  %s run --disk-latency 200us --prefer-clean=off,on --output csv",
		program, program, program, program, program);
}
