/* options.c - The options of "lfb-bench run": their help, defaults and values. */
#include "run/options.h"

#include <stdlib.h>
#include <string.h>

#include "designs/design.h"
#include "engines/engine.h"
#include "kit/memory.h"
#include "kit/plot.h"
#include "policy/policy.h"
#include "workloads/workload.h"

/* argp would take a small key for a short option. */
#define KEY(id) (0x100 + (id))
#define SWITCH(name, id, help)                                                                     \
	{                                                                                          \
		name, KEY(id), "on,off", OPTION_ARG_OPTIONAL, help, 0                              \
	}
#define VALUE(name, id, value, help)                                                               \
	{                                                                                          \
		name, KEY(id), value, 0, help, 0                                                   \
	}
#define GROUP(title)                                                                               \
	{                                                                                          \
		.doc = (title)                                                                     \
	}

enum { MAX_THREADS = 4096, MAX_REPEATS = 1000, MIN_POOL_PAGES = 16 };

static const struct argp_option help[] = {
	GROUP("The work:"),
	VALUE("workload", OPT_WORKLOAD, "W,..", "Which pages to ask for (uniform); see below"),
	VALUE("threads", OPT_THREADS, "N,..", "Threads that do so (8,16,32,64,128)"),
	VALUE("write-share", OPT_WRITE_SHARE, "S,..",
	      "Updates among the operations of uniform, zipf and hot (20%; 0 with --file, --depth "
	      "or an engine that only reads)"),
	SWITCH("dependent", OPT_DEPENDENT,
	       "Each page's contents lead to the next page, as in a B-tree descent"),
	VALUE("duration", OPT_DURATION, "TIME",
	      "Measure each run this long, after a warm-up of a quarter as long (2s)"),
	VALUE("requests", OPT_REQUESTS, "N", "End each run after N operations instead"),
	VALUE("seed", OPT_SEED, "N", "Seed of the keys (1)"),

	GROUP("The data:"),
	VALUE("data-size", OPT_DATA_SIZE, "SIZE",
	      "Size of the scratch file, made in $TMPDIR or /var/tmp (256MB)"),
	VALUE("file", OPT_FILE, "PATH", "Read this file instead; it is never written"),
	VALUE("page-size", OPT_PAGE_SIZE, "SIZE", "A power of two, 512B to 1MB (8KB)"),
	SWITCH("direct", OPT_DIRECT, "Bypass the kernel's cache"),
	SWITCH("cold", OPT_COLD, "Drop the file from the kernel's cache, and do not warm up"),
	VALUE("disk-latency", OPT_DISK_LATENCY, "TIME,..",
	      "Add this to every read, write and sync (0)"),

	GROUP("The cache:"),
	VALUE("engine", OPT_ENGINE, "E,..", "What serves the pages"),
	VALUE("pool-size", OPT_POOL_SIZE, "SIZE,..", "Memory for pages (64MB)"),

	GROUP("For lfbuf alone:"),
	VALUE("reclaim", OPT_RECLAIM, "R,..", "How victims are found"),
	VALUE("policy", OPT_POLICY, "P,..",
	      "The replacement policy; clock by default with a historical --reclaim"),
	VALUE("access", OPT_ACCESS, "A,..", "Read under a shared latch, or optimistically"),
	VALUE("depth", OPT_DEPTH, "N,..",
	      "Read through a stream with N reads in flight (0: no stream)"),
	VALUE("ring", OPT_RING, "on,off", "Scans and appends recycle a ring of frames (on)"),
	VALUE("kernel-readahead", OPT_KERNEL_READAHEAD, "on,off",
	      "Off advises the kernel that scans are sequential and all else random (on)"),
	VALUE("checkpoint-interval", OPT_CHECKPOINT_INTERVAL, "TIME,..",
	      "Start a checkpoint this often (0: never)"),
	VALUE("partitions", OPT_PARTITIONS, "N,..", "Partitions of the pool (0: one a NUMA node)"),
	VALUE("max-writers", OPT_MAX_WRITERS, "N,..",
	      "Threads that may write a partition's victims at once (0: 16)"),
	VALUE("marks", OPT_MARKS, "LOW:HIGH,..",
	      "Fix each freelist's water marks, in frames (adaptive)"),
	SWITCH("no-background-threads", OPT_NO_BACKGROUND_THREADS,
	       "Workers find and clean their own victims"),
	SWITCH("prefer-clean", OPT_PREFER_CLEAN, "Evict clean pages before dirty ones"),
	SWITCH("no-sync", OPT_NO_SYNC, "Never sync the file"),
	SWITCH("no-io-uring", OPT_NO_IO_URING, "Use preadv and pwritev alone"),

	GROUP("The results:"),
	VALUE("repeat", OPT_REPEAT, "N", "Interleave N rounds of all runs, and give medians (1)"),
	VALUE("output", OPT_OUTPUT, "FORMAT", "How to print them"),
	VALUE("plot", OPT_PLOT, "FILE",
	      "Also draw throughput and tail latency against threads, as SVG"),
	{ 0 },
};

static const char *policy_name(size_t index)
{
	return lfb_policies[index] ? lfb_policies[index]->name : NULL;
}

static const char *access_name(size_t index)
{
	return (const char *const[]){ "pin", "view", NULL }[index];
}

static const char *switch_name(size_t index)
{
	return (const char *const[]){ "off", "on", NULL }[index];
}

/* A value, with what a message about it needs. */
struct value {
	const struct argp_state *state;
	char option[32];
	const char *text;
};

static struct value value_of(const struct argp_state *state, enum option_id id, const char *text)
{
	struct value value = { .state = state, .text = text };
	const struct argp_option *option = help;

	while (!option->name || option->key != KEY((int)id))
		option++;
	snprintf(value.option, sizeof(value.option), "--%s", option->name);
	return value;
}

/* The arguments that each arg_*() parser starts with. */
#define PARSE(value) (value).state, (value).option, (value).text

static const struct engine *parse_engine(struct value v)
{
	const struct engine *engine = engine_at(arg_choice(PARSE(v), engine_name));

	if (!engine)
		usage_error(v.state,
			    "--engine: this build lacks %s; install its library and build again",
			    v.text);
	return engine;
}

static uint64_t parse_pool_pages(struct value v, size_t page_size)
{
	uint64_t pages = arg_size(PARSE(v)) / page_size;

	if (pages < MIN_POOL_PAGES)
		usage_error(v.state, "--pool-size: %s holds fewer than %d pages of %zu bytes",
			    v.text, MIN_POOL_PAGES, page_size);
	return pages;
}

static void parse_marks(struct value v, struct config *config)
{
	const char *colon = strchr(v.text, ':');
	char low[24];

	if (strcmp(v.text, "adaptive") == 0)
		return;
	if (!colon || colon - v.text >= (ptrdiff_t)sizeof(low))
		usage_error(v.state, "--marks: '%s' is neither LOW:HIGH nor adaptive", v.text);
	snprintf(low, sizeof(low), "%.*s", (int)(colon - v.text), v.text);
	config->low_mark = (unsigned)arg_count(v.state, v.option, low, 1, UINT32_MAX);
	config->high_mark =
		(unsigned)arg_count(v.state, v.option, colon + 1, config->low_mark, UINT32_MAX);
}

static bool *switch_of(struct config *config, enum option_id axis)
{
	return (bool *const[AXES]){
		[OPT_DEPENDENT] = &config->dependent,
		[OPT_DIRECT] = &config->direct,
		[OPT_COLD] = &config->cold,
		[OPT_RING] = &config->ring,
		[OPT_KERNEL_READAHEAD] = &config->kernel_readahead,
		[OPT_NO_BACKGROUND_THREADS] = &config->no_background_threads,
		[OPT_PREFER_CLEAN] = &config->prefer_clean,
		[OPT_NO_SYNC] = &config->no_sync,
		[OPT_NO_IO_URING] = &config->no_io_uring,
	}[axis];
}

static void set_axis(struct config *config, enum option_id axis, struct value v)
{
	switch (axis) {
	case OPT_WORKLOAD:
		config->workload = workload_at(arg_choice(PARSE(v), workload_name));
		break;
	case OPT_WRITE_SHARE:
		config->write_share = arg_share(PARSE(v));
		break;
	case OPT_POOL_SIZE:
		config->pool_pages = parse_pool_pages(v, config->page_size);
		break;
	case OPT_DISK_LATENCY:
		config->disk_latency_ns = arg_duration(PARSE(v));
		break;
	case OPT_THREADS:
		config->threads = (unsigned)arg_count(PARSE(v), 1, MAX_THREADS);
		break;
	case OPT_ENGINE:
		config->engine = parse_engine(v);
		break;
	case OPT_POLICY:
		config->policy = policy_name(arg_choice(PARSE(v), policy_name));
		break;
	case OPT_ACCESS:
		config->view = arg_choice(PARSE(v), access_name);
		break;
	case OPT_DEPTH:
		config->depth = (unsigned)arg_count(PARSE(v), 0, 256);
		break;
	case OPT_CHECKPOINT_INTERVAL:
		config->checkpoint_interval_ns = arg_duration(PARSE(v));
		break;
	case OPT_PARTITIONS:
		config->partitions = (unsigned)arg_count(PARSE(v), 0, 256);
		break;
	case OPT_MAX_WRITERS:
		config->max_writers = (unsigned)arg_count(PARSE(v), 0, 256);
		break;
	case OPT_MARKS:
		parse_marks(v, config);
		break;
	case OPT_RECLAIM:
		config->design = design_at(arg_choice(PARSE(v), design_name));
		break;
	default:
		*switch_of(config, axis) = arg_choice(PARSE(v), switch_name);
	}
}

size_t option_values(const struct options *options, enum option_id axis)
{
	return options->axes[axis].count ? options->axes[axis].count : 1;
}

bool option_applies(const struct config *config, enum option_id axis)
{
	if (axis > OPT_ENGINE && config->engine != &lfbuf_engine)
		return false;
	switch (axis) {
	case OPT_WRITE_SHARE:
		return config->workload->takes_write_share;
	case OPT_DEPENDENT:
		return !config->workload->appends;
	case OPT_RING:
		return config->workload->bulk;
	case OPT_KERNEL_READAHEAD:
		return !config->direct;
	case OPT_PARTITIONS:
		return !config->design->source;
	case OPT_MAX_WRITERS:
		return !config->design->source && !config->no_background_threads;
	case OPT_MARKS:
		return config->design->has_marks && !config->no_background_threads;
	case OPT_NO_IO_URING:
		return !config->disk_latency_ns;
	default:
		return true;
	}
}

void option_apply(const struct argp_state *state, const struct options *options,
		  enum option_id axis, size_t index, struct config *config)
{
	if (options->axes[axis].count)
		set_axis(config, axis, value_of(state, axis, options->axes[axis].items[index]));
}

static size_t parse_page_size(struct value v)
{
	uint64_t size = arg_size(PARSE(v));

	if (size < 512 || size > 1 << 20 || (size & (size - 1)))
		usage_error(v.state, "--page-size: %s is not a power of two from 512B to 1MB",
			    v.text);
	return size;
}

static void set_single(struct options *options, enum option_id id, struct value v)
{
	switch (id) {
	case OPT_FILE:
		options->common.file = v.text;
		break;
	case OPT_DATA_SIZE:
		options->data_size = arg_size(PARSE(v));
		break;
	case OPT_PAGE_SIZE:
		options->common.page_size = parse_page_size(v);
		break;
	case OPT_DURATION:
		options->common.duration_ns = arg_duration(PARSE(v));
		if (!options->common.duration_ns)
			usage_error(v.state, "--duration must be more than 0");
		break;
	case OPT_REQUESTS:
		options->common.requests = arg_count(PARSE(v), 1, INT64_MAX);
		break;
	case OPT_SEED:
		options->common.seed = arg_count(PARSE(v), 0, INT64_MAX);
		break;
	case OPT_REPEAT:
		options->repeats = (unsigned)arg_count(PARSE(v), 1, MAX_REPEATS);
		break;
	case OPT_OUTPUT:
		options->output_format = arg_choice(PARSE(v), report_format_name);
		break;
	default:
		options->plot_path = plot_path_arg(v.state, v.text);
	}
}

static void set_defaults(struct options *options)
{
	options->common = (struct config){
		.workload = workload_at(0),
		.write_share = -1,
		.seed = 1,
		.page_size = 8192,
		.engine = &lfbuf_engine,
		.design = design_at(0),
		.policy = policy_name(0),
		.ring = true,
		.kernel_readahead = true,
	};
	options->repeats = 1;
	options->axes[OPT_POOL_SIZE] = (struct arg_list){ 1, { "64MB" } };
	options->axes[OPT_THREADS] = (struct arg_list){ 5, { "8", "16", "32", "64", "128" } };
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct options *options = state->input;
	enum option_id id = (enum option_id)(key - KEY(0));

	if (key == ARGP_KEY_INIT)
		set_defaults(options);
	else if (key < KEY(0) || key >= KEY(OPTIONS))
		return ARGP_ERR_UNKNOWN;
	else if (id >= AXES)
		set_single(options, id, value_of(state, id, arg));
	else if (!arg)
		options->axes[id] = (struct arg_list){ 1, { "on" } };
	else
		options->axes[id] = arg_list(state, value_of(state, id, arg).option, arg);
	return 0;
}

/* Completes an option's help with the names that it takes. */
static char *add_choices(int key, const char *text, void *input)
{
	static const char *(*const choices[OPTIONS])(size_t) = {
		[OPT_ENGINE] = engine_name,	   [OPT_RECLAIM] = design_name,
		[OPT_POLICY] = policy_name,	   [OPT_ACCESS] = access_name,
		[OPT_OUTPUT] = report_format_name,
	};

	(void)input;
	if (key < KEY(0) || key >= KEY(OPTIONS) || !choices[key - KEY(0)])
		return (char *)text;

	char *names = arg_choices(choices[key - KEY(0)]);
	char *longer = must_format("%s: %s (%s)", text, names, choices[key - KEY(0)](0));

	free(names);
	return longer;
}

const struct argp options_argp = { .options = help,
				   .parser = parse_option,
				   .help_filter = add_choices };
